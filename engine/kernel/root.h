/* Roots of unity on the host. The angle is reduced to one octant in integers, so the error does not
 * grow with n, and symmetric roots are exactly symmetric. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    long double re, im;
} LongRoot;

typedef struct {
    double re, im;
} Root;

/* exp(2 pi i k / n), for any k. */
LongRoot root_long(int64_t k, int64_t n);

/* The same in double precision: rounded from root_long if `exact`, else faster and within 2 ulp. */
Root root_double(int64_t k, int64_t n, bool exact);
