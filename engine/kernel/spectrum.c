#include "engine/kernel/spectrum.h"

#include "base/integer.h"

#include <stdlib.h>

Root spectrum_chirp(int64_t k, int64_t n, int sign, bool exact) {
    return root_double(sign * integer_multiply_mod(k, k, 2 * n), 2 * n, exact);
}

static Root multiply(Root a, Root b) {
    return (Root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* One pass of Stockham's algorithm: `done` interleaved transforms of length m p become p times as
 * many of length m. */
static void stockham_pass(const Root *from, Root *to, int p, int64_t m, int64_t done, bool exact) {
    Root unit[MAX_RADIX];
    Root twiddle[MAX_RADIX];
    for (int k = 0; k < p; k++)
        unit[k] = root_double(-k, p, true);
    for (int64_t j = 0; j < m; j++) {
        for (int k = 0; k < p; k++)
            twiddle[k] = k ? root_double(-j * k, m * p, exact) : unit[0];
        for (int k = 0; k < p; k++)
            for (int64_t s = 0; s < done; s++) {
                Root sum = from[s + done * j];
                for (int i = 1, power = k; i < p; i++, power += k - (power + k >= p ? p : 0)) {
                    Root term = multiply(from[s + done * (j + i * m)], unit[power]);
                    sum = (Root){sum.re + term.re, sum.im + term.im};
                }
                to[s + done * (p * j + k)] = multiply(sum, twiddle[k]);
            }
    }
}

/* Rader: b[q] = w^(g^-q). Bluestein: the conjugate chirp, from -(n - 1) to n - 1. */
static void fill_operand(Root *b, Algorithm algorithm, int64_t n, int64_t span, int sign,
                         bool exact) {
    if (algorithm == ALGORITHM_BLUESTEIN) {
        for (int64_t k = 0; k < n; k++)
            b[k] = b[(span - k) % span] = spectrum_chirp(k, n, -sign, exact);
        return;
    }
    int64_t g = integer_primitive_root(n);
    for (int64_t q = 0, power = 1; q < span; q++, power = power * g % n)
        b[(span - q) % span] = root_double(sign * power, n, exact);
}

Root *spectrum_compute(Algorithm algorithm, int64_t n, int64_t span, int sign, bool exact) {
    Root *data = calloc((size_t)span, sizeof *data);
    Root *spare = calloc((size_t)span, sizeof *spare);
    if (!data || !spare) {
        free(data);
        free(spare);
        return NULL;
    }
    fill_operand(data, algorithm, n, span, sign, exact);
    for (int64_t m = span; m > 1;) {
        int p = m % 4 ? (int)integer_least_prime(m) : 4;
        stockham_pass(data, spare, p, m / p, span / m, exact);
        m /= p;
        Root *result = spare;
        spare = data;
        data = result;
    }
    free(spare);
    for (int64_t k = 0; k < span; k++)
        data[k] = (Root){data[k].re / (double)span, data[k].im / (double)span};
    return data;
}
