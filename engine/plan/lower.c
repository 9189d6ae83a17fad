#include "engine/plan/lower.h"

#include "base/integer.h"

#include <inttypes.h>

static int64_t workspace_bytes(const Program *program) {
    return program->workspace_numbers * problem_real_bytes(&program->problem);
}

/* In place, one piece must not write what a later one reads. */
static bool can_chunk(const Problem *problem) {
    if (!problem->loop_rank || problem->shifted)
        return false;
    if (!problem->inplace)
        return true;
    const Axis *batch = problem->loops;
    Lattice starts = {0};
    Lattice item[2] = {{0}, {0}};
    lattice_add(&starts, batch->length, problem_stride(problem, batch, SIDE_INPUT));
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        lattice_add(&item[side], kind_element_numbers(problem->kind, problem->planar, side), 1);
        for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
            const Axis *axis = problem_dimension(problem, i);
            if (axis != batch)
                lattice_add(&item[side], problem_length(axis, side),
                            problem_stride(problem, axis, side));
        }
    }
    return problem_stride(problem, batch, SIDE_OUTPUT) == starts.extents->stride &&
           lattice_pieces_apart(&starts, &item[SIDE_INPUT], &item[SIDE_OUTPUT]);
}

/* The items in a piece: as many as keep to the chunk size and the cap, spread evenly. A divisor of
 * the batch saves the kernels of a shorter last piece. */
static int64_t chunk_items(const Program *whole, const Recipe *recipe, const Limits *limits) {
    int64_t batch = whole->problem.loops[0].length;
    int64_t wanted = recipe->chunk_mib ? (int64_t)recipe->chunk_mib << 20 : INT64_MAX;
    int64_t allowed = limits->workspace ? integer_min(wanted, limits->workspace) : wanted;
    if (workspace_bytes(whole) <= allowed)
        return batch;
    enum { ALIGNMENT_BYTES = 512 * (2 + MAX_ASIDES) };
    int64_t slack = allowed < wanted ? ALIGNMENT_BYTES : 0;
    int64_t most = integer_max(1, (allowed - slack) / integer_cover(workspace_bytes(whole), batch));
    int64_t pieces = integer_cover(batch, most);
    for (int64_t more = pieces; more <= pieces + integer_min(pieces / 2, 1000); more++)
        if (batch % more == 0)
            return batch / more;
    return integer_cover(batch, pieces);
}

static bool build_piece(Program *program, const Problem *problem, const Recipe *recipe,
                        int64_t items, Error *error) {
    Problem piece = *problem;
    piece.loops[0].length = items;
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
        piece.unaligned |= kind_is_real(piece.kind, side) && piece.loops[0].stride[side] % 2;
    return program_build(program, &piece, recipe, error);
}

bool lower_program(Program *program, const Problem *problem, const Recipe *recipe, Error *error) {
    if (!recipe->lag_kib)
        return program_build(program, problem, recipe, error);
    if (!can_chunk(problem))
        return FAIL(error, HONE_INVALID, "a pipeline needs a batch of separate items");
    return build_piece(program, problem, recipe, pipeline_items(problem, recipe), error);
}

Limits lower_tile_limits(const Recipe *recipe, const Limits *limits) {
    Limits left = *limits;
    left.shared -= recipe->lag_kib ? PIPELINE_SHARED_BYTES : 0;
    left.reads_ahead &= !recipe->lag_kib; /* a pipeline has no room in the cache for that */
    return left;
}

static bool build_part(Lowered *lowered, const Problem *problem, const Recipe *recipe,
                       int64_t items, int64_t repeats, Error *error) {
    Part *part = &lowered->parts[lowered->part_count++];
    part->pipeline = (Pipeline){0};
    part->repeats = repeats;
    return build_piece(&part->program, problem, recipe, items, error);
}

static bool build_parts(Lowered *lowered, const Problem *problem, const Recipe *recipe,
                        const Limits *limits, Error *error) {
    Part *whole = lowered->parts;
    int64_t batch = problem->loops[0].length;
    lowered->part_count = 1;
    whole->pipeline = (Pipeline){0};
    whole->repeats = 1;
    if (!lower_program(&whole->program, problem, recipe, error))
        return false;
    if (recipe->lag_kib)
        return pipeline_build(&whole->pipeline, &whole->program, recipe,
                              batch / whole->program.problem.loops->length, limits, error);
    /* A launch does not know which piece it has, and a callback must. */
    if (!whole->program.workspace_numbers || !can_chunk(problem) || problem_has_callbacks(problem))
        return true;
    int64_t items = chunk_items(&whole->program, recipe, limits);
    if (items == batch)
        return true;
    lowered->part_count = 0;
    return build_part(lowered, problem, recipe, items, batch / items, error) &&
           (batch % items == 0 || build_part(lowered, problem, recipe, batch % items, 1, error));
}

bool lower_recipe(Lowered *lowered, const Problem *problem, const Recipe *recipe,
                  const Limits *limits, Error *error) {
    if (problem->precision == HONE_F64 && !limits->f64)
        return FAIL(error, HONE_UNSUPPORTED, "the device has no double precision");
    if (recipe->overlap && !limits->overlaps_launches)
        return FAIL(error, HONE_INVALID, "the device cannot overlap launches");
    if (!recipe_check_knobs(recipe, error) || !build_parts(lowered, problem, recipe, limits, error))
        return false;
    lowered->problem = *problem;
    lowered->recipe = *recipe;
    lowered->limits = *limits;
    const Pipeline *pipeline = &lowered->parts->pipeline;
    Limits left = lower_tile_limits(recipe, limits);
    lowered->kernel_count = recipe->lag_kib ? 1 : recipe->upload_count;
    lowered->counter_bytes = pipeline->counters * (int64_t)sizeof(int32_t);
    lowered->workspace_bytes =
        integer_capped_product(pipeline->slot_numbers,
                               pipeline->slots * problem_real_bytes(problem)) +
        lowered->counter_bytes;
    lowered->launches = 0;
    for (const Part *part = lowered->parts; part < lowered->parts + lowered->part_count; part++) {
        const Program *program = &part->program;
        for (int u = 0; u < program->upload_count; u++)
            if (!tile_fits(program, &program->uploads[u], &left, error))
                return false;
        lowered->workspace_bytes = integer_max(lowered->workspace_bytes, workspace_bytes(program));
        lowered->launches += part->repeats * lowered->kernel_count;
    }
    if (limits->workspace && lowered->workspace_bytes > limits->workspace)
        return FAIL(error, HONE_UNSUPPORTED,
                    "the transform needs %" PRId64 " bytes of workspace, and the cap is %" PRId64,
                    lowered->workspace_bytes, limits->workspace);
    return true;
}
