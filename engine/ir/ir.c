/* The pool of nodes, and the schedule that places them. */
#include "engine/ir/ir.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

int ir_type_bytes(IrType type) {
    static const int bytes[] = {
        [IR_HALF] = 2, [IR_FLOAT] = 4, [IR_DOUBLE] = 8, [IR_INT32] = 4, [IR_INT64] = 8};
    return bytes[type];
}

bool ir_start(Ir *ir, IrType real_type, int threads, int64_t blocks, Error *error) {
    *ir = (Ir){.real_type = real_type, .threads = threads, .blocks = blocks};
    if (!ARRAY_GROW(&ir->nodes))
        return FAIL_MEMORY(error);
    ir->nodes.items[ir->nodes.count++] = (IrNode){.op = IR_NOTHING, .type = IR_INT32};
    return true;
}

void ir_free(Ir *ir) {
    free(ir->nodes.items);
    free(ir->effects.items);
    free(ir->schedule.items);
    free(ir->slots);
    *ir = (Ir){0};
}

int ir_add_buffer(Ir *ir, IrSpace space, IrType type, bool paired) {
    ir->buffers[ir->buffer_count] = (IrBuffer){.space = space, .type = type, .paired = paired};
    return ir->buffer_count++;
}

static bool same_node(const IrNode *x, const IrNode *y) {
    return x->op == y->op && x->a == y->a && x->b == y->b && x->c == y->c && x->d == y->d &&
           x->e == y->e && x->buffer == y->buffer && x->round == y->round &&
           x->number == y->number && x->real == y->real;
}

static Value *find_slot(const Ir *ir, const IrNode *node) {
    uint64_t hash = 0;
    memcpy(&hash, &node->real, sizeof hash);
    const int64_t fields[] = {node->op, node->a, node->b, node->c, node->d, node->e, node->number};
    for (int i = 0; i < COUNT(fields); i++)
        hash = (hash ^ (hash >> 29) ^ (uint64_t)fields[i]) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t at = hash >> 32;; at++) {
        Value *slot = &ir->slots[at & (ir->slot_count - 1)];
        if (!*slot || same_node(ir_node(ir, *slot), node))
            return slot;
    }
}

static bool grow_slots(Ir *ir) {
    size_t count = ir->slot_count ? 4 * ir->slot_count : 4096;
    Value *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(ir->slots);
    ir->slots = slots;
    ir->slot_count = count;
    for (Value value = 1; (size_t)value < ir->nodes.count; value++)
        *find_slot(ir, ir_node(ir, value)) = value;
    return true;
}

Value ir_intern(Ir *ir, IrNode node) {
    if (ir->failed || !ARRAY_GROW(&ir->nodes) ||
        (2 * ir->nodes.count > ir->slot_count && !grow_slots(ir))) {
        ir->failed = true;
        return 0;
    }
    Value *slot = find_slot(ir, &node);
    if (!*slot) {
        *slot = (Value)ir->nodes.count;
        ir->nodes.items[ir->nodes.count++] = node;
    }
    return *slot;
}

/* A load keeps its buffer's version there. */
static Value second_operand(const IrNode *node) {
    return node->op == IR_LOAD ? 0 : node->b;
}

/* Marks the lanes that some other effect depends on. Operands precede their users. */
static void mark_lanes(Ir *ir, bool *live) {
    for (size_t i = 0; i < ir->effects.count; i++)
        live[ir->effects.items[i]] = ir_node(ir, ir->effects.items[i])->op != IR_LOAD;
    for (size_t value = ir->nodes.count; value-- > 1;) {
        const IrNode *node = &ir->nodes.items[value];
        if (!live[value])
            continue;
        live[node->a] = true;
        if (node->op == IR_LANE)
            ir->nodes.items[node->a].lanes |= 1 << node->number;
        else
            live[second_operand(node)] = live[node->c] = live[node->d] = live[node->e] = true;
    }
}

static void place(Ir *ir, bool *placed, Value value) {
    if (!value || placed[value])
        return;
    const IrNode *node = ir_node(ir, value);
    place(ir, placed, node->a);
    place(ir, placed, second_operand(node));
    place(ir, placed, node->c);
    place(ir, placed, node->d);
    place(ir, placed, node->e);
    placed[value] = node->op <= IR_TICKET;
    if (node->op == IR_PIN)
        return;
    if (ARRAY_GROW(&ir->schedule))
        ir->schedule.items[ir->schedule.count++] = value;
    else
        ir->failed = true;
}

/* Places the first `*left` lookups that a value needs. */
static void place_lookups(Ir *ir, bool *placed, bool *seen, Value value, int *left) {
    const IrNode *node = ir_node(ir, value);
    if (!value || !*left || placed[value] || seen[value])
        return;
    seen[value] = true;
    if (node->op == IR_LOOKUP) {
        place(ir, placed, value);
        --*left;
        return;
    }
    place_lookups(ir, placed, seen, node->a, left);
    place_lookups(ir, placed, seen, second_operand(node), left);
    place_lookups(ir, placed, seen, node->c, left);
}

/* Tables do not change, so a thread can wait for them while it waits at the barrier before `next`.
 */
static void look_ahead(Ir *ir, bool *placed, size_t next) {
    bool *seen = placed + ir->nodes.count;
    memset(seen, 0, ir->nodes.count);
    for (int left = ir->early_lookups; left && next < ir->effects.count; next++) {
        const IrNode *node = ir_node(ir, ir->effects.items[next]);
        if (node->op >= IR_BARRIER && node->op != IR_IF)
            return;
        if (node->op != IR_LOAD || node->lanes)
            place_lookups(ir, placed, seen, ir->effects.items[next], &left);
    }
}

/* Places effects from `next` to the end of their scope, and returns the index after it. */
static size_t place_scope(Ir *ir, bool *placed, size_t next) {
    while (next < ir->effects.count) {
        Value value = ir->effects.items[next++];
        const IrNode *node = ir_node(ir, value);
        if (node->op == IR_LOAD && !node->lanes)
            continue;
        if (node->op == IR_BARRIER || node->op == IR_RECEIVE)
            look_ahead(ir, placed, next);
        place(ir, placed, value);
        if (node->op == IR_END)
            break;
        if (node->op == IR_IF || node->op == IR_LOOP) {
            size_t first = ir->schedule.count;
            next = place_scope(ir, placed, next);
            for (size_t i = first; i < ir->schedule.count; i++)
                placed[ir->schedule.items[i]] = false;
        }
    }
    return next;
}

bool ir_finish(Ir *ir, Error *error) {
    ir_spell_out_relays(ir);
    bool *marks = ir->failed ? NULL : calloc(3 * ir->nodes.count, sizeof *marks);
    if (!marks)
        return FAIL_MEMORY(error);
    mark_lanes(ir, marks);
    place_scope(ir, marks + ir->nodes.count, 0);
    free(marks);
    return !ir->failed || FAIL_MEMORY(error);
}
