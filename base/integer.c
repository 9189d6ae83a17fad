#include "base/integer.h"

#include <stdlib.h>

int64_t integer_capped_product(int64_t a, int64_t b) {
    const int64_t cap = INT64_C(1) << 62;
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? cap : integer_min(product, cap);
}

int64_t integer_multiply_mod(int64_t a, int64_t b, int64_t n) {
    int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product))
        product = (int64_t)(__extension__(__int128) a * b % n);
    product %= n;
    return product < 0 ? product + n : product;
}

int64_t integer_gcd(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return llabs(a);
}

int64_t integer_least_prime(int64_t n) {
    for (int64_t p = 2; p * p <= n; p += 1 + (p > 2))
        if (n % p == 0)
            return p;
    return n;
}

int64_t integer_greatest_prime(int64_t n) {
    int64_t p = 1;
    for (; n > 1; n /= p)
        p = integer_least_prime(n);
    return p;
}

static int64_t power_mod(int64_t base, int64_t exponent, int64_t n) {
    int64_t result = 1;
    for (; exponent; exponent /= 2) {
        if (exponent % 2)
            result = integer_multiply_mod(result, base, n);
        base = integer_multiply_mod(base, base, n);
    }
    return result;
}

static bool generates(int64_t g, int64_t p) {
    for (int64_t rest = p - 1; rest > 1;) {
        int64_t q = integer_least_prime(rest);
        if (power_mod(g, (p - 1) / q, p) == 1)
            return false;
        rest /= q;
    }
    return true;
}

int64_t integer_primitive_root(int64_t p) {
    int64_t g = 2;
    while (!generates(g, p))
        g++;
    return g;
}

/* Steele, Lea and Flood's SplitMix64. */
uint64_t random_next(Random *random) {
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

int64_t random_below(Random *random, int64_t n) {
    return (int64_t)(random_next(random) % (uint64_t)n);
}

double random_unit(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

bool random_chance(Random *random, double probability) {
    return random_unit(random) < probability;
}
