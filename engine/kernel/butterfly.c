/* Butterflies of any radix, from three rules: Good and Thomas's for coprime factors, which needs no
 * twiddles, Cooley and Tukey's for prime powers, and the symmetric sum for primes. */
#include "engine/kernel/complex.h"

#include "base/integer.h"
#include "engine/kernel/root.h"
#include "engine/plan/recipe.h"

/* X[k], X[r - k] = x[0] + sum (x[j] + x[r - j]) cos +- i sum (x[j] - x[r - j]) sin. */
static void odd_prime(Ir *ir, Complex *x, int r, int sign) {
    Complex sums[MAX_RADIX / 2 + 1];
    Complex differences[MAX_RADIX / 2 + 1];
    Complex first = x[0];
    for (int j = 1; 2 * j < r; j++) {
        sums[j] = complex_add(ir, x[j], x[r - j]);
        differences[j] = complex_subtract(ir, x[j], x[r - j]);
        x[0] = complex_add(ir, x[0], sums[j]);
    }
    for (int k = 1; 2 * k < r; k++) {
        Complex even = first;
        Complex odd = complex_zero(ir);
        for (int j = 1; 2 * j < r; j++) {
            LongRoot w = root_long((int64_t)j * k, r);
            even = complex_add(ir, even, complex_scale(ir, sums[j], (double)w.re));
            odd = complex_add(ir, odd, complex_scale(ir, differences[j], (double)w.im));
        }
        odd = complex_turn(ir, odd, sign);
        x[k] = complex_add(ir, even, odd);
        x[r - k] = complex_subtract(ir, even, odd);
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
        Complex sum = complex_add(ir, x[0], x[1]);
        x[1] = complex_subtract(ir, x[0], x[1]);
        x[0] = sum;
    } else if (power < r) {
        composite(ir, x, power, r / power, sign);
    } else if (p < r) {
        int b = p == 2 && r > 8 ? 4 : p;
        composite(ir, x, r / b, b, sign);
    } else if (r > 2) {
        odd_prime(ir, x, r, sign);
    }
}
