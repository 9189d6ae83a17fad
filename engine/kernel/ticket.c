/* The frame of a pipeline's kernel: which tile a block takes, and whom it waits for. */
#include "engine/kernel/generator.h"

static Value counter_of(const Generator *generator, int upload) {
    return ir_affine(generator->ir, generator->slot, generator->program->upload_count, 1 + upload);
}

/* Waits until an upload has finished so many pieces in this slot. */
static void await_pieces(Generator *generator, int upload, Value pieces) {
    Ir *ir = generator->ir;
    Value tiles = ir_affine(ir, pieces, tile_blocks(&generator->program->uploads[upload]), 0);
    Value counter = counter_of(generator, upload);
    ir_await(ir, port_buffer(generator, ARGUMENT_COUNTERS), counter, tiles);
}

/* Inside its branch an index is in range, and this says so. */
static Value bounded(Ir *ir, Value condition, Value index, int64_t count) {
    return ir_choose_index(ir, condition, index, ir_integer(ir, 0), count);
}

void ticket_begin(Generator *generator, Value ticket) {
    Ir *ir = generator->ir;
    const Pipeline *pipeline = generator->pipeline;
    const Program *program = generator->program;
    int u = (int)(generator->upload - program->uploads);
    int64_t share = pipeline_share(pipeline, generator->upload);
    int64_t slices = pipeline->pieces * pipeline->slices;
    int64_t tiles = tile_blocks(generator->upload);
    Value place = ir_remainder(ir, ticket, pipeline->round_tickets);
    for (int earlier = 0; earlier < u; earlier++)
        place = ir_affine(ir, place, 1, -pipeline_share(pipeline, &program->uploads[earlier]));
    Value slice =
        ir_affine(ir, ir_quotient(ir, ticket, pipeline->round_tickets), 1, -u * pipeline->lag);
    Value ours = ir_between(ir, place, 0, share - 1);
    ours = ir_both(ir, ours, ir_between(ir, slice, 0, slices - 1));
    slice = bounded(ir, ours, slice, slices);
    place = bounded(ir, ours, place, share);
    Value tile = ir_accumulate(ir, place, ir_remainder(ir, slice, pipeline->slices), share);
    ir_if(ir, ir_both(ir, ours, ir_below(ir, tile, tiles)));

    generator->tile = ir_at_most(ir, tile, tiles - 1);
    generator->piece = ir_quotient(ir, slice, pipeline->slices);
    generator->slot = ir_remainder(ir, generator->piece, pipeline->slots);
    Value turn = ir_quotient(ir, generator->piece, pipeline->slots);
    if (u)
        await_pieces(generator, u - 1, ir_affine(ir, turn, 1, 1));
    else if (pipeline->slots < pipeline->pieces)
        await_pieces(generator, program->upload_count - 1, turn);
}

void ticket_end(Generator *generator) {
    const Pipeline *pipeline = generator->pipeline;
    int u = (int)(generator->upload - generator->program->uploads);
    Value counter = counter_of(generator, u);
    if (u + 1 < generator->program->upload_count || pipeline->slots < pipeline->pieces)
        ir_signal(generator->ir, port_buffer(generator, ARGUMENT_COUNTERS), counter);
    ir_end(generator->ir);
}
