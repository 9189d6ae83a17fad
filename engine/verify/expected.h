/* What a transform should give, and how far a result is from that. Small problems are computed
 * whole. Of large ones, the first, the last and some random items are; and of an item that is too
 * long, some bins along its longest axis, by direct sums. */
#pragma once

#include "base/integer.h"
#include "engine/verify/reference.h"

/* One side's buffer in host memory. */
typedef struct {
    char *numbers; /* the first element of the first plane */
    int64_t plane; /* numbers from there to the second plane, if any */
} HostSide;

typedef struct {
    int64_t at; /* the element's address, in numbers */
    Exact value;
} ExpectedValue;

typedef struct {
    ExpectedValue *items;
    int64_t count;
    bool whole; /* every output element is among them */
} Expected;

/* A transformed item is one value of the batch index and of the axes that are not transformed.
 * These give the addresses, in numbers, of the items and of one item's elements. */
Lattice expected_items(const Request *request, Side side);
Lattice expected_elements(const Request *request, Side side);

/* The element at an address. */
Exact expected_load(const Request *request, Side side, HostSide host, int64_t at);

typedef enum { EFFORT_QUICK, EFFORT_THOROUGH } Effort;

typedef struct {
    Effort effort;
    int threads;
    int64_t items;  /* look at no more than this many, from the first on; 0: any */
    bool hermitian; /* a c2r gets an input for which every library defines it */
} Scope;

/* Whether a thorough effort computes every output element. */
bool expected_is_whole(const Request *request);

/* `expected` must be freed whatever the result. */
bool expected_compute(Expected *expected, const Request *request, HostSide input, Scope scope,
                      Random *random, Error *error);
void expected_free(Expected *expected);

/* Starts as {0}, and may gather several results. */
typedef struct {
    long double error_squares, value_squares;
    double largest_error, largest_value;
    int64_t numbers;
} Tally;

void expected_compare(const Expected *expected, const Request *request, HostSide output,
                      Tally *tally);

/* Relative errors: in the L2 norm, and the largest error over the largest value. */
typedef struct {
    double l2, max;
} Accuracy;

Accuracy accuracy_of(const Tally *tally);

/* The numerical contract. */
Accuracy accuracy_limit(const Request *request);
bool accuracy_check(Accuracy accuracy, const Request *request, Error *error);
