/* Splitting lengths into pieces and radices, and choosing the length of a convolution. */
#pragma once

#include "engine/plan/choices.h"

typedef struct {
    int radix;    /* the largest composite one */
    int prime;    /* the largest prime one */
    bool coprime; /* prefer radices without common factors */
    bool wild;
} RadixRules;

/* Splits a length with no prime above rules->prime into the fewest radices, as equal as they can
 * be, largest first. A seed picks another split and order. Returns their number, or 0 if that
 * would be more than `most`. */
int radices_split(int64_t n, RadixRules rules, uint32_t seed, int *radices, int most);

/* A first radix for n real values, which is a multiple of `unit` and leaves a rest; 0 if there is
 * none. Its butterfly is half the work, so it may be twice as large as the others. `rank` picks
 * the next best. */
int radices_real(int64_t n, int unit, const RadixRules *rules, uint32_t rank);

/* A divisor of n of at most `room`, to be one upload's piece; 1 if there is none. `later` is the
 * room of the uploads that follow, and `extra` the size of whatever else they must take. */
int64_t radices_piece(int64_t n, int64_t extra, int64_t room, int64_t later, Random *random,
                      bool wild);

/* The length for a convolution of at least `least` points. */
int64_t radices_padding(int64_t least, const RadixRules *rules, uint32_t seed);

/* Estimated instructions for each point: of one butterfly, and of a whole transform. */
double radices_butterfly_cost(int64_t radix);
double radices_transform_cost(int64_t n, const RadixRules *rules);
