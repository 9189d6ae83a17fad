#include "engine/plan/pipeline.h"

#include "base/integer.h"

enum { SLICES_IN_LAG = 8, MAX_COUNTERS = 1024 };

static int64_t slice_bytes(const Recipe *recipe) {
    return ((int64_t)recipe->lag_kib << 10) / SLICES_IN_LAG;
}

int64_t pipeline_items(const Problem *problem, const Recipe *recipe) {
    int64_t batch = problem->loops->length;
    int64_t item_bytes = problem_bytes(problem, SIDE_OUTPUT) / batch;
    int64_t items = integer_min(integer_max(slice_bytes(recipe) / item_bytes, 1), batch);
    while (batch % items)
        items--;
    return items;
}

int64_t pipeline_share(const Pipeline *pipeline, const Upload *upload) {
    return integer_cover(tile_blocks(upload), pipeline->slices);
}

/* The rounds from a piece's first tile to its last. */
static int64_t piece_rounds(const Pipeline *pipeline, const Program *program) {
    return pipeline->slices + (program->upload_count - 1) * pipeline->lag;
}

int64_t pipeline_first_tickets(const Pipeline *pipeline, const Program *program) {
    return piece_rounds(pipeline, program) * pipeline->round_tickets;
}

static bool check_uploads(const Program *program, const Limits *limits, Error *error) {
    if (!limits->orders_blocks)
        return FAIL(error, HONE_INVALID, "the device cannot pipeline uploads");
    for (int u = 0; u < program->upload_count; u++)
        if (program->upload_count < 2 || program->uploads[u].recipe.cluster ||
            program->uploads[u].recipe.threads != program->uploads->recipe.threads)
            return FAIL(error, HONE_INVALID,
                        "a pipeline needs several uploads with equal threads and no cluster");
    return true;
}

bool pipeline_build(Pipeline *pipeline, const Program *program, const Recipe *recipe,
                    int64_t pieces, const Limits *limits, Error *error) {
    const Problem *piece = &program->problem;
    if (!check_uploads(program, limits, error))
        return false;
    int64_t bytes = problem_bytes(piece, SIDE_OUTPUT);
    *pipeline = (Pipeline){.pieces = pieces, .slices = integer_max(bytes / slice_bytes(recipe), 1)};
    for (int u = 0; u < program->upload_count; u++)
        pipeline->slices = integer_min(pipeline->slices, tile_blocks(&program->uploads[u]));
    /* The slices that lie between a tile and the last one that it waits for. */
    int64_t gap = integer_cover(((int64_t)recipe->lag_kib << 10) * pipeline->slices, bytes);
    gap = integer_min(gap, pieces * pipeline->slices);
    pipeline->lag = pipeline->slices - 1 + gap;
    pipeline->slot_numbers = integer_round_up(program->workspace_numbers, 64);
    pipeline->slots = integer_cover(piece_rounds(pipeline, program) + gap, pipeline->slices);
    /* Without workspace, more slots only cost counters, and they save waiting. */
    if (!pipeline->slot_numbers)
        pipeline->slots = integer_max(pipeline->slots, MAX_COUNTERS / program->upload_count);
    pipeline->slots = integer_min(pipeline->slots, pieces);
    pipeline->counters = 1 + pipeline->slots * program->upload_count;
    for (int u = 0; u < program->upload_count; u++)
        pipeline->round_tickets += pipeline_share(pipeline, &program->uploads[u]);
    pipeline->tickets = integer_capped_product(
        (pieces - 1) * pipeline->slices + piece_rounds(pipeline, program), pipeline->round_tickets);
    return (pipeline->tickets <= integer_min(limits->blocks, INT32_MAX) &&
            pipeline->counters <= 1 + MAX_COUNTERS) ||
           FAIL(error, HONE_INVALID, "the pipeline has too many tiles or pieces");
}
