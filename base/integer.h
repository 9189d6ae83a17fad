/* Integer arithmetic and seeded random numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline int64_t integer_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t integer_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* a / b, rounded up. */
static inline int64_t integer_cover(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t integer_round_up(int64_t a, int64_t multiple) {
    return integer_cover(a, multiple) * multiple;
}

/* a b, or 2^62 if that is smaller. For sizes that are then compared with a limit. */
int64_t integer_capped_product(int64_t a, int64_t b);

/* For n >= 1. */
static inline bool integer_is_power_of_two(int64_t n) {
    return !(n & (n - 1));
}

/* a b mod n, in [0, n). */
int64_t integer_multiply_mod(int64_t a, int64_t b, int64_t n);

int64_t integer_gcd(int64_t a, int64_t b);

/* The smallest and the largest prime factor; 1 for n = 1. */
int64_t integer_least_prime(int64_t n);
int64_t integer_greatest_prime(int64_t n);

/* The smallest generator of the multiplicative group modulo an odd prime. */
int64_t integer_primitive_root(int64_t p);

/* A stream of random numbers, whose state is any seed. */
typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);
int64_t random_below(Random *random, int64_t n);
double random_unit(Random *random); /* in [0, 1) */
bool random_chance(Random *random, double probability);
