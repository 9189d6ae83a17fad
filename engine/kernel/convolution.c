/* The steps around the convolutions that transform awkward lengths.
 *
 * Bluestein: with c[j] = w^(j^2 / 2), X = c ((x c) convolved with conj c).
 * Rader: for a prime n with generator g, X[g^-q] = x[0] + (x[g^q] convolved with w^(g^-q)), and
 * X[0] is x[0] plus the sum that the forward stages leave in bin 0. Adding x[0] to bin 0 of the
 * product adds it to every result. */
#include "engine/kernel/generator.h"

static Complex chirped(Generator *generator, const Step *step, Value j, Complex value) {
    Terms terms = twiddle_term(j, step->n, 1);
    Table table = {.kind = TABLE_CHIRP, .n = step->n};
    Complex chirp = twiddle_lookup(generator, table, &terms);
    if (step->sign > 0)
        chirp = complex_conjugate(generator->ir, chirp);
    return complex_multiply(generator->ir, value, chirp);
}

Complex convolution_chirp_in(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    Value j = point->at[step->gives.item[0]];
    Value inside = ir_below(ir, j, step->n);
    Complex zero = complex_zero(ir);
    if (ir_is(ir, inside, 0))
        return zero;
    j = ir_at_most(ir, j, step->n - 1);
    Complex value = chirped(generator, step, j, signal_operand(generator, step, point, j));
    return complex_choose(ir, inside, value, zero);
}

void convolution_chirp_out(Generator *generator, const Step *step, const Point *point,
                           Complex value) {
    Ir *ir = generator->ir;
    Value k = point->at[step->takes.item[0]];
    Value inside = ir_below(ir, k, step->n);
    k = ir_at_most(ir, k, step->n - 1);
    signal_result(generator, step, point, k, inside, chirped(generator, step, k, value));
}

typedef enum { ASIDE_INPUT, ASIDE_OUTPUT } Slot;

static Layout aside_layout(const Generator *generator, const Step *step, Slot slot) {
    const Aside *aside = &generator->program->asides[step->aside];
    int64_t lines = generator->size[DIM_LINE];
    Layout layout = {.place = aside->global ? PLACE_WORKSPACE : PLACE_SHARED, .dims = aside->dims};
    layout.offset = aside->global ? aside->offset : generator->aside_offset + aside->offset * lines;
    layout.offset += slot * layout_pack(&layout, generator->size);
    return layout;
}

static Complex load_aside(Generator *generator, const Step *step, Slot slot, const Point *point) {
    Layout layout = aside_layout(generator, step, slot);
    return port_load(generator, &layout, point);
}

static void store_aside(Generator *generator, const Step *step, Slot slot, const Point *point,
                        Value condition, Complex value) {
    Layout layout = aside_layout(generator, step, slot);
    Point target = *point;
    target.exists = ir_both(generator->ir, point->exists, condition);
    port_store(generator, &layout, &target, value);
}

/* g^q, or its inverse, where q is the weighted sum of the step's digits. */
static Value generator_power(Generator *generator, const Step *step, const Point *point,
                             bool inverse) {
    Terms terms = twiddle_terms(generator, step, point);
    for (Term *term = terms.item; inverse && term < terms.item + terms.count; term++)
        term->weight = step->n - 1 - term->weight;
    Value entry = twiddle_entry(generator, (Table){.kind = TABLE_POWERS, .n = step->n}, &terms);
    return ir_load_index(generator->ir, port_buffer(generator, ARGUMENT_INTEGER_TABLES), entry,
                         step->n);
}

/* Since g^((n - 1) / 2) = -1, the second half of a real transform's spectrum, in Rader's order, is
 * the conjugate of the first. The digit of the adjoining butterfly decides the half, so this is
 * known. */
static bool is_conjugate(Ir *ir, const Step *step, Value q) {
    return step->halved && ir_is(ir, ir_below(ir, q, step->n / 2), 0);
}

Complex convolution_rader_in(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    Value q = point->at[step->gives.item[0]];
    Value first = ir_below(ir, q, 1);
    if (!ir_is(ir, first, 0))
        store_aside(generator, step, ASIDE_INPUT, point, first,
                    signal_operand(generator, step, point, ir_integer(ir, 0)));
    bool conjugate = is_conjugate(ir, step, q);
    Point source = *point;
    Dim outer = *step->reads.item;
    if (conjugate)
        source.at[outer] = ir_affine(ir, point->at[outer], 1, -generator->size[outer] / 2);
    Complex value =
        signal_operand(generator, step, point, generator_power(generator, step, &source, false));
    return conjugate ? complex_conjugate(ir, value) : value;
}

void convolution_rader_out(Generator *generator, const Step *step, const Point *point,
                           Complex value) {
    Ir *ir = generator->ir;
    Value q = point->at[step->takes.item[0]];
    if (is_conjugate(ir, step, q))
        return;
    Value first = ir_below(ir, q, 1);
    Value k = generator_power(generator, step, point, true);
    signal_result(generator, step, point, k, ir_integer(ir, 1), value);
    if (ir_is(ir, first, 0))
        return;
    Complex sum = load_aside(generator, step, ASIDE_OUTPUT, point);
    signal_result(generator, step, point, ir_integer(ir, 0), first, sum);
}

Complex convolution_multiply(Generator *generator, const Step *step, const Point *point,
                             Complex value) {
    Ir *ir = generator->ir;
    Terms terms = twiddle_terms(generator, step, point);
    Table table = {
        .kind = TABLE_SPECTRUM, .algorithm = step->variant, .sign = step->sign, .n = step->n};
    table.span = step->span;
    Complex product = complex_multiply(ir, value, twiddle_lookup(generator, table, &terms));
    Value sum = ir_integer(ir, 0);
    for (int i = 0; i < terms.count; i++)
        sum = ir_accumulate(ir, sum, terms.item[i].at, 1);
    Value first = ir_below(ir, sum, 1);
    if (step->variant != ALGORITHM_RADER || ir_is(ir, first, 0))
        return product;
    Complex x0 = load_aside(generator, step, ASIDE_INPUT, point);
    store_aside(generator, step, ASIDE_OUTPUT, point, first, complex_add(ir, x0, value));
    return complex_choose(ir, first, complex_add(ir, product, x0), product);
}
