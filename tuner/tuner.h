/* Tuning a list of problems on one device or on all. */
#pragma once

#include "engine/driver/driver.h"
#include "engine/plan/request.h"

#define TUNER_DEFAULT_BUDGET 4.5

typedef struct {
    const Driver *const *drivers;
    const char *device; /* an id, "all", or NULL for the best */
    hone_options options;
    double budget;       /* seconds for each problem; 0: the default */
    double total_budget; /* 0: none */
    bool force;          /* tune again what has an entry */
    const char *trace;
} Tuning;

/* Each problem is saved when it is done, and one that fails does not stop the others. The calling
 * process must not have started CUDA or OpenCL. */
bool tuner_run(const Tuning *tuning, const Request *requests, size_t count, Error *error);
