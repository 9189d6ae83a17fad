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

bool kernel_generate(Kernel *kernel, const Program *program, int u, const Limits *limits,
                     Error *error) {
    const Upload *upload = &program->uploads[u];
    Ir *ir = &kernel->ir;
    *kernel = (Kernel){0};
    IrType type = program->problem.precision == HONE_F64 ? IR_DOUBLE : IR_FLOAT;
    if (!ir_start(ir, type, upload->recipe.threads, tile_blocks(upload), error))
        return false;
    Layout *layouts = calloc((size_t)upload->pass_count, sizeof *layouts);
    if (!layouts)
        return FAIL_MEMORY(error);
    int64_t size[MAX_DIMS];
    memcpy(size, program->steps.size, sizeof size);
    size[DIM_LINE] = upload->recipe.lines;
    int64_t tile = banks_lay_out(program, upload, tile_room(program, upload, limits), layouts);
    Generator generator = {.ir = ir,
                           .kernel = kernel,
                           .program = program,
                           .upload = upload,
                           .size = size,
                           .aside_offset = integer_round_up(tile, 2)};
    ir->resident = upload->recipe.resident;
    ir->shared_count = generator.aside_offset + upload->aside_numbers * upload->recipe.lines;
    for (int p = 0; p < upload->pass_count; p++) {
        generator.pass = &program->passes[upload->first_pass + p];
        generator.source = p ? &layouts[p - 1] : &program->tensors[u];
        generator.target = p + 1 < upload->pass_count ? &layouts[p] : &program->tensors[u + 1];
        if (p)
            ir_barrier(ir);
        pass_generate(&generator);
    }
    free(layouts);
    return ir_finish(ir, error);
}

void kernel_free(Kernel *kernel) {
    ir_free(&kernel->ir);
    free(kernel->tables.items);
    *kernel = (Kernel){0};
}
