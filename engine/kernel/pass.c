/* A pass: threads take turns at its butterflies. In a turn a thread pulls r values, transforms them
 * in registers and pushes them. Turns are grouped so that many loads are in flight at once. */
#include "engine/kernel/generator.h"

#include "base/integer.h"

/* Takes the coordinates of `dims`, fastest first, out of one index. */
static void spread(Generator *generator, const Dims *dims, Value index, Point *point) {
    for (int i = 0; i < dims->count; i++) {
        int64_t size = generator->size[dims->item[i]];
        point->at[dims->item[i]] = ir_remainder(generator->ir, index, size);
        index = ir_quotient(generator->ir, index, size);
    }
}

static int64_t work_of(const Generator *generator) {
    return tile_work(generator->upload, generator->pass);
}

/* A thread beyond the work, or on a line beyond the last, repeats the last one. */
static Point point_of(Generator *generator, Value turn) {
    Ir *ir = generator->ir;
    const Upload *upload = generator->upload;
    Point point = {0};
    Value index = ir_accumulate(ir, ir_thread(ir), turn, ir->threads);
    point.exists = ir_below(ir, index, work_of(generator));
    spread(generator, &generator->pass->work, ir_at_most(ir, index, work_of(generator) - 1),
           &point);
    const Dims *dealt = &upload->phases[generator->pass->phase].dealt;
    int64_t dealt_lines = dims_product(dealt, generator->size);
    Value line = ir_accumulate(ir, point.at[DIM_LINE], generator->rank, generator->size[DIM_LINE]);
    point.exists = ir_both(ir, point.exists, ir_below(ir, line, dealt_lines));
    spread(generator, dealt, ir_at_most(ir, line, dealt_lines - 1), &point);
    line = ir_accumulate(ir, point.at[DIM_TILE_LINE], generator->tile, upload->recipe.lines);
    point.line_exists = ir_below(ir, line, upload->line_count);
    spread(generator, &upload->spectators, ir_at_most(ir, line, upload->line_count - 1), &point);
    return point;
}

/* The condition under which a turn stores anything. */
static Value is_active(Generator *generator, const Point *point) {
    if (generator->target->place == PLACE_SHARED)
        return point->exists;
    return ir_both(generator->ir, point->exists, point->line_exists);
}

static void set_digit(Generator *generator, Point *point, int digit) {
    if (generator->pass->dim != DIM_LINE)
        point->at[generator->pass->dim] = ir_integer(generator->ir, digit);
}

/* The first step that works on all of a thread's values at once. */
static const Step *core_of(const Generator *generator) {
    const Pass *pass = generator->pass;
    const Step *core = &generator->program->steps.item[pass->core];
    return core -
           (pass->core > pass->first && core[-1].kind == STEP_TWIDDLE && core[-1].dim == pass->dim);
}

static void gather(Generator *generator, Point *point, Complex *values) {
    const Step *core = core_of(generator);
    for (int j = 0; j < generator->pass->radix; j++) {
        set_digit(generator, point, j);
        values[j] = signal_pull(generator, core, point);
    }
}

static void transform(Generator *generator, Point *point, Complex *values) {
    const Pass *pass = generator->pass;
    const Step *steps = generator->program->steps.item;
    for (const Step *step = core_of(generator); step < &steps[pass->push]; step++) {
        if (step->kind == STEP_TWIDDLE)
            twiddle_butterfly(generator, step++, point, values);
        else if (step->kind == STEP_BUTTERFLY)
            butterfly(generator->ir, values, pass->radix, step->sign);
        for (int k = 0;
             (step->kind == STEP_SPECTRUM || step->kind == STEP_PRODUCT) && k < pass->radix; k++) {
            set_digit(generator, point, k);
            values[k] = step->kind == STEP_PRODUCT
                            ? product_multiply(generator, point, values[k])
                            : convolution_multiply(generator, step, point, values[k]);
        }
    }
}

static void scatter(Generator *generator, Point *point, const Complex *values) {
    const Pass *pass = generator->pass;
    for (int k = 0; k < pass->radix; k++) {
        set_digit(generator, point, k);
        signal_push(generator, &generator->program->steps.item[pass->push], point, values[k]);
    }
}

/* Keeps the compiler from putting off what so many turns have gathered from global memory. A
 * callback's own loads must be free to overlap with those, but not to displace a later turn's. */
static void fence_loads(Generator *generator, int turns) {
    const Program *program = generator->program;
    if (generator->source == program->tensors && program->problem.callbacks[SIDE_INPUT].source) {
        if (turns > 1)
            ir_fence(generator->ir, IR_FENCE_LOADS);
    } else if (generator->source->place != PLACE_SHARED && generator->upload->recipe.loads_first)
        ir_fence(generator->ir, IR_FENCE_ALL);
}

/* Finishes a turn under its condition, after gathering there too unless that is `done`. */
static void finish_turn(Generator *generator, Value turn, Complex *values, bool done) {
    Ir *ir = generator->ir;
    Point point = point_of(generator, turn);
    /* A branch cannot span a relay's barriers, so there each store has the condition. */
    bool relayed = rounds_apply(generator, generator->target);
    Value active = relayed ? ir_integer(ir, 1) : is_active(generator, &point);
    if (!ir_is(ir, active, 1))
        ir_if(ir, active);
    if (!relayed)
        point.exists = ir_integer(ir, 1);
    if (generator->target->place != PLACE_SHARED)
        point.line_exists = point.exists;
    if (!done) {
        gather(generator, &point, values);
        fence_loads(generator, 1);
    }
    if (!generator->pass->sends)
        transform(generator, &point, values);
    scatter(generator, &point, values);
    if (!ir_is(ir, active, 1))
        ir_end(ir);
}

static bool stays_shared(const Generator *generator) {
    return generator->source->place == PLACE_SHARED && generator->target->place == PLACE_SHARED;
}

/* Whether a thread that repeats another's loads could race with that thread's stores. */
static bool overwrites_source(const Generator *generator) {
    if (generator->upload->pass_count == 1)
        return generator->upload->in_place;
    return stays_shared(generator) && !generator->pass->held;
}

/* The butterflies fill the time that the other blocks of the cluster take to get here. */
static void transform_and_meet(Generator *generator, Complex *values, int turns) {
    Ir *ir = generator->ir;
    ir_offer(ir, port_received_bytes(generator));
    for (int i = 0; i < turns; i++) {
        Point point = point_of(generator, ir_integer(ir, i));
        transform(generator, &point, &values[(ptrdiff_t)i * generator->pass->radix]);
    }
    complex_pin(ir, values, turns * generator->pass->radix);
    ir_meet(ir);
}

static void run_group(Generator *generator, Value first, int turns) {
    Ir *ir = generator->ir;
    const Pass *pass = generator->pass;
    Complex values[MAX_HELD] = {{0}};
    bool gathered[MAX_HELD] = {false};
    for (int i = 0; i < turns; i++) {
        Point point = point_of(generator, ir_affine(ir, first, 1, i));
        gathered[i] = pass->held || ir_is(ir, is_active(generator, &point), 1) ||
                      (turns > 1 && !overwrites_source(generator));
        if (gathered[i])
            gather(generator, &point, &values[(ptrdiff_t)i * pass->radix]);
    }
    if (*gathered)
        fence_loads(generator, turns);
    /* A block that has no tile to read yet offers its place before its loads have arrived. */
    if (pass->held && generator->source->place == PLACE_SHARED)
        complex_pin(ir, values, turns * pass->radix);
    if (pass->sends)
        transform_and_meet(generator, values, turns);
    else if (pass->held && stays_shared(generator))
        ir_barrier(ir);
    for (int i = 0; i < turns; i++)
        finish_turn(generator, ir_affine(ir, first, 1, i), &values[(ptrdiff_t)i * pass->radix],
                    gathered[i]);
}

void pass_generate(Generator *generator) {
    Ir *ir = generator->ir;
    int64_t turns = tile_turns(generator->upload, generator->pass);
    int group = (int)tile_group(generator->program, generator->upload, generator->pass);
    bool rolled = generator->upload->recipe.rolled;
    int64_t full_groups = (rolled ? turns : work_of(generator) / ir->threads) / group;
    int64_t done = 0;
    if (full_groups > 1 && (rolled || turns * generator->pass->radix > UNROLLED_VALUES)) {
        run_group(generator, ir_affine(ir, ir_loop(ir, full_groups), group, 0), group);
        ir_end(ir);
        done = full_groups * group;
    }
    for (; done < turns; done += group)
        run_group(generator, ir_integer(ir, done), (int)integer_min(group, turns - done));
}
