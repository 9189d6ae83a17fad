/* The host reference for one axis, in long double. It follows the definitions, and shares neither
 * code nor algorithms with the kernels. Every kind is
 *
 *     y[k] = u[k] sum_j v[j] x[j] exp(sign 2 pi i (2j + a)(2k + b) / 4P),
 *
 * or that sum's real or imaginary part. Whole lines go through a chirp transform on radix 2. */
#pragma once

#include "engine/plan/request.h"

typedef struct {
    long double re, im;
} Exact;

typedef struct {
    hone_kind kind;
    bool orthogonal;
    bool coarse_input; /* doubles are exact enough for short sums */
    int sign, a, b;
    int64_t n, period, inputs, outputs;
    long double scale;
    int64_t step; /* the root for e is coarse[e / step] fine[e % step] */
    Exact *coarse, *fine;
    /* Made by reference_prepare. */
    int64_t span;
    Exact *roots, *before, *after, *chirp;
} Reference;

/* `reference` must be freed whatever the result. */
bool reference_start(Reference *reference, const Request *request, int axis, Error *error);
void reference_free(Reference *reference);

/* x times exp(sign 2 pi i j k / P). */
Exact reference_turn(const Reference *reference, Exact x, int64_t j, int64_t k);

/* Makes the tables for whole lines. */
bool reference_prepare(Reference *reference, Error *error);

/* Transforms a line in place. It must have room for `span` values. */
void reference_line(const Reference *reference, Exact *line);

/* One result, by the direct sum. `read` gives the values from `first` on, as pairs of doubles. */
typedef void Read(const void *context, int64_t first, int64_t count, double *pairs);
Exact reference_bin(const Reference *reference, int64_t k, Read *read, const void *context);
