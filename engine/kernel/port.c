/* Ports: where a point of a stored tensor lies, and in which of the kernel's buffers. */
#include "engine/kernel/generator.h"

#include "base/integer.h"

IrType kernel_storage_type(hone_precision precision) {
    static const IrType types[] = {
        [HONE_F32] = IR_FLOAT, [HONE_F64] = IR_DOUBLE, [HONE_F16] = IR_HALF};
    return types[precision];
}

static bool is_planar(const Problem *problem, Side side) {
    return problem->planar && !kind_is_real(problem->kind, side);
}

/* Whether a side's start is aligned for two numbers. */
static bool is_paired(const Problem *problem, Side side) {
    return kind_is_real(problem->kind, side) ? !problem->unaligned : !problem->planar;
}

/* ARGUMENTS stands for shared memory. */
static int add_buffer(Generator *generator, Argument argument) {
    const Problem *problem = &generator->program->problem;
    Ir *ir = generator->ir;
    if (argument == ARGUMENTS)
        return ir_add_buffer(ir, IR_SHARED, ir->real_type, true);
    generator->kernel->arguments[generator->kernel->argument_count++] = argument;
    if (argument >= ARGUMENT_LOAD_DATA && argument <= ARGUMENT_WORKSPACE)
        return ir_add_buffer(ir, IR_GLOBAL, ir->real_type, true);
    if (argument == ARGUMENT_COUNTERS)
        return ir_add_buffer(ir, IR_GLOBAL, IR_INT32, false);
    if (argument > ARGUMENT_WORKSPACE)
        return ir_add_buffer(ir, IR_CONSTANT,
                             argument == ARGUMENT_REAL_TABLES ? ir->real_type : IR_INT32, true);
    bool paired = is_paired(problem, (Side)(argument / 2));
    return ir_add_buffer(ir, IR_GLOBAL, kernel_storage_type(problem->precision), paired);
}

int port_buffer(Generator *generator, Argument argument) {
    if (!generator->buffers[argument])
        generator->buffers[argument] = 1 + add_buffer(generator, argument);
    return generator->buffers[argument] - 1;
}

Value port_index(Generator *generator, const Layout *layout, const Point *point, Value start) {
    for (int i = 0; i < layout->dims.count; i++) {
        Dim dim = layout->dims.item[i];
        start = ir_accumulate(generator->ir, start, point->at[dim], layout->stride[dim]);
    }
    return start;
}

typedef struct {
    int buffer;
    Value index;
} Address;

/* The address of the real part (0) or the imaginary part (1). */
static Address locate(Generator *generator, const Layout *layout, const Point *point, int part) {
    const Problem *problem = &generator->program->problem;
    Argument argument = layout->place == PLACE_SHARED ? ARGUMENTS : ARGUMENT_WORKSPACE;
    Value start =
        ir_affine(generator->ir, generator->slot,
                  layout->place == PLACE_WORKSPACE ? generator->pipeline->slot_numbers : 0, 0);
    if (layout->place < PLACE_WORKSPACE) {
        Side side = (Side)layout->place;
        start = ir_affine(generator->ir, generator->piece, problem_advance(problem, side), 0);
        /* Arguments never alias, so in place there is only the output. */
        bool aliased = side == SIDE_INPUT && problem->inplace && !problem->shifted;
        argument = aliased ? ARGUMENT_OUTPUT : (Argument)(2 * side);
        if (part && is_planar(problem, side)) {
            argument++;
            part = 0;
        }
    }
    Address address = {.buffer = port_buffer(generator, argument)};
    const Layout *ends = generator->program->tensors;
    bool streamed = generator->streaming &&
                    (layout == ends || layout == ends + generator->program->upload_count);
    bool prefetched = generator->upload->recipe.prefetch && layout->place != PLACE_SHARED &&
                      layout == generator->source;
    generator->ir->buffers[address.buffer].hints =
        (streamed ? IR_STREAMED : 0) | (prefetched ? IR_PREFETCHED : 0);
    address.index = port_index(generator, layout, point,
                               ir_affine(generator->ir, start, 1, layout->offset + part));
    return address;
}

static Complex load_stored(Generator *generator, const Layout *layout, const Point *point) {
    Address address = locate(generator, layout, point, 0);
    Value re = ir_load(generator->ir, address.buffer, address.index);
    if (layout->real)
        return complex_from_real(generator->ir, re);
    address = locate(generator, layout, point, 1);
    return (Complex){re, ir_load(generator->ir, address.buffer, address.index)};
}

static hone_callback load_callback(const Program *program, const Layout *layout) {
    return layout == program->tensors ? program->problem.callbacks[SIDE_INPUT] : (hone_callback){0};
}

Complex port_load(Generator *generator, const Layout *layout, const Point *point) {
    if (rounds_apply(generator, layout))
        return rounds_load(generator, point);
    hone_callback callback = load_callback(generator->program, layout);
    Complex value =
        callback.raw ? complex_zero(generator->ir) : load_stored(generator, layout, point);
    return callback.source
               ? callback_run(generator, SIDE_INPUT, point, value, ir_integer(generator->ir, 1))
               : value;
}

/* The numbers from the first of a tensor to its last, in one plane. */
static int64_t extent_of(const Generator *generator, const Layout *layout, bool planar) {
    int64_t extent = layout->real || planar ? 1 : 2;
    for (int i = 0; i < layout->dims.count; i++) {
        Dim dim = layout->dims.item[i];
        extent += (generator->size[dim] - 1) * layout->stride[dim];
    }
    return extent;
}

/* The blocks share the extent out evenly and in their order, as their tiles do. */
void port_read_ahead(Generator *generator, const Limits *limits) {
    enum { LEAST_NUMBERS = 16 };
    Ir *ir = generator->ir;
    const Upload *upload = generator->upload;
    const Program *program = generator->program;
    const Layout *layout = &program->tensors[upload - program->uploads];
    hone_callback callback = load_callback(program, layout);
    int64_t kib = upload->recipe.ahead_kib;
    /* A callback's own loads lengthen the wait for memory, which the recipe did not foresee. */
    if (!kib && callback.source)
        kib = tile_ahead_kib(upload, limits);
    if (!kib || callback.raw)
        return;
    bool planar =
        layout->place < PLACE_WORKSPACE && is_planar(&program->problem, (Side)layout->place);
    int64_t extent = extent_of(generator, layout, planar);
    int64_t pitch = integer_cover(extent, upload->line_count) *
                    integer_min(upload->recipe.lines, upload->line_count);
    int64_t share = integer_cover(pitch, tile_sharers(upload));
    int64_t count = integer_max(share, LEAST_NUMBERS);
    for (int plane = 0; plane <= planar; plane++) {
        Address start = locate(generator, layout, &(Point){0}, plane);
        int64_t lead = 1024 * kib / ir_type_bytes(ir->buffers[start.buffer].type);
        Value at = ir_affine(ir, generator->tile, pitch, integer_max(lead, pitch));
        at = ir_accumulate(ir, at, generator->rank, share);
        Value inside = ir_below(ir, at, extent - count + 1);
        Value first = ir_below(ir, ir_thread(ir), 1);
        Value index = ir_accumulate(ir, start.index, at, 1);
        ir_fetch(ir, start.buffer, index, count, ir_both(ir, inside, first));
    }
}

/* Gives a point the line that it has in the next phase, and returns the block that has that line.
 */
static Value deal(Generator *generator, Point *point) {
    Ir *ir = generator->ir;
    int phase = generator->pass->phase + 1;
    const Dims *dealt = &generator->upload->phases[phase].dealt;
    Value line = ir_integer(ir, 0);
    for (int i = dealt->count; i-- > 0;)
        line = ir_accumulate(ir, point->at[dealt->item[i]], line, generator->size[dealt->item[i]]);
    point->at[DIM_LINE] = ir_remainder(ir, line, tile_lines(generator->upload, phase));
    return ir_quotient(ir, line, tile_lines(generator->upload, phase));
}

/* The last blocks may get fewer lines than the others, or none. */
Value port_received_bytes(Generator *generator) {
    Ir *ir = generator->ir;
    const Pass *pass = generator->pass;
    int64_t lines = tile_lines(generator->upload, pass->phase + 1);
    int64_t all = dims_product(&generator->upload->phases[pass->phase + 1].dealt, generator->size);
    Value first = ir_at_most(ir, ir_affine(ir, generator->rank, lines, 0), all);
    Value end = ir_at_most(ir, ir_affine(ir, generator->rank, lines, lines), all);
    int64_t numbers =
        dims_product(&pass->result, generator->program->steps.size) * (pass->real_result ? 1 : 2);
    return ir_affine(ir, ir_accumulate(ir, end, first, -1), numbers * ir_type_bytes(ir->real_type),
                     0);
}

void port_store(Generator *generator, const Layout *layout, const Point *point, Complex value) {
    if (rounds_apply(generator, layout)) {
        rounds_store(generator, point, value);
        return;
    }
    Point place = *point;
    Value block =
        generator->pass->sends && layout == generator->target ? deal(generator, &place) : 0;
    Value condition = point->exists;
    if (layout->place != PLACE_SHARED)
        condition = ir_both(generator->ir, condition, point->line_exists);
    const Program *program = generator->program;
    hone_callback callback = layout == &program->tensors[program->upload_count]
                                 ? program->problem.callbacks[SIDE_OUTPUT]
                                 : (hone_callback){0};
    if (callback.source)
        value = callback_run(generator, SIDE_OUTPUT, point,
                             layout->real ? complex_from_real(generator->ir, value.re) : value,
                             condition);
    for (int part = 0; !callback.raw && part < (layout->real ? 1 : 2); part++) {
        Address address = locate(generator, layout, &place, part);
        ir_send(generator->ir, block, address.buffer, address.index, part ? value.im : value.re,
                condition);
    }
}
