#include "engine/kernel/complex.h"

#include "engine/kernel/root.h"

#include <math.h>

Complex complex_from_real(Ir *ir, Value re) {
    return (Complex){re, ir_real(ir, 0)};
}

Complex complex_zero(Ir *ir) {
    return complex_from_real(ir, ir_real(ir, 0));
}

Complex complex_add(Ir *ir, Complex a, Complex b) {
    Value re = ir_add(ir, a.re, b.re);
    return (Complex){re, ir_add(ir, a.im, b.im)};
}

Complex complex_subtract(Ir *ir, Complex a, Complex b) {
    Value re = ir_subtract(ir, a.re, b.re);
    return (Complex){re, ir_subtract(ir, a.im, b.im)};
}

void complex_mix(Ir *ir, Complex *a, Complex *b) {
    Complex sum = complex_add(ir, *a, *b);
    *b = complex_subtract(ir, *a, *b);
    *a = sum;
}

void complex_pin(Ir *ir, const Complex *values, int count) {
    for (int i = 0; i < count; i++) {
        ir_pin(ir, values[i].re);
        ir_pin(ir, values[i].im);
    }
}

static Complex times_real(Ir *ir, Complex a, Value factor) {
    Value re = ir_multiply(ir, a.re, factor);
    return (Complex){re, ir_multiply(ir, a.im, factor)};
}

Complex complex_add_product(Ir *ir, Complex sum, Complex a, Complex b) {
    sum = complex_add(ir, sum, times_real(ir, a, b.re));
    return complex_add(ir, sum, times_real(ir, complex_turn(ir, a, 1), b.im));
}

Complex complex_multiply(Ir *ir, Complex a, Complex b) {
    return complex_add_product(ir, complex_zero(ir), a, b);
}

Complex complex_scale(Ir *ir, Complex a, double factor) {
    return times_real(ir, a, ir_real(ir, factor));
}

Complex complex_conjugate(Ir *ir, Complex a) {
    return (Complex){a.re, ir_negate(ir, a.im)};
}

Complex complex_choose(Ir *ir, Value condition, Complex then, Complex otherwise) {
    Value re = ir_choose(ir, condition, then.re, otherwise.re);
    return (Complex){re, ir_choose(ir, condition, then.im, otherwise.im)};
}

Complex complex_turn(Ir *ir, Complex a, int sign) {
    return sign > 0 ? (Complex){ir_negate(ir, a.im), a.re} : (Complex){a.im, ir_negate(ir, a.re)};
}

/* As c (a + i t a), with |t| <= 1. The factor c then fuses into the additions that follow. */
Complex complex_rotate(Ir *ir, Complex a, int64_t k, int64_t n) {
    LongRoot w = root_long(k, n);
    if (fabsl(w.im) > fabsl(w.re)) {
        a = complex_turn(ir, a, 1);
        w = (LongRoot){w.im, -w.re};
    }
    Complex slanted = complex_scale(ir, complex_turn(ir, a, 1), (double)(w.im / w.re));
    return complex_scale(ir, complex_add(ir, a, slanted), (double)w.re);
}

/* The Taylor series of cos x or of sin x / x, from `term` x^power on, for |x| <= pi / 4. */
static Value series(Ir *ir, Value square, int power, long double term) {
    long double next = -term / ((power + 1) * (power + 2));
    long double roundoff = ir->real_type == IR_FLOAT ? 0x1p-25L : 0x1p-54L;
    Value first = ir_real(ir, (double)term);
    if (fabsl(next) * powl(M_PI_4l, power + 2) < roundoff)
        return first;
    return ir_add(ir, first, ir_multiply(ir, square, series(ir, square, power + 2, next)));
}

/* Whole quarter turns are taken off in integers, so the error does not grow with n. */
Complex complex_root(Ir *ir, Value k, int64_t n) {
    Value quarters = ir_quotient(ir, ir_affine(ir, k, 4, n / 2), n);
    Value rest = ir_accumulate(ir, ir_affine(ir, k, 4, 0), quarters, -n);
    Value x = ir_scale(ir, ir_convert(ir, rest), M_PI_2 / (double)n);
    Value square = ir_multiply(ir, x, x);
    Complex w = {.re = series(ir, square, 0, 1)};
    Value cube = ir_multiply(ir, x, square);
    w.im = ir_add(ir, x, ir_multiply(ir, cube, series(ir, square, 3, -1.0L / 6)));
    Value odd = ir_remainder(ir, quarters, 2);
    w = complex_choose(ir, odd, complex_turn(ir, w, 1), w);
    Value opposite = ir_remainder(ir, ir_quotient(ir, quarters, 2), 2);
    return complex_choose(ir, opposite, complex_scale(ir, w, -1), w);
}
