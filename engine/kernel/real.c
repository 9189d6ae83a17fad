/* The steps around the complex core of a real transform of length n, whose spectrum has
 * X[n - k] = conj X[k]. Untangling and separating leave a factor of 2 to the program's scale. */
#include "engine/kernel/generator.h"

static int64_t operand_size(const Generator *generator, const Step *step) {
    return generator->size[step->takes.item[0]];
}

static int64_t result_size(const Generator *generator, const Step *step) {
    return generator->size[step->gives.item[0]];
}

/* -k mod n, for k from 0 to n. */
static Value negated(Ir *ir, Value k, int64_t n) {
    Value zero = ir_below(ir, k, 1);
    Value mirror = ir_affine(ir, k, -1, n);
    return ir_choose_index(ir, zero, ir_integer(ir, 0), mirror, n);
}

/* An odd line out pairs with zeros. */
Complex real_pair(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    int64_t n = operand_size(generator, step);
    Value j = point->at[step->gives.item[0]];
    Complex even = signal_operand(generator, step, point, ir_affine(ir, j, 2, 0));
    Value next = ir_affine(ir, j, 2, 1);
    Complex odd = signal_operand(generator, step, point, ir_at_most(ir, next, n - 1));
    Value inside = ir_below(ir, next, n);
    odd = complex_choose(ir, inside, odd, complex_zero(ir));
    return complex_add(ir, even, complex_turn(ir, odd, 1));
}

void real_unpair(Generator *generator, const Step *step, const Point *point, Complex value) {
    Ir *ir = generator->ir;
    for (int part = 0; part < 2; part++) {
        Value j = ir_affine(ir, point->at[step->takes.item[0]], 2, part);
        Value inside = ir_below(ir, j, result_size(generator, step));
        signal_result(generator, step, point, j, inside,
                      complex_from_real(ir, part ? value.im : value.re));
    }
}

/* (a + conj b) + sign i exp(sign 2 pi i k / n) (a - conj b). */
static Complex combine(Generator *generator, const Step *step, Value k, int sign, Complex a,
                       Complex b) {
    Ir *ir = generator->ir;
    b = complex_conjugate(ir, b);
    Complex sum = complex_add(ir, a, b);
    Complex difference = complex_turn(ir, complex_subtract(ir, a, b), sign);
    Complex w =
        twiddle_root(generator, step->n, sign, (Term){k, result_size(generator, step), 1}, 0);
    return complex_add_product(ir, sum, difference, w);
}

Complex real_untangle(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    int64_t m = step->n / 2;
    Value k = point->at[step->gives.item[0]];
    Value inside = ir_below(ir, k, m);
    Complex a = signal_operand(generator, step, point,
                               ir_choose_index(ir, inside, k, ir_integer(ir, 0), m));
    Complex b = signal_operand(generator, step, point, negated(ir, k, m));
    return combine(generator, step, k, -1, a, b);
}

/* The first and the middle bin of a real sequence have no imaginary part, whatever is stored. */
static Complex real_unless(Ir *ir, Value condition, Complex value) {
    return (Complex){value.re, ir_choose(ir, condition, value.im, ir_real(ir, 0))};
}

Complex real_tangle(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    Value k = point->at[step->gives.item[0]];
    Value inner = ir_at_least(ir, k, 1);
    Complex a = real_unless(ir, inner, signal_operand(generator, step, point, k));
    Complex b = signal_operand(generator, step, point, ir_affine(ir, k, -1, step->n / 2));
    return combine(generator, step, k, 1, a, real_unless(ir, inner, b));
}

Complex real_separate(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    Value k = point->at[step->gives.item[0]];
    Complex a = signal_operand(generator, step, point, k);
    Complex b =
        signal_operand(generator, step, point, negated(ir, k, operand_size(generator, step)));
    b = complex_conjugate(ir, b);
    Complex first = complex_add(ir, a, b);
    Complex second = complex_turn(ir, complex_subtract(ir, a, b), -1);
    return complex_choose(ir, point->at[step->gives.item[1]], second, first);
}

Value real_folded(Ir *ir, Value k, int64_t n, Value *lower) {
    *lower = ir_below(ir, k, n / 2 + 1);
    return ir_choose_index(ir, *lower, k, ir_affine(ir, k, -1, n), n / 2 + 1);
}

static Complex conjugate_unless(Ir *ir, Value condition, Complex value) {
    return complex_choose(ir, condition, value, complex_conjugate(ir, value));
}

/* With a negative sign the odd bins are i times those of a real sequence; the bin must be known. */
Complex real_hermitian(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    int64_t n = result_size(generator, step);
    Value lower = 0;
    Value k = real_folded(ir, point->at[step->gives.item[0]], n, &lower);
    Complex value = signal_operand(generator, step, point, k);
    bool turned = step->sign < 0 && ir_is(ir, ir_remainder(ir, k, 2), 1);
    value = turned ? complex_turn(ir, value, -1) : value;
    value = conjugate_unless(ir, lower, real_unless(ir, ir_between(ir, k, 1, (n - 1) / 2), value));
    return turned ? complex_turn(ir, value, 1) : value;
}

Complex real_one_sided(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    int64_t n = result_size(generator, step);
    Value k = point->at[step->gives.item[0]];
    Complex value = signal_padded(generator, step, point);
    Complex end = complex_from_real(ir, ir_scale(ir, value.re, 0.5));
    Value inner = n % 2 ? ir_at_least(ir, k, 1) : ir_between(ir, k, 1, n / 2 - 1);
    return complex_choose(ir, inner, value, end);
}

/* The spectrum is known at k = k1 + n1 k2 for k1 <= n1 / 2. Where k1 is its own negative, a bin's
 * conjugate partner is among them too, and only the lower of the two is kept. */
void real_fold(Generator *generator, const Step *step, const Point *point, Complex value) {
    Ir *ir = generator->ir;
    Value whole = point->at[step->takes.item[0]];
    Value lower = 0;
    Value k = real_folded(ir, whole, operand_size(generator, step), &lower);
    Value unique = step->halved
                       ? ir_integer(ir, 1)
                       : ir_between(ir, ir_remainder(ir, whole, step->n), 1, (step->n - 1) / 2);
    if (ir_is(ir, unique, 0)) {
        signal_result(generator, step, point, k, lower, value);
        return;
    }
    Value kept = ir_at_least(ir, ir_accumulate(ir, lower, unique, 1), 1);
    signal_result(generator, step, point, k, kept, conjugate_unless(ir, lower, value));
}

void real_drop(Generator *generator, const Step *step, const Point *point, Complex value) {
    signal_push(generator, step + 1, point, complex_from_real(generator->ir, value.re));
}

/* The real bins share a pair of places, or have half of one if n is odd. For an even n that is the
 * first pair, so that bin k keeps pair k and its alignment. For an odd n it must be the last. */
static int64_t shared_pair(int64_t n) {
    return n % 2 * (n / 2);
}

void real_squeeze(Generator *generator, const Step *step, const Point *point, Complex value) {
    Ir *ir = generator->ir;
    int64_t n = result_size(generator, step);
    Value k = point->at[step->takes.item[0]];
    Value inner = ir_between(ir, k, 1, (n - 1) / 2);
    Complex re = complex_from_real(ir, value.re);
    signal_result(generator, step, point, ir_affine(ir, k, 2, n % 2 * -2), inner, re);
    signal_result(generator, step, point, ir_affine(ir, k, 2, n % 2 * -2 + 1), inner,
                  (Complex){value.im, re.im});
    Value place = ir_affine(ir, ir_at_least(ir, k, (n + 1) / 2), 1, 2 * shared_pair(n));
    signal_result(generator, step, point, place, ir_not(ir, inner), re);
}

Complex real_spread(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    int64_t n = operand_size(generator, step);
    Value k = point->at[step->gives.item[0]];
    Value inner = ir_between(ir, k, 1, (n - 1) / 2);
    Value pair = ir_affine(ir, k, 1, -(n % 2));
    pair = ir_choose_index(ir, inner, pair, ir_integer(ir, shared_pair(n)), (n + 1) / 2);
    Value re = signal_operand(generator, step, point, ir_affine(ir, pair, 2, 0)).re;
    Value im =
        signal_operand(generator, step, point, ir_at_most(ir, ir_affine(ir, pair, 2, 1), n - 1)).re;
    Value middle = ir_at_least(ir, k, (n + 1) / 2);
    return real_unless(ir, inner, (Complex){ir_choose(ir, middle, im, re), im});
}

Complex real_restrict(Generator *generator, const Step *step, const Point *point) {
    return signal_operand(generator, step, point, point->at[step->gives.item[0]]);
}

/* If x[n - j] = s x[j], then column n2 - j2 of the n1 by n2 array is column j2 reversed, times s.
 * Its transform is s exp(2 pi i k1 / n1) times the conjugate. */
Complex real_reflect(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    Dim k1 = step->reads.item[0];
    Value lower = 0;
    Value j2 =
        real_folded(ir, point->at[step->gives.item[0]], result_size(generator, step), &lower);
    Complex value = signal_operand(generator, step, point, j2);
    Complex w =
        twiddle_root(generator, step->n, 1, (Term){point->at[k1], generator->size[k1], 1}, 0);
    Complex mirrored = complex_multiply(ir, complex_conjugate(ir, value), w);
    return complex_choose(ir, lower, value, complex_scale(ir, mirrored, step->sign));
}
