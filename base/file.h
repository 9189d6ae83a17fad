/* Whole files. */
#pragma once

#include "base/text.h"

/* Appends a file ("-": standard input) to `contents`. A file above `limit` bytes is refused. */
bool file_read(const char *path, size_t limit, Text *contents, Error *error);

/* The same for UTF-8 text, whose byte-order mark is dropped. */
bool file_read_text(const char *path, size_t limit, Text *contents, Error *error);

/* Replaces a file in one step: a reader sees the old or the new one, and a failure keeps the old.
 * What is not a regular file, such as a pipe, is written directly. */
bool file_replace(const char *path, const void *bytes, size_t count, Error *error);

/* Whether two paths are spelled alike or lead to one file. */
bool file_same(const char *a, const char *b);

/* Creates a folder and its parents, and checks that it can be written to. */
bool file_make_folder(const char *path, Error *error);

/* Opens or creates a file for appending, and waits for a record lock on it, which NFS honours too.
 * Closing the descriptor unlocks it, and so does the end of the process. -1 on failure. */
int file_lock(const char *path, Error *error);

/* Writes to such a descriptor. */
bool file_write(int file, const char *path, const void *bytes, size_t count, Error *error);

/* Locks, writes and closes. */
bool file_append(const char *path, const void *bytes, size_t count, Error *error);
