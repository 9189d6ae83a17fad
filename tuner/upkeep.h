/* Looking after stored wisdom: merging, removing, and validating it again. */
#pragma once

#include "check/check.h"
#include "wisdom/folder.h"

/* Called for each wisdom file in a folder, in the order of their names, or for the
 * one file named. */
typedef bool Reader(const Document *document, const char *path, void *context, Error *error);

/* A file that cannot be read is reported on standard error and counted, and the others go on. */
bool upkeep_read_all(const char *source, Reader *reader, void *context, int *unreadable,
                     Error *error);

/* Takes a file's or folder's new and faster entries into `folder`, with their stored kernels. */
bool upkeep_merge(const char *source, const char *folder, size_t *taken, int *unreadable,
                  Error *error);

/* Removes the device's entries for these problems, under any limits, and counts them. */
bool upkeep_remove(const Device *device, const Request *requests, size_t count, const char *folder,
                   size_t *removed, Error *error);

/* Reads an entry's problem, and lowers its recipe under its limits. */
bool upkeep_lower(const Device *device, const Entry *entry, Request *request, Lowered *lowered,
                  Error *error);

typedef struct {
    const Device *device;
    const char *folder;
    bool retime; /* and update the entry; otherwise only its kernels are stored */
    Difference difference;
} Revision;

/* Compiles an entry's kernels, checks them, and stores them. `time_us` is set if
 * they were timed. */
bool upkeep_revise(Revision *revision, const Entry *entry, double *time_us, Error *error);
