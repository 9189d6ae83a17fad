/* The wisdom that this process has read. A file is parsed once, and again only after it changed.
 * This is the library's only global state; a lock guards it. */
#pragma once

#include "wisdom/folder.h"

/* Called for each of a device's documents, which `source` names. For a file that cannot be read it
 * gets no document but a reason, and for another device's file only a reason. Returns true to stop.
 * It must not call back into the shelf. */
typedef bool Visit(const Document *document, const char *source, const char *reason, void *context);

/* Visits imported wisdom, and then each folder's. Fails only for want of memory. */
bool shelf_visit(const Folders *folders, const Identity *identity, Visit *visit, void *context,
                 Error *error);

/* Makes one document of the entries that a visit finds first. It must be freed
 * whatever the result. */
bool shelf_collect(const Folders *folders, const Identity *identity, Document *all, Error *error);

/* Keeps a document for the rest of the process, ahead of all files and earlier imports. */
bool shelf_import(const char *text, size_t length, Error *error);

/* Drops everything: imports for good, and files until they are next needed. */
void shelf_clear(void);
