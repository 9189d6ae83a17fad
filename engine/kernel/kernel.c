#include "engine/kernel/generator.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

enum { EARLY_LOOKUPS = 8 };

/* The numbers that padding may grow the tile to, without costing a compute unit a block. */
static int64_t tile_room(const Program *program, const Upload *upload, const Limits *limits) {
    int64_t needed = tile_shared_bytes(program, upload);
    int64_t blocks = integer_max(1, limits->unit_shared / (needed + needed / 16 + RESERVED_SHARED));
    int64_t bytes =
        integer_min(limits->shared, integer_max(limits->unit_shared / blocks - RESERVED_SHARED,
                                                needed + needed / 2 * (blocks > 4)));
    return (bytes - tile_extra_bytes(program, upload)) / problem_real_bytes(&program->problem) / 2 *
           2;
}

/* `size` is the generator's, and has room for the lines. */
static void generate_upload(Generator *generator, int64_t *size, const Limits *limits) {
    Ir *ir = generator->ir;
    const Program *program = generator->program;
    const Upload *upload = generator->upload;
    const Layout *tensors = &program->tensors[upload - program->uploads];
    Layout *layouts = calloc((size_t)upload->pass_count, sizeof *layouts);
    if (!layouts) {
        ir->failed = true;
        return;
    }
    size[DIM_TILE_LINE] = upload->recipe.lines;
    int64_t tile = banks_lay_out(program, upload, tile_room(program, upload, limits), layouts);
    generator->aside_offset = integer_round_up(tile, 2);
    ir->resident = (int)integer_max(ir->resident, upload->recipe.resident);
    for (int p = 0; p < upload->pass_count; p++) {
        const Pass *pass = generator->pass = &program->passes[upload->first_pass + p];
        generator->source = p ? &layouts[p - 1] : tensors;
        generator->target = p + 1 < upload->pass_count ? &layouts[p] : tensors + 1;
        size[DIM_LINE] = tile_lines(upload, pass->phase);
        ir->shared_count = integer_max(
            ir->shared_count,
            generator->aside_offset + upload->phases[pass->phase].aside_numbers * size[DIM_LINE]);
        if (p && upload->recipe.rounds)
            ir_relay(ir, upload->recipe.rounds);
        else if (p)
            (pass[-1].sends ? ir_receive : ir_barrier)(ir);
        pass_generate(generator);
    }
    free(layouts);
}

/* The tile that comes at a place in the launch. Where tables are too long to stay in the cache from
 * one item of the batch to the next, the items take turns, each with a few neighbouring tiles. */
static Value order_tiles(const Generator *generator, Value place) {
    enum { NEIGHBOURS = 8 };
    Ir *ir = generator->ir;
    const Upload *upload = generator->upload;
    const Problem *problem = &generator->program->problem;
    int64_t tiles = tile_blocks(upload) / tile_sharers(upload);
    int64_t items = problem->loop_rank ? integer_gcd(problem->loops->length, tiles) : 1;
    if (!program_has_long_tables(generator->program, upload))
        return place;
    int64_t group = NEIGHBOURS;
    while (tiles / items % group)
        group--;
    Value turn = ir_quotient(ir, place, group);
    Value tile = ir_remainder(ir, place, group);
    tile = ir_accumulate(ir, tile, ir_remainder(ir, turn, items), tiles / items);
    return ir_accumulate(ir, tile, ir_quotient(ir, turn, items), group);
}

bool kernel_generate(Kernel *kernel, const Lowered *lowered, int part, int upload, Error *error) {
    const Program *program = &lowered->parts[part].program;
    const Pipeline *pipeline = &lowered->parts[part].pipeline;
    const Recipe *recipe = &lowered->recipe;
    Limits limits = lower_tile_limits(recipe, &lowered->limits);
    Ir *ir = &kernel->ir;
    *kernel = (Kernel){0};
    IrType type = program->problem.precision == HONE_F64 ? IR_DOUBLE : IR_FLOAT;
    if (!ir_start(ir, type, recipe->uploads[upload].threads,
                  pipeline->tickets ? pipeline->tickets : tile_blocks(&program->uploads[upload]),
                  error))
        return false;

    int64_t size[MAX_DIMS];
    memcpy(size, program->steps.size, sizeof size);
    Generator generator = {.ir = ir,
                           .kernel = kernel,
                           .program = program,
                           .pipeline = pipeline,
                           .streaming = recipe->streaming,
                           .size = size,
                           .upload = &program->uploads[upload]};
    if (recipe->overlap)
        ir_join(ir);
    if (!pipeline->tickets) {
        ir->cluster = recipe->uploads[upload].cluster;
        /* Each meeting of a cluster empties the first-level cache, so its tables are far away. */
        ir->early_lookups = ir->cluster ? EARLY_LOOKUPS : 0;
        generator.tile =
            order_tiles(&generator, ir_quotient(ir, ir_block(ir), tile_sharers(generator.upload)));
        generator.rank = ir_remainder(ir, ir_block(ir), tile_sharers(generator.upload));
        port_read_ahead(&generator, &limits);
        generate_upload(&generator, size, &limits);
        return ir_finish(ir, error);
    }
    Value ticket = ir_ticket(ir, port_buffer(&generator, ARGUMENT_COUNTERS));
    for (; generator.upload < program->uploads + program->upload_count; generator.upload++) {
        ticket_begin(&generator, ticket);
        generate_upload(&generator, size, &limits);
        ticket_end(&generator);
    }
    return ir_finish(ir, error);
}

void kernel_free(Kernel *kernel) {
    ir_free(&kernel->ir);
    free(kernel->tables.items);
    *kernel = (Kernel){0};
}
