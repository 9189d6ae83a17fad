/* Cosine and sine transforms of length n around a Fourier transform V of v, with w(m) the root
 * exp(-2 pi i / m). Constant factors are left to the program's scale.
 *
 * - I: v is the even or odd extension of x, and y is the real or imaginary part of V.
 * - II: v is x's even places followed by its odd ones reversed, and
 *   y[k] - i y[n - k] = w(4n)^k V[k].
 * - III: the transpose of II.
 * - IV, even: v[j] = (x[2j] + i x[n - 1 - 2j]) w(8n)^(4j + 1), and
 *   y[2k] - i y[n - 1 - 2k] = w(2n)^k V[k].
 * - IV, odd: 8 and n are coprime, so the kernel cos(2 pi a b / 8n), for odd a and b, is a Fourier
 *   transform of length n between signed permutations.
 *
 * Sine transforms II to IV are cosine transforms with one side reversed and the other side's odd
 * places negated. None of these forms loses accuracy as n grows. */
#include "engine/kernel/generator.h"

#include <math.h>

static Value negate_if(Ir *ir, Value condition, Value value) {
    return ir_choose(ir, condition, ir_negate(ir, value), value);
}

static Value reversed(Ir *ir, const Step *step, Value index) {
    return ir_affine(ir, index, -1, step->n - 1);
}

/* An orthonormal transform weighs the first value, and for type I the last one too. */
static Value weigh_ends(Generator *generator, const Step *step, Value index, Value value,
                        double weight) {
    Ir *ir = generator->ir;
    if (!generator->program->problem.orthogonal || step->n == 1)
        return value;
    Value inner = ir_between(ir, index, 1, step->n - 1 - (step->variant == HONE_DCT1));
    return ir_choose(ir, inner, value, ir_scale(ir, value, weight));
}

/* x[j] of the cosine transform that the kind reduces to. `odd` says whether j is. */
static Value input(Generator *generator, const Step *step, const Point *point, Value j, Value odd) {
    Ir *ir = generator->ir;
    hone_kind kind = (hone_kind)step->variant;
    Value index = kind == HONE_DST3 || kind == HONE_DST4 ? reversed(ir, step, j) : j;
    Value x = signal_operand(generator, step, point, index).re;
    if (kind == HONE_DCT1 || kind == HONE_DCT3 || kind == HONE_DST3)
        return weigh_ends(generator, step, j, x, M_SQRT2);
    return kind == HONE_DST2 ? negate_if(ir, odd, x) : x;
}

/* Delivers y[k] of that cosine transform, if `condition`. */
static void output(Generator *generator, const Step *step, const Point *point, Value k, Value odd,
                   Value condition, Value y) {
    Ir *ir = generator->ir;
    hone_kind kind = (hone_kind)step->variant;
    if (kind == HONE_DCT1 || kind == HONE_DCT2 || kind == HONE_DST2)
        y = weigh_ends(generator, step, k, y, M_SQRT1_2);
    if (kind == HONE_DST3 || kind == HONE_DST4)
        y = negate_if(ir, odd, y);
    Value index = kind == HONE_DST2 ? reversed(ir, step, k) : k;
    signal_result(generator, step, point, index, condition, complex_from_real(ir, y));
}

/* Where v[j] stands in x for types II and III. */
static Value shuffled(Ir *ir, const Step *step, Value j, Value *odd) {
    *odd = ir_at_least(ir, j, (step->n + 1) / 2);
    Value back = ir_affine(ir, j, -2, 2 * step->n - 1);
    return ir_choose_index(ir, *odd, back, ir_affine(ir, j, 2, 0), step->n);
}

static Value extend_evenly(Generator *generator, const Step *step, const Point *point, Value j) {
    Ir *ir = generator->ir;
    Value inside = ir_below(ir, j, step->n);
    Value index = ir_choose_index(ir, inside, j, ir_affine(ir, j, -1, 2 * step->n - 2), step->n);
    return input(generator, step, point, index, 0);
}

static Value extend_oddly(Generator *generator, const Step *step, const Point *point, Value j) {
    Ir *ir = generator->ir;
    int64_t n = step->n;
    Value mirror = ir_at_least(ir, j, n + 1);
    j = ir_choose_index(ir, mirror, ir_affine(ir, j, -1, 2 * n + 2), j, n + 2);
    Value inside = ir_between(ir, j, 1, n);
    Value index = ir_affine(ir, j, 1, -1);
    index = ir_choose_index(ir, inside, index, ir_integer(ir, 0), n);
    Value x = negate_if(ir, mirror, input(generator, step, point, index, 0));
    return ir_choose(ir, inside, x, ir_real(ir, 0));
}

static Complex third_in(Generator *generator, const Step *step, const Point *point, Value k) {
    Ir *ir = generator->ir;
    int64_t n = step->n;
    Value inner = ir_at_least(ir, k, 1);
    Complex x = {.re = input(generator, step, point, k, 0)};
    Value mirror = ir_at_most(ir, ir_affine(ir, k, -1, n), n - 1);
    x.im = ir_negate(ir, input(generator, step, point, mirror, 0));
    x.im = ir_choose(ir, inner, x.im, ir_real(ir, 0));
    return complex_multiply(ir, x, twiddle_root(generator, 4 * n, 1, (Term){k, n / 2 + 1, 1}, 0));
}

static void second_out(Generator *generator, const Step *step, const Point *point, Value k,
                       Complex value) {
    Ir *ir = generator->ir;
    int64_t n = step->n;
    Complex y =
        complex_multiply(ir, value, twiddle_root(generator, 4 * n, -1, (Term){k, n / 2 + 1, 1}, 0));
    output(generator, step, point, k, 0, ir_integer(ir, 1), y.re);
    Value distinct = ir_between(ir, k, 1, (n - 1) / 2);
    Value mirror = ir_affine(ir, k, -1, n);
    output(generator, step, point, mirror, 0, distinct, ir_negate(ir, y.im));
}

static Complex even_fourth_in(Generator *generator, const Step *step, const Point *point, Value j) {
    Ir *ir = generator->ir;
    Value even = ir_affine(ir, j, 2, 0);
    Complex x = {.re = input(generator, step, point, even, 0)};
    x.im = input(generator, step, point, reversed(ir, step, even), 0);
    return complex_multiply(ir, x,
                            twiddle_root(generator, 8 * step->n, -1, (Term){j, step->n / 2, 4}, 1));
}

static void even_fourth_out(Generator *generator, const Step *step, const Point *point, Value k,
                            Complex value) {
    Ir *ir = generator->ir;
    Complex y = complex_multiply(
        ir, value, twiddle_root(generator, 2 * step->n, -1, (Term){k, step->n / 2, 1}, 0));
    Value even = ir_affine(ir, k, 2, 0);
    Value yes = ir_integer(ir, 1);
    output(generator, step, point, even, ir_integer(ir, 0), yes, y.re);
    Value odd = reversed(ir, step, even);
    output(generator, step, point, odd, yes, yes, ir_negate(ir, y.im));
}

/* v[m] = +-x[(|a| - 1) / 2] for the a in (-2n, 2n) with a = 4m mod n and a = 1 mod 4. The sign is
 * negative for a = 5 mod 8. With a = 4t + 1, t runs through 0 to n - 1 and wraps. */
static Value odd_fourth_in(Generator *generator, const Step *step, const Point *point, Value m) {
    Ir *ir = generator->ir;
    int64_t n = step->n;
    Value t = ir_remainder(ir, ir_affine(ir, m, 1, (n % 4 == 1 ? n : 3 * n) / 4), n);
    Value wrapped = 0;
    Value x = input(generator, step, point, shuffled(ir, step, t, &wrapped), 0);
    return negate_if(ir, ir_remainder(ir, ir_accumulate(ir, t, wrapped, 1), 2), x);
}

/* y[k] = Re(exp(-pi i b n / 4) V[K]) sqrt 2 for b = 2k + 1 = n + 2K, where K may be negative. Since
 * n n = 1 mod 8, b n = 1 + 2 K n mod 8, so the signs follow K n mod 4. */
static void odd_fourth_out(Generator *generator, const Step *step, const Point *point, Value bin,
                           Complex value) {
    Ir *ir = generator->ir;
    int64_t n = step->n;
    for (int sign = 1; sign >= -1; sign -= 2) {
        Value quarter = ir_remainder(ir, ir_affine(ir, bin, (4 + sign * (n % 4)) % 4, 0), 4);
        Value re = negate_if(ir, ir_between(ir, quarter, 1, 2), value.re);
        Value im = ir_scale(ir, value.im, sign);
        Value y = ir_add(ir, re, negate_if(ir, ir_at_least(ir, quarter, 2), im));
        Value k = ir_affine(ir, bin, sign, n / 2);
        Value odd = ir_remainder(ir, k, 2);
        output(generator, step, point, k, odd, ir_at_least(ir, bin, sign < 0), y);
    }
}

Complex trigonometric_in(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    Value j = point->at[step->gives.item[0]];
    Value odd = 0;
    switch ((hone_kind)step->variant) {
    case HONE_DCT1: return complex_from_real(ir, extend_evenly(generator, step, point, j));
    case HONE_DST1: return complex_from_real(ir, extend_oddly(generator, step, point, j));
    case HONE_DCT2:
    case HONE_DST2:
        j = shuffled(ir, step, j, &odd);
        return complex_from_real(ir, input(generator, step, point, j, odd));
    case HONE_DCT3:
    case HONE_DST3: return third_in(generator, step, point, j);
    default:
        return step->n % 2 ? complex_from_real(ir, odd_fourth_in(generator, step, point, j))
                           : even_fourth_in(generator, step, point, j);
    }
}

void trigonometric_out(Generator *generator, const Step *step, const Point *point, Complex value) {
    Ir *ir = generator->ir;
    Value k = point->at[step->takes.item[0]];
    Value condition = ir_integer(ir, 1);
    Value odd = 0;
    switch ((hone_kind)step->variant) {
    case HONE_DCT1: output(generator, step, point, k, 0, condition, value.re); break;
    case HONE_DST1:
        condition = ir_between(ir, k, 1, step->n);
        k = ir_affine(ir, k, 1, -1);
        output(generator, step, point, k, 0, condition, ir_negate(ir, value.im));
        break;
    case HONE_DCT2:
    case HONE_DST2: second_out(generator, step, point, k, value); break;
    case HONE_DCT3:
    case HONE_DST3:
        k = shuffled(ir, step, k, &odd);
        output(generator, step, point, k, odd, condition, value.re);
        break;
    default: (step->n % 2 ? odd_fourth_out : even_fourth_out)(generator, step, point, k, value);
    }
}
