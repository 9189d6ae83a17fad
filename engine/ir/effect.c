/* Memory accesses and control flow. */
#include "engine/ir/ir.h"

#include "base/array.h"

#include <string.h>

void ir_append(Ir *ir, Value effect) {
    if (ARRAY_GROW(&ir->effects))
        ir->effects.items[ir->effects.count++] = effect;
    else
        ir->failed = true;
}

static void append_control(Ir *ir, IrNode node) {
    ir_append(ir, ir_intern(ir, node));
    for (int i = 0; i < ir->buffer_count; i++)
        ir->buffers[i].version++;
}

/* Sets the address of an access, and says whether its even offsets are aligned for two values. */
static bool set_address(Ir *ir, IrNode *node, Value index) {
    return ir_part_index(ir, index, &node->a, &node->number) && ir->buffers[node->buffer].paired;
}

/* An aligned load names the pair that its value lies in. Only the lanes in use are read. */
static IrNode load_lane(Ir *ir, int buffer, Value index) {
    bool constant = ir->buffers[buffer].space == IR_CONSTANT;
    IrNode load = {.op = constant ? IR_LOOKUP : IR_LOAD, .buffer = buffer};
    int lane = set_address(ir, &load, index) && load.number % 2;
    load.number -= lane;
    load.hints = ir->buffers[buffer].hints;
    load.b = constant ? 0 : ir->buffers[buffer].version;
    load.type = ir->buffers[buffer].type == IR_INT32 ? IR_INT32 : ir->real_type;
    size_t known = ir->nodes.count;
    Value value = ir_intern(ir, load);
    if (!constant && ir->nodes.count > known)
        ir_append(ir, value);
    return (IrNode){.op = IR_LANE, .a = value, .number = lane, .type = load.type};
}

Value ir_load(Ir *ir, int buffer, Value index) {
    return ir_intern(ir, load_lane(ir, buffer, index));
}

Value ir_load_index(Ir *ir, int buffer, Value index, int64_t count) {
    return ir_ranged(ir, load_lane(ir, buffer, index), 0, count - 1);
}

static bool completes_pair(const IrNode *earlier, const IrNode *store) {
    return earlier->buffer == store->buffer && earlier->a == store->a && !earlier->c &&
           earlier->d == store->d && earlier->e == store->e &&
           (earlier->number ^ store->number) == 1;
}

/* Takes back a recent store of the other value of the aligned pair. It may pass the stores and
 * calls between, because no place is written twice without a barrier. */
static void join_earlier_store(Ir *ir, IrNode *store) {
    enum { LOOK_BACK = 4 };
    Values *effects = &ir->effects;
    for (size_t back = 1; back <= LOOK_BACK && back <= effects->count; back++) {
        Value *effect = &effects->items[effects->count - back];
        const IrNode *earlier = ir_node(ir, *effect);
        if (earlier->op != IR_STORE && earlier->op != IR_CALL)
            return;
        if (earlier->op == IR_CALL || !completes_pair(earlier, store))
            continue;
        bool first = earlier->number < store->number;
        store->c = first ? store->b : earlier->b;
        store->b = first ? earlier->b : store->b;
        store->number -= first;
        memmove(effect, effect + 1, (back - 1) * sizeof *effect);
        effects->count--;
        return;
    }
}

void ir_send(Ir *ir, Value block, int buffer, Value index, Value value, Value condition) {
    if (ir_is(ir, condition, 0))
        return;
    IrNode store = {.op = IR_STORE, .buffer = buffer, .b = value, .e = block};
    store.hints = ir->buffers[buffer].hints;
    store.d = ir_is(ir, condition, 1) ? 0 : condition;
    if (set_address(ir, &store, index))
        join_earlier_store(ir, &store);
    ir_append(ir, ir_intern(ir, store));
    ir->buffers[buffer].written = true;
    ir->buffers[buffer].version++;
}

void ir_store(Ir *ir, int buffer, Value index, Value value, Value condition) {
    ir_send(ir, 0, buffer, index, value, condition);
}

void ir_call(Ir *ir, IrCallbackKind kind, const Value *arguments, Value condition,
             Value results[2]) {
    const IrCallback *callback = &ir->callbacks[kind];
    IrNode node = {.op = IR_CALL, .number = kind, .type = ir->real_type, .lanes = 3};
    for (int i = 0; i < IR_CALL_AXES + callback->axes; i++)
        node.a = ir_intern(ir, (IrNode){.op = IR_LIST, .a = node.a, .b = arguments[i]});
    node.d = ir_is(ir, condition, 1) ? 0 : condition;
    Value call = ir_intern(ir, node);
    for (int lane = 0; lane < 2; lane++)
        results[lane] =
            ir_intern(ir, (IrNode){.op = IR_LANE, .a = call, .number = lane, .type = node.type});
    if (kind == IR_LOAD_CALLBACK)
        return;
    ir_append(ir, call);
    ir->buffers[callback->data].written = true;
    if (callback->raw >= 0)
        ir->buffers[callback->raw].written = true;
}

void ir_fetch(Ir *ir, int buffer, Value index, int64_t count, Value condition) {
    if (ir_is(ir, condition, 0))
        return;
    IrNode fetch = {.op = IR_FETCH, .buffer = buffer, .b = ir_integer(ir, count), .d = condition};
    set_address(ir, &fetch, index);
    ir_append(ir, ir_intern(ir, fetch));
}

void ir_pin(Ir *ir, Value value) {
    ir_append(ir, ir_intern(ir, (IrNode){.op = IR_PIN, .a = value}));
}

void ir_fence(Ir *ir, IrFence kind) {
    ir_append(ir, ir_intern(ir, (IrNode){.op = IR_FENCE, .number = kind}));
}

void ir_barrier(Ir *ir) {
    append_control(ir, (IrNode){.op = IR_BARRIER});
    ir->barriers++;
}

void ir_relay(Ir *ir, int rounds) {
    append_control(ir, (IrNode){.op = IR_RELAY, .number = rounds});
    ir->barriers++;
}

static void append_counting(Ir *ir, IrNode node, Value index) {
    set_address(ir, &node, index);
    append_control(ir, node);
    ir->barriers++;
}

Value ir_ticket(Ir *ir, int buffer) {
    Value ticket = ir_ranged(ir, (IrNode){.op = IR_TICKET, .buffer = buffer}, 0, ir->blocks - 1);
    ir_append(ir, ticket);
    ir->buffers[buffer].written = ir->waits = true;
    return ticket;
}

void ir_signal(Ir *ir, int buffer, Value index) {
    append_counting(ir, (IrNode){.op = IR_SIGNAL, .buffer = buffer}, index);
}

void ir_await(Ir *ir, int buffer, Value index, Value count) {
    append_counting(ir, (IrNode){.op = IR_AWAIT, .b = count, .buffer = buffer}, index);
}

void ir_join(Ir *ir) {
    append_control(ir, (IrNode){.op = IR_JOIN});
    ir->waits = true;
}

void ir_offer(Ir *ir, Value bytes) {
    append_control(ir, (IrNode){.op = IR_OFFER, .a = bytes, .number = ir->exchanges});
}

void ir_meet(Ir *ir) {
    append_control(ir, (IrNode){.op = IR_MEET});
}

void ir_receive(Ir *ir) {
    append_control(ir, (IrNode){.op = IR_RECEIVE, .number = ir->exchanges++});
    ir->barriers++;
}

void ir_if(Ir *ir, Value condition) {
    append_control(ir, (IrNode){.op = IR_IF, .a = condition});
}

Value ir_loop(Ir *ir, int64_t count) {
    IrNode node = {.op = IR_COUNTER, .number = (int64_t)ir->nodes.count, .type = IR_INT32};
    node.high = count - 1;
    Value counter = ir_intern(ir, node);
    append_control(ir, (IrNode){.op = IR_LOOP, .a = counter, .number = count});
    return counter;
}

void ir_end(Ir *ir) {
    append_control(ir, (IrNode){.op = IR_END});
}
