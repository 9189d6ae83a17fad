#include "engine/verify/selftest.h"

#include "engine/verify/trial.h"

enum { WANTED_POINTS = 4096 };

/* Cuts each launch down to the blocks that the first `items` of the slowest loop need, and returns
 * the items that those blocks touch. That works where tiles go through that loop last. */
static int64_t shorten(Executable *executable, const Program *program, int64_t items) {
    const Problem *problem = &program->problem;
    int64_t batch = problem->loop_rank ? problem->loops->length : 1;
    Dim batch_dim = program->tensors->dims.item[problem->rank];
    int64_t touched = items;
    int64_t blocks[MAX_UPLOADS];
    for (int u = 0; u < program->upload_count && items < batch; u++) {
        const Upload *upload = &program->uploads[u];
        int64_t item_lines = upload->line_count / batch;
        if (upload->spectators.item[upload->spectators.count - 1] != batch_dim ||
            program_has_long_tables(program, upload))
            return batch;
        int64_t tiles = integer_cover(items * item_lines, upload->recipe.lines);
        blocks[u] = tiles * tile_sharers(upload);
        touched = integer_max(touched, integer_cover(tiles * upload->recipe.lines, item_lines));
    }
    for (int u = 0; u < program->upload_count && items < batch; u++) {
        executable->parts->uploads[u].signature.launch.blocks = blocks[u];
    }
    return integer_min(touched, batch);
}

/* The same for a pipeline, up to the end of its first piece. */
static int64_t shorten_pipeline(Executable *executable, const Part *part) {
    const Pipeline *pipeline = &part->pipeline;
    int64_t tickets = executable->parts->uploads->signature.launch.blocks =
        pipeline_first_tickets(pipeline, &part->program);
    return part->program.problem.loops->length *
           integer_min(pipeline->pieces,
                       integer_cover(tickets, pipeline->round_tickets * pipeline->slices));
}

static bool test_part(const Executable *whole, const Lowered *lowered, int part,
                      const Request *asked, Error *error) {
    const Program *program = &lowered->parts[part].program;
    Executable executable = *whole;
    executable.parts[0] = whole->parts[part];
    executable.parts->repeats = executable.part_count = 1;
    Request request = problem_request(&program->problem);
    Lattice elements = expected_elements(&request, SIDE_OUTPUT);
    Lattice all = expected_items(&request, SIDE_OUTPUT);
    int64_t inner_items = lattice_size(&all) / request.batch;
    int64_t items = integer_min(
        request.batch, integer_cover(WANTED_POINTS, lattice_size(&elements) * inner_items));
    request.batch = lowered->recipe.lag_kib ? shorten_pipeline(&executable, lowered->parts)
                                            : shorten(&executable, program, items);
    request.norm = asked->norm;
    /* The normal form has no place for offsets, or for the scale of axes of length 1. */
    request.input.offset = asked->input.offset;
    request.output.offset = asked->output.offset;
    request.spectrum.offset = asked->spectrum.offset;
    long double gain =
        (long double)lowered->problem.scale / (long double)problem_normalise(&request).scale;

    Trial trial;
    Random random = {1};
    Tally tally = {0};
    bool ok = trial_open(
        &trial, whole->device, &request,
        (Scope){.effort = EFFORT_QUICK, .threads = 1, .items = items * inner_items}, error);
    for (int turn = 0; ok && turn < 64 && tally.numbers < WANTED_POINTS; turn++) {
        ok = trial_draw(&trial, &random, error);
        for (ExpectedValue *item = trial.expected.items;
             item < trial.expected.items + trial.expected.count; item++)
            item->value = (Exact){item->value.re * gain, item->value.im * gain};
        ok = ok && trial_send(&trial, error) && trial_run(&trial, &executable, error) &&
             trial_fetch(&trial, &tally, error);
        if (request_points(&request) >= WANTED_POINTS)
            break;
    }
    trial_close(&trial);
    return ok && accuracy_check(accuracy_of(&tally), &request, error);
}

bool selftest_run(const Executable *executable, const Lowered *lowered, const Request *request,
                  Error *error) {
    for (int part = 0; part < lowered->part_count; part++)
        if (!test_part(executable, lowered, part, request, error))
            return false;
    return true;
}
