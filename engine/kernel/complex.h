/* Complex arithmetic on IR values. C leaves the order of arguments and initialisers open, so each
 * node is made in a statement of its own: the kernel text must not depend on the host compiler. */
#pragma once

#include "engine/ir/ir.h"

typedef struct {
    Value re, im;
} Complex;

Complex complex_from_real(Ir *ir, Value re);
Complex complex_zero(Ir *ir);
Complex complex_add(Ir *ir, Complex a, Complex b);
Complex complex_subtract(Ir *ir, Complex a, Complex b);
Complex complex_multiply(Ir *ir, Complex a, Complex b);
Complex complex_scale(Ir *ir, Complex a, double factor);
Complex complex_conjugate(Ir *ir, Complex a);
Complex complex_choose(Ir *ir, Value condition, Complex then, Complex otherwise);

/* a times i for a positive sign, times -i for a negative one. */
Complex complex_turn(Ir *ir, Complex a, int sign);

/* a exp(2 pi i k / n), for a constant k. */
Complex complex_rotate(Ir *ir, Complex a, int64_t k, int64_t n);

/* The discrete Fourier transform of r values, in place, as straight-line code. (butterfly.c) */
void butterfly(Ir *ir, Complex *x, int r, int sign);
