/* Composes a pass's steps, and holds those that only rename indices. */
#include "engine/kernel/generator.h"

Value signal_sum(Ir *ir, const Step *step, const Dims *digits, const Point *point) {
    Value sum = ir_integer(ir, 0);
    for (int i = 0; i < digits->count; i++)
        sum = ir_accumulate(ir, sum, point->at[digits->item[i]], step->weight[i]);
    return sum;
}

static Complex pull_split(Generator *generator, const Step *step, const Point *point) {
    Value index = signal_sum(generator->ir, step, &step->gives, point);
    return signal_operand(generator, step, point, index);
}

/* Also zips, where an odd line out has no partner to deliver. */
static void push_merge(Generator *generator, const Step *step, const Point *point, Complex value) {
    Ir *ir = generator->ir;
    Value index = signal_sum(ir, step, &step->takes, point);
    Value inside = step->kind == STEP_ZIP
                       ? ir_below(ir, index, generator->size[step->gives.item[0]])
                       : ir_integer(ir, 1);
    signal_result(generator, step, point, index, inside, value);
}

/* Where the index is known to lie beyond the data, the zero is structural, and the butterfly sheds
 * the work on it. */
Complex signal_padded(Generator *generator, const Step *step, const Point *point) {
    Ir *ir = generator->ir;
    int64_t n = generator->size[step->takes.item[0]];
    Value j = point->at[step->gives.item[0]];
    Value inside = ir_below(ir, j, n);
    Complex zero = complex_zero(ir);
    if (ir_is(ir, inside, 0))
        return zero;
    return complex_choose(ir, inside,
                          signal_operand(generator, step, point, ir_at_most(ir, j, n - 1)), zero);
}

static void push_crop(Generator *generator, const Step *step, const Point *point, Complex value) {
    Value k = point->at[step->takes.item[0]];
    signal_result(generator, step, point, k,
                  ir_below(generator->ir, k, generator->size[step->gives.item[0]]), value);
}

static Complex pull_twiddle(Generator *generator, const Step *step, const Point *point) {
    return twiddle_apply(generator, step, point, signal_pull(generator, step, point));
}

static void push_twiddle(Generator *generator, const Step *step, const Point *point,
                         Complex value) {
    signal_push(generator, step + 1, point, twiddle_apply(generator, step, point, value));
}

static const struct {
    Pull *pull;
    Push *push;
} actions[] = {
    [STEP_TWIDDLE] = {pull_twiddle, push_twiddle},
    [STEP_PRODUCT] = {.pull = product_pull},
    [STEP_PAD] = {.pull = signal_padded},
    [STEP_SPLIT] = {.pull = pull_split},
    [STEP_CHIRP_IN] = {.pull = convolution_chirp_in},
    [STEP_RADER_IN] = {.pull = convolution_rader_in},
    [STEP_PAIR] = {.pull = real_pair},
    [STEP_UNTANGLE] = {.pull = real_untangle},
    [STEP_TANGLE] = {.pull = real_tangle},
    [STEP_SEPARATE] = {.pull = real_separate},
    [STEP_HERMITIAN] = {.pull = real_hermitian},
    [STEP_ONE_SIDED] = {.pull = real_one_sided},
    [STEP_RESTRICT] = {.pull = real_restrict},
    [STEP_REFLECT] = {.pull = real_reflect},
    [STEP_SPREAD] = {.pull = real_spread},
    [STEP_TRIG_IN] = {.pull = trigonometric_in},
    [STEP_CROP] = {.push = push_crop},
    [STEP_MERGE] = {.push = push_merge},
    [STEP_CHIRP_OUT] = {.push = convolution_chirp_out},
    [STEP_RADER_OUT] = {.push = convolution_rader_out},
    [STEP_UNPAIR] = {.push = real_unpair},
    [STEP_ZIP] = {.push = push_merge},
    [STEP_FOLD] = {.push = real_fold},
    [STEP_REAL] = {.push = real_drop},
    [STEP_SQUEEZE] = {.push = real_squeeze},
    [STEP_TRIG_OUT] = {.push = trigonometric_out},
};

Complex signal_pull(Generator *generator, const Step *at, const Point *point) {
    if (at == &generator->program->steps.item[generator->pass->first])
        return port_load(generator, generator->source, point);
    return actions[at[-1].kind].pull(generator, at - 1, point);
}

void signal_push(Generator *generator, const Step *at, const Point *point, Complex value) {
    const Steps *steps = &generator->program->steps;
    if (ir_is(generator->ir, point->exists, 0))
        return;
    if (at == &steps->item[steps->count])
        value = complex_scale(generator->ir, value, steps->scale);
    if (at == &steps->item[generator->pass->end])
        port_store(generator, generator->target, point, value);
    else
        actions[at->kind].push(generator, at, point, value);
}

Complex signal_operand(Generator *generator, const Step *step, const Point *point, Value index) {
    Point source = *point;
    source.at[step->takes.item[0]] = index;
    return signal_pull(generator, step, &source);
}

void signal_result(Generator *generator, const Step *step, const Point *point, Value index,
                   Value condition, Complex value) {
    Ir *ir = generator->ir;
    Dim dim = step->gives.item[0];
    Point target = *point;
    target.exists = ir_both(ir, point->exists, condition);
    /* Only later steps need the coordinate in range: a store has its guard. */
    bool stores = step + 1 == &generator->program->steps.item[generator->pass->end] &&
                  !generator->pass->sends;
    target.at[dim] =
        stores ? index
               : ir_choose_index(ir, condition, index, ir_integer(ir, 0), generator->size[dim]);
    signal_push(generator, step + 1, &target, value);
}
