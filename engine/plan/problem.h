/* A problem in normal form: a tensor of transformed axes and a tensor of loops. Requests that
 * describe the same work on the same addresses have the same normal form. */
#pragma once

#include "engine/plan/spelling.h"

typedef struct {
    hone_kind kind;
    int64_t length;
    int64_t stride[SIDES]; /* in elements of that side */
    int64_t kept[SIDES];   /* the length of a side that is cut short, or 0 */
    int origin;            /* in the request; ORIGIN_BATCH for its batch */
} Axis;

enum { ORIGIN_BATCH = HONE_MAX_RANK };

/* An index of the request, as (index of this dimension / unit) % length. A length of 0 says that it
 * is always 0. */
typedef struct {
    int64_t dimension, unit, length;
} Coordinate;

typedef struct {
    hone_kind kind; /* C2C, R2C, C2R, PER_AXIS, CONV or RCONV */
    hone_precision precision;
    int rank, loop_rank;
    Axis axes[HONE_MAX_RANK];      /* slowest in the output first, but a halved axis last */
    Axis loops[HONE_MAX_RANK + 1]; /* slowest in the output first */
    bool inverse, correlate, inplace, planar, unaligned, destroy_input;
    /* No part of the key: */
    bool shifted; /* in place, but the two sides start at different addresses */
    bool orthogonal;
    double scale;
    hone_callback callbacks[2]; /* by Side */
    /* What they are told. */
    int request_rank;
    Coordinate coordinates[ORIGIN_BATCH + 1];
} Problem;

Problem problem_normalise(const Request *request);

/* Adds the options' callbacks, whose text must outlive the problem. */
bool problem_attach(Problem *problem, const Request *request, const hone_options *options,
                    Error *error);
bool problem_has_callbacks(const Problem *problem);

/* Whether some side is padded or cropped. */
bool problem_is_cut(const Problem *problem);

/* A complete request for the problem, without its norm and offsets. */
Request problem_request(const Problem *problem);

/* The problem that undoes this one, on the same memory. */
Problem problem_opposite(const Problem *problem);

/* The name that wisdom files know the problem by. */
Spelling problem_key(const Problem *problem);

/* The axes, and then the loops. */
const Axis *problem_dimension(const Problem *problem, int i);

/* A stride in numbers of one plane. */
int64_t problem_stride(const Problem *problem, const Axis *axis, Side side);

/* Where the problem is a piece of a longer batch: the numbers from its start to the next one's. */
int64_t problem_advance(const Problem *piece, Side side);

/* The length of an axis on one side. */
int64_t problem_length(const Axis *axis, Side side);

/* Bytes in the elements of one side. */
int64_t problem_bytes(const Problem *problem, Side side);

/* Whether the input's elements may be overwritten on the way. In place, that is only so where they
 * are the output's rows with their padding. */
bool problem_owns_input(const Problem *problem);

/* Bytes in a number that kernels compute with. */
int problem_real_bytes(const Problem *problem);
