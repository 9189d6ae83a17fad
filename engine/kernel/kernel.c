#include "engine/kernel/generator.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

/* The numbers that padding may grow the tile to, without costing a compute unit a block. */
static int64_t tile_room(const Program *program, const Upload *upload, const Limits *limits) {
    const int64_t reserved = 1024; /* by the system, for each block */
    int64_t needed = tile_shared_bytes(program, upload);
    int64_t blocks = integer_max(1, limits->unit_shared / (needed + needed / 16 + reserved));
    int64_t bytes = integer_min(limits->shared, integer_max(limits->unit_shared / blocks - reserved,
                                                            needed + needed / 2 * (blocks > 4)));
    return bytes / problem_real_bytes(&program->problem) / 2 * 2 -
           upload->aside_numbers * upload->recipe.lines;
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
    size[DIM_LINE] = upload->recipe.lines;
    int64_t tile = banks_lay_out(program, upload, tile_room(program, upload, limits), layouts);
    generator->aside_offset = integer_round_up(tile, 2);
    ir->resident = (int)integer_max(ir->resident, upload->recipe.resident);
    ir->shared_count = integer_max(
        ir->shared_count, generator->aside_offset + upload->aside_numbers * upload->recipe.lines);
    for (int p = 0; p < upload->pass_count; p++) {
        generator->pass = &program->passes[upload->first_pass + p];
        generator->source = p ? &layouts[p - 1] : tensors;
        generator->target = p + 1 < upload->pass_count ? &layouts[p] : tensors + 1;
        if (p)
            ir_barrier(ir);
        pass_generate(generator);
    }
    free(layouts);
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
        generator.tile = ir_block(ir);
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
