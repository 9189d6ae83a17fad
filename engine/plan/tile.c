/* The shape of a tile. Threads follow the input's strides at first and the output's after
 * that, which coalesces both ends and undoes the digit reversal on the way. */
#include "engine/plan/program.h"

#include "base/integer.h"

static int64_t least_stride(const Dims *dims, const int64_t *stride) {
    int64_t least = INT64_MAX;
    for (int i = 0; i < dims->count; i++)
        least = integer_min(least, stride[dims->item[i]]);
    return least;
}

/* Those of the spectrum, at the core of the pass that multiplies by it. Dims that share it have
 * none. */
static void carry_spectrum(const Program *program, const Pass *pass, int64_t *stride) {
    const Steps *steps = &program->steps;
    layout_carry(&program->spectrum, steps, 0, 0, stride);
    for (int axis = 0; axis < program->problem.rank; axis++)
        step_carry_back(&program->frequencies[axis], stride, NULL);
    for (int i = pass->first; i < pass->core; i++)
        step_carry_forward(&steps->item[i], stride, NULL);
    for (int dim = 0; dim < steps->dim_count; dim++)
        stride[dim] = stride[dim] ? stride[dim] : INT64_MAX;
}

/* NULL if the upload has none. */
static const Pass *multiplying_pass(const Program *program, const Upload *upload) {
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        if (program->passes[p].multiplies)
            return &program->passes[p];
    return NULL;
}

/* A side's strides at step `at`. Dims of one value come last, and the tile's lines where its
 * fastest spectator does. */
static void strides_at(const Program *program, int u, Side side, int at, int64_t *stride) {
    const Upload *upload = &program->uploads[u];
    const Pass *first = &program->passes[upload->first_pass];
    int stored_at = side == SIDE_INPUT ? first->first : first[upload->pass_count - 1].end;
    if (side == SIDE_SPECTRUM)
        carry_spectrum(program, multiplying_pass(program, upload), stride);
    else
        layout_carry(&program->tensors[u + (int)side], &program->steps, stored_at, at, stride);
    for (int dim = 0; dim < program->steps.dim_count; dim++)
        if (program->steps.size[dim] == 1)
            stride[dim] = INT64_MAX;
    stride[DIM_TILE_LINE] = least_stride(&upload->spectators, stride);
}

/* Sorted dims, in which the spectators give way to one dim of lines. */
static Dims with_lines(const Dims *dims, const Dims *spectators, Dim line, int64_t *stride) {
    Dims rest = dims_without(dims, spectators);
    stride[line] = least_stride(spectators, stride);
    dims_add(&rest, line);
    dims_sort(&rest, stride);
    return rest;
}

static Dims in_block(const Phase *phase, const Dims *dims, int64_t *stride) {
    return with_lines(dims, &phase->spectators, DIM_LINE, stride);
}

/* How far `dims`, in this order, continue a run of elements that lie `step` numbers apart. */
static void measure_run(const Program *program, const Phase *phase, const Dims *dims,
                        const int64_t *stride, int64_t step, int64_t *run, int64_t *lines) {
    const int64_t *size = program->steps.size;
    *run = *lines = 1;
    for (int i = 0; i < dims->count && stride[dims->item[i]] <= *run * step; i++) {
        if (dims->item[i] != DIM_LINE) {
            *run *= size[dims->item[i]];
            continue;
        }
        const Dims *spectators = &phase->spectators;
        for (int s = 0;
             s < spectators->count && stride[spectators->item[s]] <= *run * *lines * step; s++)
            *lines *= size[spectators->item[s]];
        return;
    }
}

/* Rader's permutation scatters the digits of its convolution over memory. Takes their strides away,
 * and says whether the permutation reaches beyond the tile. */
static bool scatter_strides(const Program *program, const Pass *pass, Side side, int64_t *stride) {
    Dims scattered = {0};
    bool spans = false;
    for (int i = 0; i < (side == SIDE_INPUT ? pass->core - pass->first : pass->end - pass->push);
         i++) {
        const Step *step =
            &program->steps.item[side == SIDE_INPUT ? pass->first + i : pass->end - 1 - i];
        const Dims *near = side == SIDE_INPUT ? &step->takes : &step->gives;
        const Dims *far = side == SIDE_INPUT ? &step->gives : &step->takes;
        bool permutes = step->kind == STEP_RADER_IN || step->kind == STEP_RADER_OUT;
        spans |= permutes && program->asides[step->aside].global;
        for (int d = 0; d < far->count && (permutes || dims_has(&scattered, *near->item)); d++) {
            dims_add(&scattered, far->item[d]);
            stride[far->item[d]] = INT64_MAX;
        }
    }
    return spans;
}

static bool shuffles(const Step *step, Side side) {
    hone_kind kind = (hone_kind)step->variant;
    bool fourth = kind == HONE_DCT4 || kind == HONE_DST4;
    if (side != SIDE_INPUT)
        return step->kind == STEP_TRIG_OUT && (fourth || kind == HONE_DCT3 || kind == HONE_DST3);
    return step->kind == STEP_TANGLE || step->kind == STEP_UNTANGLE ||
           step->kind == STEP_HERMITIAN || step->kind == STEP_TRIG_IN;
}

/* Whether an upload's lines follow each other through a tensor of so many numbers. */
static bool lines_follow(const Program *program, const Upload *upload, const int64_t *stride,
                         int64_t numbers) {
    int64_t next = numbers / upload->line_count;
    for (int i = 0; i < upload->spectators.count; i++) {
        Dim dim = upload->spectators.item[i];
        if (program->steps.size[dim] > 1 && (stride[dim] < next || stride[dim] > next + next / 4))
            return false;
        next = program->steps.size[dim] > 1 ? stride[dim] * program->steps.size[dim] : next;
    }
    return true;
}

static Access measure_access(const Program *program, int u, Side side, const Pass *pass,
                             int64_t *stride) {
    const Upload *upload = &program->uploads[u];
    const Phase *phase = &upload->phases[pass->phase];
    const Problem *problem = &program->problem;
    const Layout *tensor =
        side == SIDE_SPECTRUM ? &program->spectrum : &program->tensors[u + (int)side];
    bool user = tensor->place != PLACE_WORKSPACE;
    int64_t bytes = user ? precision_bytes(problem->precision) : problem_real_bytes(problem);
    int64_t numbers = dims_product(&tensor->dims, program->steps.size) * (tensor->real ? 1 : 2);
    Access access = {.line_bytes = integer_cover(numbers * bytes, upload->line_count)};

    int planes = user && problem->planar && !tensor->real ? 2 : 1;
    access.sequential = lines_follow(program, upload, stride, numbers / planes);
    stride[DIM_LINE] = least_stride(&phase->spectators, stride);
    Dims all = pass->work;
    if (pass->dim != DIM_LINE)
        dims_add(&all, pass->dim);
    dims_sort(&all, stride);
    /* A pair of reals counts as one element. */
    int64_t step = tensor->real || (user && problem->planar) ? 1 : 2;
    int64_t thread_step = tensor->real && stride[*pass->work.item] == 2 ? 2 : step;
    int64_t tile_step = tensor->real && stride[*all.item] == 2 ? 2 : step;
    measure_run(program, phase, &all, stride, tile_step, &access.tile_run, &access.tile_lines);
    if (side != SIDE_SPECTRUM && scatter_strides(program, pass, side, stride))
        measure_run(program, phase, &all, stride, tile_step, &access.tile_run, &access.tile_lines);
    measure_run(program, phase, &pass->work, stride, thread_step, &access.thread_run,
                &access.thread_lines);

    for (const Step *at = &program->steps.item[pass->first]; at < &program->steps.item[pass->end];
         at++) {
        bool folds_tail = side == SIDE_OUTPUT && at->kind == STEP_FOLD && at->n > 1;
        access.shuffled |= shuffles(at, side) && problem->axes[at->axis].stride[side] == 1;
        access.mirrored |= folds_tail && problem->axes[at->axis].stride[side] == 1;
    }
    access.shared = access.shuffled && access.tile_lines > 1 &&
                    access.tile_run < problem->axes[problem->rank - 1].length / 4;
    access.thread_run *= thread_step * bytes;
    access.tile_run *= tile_step * bytes;
    return access;
}

static bool stays_in_place(const Steps *steps, const Pass *pass) {
    for (int i = pass->first; i < pass->end; i++)
        if (steps->item[i].takes.count)
            return false;
    return pass->real_result == pass[-1].real_result;
}

/* `next` has the result. */
static int64_t measure_sent_run(const Program *program, const Pass *pass, const Phase *own,
                                const Phase *next) {
    const Steps *steps = &program->steps;
    Layout received = {.real = pass->real_result};
    for (int i = 0; i < pass->result.count; i++)
        for (int s = 0; s < (pass->result.item[i] == DIM_LINE ? next->spectators.count : 1); s++)
            dims_add(&received.dims, pass->result.item[i] == DIM_LINE ? next->spectators.item[s]
                                                                      : pass->result.item[i]);
    layout_pack(&received, steps->size);
    int64_t stride[MAX_DIMS];
    layout_carry(&received, steps, pass->end, pass->push, stride);
    stride[DIM_LINE] = least_stride(&own->spectators, stride);
    int64_t step = pass->real_result ? 1 : 2;
    int64_t run = 0;
    int64_t lines = 0;
    measure_run(program, own, &pass->work, stride, step, &run, &lines);
    return run * lines * step * problem_real_bytes(&program->problem);
}

/* The pass that splits the last axis into digits, or 0 if that is the last pass or has been done.
 */
static int splitting_pass(const Program *program, const Upload *upload) {
    const Pass *passes = &program->passes[upload->first_pass];
    const Step *steps = program->steps.item;
    int axis = program->problem.rank - 1;
    int p = 0;
    while (p + 1 < upload->pass_count &&
           (steps[passes[p].core].kind == STEP_COPY || steps[passes[p].core].axis != axis))
        p++;
    for (int i = passes[p].first; p + 1 < upload->pass_count && i < passes[p].core; i++)
        if (steps[i].kind == STEP_SPLIT && steps[i].axis == axis)
            return p;
    return 0;
}

/* The leading passes whose threads follow the input. They go on to the end of a convolution, if
 * that is not the last pass: neighbours then often share their place in it, and so its tables, and
 * Rader's permutation causes no bank conflicts. They also go on until the last axis has digits,
 * since before that a tile has no pads that could spread another order over the banks. */
static int passes_along_input(const Program *program, const Upload *upload) {
    const Pass *passes = &program->passes[upload->first_pass];
    for (int p = upload->pass_count - 2; p > 0; p--)
        for (int i = passes[p].push; i < passes[p].end; i++)
            if (program->steps.item[i].kind == STEP_RADER_OUT ||
                program->steps.item[i].kind == STEP_CHIRP_OUT)
                return p + 1;
    return splitting_pass(program, upload) + 1;
}

static void shape_passes(Program *program, int u) {
    const Steps *steps = &program->steps;
    Upload *upload = &program->uploads[u];
    int64_t stride[MAX_DIMS];
    int along_input = passes_along_input(program, upload);
    for (int p = 0; p < upload->pass_count; p++) {
        Pass *pass = &program->passes[upload->first_pass + p];
        Phase *phase = &upload->phases[pass->phase];
        Phase *keeper = phase + pass->sends;
        bool inner = pass->multiplies && !pass->sends && p + 1 < upload->pass_count;
        Side side = inner && p ? SIDE_SPECTRUM : p < along_input ? SIDE_INPUT : SIDE_OUTPUT;
        strides_at(program, u, side, side == SIDE_INPUT ? pass->core : pass->push, stride);
        pass->work = in_block(phase, &pass->work, stride);
        pass->line_work = dims_product(&pass->work, steps->size);
        pass->held = upload->recipe.rounds;
        if (p + 1 == upload->pass_count)
            break;
        /* A copy writes its tile as it comes, which saves it from taking its index apart. */
        bool copies_in = !p && steps->item[pass->core].kind == STEP_COPY && pass->push == pass->end;
        /* Scattered sends are far slower than any read of shared memory. */
        side = p + 1 < along_input || copies_in || (!p && pass->sends) ? SIDE_INPUT : SIDE_OUTPUT;
        strides_at(program, u, side, pass->end, stride);
        pass->result = in_block(keeper, &pass->result, stride);
        pass->held |= pass->sends || (p && !stays_in_place(steps, pass));
        int64_t elements = dims_product(&pass->result, steps->size);
        keeper->line_numbers = integer_max(
            keeper->line_numbers, integer_capped_product(elements, pass->real_result ? 1 : 2));
        if (pass->sends)
            phase->sent_run = measure_sent_run(program, pass, phase, keeper);
    }
}

/* The first of several phases deals its lines out as the input has them, and the others as the
 * output will. */
static void deal_lines(Program *program, int u) {
    Upload *upload = &program->uploads[u];
    int64_t stride[MAX_DIMS];
    for (Phase *phase = upload->phases; phase < upload->phases + upload->phase_count; phase++) {
        strides_at(program, u, phase == upload->phases ? SIDE_INPUT : SIDE_OUTPUT,
                   program->passes[phase->first_pass].core, stride);
        phase->dealt = with_lines(&phase->spectators, &upload->spectators, DIM_TILE_LINE, stride);
        phase->dealt_lines = dims_product(&phase->dealt, program->steps.size);
        dims_sort(&phase->spectators, stride);
    }
    if (upload->phase_count == 1)
        upload->phases->spectators = upload->spectators;
}

void tile_shape(Program *program, int u) {
    const Steps *steps = &program->steps;
    Upload *upload = &program->uploads[u];
    const Pass *ends[] = {&program->passes[upload->first_pass],
                          &program->passes[upload->first_pass + upload->pass_count - 1]};
    const Pass *middle = multiplying_pass(program, upload);
    int64_t stride[SIDES][MAX_DIMS];
    strides_at(program, u, SIDE_INPUT, ends[0]->core, stride[SIDE_INPUT]);
    strides_at(program, u, SIDE_OUTPUT, ends[1]->push, stride[SIDE_OUTPUT]);
    /* Lines follow the side on which they lie closer together. */
    Side closer = stride[SIDE_OUTPUT][DIM_TILE_LINE] < stride[SIDE_INPUT][DIM_TILE_LINE] / 4
                      ? SIDE_OUTPUT
                      : SIDE_INPUT;
    if (middle) {
        strides_at(program, u, SIDE_SPECTRUM, 0, stride[SIDE_SPECTRUM]);
        closer = stride[SIDE_SPECTRUM][DIM_TILE_LINE] < stride[closer][DIM_TILE_LINE] / 16
                     ? SIDE_SPECTRUM
                     : closer;
    }
    dims_sort(&upload->spectators, stride[closer]);
    upload->line_count = dims_product(&upload->spectators, steps->size);
    deal_lines(program, u);
    shape_passes(program, u);

    for (Aside *aside = program->asides; aside < program->asides + steps->aside_count; aside++)
        if (!aside->global && aside->upload == u) {
            Phase *phase = &upload->phases[aside->phase];
            aside->dims = in_block(phase, &aside->dims, stride[SIDE_OUTPUT]);
            aside->offset = phase->aside_numbers;
            phase->aside_numbers += 4 * dims_product(&aside->dims, steps->size);
        }
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
        upload->access[side] = measure_access(program, u, side, ends[side], stride[side]);
    if (middle)
        upload->access[SIDE_SPECTRUM] =
            measure_access(program, u, SIDE_SPECTRUM, middle, stride[SIDE_SPECTRUM]);
}
