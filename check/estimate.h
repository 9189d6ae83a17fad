/* One time from many samples. */
#pragma once

typedef struct {
    double time_us;
    double noise_us; /* its standard error */
} Estimate;

enum { ESTIMATE_MAX_SAMPLES = 41 };

/* Sorts the samples, of which there must be two. */
Estimate estimate_from(double *samples, int count);
