#include "tests/machine.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SEVERAL UINT32_MAX /* blocks */

typedef union {
    int64_t integer;
    double real;
} Cell;

typedef struct {
    const Ir *ir;
    int64_t block;
    uint32_t barriers; /* counted through the launch */
    Memory shared;
    Buffer buffers[IR_MAX_BUFFERS];
    size_t *slot; /* of each node in `cells` */
    Cell *cells;  /* for each slot and thread */
    /* The threads that run: a list for each depth of scope. */
    int *active;
    Error *error;
} Machine;

bool memory_create(Memory *memory, size_t bytes) {
    *memory = (Memory){bytes, malloc(bytes + 1), calloc(bytes / 2 + 1, sizeof(Shadow)), 0};
    return memory->data && memory->shadows;
}

void memory_free(Memory *memory) {
    free(memory->data);
    free(memory->shadows);
}

static Cell *cells_of(const Machine *machine, Value value) {
    return machine->cells + machine->slot[value] * (size_t)machine->ir->threads;
}

/* An actor is 16 bits of block, 5 of barrier count and 11 of thread. Threads of a block race
 * between two barriers, and blocks race within a launch. */
static bool is_race(IrSpace space, uint32_t earlier, uint32_t now) {
    if (!earlier || earlier == now)
        return false;
    if (space == IR_SHARED || earlier == SEVERAL)
        return true;
    return earlier >> 16 != now >> 16 || earlier >> 11 == now >> 11;
}

static bool touch(Machine *machine, IrSpace space, Memory *memory, size_t at, int thread,
                  bool writes) {
    Shadow *shadow = &memory->shadows[at / 2];
    uint32_t epoch = space == IR_SHARED ? machine->barriers : memory->launches;
    uint32_t actor =
        (uint32_t)machine->block << 16 | machine->barriers % 32 << 11 | (uint32_t)(thread + 1);
    if (shadow->epoch != epoch)
        *shadow = (Shadow){.epoch = epoch, .written = shadow->written};
    if (!writes && !shadow->written)
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a read of unwritten memory");
    if (is_race(space, shadow->writer, actor) || (writes && is_race(space, shadow->reader, actor)))
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a race in %s memory",
                    space == IR_SHARED ? "shared" : "global");
    if (writes) {
        shadow->writer = actor;
        shadow->written = true;
    } else if (!shadow->reader || shadow->reader == actor) {
        shadow->reader = actor;
    } else if (shadow->reader >> 16 != actor >> 16) {
        shadow->reader = SEVERAL;
    } else { /* several threads of this block, unless a barrier lies between */
        shadow->reader = shadow->reader >> 11 == actor >> 11 ? actor | 0x7ff : actor;
    }
    return true;
}

static bool access_value(Machine *machine, const IrNode *node, int thread, int lane, Cell *cell) {
    static const hone_precision precisions[] = {HONE_F16, HONE_F32, HONE_F64};
    const IrBuffer *buffer = &machine->ir->buffers[node->buffer];
    Memory *memory = machine->buffers[node->buffer].memory;
    int64_t size = ir_type_bytes(buffer->type);
    int64_t index =
        (node->a ? cells_of(machine, node->a)[thread].integer : 0) + node->number + lane;
    int64_t at = (int64_t)machine->buffers[node->buffer].offset + index * size;
    bool writes = node->op == IR_STORE;
    bool starts_pair = !lane && (writes ? node->c : node->lanes == 3);
    if (at < 0 || (size_t)(at + size) > memory->bytes)
        return FAIL(machine->error, HONE_DEVICE_ERROR,
                    "an access out of range: byte %" PRId64 " of %zu", at, memory->bytes);
    if (at % (starts_pair ? 2 * size : size))
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a misaligned access");
    if (buffer->space != IR_CONSTANT &&
        !touch(machine, buffer->space, memory, (size_t)at, thread, writes))
        return false;
    if (buffer->type == IR_INT32)
        cell->integer = ((const int32_t *)(void *)memory->data)[at / size];
    else if (writes)
        number_store(memory->data, precisions[buffer->type], at / size, cell->real);
    else
        cell->real = number_load(memory->data, precisions[buffer->type], at / size);
    return true;
}

static bool access_all(Machine *machine, Value value, const int *threads, int count) {
    const IrNode *node = ir_node(machine->ir, value);
    bool stores = node->op == IR_STORE;
    for (int lane = 0; lane < 2; lane++) {
        if (stores ? lane && !node->c : !(node->lanes >> lane & 1))
            continue;
        Cell *cells = stores ? cells_of(machine, lane ? node->c : node->b)
                             : cells_of(machine, value) + (ptrdiff_t)lane * machine->ir->threads;
        for (const int *t = threads; t < threads + count; t++)
            if ((!stores || !node->d || cells_of(machine, node->d)[*t].integer) &&
                !access_value(machine, node, *t, lane, &cells[*t]))
                return false;
    }
    return true;
}

#define EACH(field, expression)                                                                    \
    for (const int *at = threads; at < threads + count; at++) {                                    \
        int t = *at;                                                                               \
        out[t].field = (expression);                                                               \
    }                                                                                              \
    break

static bool compute(Machine *machine, Value value, const int *threads, int count) {
    const IrNode *node = ir_node(machine->ir, value);
    const Cell *a = cells_of(machine, node->a);
    const Cell *b = cells_of(machine, node->b);
    const Cell *c = cells_of(machine, node->c);
    Cell *out = cells_of(machine, value);
    int64_t n = node->number;
    bool single = node->type == IR_FLOAT;
    switch (node->op) {
    case IR_INTEGER: EACH(integer, n);
    case IR_THREAD: EACH(integer, t);
    case IR_BLOCK: EACH(integer, machine->block);
    case IR_TERM: EACH(integer, a[t].integer + b[t].integer * n);
    case IR_OFFSET: EACH(integer, a[t].integer + n);
    case IR_PRODUCT: EACH(integer, a[t].integer * b[t].integer);
    case IR_QUOTIENT: EACH(integer, (int64_t)((uint64_t)a[t].integer / (uint64_t)n));
    case IR_REMAINDER: EACH(integer, a[t].integer % n);
    case IR_AT_MOST: EACH(integer, a[t].integer < n ? a[t].integer : n);
    case IR_BELOW: EACH(integer, a[t].integer < n);
    case IR_BOTH: EACH(integer, a[t].integer & b[t].integer);
    case IR_LESS: EACH(integer, a[t].real < b[t].real);
    case IR_CHOOSE: EACH(integer, a[t].integer ? b[t].integer : c[t].integer);
    case IR_LANE: EACH(integer, a[n * machine->ir->threads + t].integer);
    case IR_REAL: EACH(real, node->real);
    case IR_NEGATE: EACH(real, -a[t].real);
    case IR_ADD:
        EACH(real, single ? (double)(float)(a[t].real + b[t].real) : a[t].real + b[t].real);
    case IR_SUBTRACT:
        EACH(real, single ? (double)(float)(a[t].real - b[t].real) : a[t].real - b[t].real);
    case IR_MULTIPLY:
        EACH(real, single ? (double)(float)(a[t].real * b[t].real) : a[t].real * b[t].real);
    default: return true;
    }
    for (const int *t = threads; node->type >= IR_INT32 && t < threads + count; t++)
        if (out[*t].integer < node->low || out[*t].integer > node->high)
            return FAIL(machine->error, HONE_DEVICE_ERROR, "v%d is %" PRId64 ", outside its range",
                        value, out[*t].integer);
    return true;
}

static bool run_scope(Machine *machine, size_t *next, int *threads, int count);

static bool run_loop(Machine *machine, const IrNode *node, size_t *next, int *threads, int count) {
    size_t body = *next;
    for (int64_t turn = 0; turn < node->number; turn++) {
        for (int i = 0; i < count; i++)
            cells_of(machine, node->a)[threads[i]].integer = turn;
        *next = body;
        if (!run_scope(machine, next, threads, count))
            return false;
    }
    return true;
}

static bool run_if(Machine *machine, const IrNode *node, size_t *next, int *threads, int count) {
    int *inner = threads + count;
    int inner_count = 0;
    for (int i = 0; i < count; i++)
        if (cells_of(machine, node->a)[threads[i]].integer)
            inner[inner_count++] = threads[i];
    return run_scope(machine, next, inner, inner_count);
}

static bool run_scope(Machine *machine, size_t *next, int *threads, int count) {
    const Ir *ir = machine->ir;
    bool ok = true;
    while (ok && *next < ir->schedule.count) {
        Value value = ir->schedule.items[(*next)++];
        const IrNode *node = ir_node(ir, value);
        switch (node->op) {
        case IR_END: return true;
        case IR_IF: ok = run_if(machine, node, next, threads, count); break;
        case IR_LOOP: ok = run_loop(machine, node, next, threads, count); break;
        case IR_BARRIER:
            machine->barriers++;
            ok = count == ir->threads ||
                 FAIL(machine->error, HONE_DEVICE_ERROR, "a barrier that not all threads reach");
            break;
        case IR_LOOKUP:
        case IR_LOAD:
        case IR_STORE: ok = access_all(machine, value, threads, count); break;
        default: ok = compute(machine, value, threads, count);
        }
    }
    return ok;
}

static size_t assign_slots(Machine *machine) {
    const Ir *ir = machine->ir;
    size_t slots = 1; /* slot 0 stands for no value, and holds zeros */
    for (size_t i = 0; i < ir->schedule.count; i++) {
        Value value = ir->schedule.items[i];
        IrOp op = ir_node(ir, value)->op;
        if (!machine->slot[value] && op <= IR_LOAD) {
            machine->slot[value] = slots;
            slots += op == IR_LOAD || op == IR_LOOKUP ? 2 : 1;
        }
    }
    return slots;
}

static void bind(Machine *machine, const Buffer *arguments) {
    for (int i = 0; i < machine->ir->buffer_count; i++) {
        bool shared = machine->ir->buffers[i].space == IR_SHARED;
        machine->buffers[i] = shared ? (Buffer){&machine->shared, 0} : *arguments++;
        ((Memory *)machine->buffers[i].memory)->launches++;
    }
}

bool machine_run(const Ir *ir, int64_t blocks, const Buffer *arguments, Error *error) {
    enum { MAX_DEPTH = 4 };
    size_t threads = (size_t)ir->threads;
    Machine machine = {.ir = ir,
                       .error = error,
                       .slot = calloc(ir->nodes.count, sizeof(size_t)),
                       .active = calloc(MAX_DEPTH * threads, sizeof(int))};
    machine.cells = machine.slot ? calloc(assign_slots(&machine) * threads, sizeof(Cell)) : NULL;
    bool ok = (memory_create(&machine.shared,
                             (size_t)(ir->shared_count * ir_type_bytes(ir->real_type))) &&
               machine.cells && machine.active) ||
              FAIL_MEMORY(error);
    if (ok)
        bind(&machine, arguments);
    for (int t = 0; ok && t < ir->threads; t++)
        machine.active[t] = t;
    for (; ok && machine.block < blocks; machine.block++) {
        size_t next = 0;
        machine.barriers++;
        memset(machine.shared.shadows, 0, machine.shared.bytes / 2 * sizeof(Shadow));
        ok = run_scope(&machine, &next, machine.active, ir->threads);
    }
    memory_free(&machine.shared);
    free(machine.slot);
    free(machine.cells);
    free(machine.active);
    return ok;
}
