/* Roots of unity: from tables, as long as those are small enough to stay in the cache, and
 * otherwise from their series. */
#include "engine/kernel/generator.h"

#include "base/integer.h"
#include "engine/kernel/root.h"

Terms twiddle_term(Value at, int64_t size, int64_t weight) {
    return (Terms){1, {{at, size, weight}}};
}

Terms twiddle_terms(const Generator *generator, const Step *step, const Point *point) {
    const Dims *work = &generator->pass->work;
    const Dims *spectators = &generator->upload->phases[generator->pass->phase].spectators;
    Dims order = {0};
    for (int i = 0; i < work->count; i++)
        for (int s = 0; s < (work->item[i] == DIM_LINE ? spectators->count : 1); s++)
            dims_add(&order, work->item[i] == DIM_LINE ? spectators->item[s] : work->item[i]);
    Dims others = dims_without(&step->reads, &order);
    for (int i = 0; i < others.count; i++)
        dims_add(&order, others.item[i]);

    Terms terms = {0};
    for (int i = 0; i < order.count; i++)
        for (int r = 0; r < step->reads.count; r++)
            if (step->reads.item[r] == order.item[i]) {
                Dim dim = order.item[i];
                terms.item[terms.count++] =
                    (Term){point->at[dim], generator->size[dim], step->weight[r]};
            }
    return terms;
}

Value twiddle_entry(Generator *generator, Table table, const Terms *terms) {
    Ir *ir = generator->ir;
    Value index = ir_integer(ir, 0);
    int64_t entries = 1;
    for (table.count = 0; table.count < terms->count; table.count++) {
        table.digits[table.count].size = terms->item[table.count].size;
        table.digits[table.count].weight = terms->item[table.count].weight;
        index = ir_accumulate(ir, index, terms->item[table.count].at, entries);
        entries *= terms->item[table.count].size;
    }
    int64_t offset = tables_add(&generator->kernel->tables, &table);
    ir->failed |= offset < 0;
    return ir_affine(ir, index, 1, offset);
}

Complex twiddle_lookup(Generator *generator, Table table, const Terms *terms) {
    Ir *ir = generator->ir;
    int buffer = port_buffer(generator, ARGUMENT_REAL_TABLES);
    Value entry = twiddle_entry(generator, table, terms);
    Value re = ir_load(ir, buffer, ir_affine(ir, entry, 2, 0));
    return (Complex){re, ir_load(ir, buffer, ir_affine(ir, entry, 2, 1))};
}

static Value sum_of(Ir *ir, const Terms *terms) {
    Value sum = ir_integer(ir, 0);
    for (int i = 0; i < terms->count; i++)
        sum = ir_accumulate(ir, sum, terms->item[i].at, terms->item[i].weight);
    return sum;
}

static Complex compute_root(Ir *ir, int64_t n, int sign, Value k) {
    Complex root = complex_root(ir, k, n);
    return sign > 0 ? root : complex_conjugate(ir, root);
}

static Complex find_root(Generator *generator, int64_t n, int sign, Terms terms, int64_t phase,
                         bool computed) {
    Ir *ir = generator->ir;
    Value k = ir_affine(ir, sum_of(ir, &terms), 1, phase);
    if (ir_is_constant(ir, k)) {
        Root w = root_double(sign * ir_node(ir, k)->number, n, true);
        Value re = ir_real(ir, w.re);
        return (Complex){re, ir_real(ir, w.im)};
    }
    if (computed)
        return compute_root(ir, n, sign, k);
    Table table = {.kind = TABLE_ROOTS, .n = n, .phase = phase};
    Complex root = twiddle_lookup(generator, table, &terms);
    return sign < 0 ? root : complex_conjugate(ir, root);
}

/* The indices of one thread's values often differ by constants. Then one entry serves them all. */
Complex twiddle_root(Generator *generator, int64_t n, int sign, Term term, int64_t phase) {
    Ir *ir = generator->ir;
    Value base = 0;
    int64_t offset = 0;
    ir_part_index(ir, term.at, &base, &offset);
    int direction = ir_node(ir, base)->low < 0 ? -1 : 1;
    base = ir_affine(ir, base, direction, 0);
    IrNode range = *ir_node(ir, base);
    if (generator->upload->recipe.twiddles == TWIDDLES_TABLE || range.low < 0 ||
        range.high >= term.size || !range.high)
        return find_root(generator, n, sign, (Terms){1, {term}}, phase, term.size > LONE_ROOTS);
    Complex root =
        find_root(generator, n, sign * direction, twiddle_term(base, range.high + 1, term.weight),
                  0, range.high >= LONE_ROOTS);
    return complex_rotate(ir, root, sign * (integer_multiply_mod(offset, term.weight, n) + phase),
                          n);
}

/* The twiddle w of one butterfly. */
typedef struct {
    Generator *generator;
    const Step *step;
    Terms terms;
} Twiddle;

/* A Twiddler's root. Equal nodes are shared, so a butterfly's powers cost one product each. */
static Complex power_of(void *context, int power, int turns) {
    const Twiddle *twiddle = context;
    Generator *generator = twiddle->generator;
    const Step *step = twiddle->step;
    int64_t radix = generator->size[step->dim];
    Twiddles kind =
        step_twiddles(step, generator->size, (Twiddles)generator->upload->recipe.twiddles);
    int lowest = power & -power;
    bool squares = kind == TWIDDLES_COMPUTED && __builtin_ctz((unsigned)power) % 2;
    if (kind == TWIDDLES_TABLE || (!turns && power == lowest && !squares)) {
        Terms terms = twiddle->terms;
        for (int i = 0; i < terms.count; i++)
            terms.item[i].weight *= power;
        return find_root(generator, step->n, step->sign, terms, step->n / radix * turns,
                         kind == TWIDDLES_COMPUTED);
    }
    if (turns)
        return complex_rotate(generator->ir, power_of(context, power, 0),
                              (int64_t)step->sign * turns, radix);
    int part = power == lowest ? power / 2 : lowest;
    Complex rest = power_of(context, power - part, 0);
    return complex_multiply(generator->ir, rest, power_of(context, part, 0));
}

void twiddle_butterfly(Generator *generator, const Step *step, const Point *point,
                       Complex *values) {
    Twiddle twiddle = {generator, step, twiddle_terms(generator, step, point)};
    butterfly_twiddled(generator->ir, values, generator->pass->radix, step->sign,
                       &(Twiddler){power_of, &twiddle});
}

Complex twiddle_apply(Generator *generator, const Step *step, const Point *point, Complex value) {
    Ir *ir = generator->ir;
    Twiddle twiddle = {generator, step, twiddle_terms(generator, step, point)};
    Value digit = point->at[step->dim];
    if (ir_is(ir, digit, 0))
        return value;
    if (step->dim == generator->pass->dim)
        return complex_multiply(ir, value, power_of(&twiddle, (int)ir_node(ir, digit)->number, 0));
    /* The digit is a convolution's, so it is not one thread's: the exponent is a true product,
     * which would scatter the reads of a table. */
    Value k = ir_product(ir, digit, sum_of(ir, &twiddle.terms));
    return complex_multiply(ir, value, compute_root(ir, step->n, step->sign, k));
}
