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

/* Many n-th roots, each the product of two from short tables. Starts as {0}. */
typedef struct {
    int64_t n;
    int shift; /* k = (coarse << shift) + fine */
    LongRoot *fine, *coarse;
} Roots;

/* False without memory. */
bool roots_prepare(Roots *roots, int64_t n, bool exact);
void roots_free(Roots *roots);

/* exp(sign 2 pi i k / n), for k from 0 to n - 1. */
Root roots_at(const Roots *roots, int64_t k, int sign);
