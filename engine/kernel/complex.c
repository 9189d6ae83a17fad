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

static Complex times_real(Ir *ir, Complex a, Value factor) {
    Value re = ir_multiply(ir, a.re, factor);
    return (Complex){re, ir_multiply(ir, a.im, factor)};
}

Complex complex_multiply(Ir *ir, Complex a, Complex b) {
    Complex straight = times_real(ir, a, b.re);
    Complex crossed = times_real(ir, complex_turn(ir, a, 1), b.im);
    return complex_add(ir, straight, crossed);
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
