#include "engine/kernel/spectrum.h"

#include "base/integer.h"
#include "base/parallel.h"

#include <stdlib.h>

Root spectrum_chirp(const Roots *roots, int64_t k, int sign) {
    return roots_at(roots, integer_multiply_mod(k, k, roots->n), sign);
}

static Root multiply(Root a, Root b) {
    return (Root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static Root add(Root a, double sign, Root b) {
    return (Root){a.re + sign * b.re, a.im + sign * b.im};
}

/* The forward transform of p values that lie `step` apart. `unit` holds the p-th roots. */
static void transform(const Root *x, int64_t step, int p, const Root *unit, Root *y) {
    if (p == 4) {
        Root sums[] = {add(x[0], 1, x[2 * step]), add(x[step], 1, x[3 * step])};
        Root even = add(x[0], -1, x[2 * step]);
        Root odd = add(x[step], -1, x[3 * step]);
        y[0] = add(sums[0], 1, sums[1]);
        y[1] = add(even, 1, (Root){odd.im, -odd.re});
        y[2] = add(sums[0], -1, sums[1]);
        y[3] = add(even, -1, (Root){odd.im, -odd.re});
        return;
    }
    for (int k = 0; k < p; k++) {
        Root sum = x[0];
        for (int i = 1, power = k; i < p; i++, power += k - (power + k >= p ? p : 0))
            sum = add(sum, 1, multiply(x[i * step], unit[power]));
        y[k] = sum;
    }
}

/* One pass of Stockham's algorithm: `done` interleaved transforms of length m p become p times as
 * many of length m. */
typedef struct {
    Root *from, *to;
    int p;
    int64_t done;
    Roots roots; /* of the whole length */
} Stockham;

static void run_butterflies(void *context, int64_t first, int64_t end) {
    const Stockham *pass = context;
    int p = pass->p;
    int64_t done = pass->done;
    int64_t step = pass->roots.n / p;
    Root unit[MAX_RADIX];
    Root twiddle[MAX_RADIX];
    Root y[MAX_RADIX] = {{0, 0}};
    for (int k = 0; k < p; k++)
        unit[k] = root_double(-k, p, true);
    for (int64_t at = first, j = first / done; at < end; j++) {
        for (int k = 0; k < p; k++)
            twiddle[k] = roots_at(&pass->roots, j * k * done, -1);
        for (; at < integer_min(end, (j + 1) * done); at++) {
            transform(pass->from + at, step, p, unit, y);
            for (int k = 0; k < p; k++)
                pass->to[at + done * ((p - 1) * j + k)] = multiply(y[k], twiddle[k]);
        }
    }
}

/* Rader: b[q] = w^(g^-q). Bluestein: the conjugate chirp, from -(n - 1) to n - 1. Where the
 * span is too short for that, one end gives way: a forward transform loses its last results, and a
 * backward one its last operands. */
typedef struct {
    Root *b;
    int64_t span;
    int sign;
    Roots roots;
} Operand;

static void fill_chirp(void *context, int64_t first, int64_t end) {
    const Operand *operand = context;
    int64_t span = operand->span;
    for (int64_t k = first; k < end; k++) {
        Root chirp = spectrum_chirp(&operand->roots, k, -operand->sign);
        operand->b[(span + operand->sign * k) % span] = chirp;
        if (k <= span - operand->roots.n / 2)
            operand->b[(span - operand->sign * k) % span] = chirp;
    }
}

static bool fill_operand(Operand operand, Algorithm algorithm, int64_t n, bool exact) {
    bool rader = algorithm == ALGORITHM_RADER;
    if (!roots_prepare(&operand.roots, rader ? n : 2 * n, exact))
        return false;
    if (!rader)
        parallel_for(parallel_threads_for(n), n, fill_chirp, &operand);
    int64_t g = rader ? integer_primitive_root(n) : 0;
    for (int64_t q = 0, power = 1; rader && q < operand.span; q++, power = power * g % n)
        operand.b[q ? operand.span - q : 0] = roots_at(&operand.roots, power, operand.sign);
    roots_free(&operand.roots);
    return true;
}

Root *spectrum_compute(Algorithm algorithm, int64_t n, int64_t span, int sign, bool exact) {
    Stockham pass = {.from = calloc((size_t)span, sizeof(Root)),
                     .to = calloc((size_t)span, sizeof(Root))};
    bool ok =
        pass.from && pass.to &&
        fill_operand((Operand){.b = pass.from, .span = span, .sign = sign}, algorithm, n, exact) &&
        roots_prepare(&pass.roots, span, exact);
    for (pass.done = 1; ok && pass.done < span; pass.done *= pass.p) {
        pass.p = span / pass.done % 4 ? (int)integer_least_prime(span / pass.done) : 4;
        parallel_for(parallel_threads_for(span), span / pass.p, run_butterflies, &pass);
        Root *result = pass.to;
        pass.to = pass.from;
        pass.from = result;
    }
    roots_free(&pass.roots);
    free(pass.to);
    if (!ok)
        free(pass.from);
    return ok ? pass.from : NULL;
}
