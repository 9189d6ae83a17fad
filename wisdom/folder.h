/* Wisdom folders: which ones are searched, which file in one is a device's, and how
 * it is changed. */
#pragma once

#include "wisdom/document.h"

#include <limits.h>

enum { MAX_FOLDERS = 32 };

typedef struct {
    Text names; /* each ends with a zero byte */
    int count;
    int given_count;    /* from the caller */
    int writable_count; /* all but the installed wisdom */
    size_t start[MAX_FOLDERS];
} Folders;

/* The folders in `given` (separated by ':'; may be NULL), those in HONEFFT_WISDOM, the user's data
 * folder, and the installed wisdom. `folders` must be freed whatever the result. */
bool folders_list(Folders *folders, const char *given, Error *error);
const char *folders_at(const Folders *folders, int index);
void folders_free(Folders *folders);

/* The path of a device's file under one of its two names. */
void folder_path(const char *folder, const Identity *identity, bool distinct, char path[PATH_MAX]);

/* Reads a device's file, or makes an empty document if there is none, and gives its path. A file
 * that cannot be read is an error, so that it is never overwritten. */
bool folder_open(const char *folder, const Identity *identity, Document *document,
                 char path[PATH_MAX], Error *error);

typedef bool Edit(Document *document, void *context, Error *error);

/* Reads, edits and replaces a device's file, under a lock that keeps other writers out. */
bool folder_edit(const char *folder, const Identity *identity, Edit *edit, void *context,
                 Error *error);
