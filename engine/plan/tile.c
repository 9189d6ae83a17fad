/* The shape of a tile. Threads follow the input's strides in the first pass and the output's in the
 * others, which coalesces both ends and undoes the digit reversal on the way. */
#include "engine/plan/program.h"

#include "base/integer.h"

#include <inttypes.h>

/* Gives DIM_LINE the stride of the fastest spectator, and puts dims of one value last. */
static void complete_strides(const Steps *steps, const Upload *upload, int64_t *stride) {
    for (int dim = 0; dim < steps->dim_count; dim++)
        if (steps->size[dim] == 1)
            stride[dim] = INT64_MAX;
    for (int i = 0; i < upload->spectators.count; i++)
        stride[DIM_LINE] = integer_min(stride[DIM_LINE], stride[upload->spectators.item[i]]);
}

static void strides_at(const Program *program, int u, Side side, int at, int64_t *stride) {
    const Upload *upload = &program->uploads[u];
    const Pass *first = &program->passes[upload->first_pass];
    int stored_at = side == SIDE_INPUT ? first->first : first[upload->pass_count - 1].end;
    layout_carry(&program->tensors[u + (int)side], &program->steps, stored_at, at, stride);
    complete_strides(&program->steps, upload, stride);
}

/* The dims of a tile: the spectators give way to its lines. */
static Dims in_tile(const Upload *upload, const Dims *dims, const int64_t *stride) {
    Dims tile = dims_without(dims, &upload->spectators);
    dims_add(&tile, DIM_LINE);
    dims_sort(&tile, stride);
    return tile;
}

/* How far `dims`, in this order, continue a run of elements that lie `step` numbers apart. */
static void measure_run(const Program *program, const Upload *upload, const Dims *dims,
                        const int64_t *stride, int64_t step, int64_t *run, int64_t *lines) {
    const int64_t *size = program->steps.size;
    *run = *lines = 1;
    for (int i = 0; i < dims->count && stride[dims->item[i]] <= *run * step; i++) {
        if (dims->item[i] != DIM_LINE) {
            *run *= size[dims->item[i]];
            continue;
        }
        const Dims *spectators = &upload->spectators;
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
    if (side == SIDE_OUTPUT)
        return step->kind == STEP_TRIG_OUT && (fourth || kind == HONE_DCT3 || kind == HONE_DST3);
    return step->kind == STEP_TANGLE || (step->kind == STEP_TRIG_IN && fourth);
}

static Access measure_access(const Program *program, int u, Side side, const Pass *pass,
                             int64_t *stride) {
    const Upload *upload = &program->uploads[u];
    const Problem *problem = &program->problem;
    const Layout *tensor = &program->tensors[u + (int)side];
    bool user = tensor->place != PLACE_WORKSPACE;
    int64_t bytes = user ? precision_bytes(problem->precision) : problem_real_bytes(problem);
    int64_t numbers = dims_product(&tensor->dims, program->steps.size) * (tensor->real ? 1 : 2);
    Access access = {.line_bytes = integer_cover(numbers * bytes, upload->line_count)};

    Dims all = pass->work;
    if (pass->dim != DIM_LINE)
        dims_add(&all, pass->dim);
    dims_sort(&all, stride);
    /* A pair of reals counts as one element. */
    int64_t step = tensor->real || (user && problem->planar) ? 1 : 2;
    int64_t thread_step = tensor->real && stride[*pass->work.item] == 2 ? 2 : step;
    int64_t tile_step = tensor->real && stride[*all.item] == 2 ? 2 : step;
    measure_run(program, upload, &all, stride, tile_step, &access.tile_run, &access.tile_lines);
    if (scatter_strides(program, pass, side, stride))
        measure_run(program, upload, &all, stride, tile_step, &access.tile_run, &access.tile_lines);
    measure_run(program, upload, &pass->work, stride, thread_step, &access.thread_run,
                &access.thread_lines);

    for (const Step *at = &program->steps.item[pass->first]; at < &program->steps.item[pass->end];
         at++)
        access.shuffled |= shuffles(at, side) && problem->axes[at->axis].stride[side] == 1;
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

static void shape_passes(Program *program, int u, const int64_t *input_stride) {
    const Steps *steps = &program->steps;
    Upload *upload = &program->uploads[u];
    int64_t stride[MAX_DIMS];
    for (int p = 0; p < upload->pass_count; p++) {
        Pass *pass = &program->passes[upload->first_pass + p];
        strides_at(program, u, SIDE_OUTPUT, pass->push, stride);
        pass->work = in_tile(upload, &pass->work, p ? stride : input_stride);
        pass->line_work = dims_product(&pass->work, steps->size);
        if (p + 1 == upload->pass_count)
            break;
        /* A copy writes its tile as it comes, which saves it from taking its index apart. */
        bool copies_in = !p && steps->item[pass->core].kind == STEP_COPY && pass->push == pass->end;
        strides_at(program, u, SIDE_OUTPUT, pass->end, stride);
        pass->result = in_tile(upload, &pass->result, copies_in ? input_stride : stride);
        pass->held = p && !stays_in_place(steps, pass);
        int64_t elements = dims_product(&pass->result, steps->size);
        upload->line_numbers = integer_max(
            upload->line_numbers, integer_capped_product(elements, pass->real_result ? 1 : 2));
    }
}

void tile_shape(Program *program, int u) {
    const Steps *steps = &program->steps;
    Upload *upload = &program->uploads[u];
    const Pass *ends[] = {&program->passes[upload->first_pass],
                          &program->passes[upload->first_pass + upload->pass_count - 1]};
    int64_t stride[2][MAX_DIMS];
    strides_at(program, u, SIDE_INPUT, ends[0]->core, stride[SIDE_INPUT]);
    strides_at(program, u, SIDE_OUTPUT, ends[1]->push, stride[SIDE_OUTPUT]);
    /* Lines follow the side on which they lie closer together. */
    Side closer =
        stride[SIDE_OUTPUT][DIM_LINE] < stride[SIDE_INPUT][DIM_LINE] / 4 ? SIDE_OUTPUT : SIDE_INPUT;
    dims_sort(&upload->spectators, stride[closer]);
    upload->line_count = dims_product(&upload->spectators, steps->size);
    shape_passes(program, u, stride[SIDE_INPUT]);

    for (Aside *aside = program->asides; aside < program->asides + steps->aside_count; aside++)
        if (!aside->global && aside->upload == u) {
            aside->dims = in_tile(upload, &aside->dims, stride[SIDE_OUTPUT]);
            aside->offset = upload->aside_numbers;
            upload->aside_numbers += 4 * dims_product(&aside->dims, steps->size);
        }
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
        upload->access[side] = measure_access(program, u, side, ends[side], stride[side]);
}

int64_t tile_shared_bytes(const Program *program, const Upload *upload) {
    int64_t line = integer_round_up(upload->line_numbers, 2) + upload->aside_numbers;
    return integer_capped_product(line, (int64_t)upload->recipe.lines *
                                            problem_real_bytes(&program->problem));
}

int64_t tile_blocks(const Upload *upload) {
    return integer_cover(upload->line_count, upload->recipe.lines);
}

int64_t tile_turns(const Upload *upload, const Pass *pass) {
    return integer_cover(pass->line_work * upload->recipe.lines, upload->recipe.threads);
}

int64_t tile_group(const Program *program, const Upload *upload, const Pass *pass) {
    /* Bytes in flight for each thread, from global and from shared memory. They may take half of
     * its registers. */
    int64_t flight = pass == &program->passes[upload->first_pass] ? 256 : 64;
    flight = integer_min(
        flight, (128 << 10) / (upload->recipe.threads * integer_max(upload->recipe.resident, 1)));
    int64_t group =
        integer_max(1, flight / (2L * problem_real_bytes(&program->problem) * pass->radix));
    return pass->held ? tile_turns(upload, pass) : integer_min(group, tile_turns(upload, pass));
}

bool tile_fits(const Program *program, const Upload *upload, const Limits *limits, Error *error) {
    const UploadRecipe *recipe = &upload->recipe;
    if (recipe->threads > limits->threads)
        return FAIL(error, HONE_INVALID, "%d threads are more than a block has", recipe->threads);
    if (tile_shared_bytes(program, upload) > limits->shared)
        return FAIL(error, HONE_INVALID,
                    "a tile needs %" PRId64 " bytes of shared memory, and a block has %d",
                    tile_shared_bytes(program, upload), limits->shared);
    if (tile_blocks(upload) > integer_min(limits->blocks, limits->launch_threads / recipe->threads))
        return FAIL(error, HONE_INVALID, "an upload has more blocks than a launch can take");
    for (int p = 0; p < upload->pass_count; p++) {
        const Pass *pass = &program->passes[upload->first_pass + p];
        if (pass->held && tile_turns(upload, pass) * pass->radix > MAX_HELD)
            return FAIL(error, HONE_INVALID, "a thread would hold more than %d values", MAX_HELD);
    }
    return true;
}
