/* Compares two buffers on the device, which is far quicker than fetching them. */
#pragma once

#include "engine/verify/trial.h"

/* Starts as {0}, and is loaded at its first use. */
typedef struct {
    Device device; /* a copy, since the first plan's may not last */
    hone_precision precision;
    void *function;
    Launch launch;
    void *sums;
    size_t sums_bytes;
} Difference;

/* Sets the error_squares and the largest_error of `tally`. Where `wanted` holds minus infinity,
 * `got` may hold anything. `bytes` is a trial's buffer size. */
bool difference_measure(Difference *difference, const Trial *trial, void *got, void *wanted,
                        size_t bytes, Tally *tally, Error *error);
void difference_free(Difference *difference);
