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

/* sum + a b, in four fused instructions. */
Complex complex_add_product(Ir *ir, Complex sum, Complex a, Complex b);

/* Evaluates the values here, rather than where they are first needed. */
void complex_pin(Ir *ir, const Complex *values, int count);

/* Turns a and b into a + b and a - b. */
void complex_mix(Ir *ir, Complex *a, Complex *b);

/* a times i for a positive sign, times -i for a negative one. */
Complex complex_turn(Ir *ir, Complex a, int sign);

/* a exp(2 pi i k / n), for a constant k. */
Complex complex_rotate(Ir *ir, Complex a, int64_t k, int64_t n);

/* exp(2 pi i k / n) for an index k >= 0, by arithmetic alone, to about one rounding. */
Complex complex_root(Ir *ir, Value k, int64_t n);

/* The discrete Fourier transform of r values, in place, as straight-line code. (butterfly.c) */
void butterfly(Ir *ir, Complex *x, int r, int sign);

/* Gives w^power exp(sign 2 pi i turns / r), for a butterfly's twiddle w, sign and radix. */
typedef struct {
    Complex (*root)(void *context, int power, int turns);
    void *context;
} Twiddler;

/* The same transform of x[j] w^j. (butterfly.c) */
void butterfly_twiddled(Ir *ir, Complex *x, int r, int sign, const Twiddler *twiddler);
