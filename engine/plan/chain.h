/* Complex transforms as steps: Cooley-Tukey over a list of factors, each of which is a butterfly,
 * or a convolution by Rader's or Bluestein's algorithm. */
#pragma once

#include "engine/plan/recipe.h"
#include "engine/plan/step.h"

/* Appends the steps of one axis, and numbers their stages. */
typedef struct {
    Steps *steps;
    int axis;
    int stage;
    bool returning;
    Role last_role;
    bool plain; /* so far only butterflies on complex data, which commute with other axes */
} Builder;

void builder_add(Builder *builder, Role role, Step step);

/* Adds a step from one dim to another, and returns the latter. */
Dim builder_map(Builder *builder, Role role, Step step, Dim from, Dim to);

/* The digits of a chain, after its lead if it has one, with their weights in j and in k. */
typedef struct {
    Dims dims;
    int first; /* 1 if there is a lead */
    int64_t in_j[MAX_WEIGHTS], in_k[MAX_WEIGHTS];
} Digits;

/* A transform whose index j = j1 (n / r1) + j2 (n / r1 r2) + ... becomes k = k1 + k2 r1 + ... */
typedef struct {
    const Factor *factors;
    int count;
    int sign;
    /* Runs the factors last to first, from k to j. It is the same transform, since that is
     * symmetric, but it can follow or precede another part of a longer one. */
    bool transposed;
    bool coprime; /* its indices are Good and Thomas's, so it has no twiddles */
    bool halved; /* its one factor is Rader's, and j is real; k is known once in each conjugate pair
                  */
    /* If `before` > 1, this finishes a longer transform, whose first factor has that length and
     * whose digit of k is `lead`. */
    int64_t before;
    Dim lead;
    /* If given, k stays in digits: the forward chain leaves them here, and the transposed one takes
     * them up. */
    Digits *open;
} Chain;

/* `j` and `k` are the dims of the two indices, and may be the same if there is no `lead`. */
void chain_add(Builder *builder, const Chain *chain, Dim j, Dim k);
