/* The rows of benchmarks, checks and tuning traces, read back from CSV files. */
#pragma once

#include "base/text.h"

typedef enum { SOURCE_BENCH, SOURCE_CHECK, SOURCE_TRACE, SOURCES } Source;

typedef struct {
    Source source;
    int file;
    /* Equal names are one string. The label is a library, an algorithm, or a candidate's part. */
    const char *problem, *device, *label, *driver;
    double points; /* in one transform */
    double time_us, noise_us, gb_per_s;
    double error, limit; /* in the L2 norm, in roundoffs */
} Result;

/* Sorted by source, device, file, size, problem and label, so the files' order of rows is lost. */
typedef struct {
    Result *items;
    size_t count, capacity;
    void *names;
    bool has[SOURCES];
} Results;

/* `results` must be freed whatever the result. */
bool results_read(Results *results, const char *const *paths, int count, Error *error);
void results_free(Results *results);

/* The rows of one problem in one run. */
typedef struct {
    const Result *first, *end;
} Group;

/* Steps a group that starts as {0} to the next one of this source. False after the last. */
bool results_next(const Results *results, Source source, Group *group);

/* The row with this label, or NULL. */
const Result *group_find(Group group, const char *label);

/* Whether a label names another library. */
bool results_is_peer(const char *label);

/* "NAME (BACKEND)", as the rows have their device. */
#define RESULTS_DEVICE "%s (%s)"
