/* The benchmark. All libraries run in one process on the same buffers, their samples interleaved,
 * and each one's output is checked. */
#pragma once

#include "engine/driver/driver.h"
#include "engine/plan/request.h"
#include "plots/results.h"

typedef struct {
    const Device *device; /* open */
    hone_options options;
    const char *against;     /* peers, separated by commas; may be NULL */
    const char *csv;         /* may be NULL */
    const Results *baseline; /* may be NULL */
} Bench;

/* Problems that are summed up together. */
typedef struct {
    const char *name;
    const Request *requests;
    size_t count;
} Suite;

/* Prints a table and a summary. A problem that fails, or is slower than the baseline, does not stop
 * the others. */
bool bench_run(const Bench *bench, const Suite *suites, int suite_count, Error *error);
