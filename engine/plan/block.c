/* What follows for a block from a tile's shape and the recipe's lines, threads and cluster. */
#include "engine/plan/program.h"

#include "base/integer.h"

#include <inttypes.h>

/* Shared memory in which a block of a cluster counts the bytes that it receives. */
enum { ARRIVALS_BYTES = 16 };

int tile_sharers(const Upload *upload) {
    return upload->recipe.cluster ? upload->recipe.cluster : 1;
}

int64_t tile_blocks(const Upload *upload) {
    return integer_cover(upload->line_count, upload->recipe.lines) * tile_sharers(upload);
}

int64_t tile_lines(const Upload *upload, int phase) {
    return integer_cover(upload->phases[phase].dealt_lines * upload->recipe.lines,
                         tile_sharers(upload));
}

int64_t tile_extra_bytes(const Program *program, const Upload *upload) {
    int64_t numbers = 0;
    for (int i = 0; i < upload->phase_count; i++)
        numbers = integer_max(numbers, integer_capped_product(upload->phases[i].aside_numbers,
                                                              tile_lines(upload, i)));
    return integer_capped_product(numbers, problem_real_bytes(&program->problem)) +
           (upload->recipe.cluster ? ARRIVALS_BYTES : 0);
}

int tile_slices(const Upload *upload, const Pass *pass) {
    return (int)integer_max(1, upload->recipe.rounds / (pass->real_result ? 1 : 2));
}

/* The numbers of a pass's result that one round takes. */
static int64_t round_numbers(const Program *program, const Upload *upload, const Pass *pass) {
    int64_t numbers = 1;
    int64_t slowest = 1;
    for (int i = 0; i < pass->result.count; i++) {
        Dim dim = pass->result.item[i];
        int64_t size = dim == DIM_LINE ? upload->recipe.lines : program->steps.size[dim];
        if (size > 1) {
            numbers = integer_capped_product(numbers, slowest);
            slowest = size;
        }
    }
    return integer_capped_product(numbers, integer_cover(slowest, tile_slices(upload, pass)));
}

static int64_t tile_numbers(const Program *program, const Upload *upload) {
    int64_t numbers = 0;
    if (upload->recipe.rounds) {
        const Pass *passes = &program->passes[upload->first_pass];
        for (int p = 0; p + 1 < upload->pass_count; p++)
            numbers = integer_max(numbers, round_numbers(program, upload, &passes[p]));
        return numbers;
    }
    for (int i = 0; i < upload->phase_count; i++)
        numbers = integer_max(
            numbers, integer_capped_product(integer_round_up(upload->phases[i].line_numbers, 2),
                                            tile_lines(upload, i)));
    return numbers;
}

int64_t tile_shared_bytes(const Program *program, const Upload *upload) {
    int64_t numbers =
        integer_round_up(integer_min(tile_numbers(program, upload), INT64_C(1) << 56), 2);
    return numbers * problem_real_bytes(&program->problem) + tile_extra_bytes(program, upload);
}

/* The data must come from memory, and in order. A quarter of the units take a tile each in the time
 * that memory needs to answer. Much further, and the cache drops the data before its turn. */
int tile_ahead_kib(const Upload *upload, const Limits *limits) {
    const Access *input = &upload->access[SIDE_INPUT];
    if (!limits->reads_ahead || !input->sequential ||
        input->line_bytes * upload->line_count < limits->cache / 2)
        return 0;
    int64_t bytes = input->line_bytes * upload->recipe.lines / tile_sharers(upload);
    return (int)integer_round_up(integer_cover(bytes * limits->units / 4, 1024), 512);
}

int64_t tile_work(const Upload *upload, const Pass *pass) {
    return pass->line_work * tile_lines(upload, pass->phase);
}

int64_t tile_turns(const Upload *upload, const Pass *pass) {
    return integer_cover(tile_work(upload, pass), upload->recipe.threads);
}

int64_t tile_group(const Program *program, const Upload *upload, const Pass *pass) {
    /* Bytes in flight for each thread, from global and from shared memory. They may take half of
     * its registers. */
    int64_t flight =
        pass == &program->passes[upload->first_pass] && !upload->recipe.rolled ? 256 : 64;
    flight = integer_min(
        flight, (128 << 10) / (upload->recipe.threads * integer_max(upload->recipe.resident, 1)));
    int64_t group =
        integer_max(1, flight / (2L * problem_real_bytes(&program->problem) * pass->radix));
    return pass->held ? tile_turns(upload, pass) : integer_min(group, tile_turns(upload, pass));
}

static bool cluster_fits(const Upload *upload, const Limits *limits, Error *error) {
    int cluster = upload->recipe.cluster;
    if (cluster == 1 || !cluster != (upload->phase_count == 1))
        return FAIL(error, HONE_INVALID,
                    "a cluster needs several blocks and an exchange, and an exchange a cluster");
    if (cluster > limits->cluster)
        return FAIL(error, HONE_INVALID, "the device has no clusters of %d blocks", cluster);
    for (int i = 0; i < upload->phase_count; i++)
        if (upload->phases[i].splits_rader)
            return FAIL(error, HONE_INVALID, "an exchange lies within Rader's algorithm");
    return true;
}

/* Such a pass reads the aside that it writes, so its idle threads must not repeat another's turn.
 */
static bool has_all_of_rader(const Program *program, const Pass *pass) {
    bool permutes = false;
    bool multiplies = false;
    for (int i = pass->first; i < pass->end; i++) {
        StepKind kind = program->steps.item[i].kind;
        permutes |= kind == STEP_RADER_IN || kind == STEP_RADER_OUT;
        multiplies |= kind == STEP_SPECTRUM;
    }
    return permutes && multiplies;
}

static bool rounds_fit(const Program *program, const Upload *upload, Error *error) {
    if (!upload->recipe.rounds)
        return true;
    if (upload->recipe.rounds % 2)
        return FAIL(error, HONE_INVALID, "the number of rounds must be even");
    if (upload->pass_count == 1 || upload->recipe.cluster)
        return FAIL(error, HONE_INVALID, "rounds need several passes, and no cluster");
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        if (has_all_of_rader(program, &program->passes[p]))
            return FAIL(error, HONE_INVALID, "rounds need Rader's algorithm in several passes");
    return true;
}

bool tile_fits(const Program *program, const Upload *upload, const Limits *limits, Error *error) {
    const UploadRecipe *recipe = &upload->recipe;
    if (!cluster_fits(upload, limits, error) || !rounds_fit(program, upload, error))
        return false;
    if (recipe->prefetch && !limits->prefetches)
        return FAIL(error, HONE_INVALID, "the device cannot prefetch");
    if (recipe->ahead_kib && !limits->reads_ahead)
        return FAIL(error, HONE_INVALID,
                    "the device cannot read ahead, or the recipe is a pipeline");
    if (recipe->ahead_kib && !upload->access[SIDE_INPUT].sequential)
        return FAIL(error, HONE_INVALID,
                    "an upload reads ahead, but its lines do not follow each other");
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
