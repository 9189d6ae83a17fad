/* Butterflies of any radix, from three rules: Good and Thomas's for coprime factors, which needs no
 * twiddles, Cooley and Tukey's for prime powers, and the symmetric sum for primes. Each part is
 * finished before the next begins: compilers then need fewer registers. */
#include "engine/kernel/complex.h"

#include "base/integer.h"
#include "engine/kernel/root.h"
#include "engine/plan/recipe.h"

#include <string.h>

/* X[k], X[r - k] = x[0] + sum (x[j] + x[r - j]) cos +- i sum (x[j] - x[r - j]) sin. The largest
 * sine is taken out of the second sum, and fuses into the last two additions. */
static void odd_prime(Ir *ir, Complex *x, int r, int sign) {
    long double largest = root_long((r + 1) / 4, r).im;
    Complex first = x[0];
    for (int j = 1; 2 * j < r; j++)
        complex_mix(ir, &x[j], &x[r - j]);
    Complex mixed[MAX_RADIX];
    memcpy(mixed, x, (size_t)r * sizeof *x);
    for (int k = 1; 2 * k < r; k++) {
        Complex even = first;
        Complex odd = complex_zero(ir);
        for (int j = 1; 2 * j < r; j++) {
            LongRoot w = root_long((int64_t)j * k, r);
            even = complex_add(ir, even, complex_scale(ir, mixed[j], (double)w.re));
            odd = complex_add(ir, odd, complex_scale(ir, mixed[r - j], (double)(w.im / largest)));
        }
        x[0] = complex_add(ir, x[0], mixed[k]);
        x[k] = even;
        x[r - k] = complex_turn(ir, complex_scale(ir, odd, (double)largest), sign);
        complex_mix(ir, &x[k], &x[r - k]);
    }
}

/* b transforms of length a, and then a of length b. */
static void composite(Ir *ir, Complex *x, int a, int b, int sign) {
    int r = a * b;
    bool coprime = integer_gcd(a, b) == 1;
    Complex middle[MAX_RADIX] = {{0}};
    Complex line[MAX_RADIX] = {{0}};
    for (int j2 = 0; j2 < b; j2++) {
        for (int j1 = 0; j1 < a; j1++)
            line[j1] = x[(j1 * b + j2 * (coprime ? a : 1)) % r];
        butterfly(ir, line, a, sign);
        for (int k1 = 0; k1 < a; k1++)
            middle[k1 * b + j2] = complex_rotate(ir, line[k1], coprime ? 0 : sign * k1 * j2, r);
    }
    for (int k1 = 0; k1 < a; k1++) {
        butterfly(ir, &middle[(ptrdiff_t)k1 * b], b, sign);
        for (int k = k1; k < r; k += a)
            x[k] = middle[k1 * b + (coprime ? k % b : k / a)];
    }
}

void butterfly(Ir *ir, Complex *x, int r, int sign) {
    int p = (int)integer_least_prime(r);
    int power = p;
    while (r > 1 && r % (power * p) == 0)
        power *= p;
    if (r == 2) {
        complex_mix(ir, &x[0], &x[1]);
    } else if (power < r) {
        composite(ir, x, power, r / power, sign);
    } else if (p < r) {
        int b = p == 2 && r > 8 ? 4 : p;
        composite(ir, x, r / b, b, sign);
    } else if (r > 2) {
        odd_prime(ir, x, r, sign);
    }
    complex_pin(ir, x, r);
}

/* Turns a and b into a + wb and a - wb, in six fused instructions. */
static void mix_twiddled(Ir *ir, Complex pair[2], Complex w) {
    Complex sum = complex_add_product(ir, pair[0], pair[1], w);
    pair[1].re = ir_twice_less(ir, pair[0].re, sum.re);
    pair[1].im = ir_twice_less(ir, pair[0].im, sum.im);
    pair[0] = sum;
    complex_pin(ir, pair, 2);
}

/* Joins `2 count` interleaved transforms of length m / 2 into `count` of length m. Bin k has the
 * twiddle w^count turned by k / m, and a quarter of a turn costs nothing. */
static void join_halves(Ir *ir, Complex *x, int m, int count, int sign, const Twiddler *twiddler) {
    Complex joined[MAX_RADIX];
    for (int i = 0; 2 * i < m; i++) {
        int k = i / 2 + i % 2 * m / 4;
        Complex w = twiddler->root(twiddler->context, count, i / 2 * count);
        w = i % 2 ? complex_turn(ir, w, sign) : w;
        for (int j = 0; j < count; j++) {
            Complex pair[] = {x[2 * k * count + j], x[(2 * k + 1) * count + j]};
            mix_twiddled(ir, pair, w);
            joined[k * count + j] = pair[0];
            joined[(k + m / 2) * count + j] = pair[1];
        }
    }
    memcpy(x, joined, (size_t)(m * count) * sizeof *x);
}

/* For a power of two, the outer twiddles take the place of the inner ones. That saves a sixth of
 * the arithmetic. */
void butterfly_twiddled(Ir *ir, Complex *x, int r, int sign, const Twiddler *twiddler) {
    if (integer_is_power_of_two(r)) {
        for (int m = 2; m <= r; m *= 2)
            join_halves(ir, x, m, r / m, sign, twiddler);
        return;
    }
    for (int j = 1; j < r; j++)
        x[j] = complex_multiply(ir, x[j], twiddler->root(twiddler->context, j, 0));
    complex_pin(ir, x, r);
    butterfly(ir, x, r, sign);
}
