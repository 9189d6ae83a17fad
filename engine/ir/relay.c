/* Relays. The generator makes a relay's accesses where it has their values, and they are moved to
 * their rounds once all are known. */
#include "engine/ir/ir.h"

#include <stdlib.h>

static IrNode access_of(Ir *ir, IrOp op, IrTransfer transfer) {
    IrNode node = {.op = op, .buffer = transfer.buffer, .round = transfer.round};
    ir_part_index(ir, transfer.index, &node.a, &node.number);
    node.d = ir_is(ir, transfer.condition, 1) ? 0 : transfer.condition;
    return node;
}

void ir_store_in_round(Ir *ir, IrTransfer transfer, Value value) {
    if (ir_is(ir, transfer.condition, 0))
        return;
    IrNode store = access_of(ir, IR_STORE, transfer);
    store.b = value;
    /* Otherwise the operands of a later round's values would wait in registers too. */
    ir_pin(ir, value);
    ir_append(ir, ir_intern(ir, store));
    ir->buffers[transfer.buffer].written = true;
}

Value ir_load_in_round(Ir *ir, IrTransfer transfer, Value otherwise) {
    if (ir_is(ir, transfer.condition, 0))
        return otherwise;
    IrNode load = access_of(ir, IR_LOAD, transfer);
    load.b = ir->buffers[transfer.buffer].version;
    load.c = load.d ? otherwise : 0;
    load.type = ir->real_type;
    size_t known = ir->nodes.count;
    Value value = ir_intern(ir, load);
    if (ir->nodes.count > known)
        ir_append(ir, value);
    return ir_intern(ir, (IrNode){.op = IR_LANE, .a = value, .type = load.type});
}

/* Appends the accesses of one kind and round that lie between `from` and the next relay. */
static void append_round(Ir *ir, const Values *effects, size_t from, IrOp op, int round) {
    for (size_t i = from; i < effects->count; i++) {
        const IrNode *node = ir_node(ir, effects->items[i]);
        if (node->op == IR_RELAY)
            return;
        if (node->op == op && node->round == round)
            ir_append(ir, effects->items[i]);
    }
}

void ir_spell_out_relays(Ir *ir) {
    if (ir->failed)
        return;
    Values given = ir->effects;
    ir->effects = (Values){0};
    size_t start = 0;
    for (size_t i = 0; i < given.count; i++) {
        IrNode node = *ir_node(ir, given.items[i]);
        if (node.op != IR_RELAY && !node.round)
            ir_append(ir, given.items[i]);
        for (int round = 1; node.op == IR_RELAY && round <= node.number; round++) {
            if (round > 1)
                ir_barrier(ir);
            append_round(ir, &given, start, IR_STORE, round);
            ir_barrier(ir);
            append_round(ir, &given, i + 1, IR_LOAD, round);
        }
        start = node.op == IR_RELAY ? i + 1 : start;
    }
    free(given.items);
}
