#include "tests/machine.h"

#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COUNTER = 1024, MAX_CLUSTER = 16 };

/* An actor is a block, a count of barriers and a thread, in one word. The count wraps, but far
 * beyond the barriers of one block. */
enum { THREAD_BITS = 15, BARRIER_BITS = 20, ANY_THREAD = (1 << THREAD_BITS) - 1 };

typedef union {
    int64_t integer;
    double real;
} Cell;

/* A cluster runs as one large block, with a stretch of shared memory for each of its members. */
typedef struct {
    const Ir *ir;
    int members, threads;
    IrOp exchanging;              /* the latest step of an exchange */
    int64_t awaited[MAX_CLUSTER]; /* bytes that each member has yet to receive */
    int64_t block;
    uint32_t barriers; /* counted through the launch */
    Memory shared;
    Buffer buffers[IR_MAX_BUFFERS];
    size_t *slot; /* of each node in `cells` */
    Cell *cells;  /* for each slot and thread */
    /* The threads that run: a list for each depth of scope. */
    int *active;
    /* Sets of blocks, of `set_words` each: those that this block comes after, and then for each
     * counter those that have signalled it or come before one that has. */
    uint64_t *sets;
    size_t set_words;
    Error *error;
} Machine;

void (*machine_callback)(const Ir *ir, IrCallbackKind kind, double value[2],
                         const int64_t *integers, void *data);

bool memory_create(Memory *memory, size_t bytes) {
    *memory = (Memory){bytes, malloc(bytes + 1), calloc(bytes / 2 + 1, sizeof(Shadow)), 0};
    return memory->data && memory->shadows;
}

void memory_free(Memory *memory) {
    free(memory->data);
    free(memory->shadows);
}

static Cell *cells_of(const Machine *machine, Value value) {
    return machine->cells + machine->slot[value] * (size_t)machine->threads;
}

static bool comes_after(const Machine *machine, uint64_t block) {
    return block / 64 < machine->set_words && machine->sets[block / 64] >> block % 64 & 1;
}

static uint64_t actor_of(const Machine *machine, int thread) {
    uint64_t stretch =
        (uint64_t)machine->block << BARRIER_BITS | machine->barriers % (1U << BARRIER_BITS);
    return stretch << THREAD_BITS | (uint32_t)(thread + 1);
}

static uint64_t block_of(uint64_t actor) {
    return actor >> (BARRIER_BITS + THREAD_BITS);
}

/* Threads of a block race between two barriers, and blocks race within a launch unless one has
 * waited for the other. */
static bool is_race(const Machine *machine, IrSpace space, uint64_t earlier, uint64_t now) {
    if (!earlier || earlier == now)
        return false;
    if (space == IR_SHARED)
        return true;
    return block_of(earlier) == block_of(now) ? earlier >> THREAD_BITS == now >> THREAD_BITS
                                              : !comes_after(machine, block_of(earlier));
}

static bool touch(Machine *machine, IrSpace space, Memory *memory, size_t at, int thread,
                  bool writes) {
    Shadow *shadow = &memory->shadows[at / 2];
    uint32_t epoch = space == IR_SHARED ? machine->barriers : memory->launches;
    uint64_t actor = actor_of(machine, thread);
    if (shadow->epoch != epoch)
        *shadow = (Shadow){.epoch = epoch, .written = shadow->written};
    /* A member that was dealt fewer lines than the others reads the rest too, and drops them. */
    if (!writes && !shadow->written && !(space == IR_SHARED && machine->ir->cluster))
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a read of unwritten memory");
    bool reader_races = is_race(machine, space, shadow->reader, actor);
    /* Blocks wait for whole uploads, so to come after the latest reader is to come after all. */
    shadow->several &= !comes_after(machine, block_of(shadow->reader));
    if (is_race(machine, space, shadow->writer, actor) ||
        (writes && (reader_races || shadow->several)))
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a race in %s memory",
                    space == IR_SHARED ? "shared" : "global");
    if (writes) {
        shadow->writer = actor;
        shadow->written = true;
        return true;
    }
    bool same_block = block_of(shadow->reader) == block_of(actor);
    shadow->several |= reader_races && !same_block;
    shadow->reader = reader_races && same_block ? actor | ANY_THREAD : actor;
    return true;
}

/* Finds the member whose shared memory an access goes to. */
static bool find_member(Machine *machine, const IrNode *node, int thread, int64_t *member) {
    *member = node->e ? cells_of(machine, node->e)[thread].integer : thread / machine->ir->threads;
    if (!node->e)
        return true;
    if (machine->exchanging != IR_MEET || *member < 0 || *member >= machine->members)
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a store to a block that expects none");
    machine->awaited[*member] -= ir_type_bytes(machine->ir->real_type);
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
    size_t bytes = memory->bytes / (size_t)(buffer->space == IR_SHARED ? machine->members : 1);
    if (at < 0 || (size_t)(at + size) > bytes)
        return FAIL(machine->error, HONE_DEVICE_ERROR,
                    "an access out of range: byte %" PRId64 " of %zu", at, bytes);
    if (at % (starts_pair ? 2 * size : size))
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a misaligned access");
    int64_t member = 0;
    if (buffer->space == IR_SHARED && !find_member(machine, node, thread, &member))
        return false;
    at += member * (int64_t)bytes;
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
                             : cells_of(machine, value) + (ptrdiff_t)lane * machine->threads;
        for (const int *t = threads; t < threads + count; t++) {
            bool happens = !node->d || cells_of(machine, node->d)[*t].integer;
            if (happens && !access_value(machine, node, *t, lane, &cells[*t]))
                return false;
            if (!happens && !stores)
                cells[*t] = cells_of(machine, node->c)[*t];
        }
    }
    return true;
}

static bool check_fetch(Machine *machine, const IrNode *node, const int *threads, int count) {
    Buffer buffer = machine->buffers[node->buffer];
    int64_t size = ir_type_bytes(machine->ir->buffers[node->buffer].type);
    for (const int *t = threads; t < threads + count; t++) {
        int64_t first = (node->a ? cells_of(machine, node->a)[*t].integer : 0) + node->number;
        int64_t end = first + cells_of(machine, node->b)[*t].integer;
        if (cells_of(machine, node->d)[*t].integer &&
            (first < 0 || buffer.offset + (size_t)(end * size) > ((Memory *)buffer.memory)->bytes))
            return FAIL(machine->error, HONE_DEVICE_ERROR, "reading ahead out of range");
    }
    return true;
}

static void run_callback(Machine *machine, Value value, const int *threads, int count) {
    const Ir *ir = machine->ir;
    const IrNode *node = ir_node(ir, value);
    const IrCallback *callback = &ir->callbacks[node->number];
    Buffer data = machine->buffers[callback->data];
    for (const int *t = threads; t < threads + count; t++) {
        int64_t integers[IR_CALL_AXES + HONE_MAX_RANK];
        double parts[2] = {0, 0};
        int i = IR_CALL_AXES + callback->axes;
        for (Value list = node->a; i-- > 0; list = ir_node(ir, list)->a) {
            Cell argument = cells_of(machine, ir_node(ir, list)->b)[*t];
            integers[i] = argument.integer;
            if (i <= IR_CALL_IM)
                parts[i] = argument.real;
        }
        if (!node->d || cells_of(machine, node->d)[*t].integer)
            machine_callback(ir, (IrCallbackKind)node->number, parts, integers,
                             ((Memory *)data.memory)->data + data.offset);
        for (int lane = 0; lane < 2; lane++)
            cells_of(machine, value)[lane * machine->threads + *t].real = parts[lane];
    }
}

static double rounded(const IrNode *node, double real) {
    return node->type == IR_FLOAT ? (double)(float)real : real;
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
    switch (node->op) {
    case IR_INTEGER: EACH(integer, n);
    case IR_THREAD: EACH(integer, t % machine->ir->threads);
    case IR_BLOCK: EACH(integer, machine->block * machine->members + t / machine->ir->threads);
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
    case IR_LANE: EACH(integer, a[n * machine->threads + t].integer);
    case IR_REAL: EACH(real, node->real);
    case IR_CONVERT: EACH(real, rounded(node, (double)a[t].integer));
    case IR_NEGATE: EACH(real, -a[t].real);
    case IR_ADD: EACH(real, rounded(node, a[t].real + b[t].real));
    case IR_SUBTRACT: EACH(real, rounded(node, a[t].real - b[t].real));
    case IR_MULTIPLY: EACH(real, rounded(node, a[t].real * b[t].real));
    case IR_FUSED: EACH(real, rounded(node, fma(a[t].real, b[t].real, c[t].real)));
    default: return true;
    }
    for (const int *t = threads; node->type >= IR_INT32 && t < threads + count; t++)
        if (out[*t].integer < node->low || out[*t].integer > node->high)
            return FAIL(machine->error, HONE_DEVICE_ERROR, "v%d is %" PRId64 ", outside its range",
                        value, out[*t].integer);
    return true;
}

/* Draws a ticket, signals or waits, for the whole block. */
static bool use_counter(Machine *machine, Value value) {
    const IrNode *node = ir_node(machine->ir, value);
    Buffer buffer = machine->buffers[node->buffer];
    const Memory *memory = buffer.memory;
    size_t index = (size_t)(cells_of(machine, node->a)->integer + node->number);
    size_t at = buffer.offset + index * sizeof(int32_t);
    if (index > MAX_COUNTER || at >= memory->bytes || !memory->shadows[at / 2].written)
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a counter out of range or unwritten");
    int32_t *counter = (void *)(memory->data + at);
    uint64_t *set = machine->sets + (1 + index) * machine->set_words;
    if (node->op == IR_AWAIT) {
        for (size_t i = 0; i < machine->set_words; i++)
            machine->sets[i] |= set[i];
        return *counter == cells_of(machine, node->b)->integer ||
               FAIL(machine->error, HONE_DEVICE_ERROR,
                    "a wait for other blocks than have signalled");
    }
    for (int t = 0; node->op == IR_TICKET && t < machine->threads; t++)
        cells_of(machine, value)[t].integer = *counter;
    for (size_t i = 0; i < machine->set_words; i++)
        set[i] |= machine->sets[i];
    set[machine->block / 64] |= UINT64_C(1) << machine->block % 64;
    ++*counter;
    return true;
}

static bool exchange(Machine *machine, const IrNode *node) {
    IrOp before = node->op == IR_OFFER ? IR_RECEIVE : node->op - 1;
    if (machine->exchanging != before)
        return FAIL(machine->error, HONE_DEVICE_ERROR, "an exchange out of order");
    machine->exchanging = node->op;
    /* Meeting does not part a block's own accesses from what the others send to it. */
    machine->barriers -= node->op == IR_MEET;
    for (int i = 0; i < machine->members; i++)
        if (node->op == IR_OFFER)
            machine->awaited[i] =
                cells_of(machine, node->a)[(ptrdiff_t)i * machine->ir->threads].integer;
        else if (node->op == IR_RECEIVE && machine->awaited[i])
            return FAIL(machine->error, HONE_DEVICE_ERROR,
                        "a block received other bytes than it expected");
    return true;
}

static bool run_barrier(Machine *machine, Value value, int count) {
    if (!count)
        return true;
    machine->barriers++;
    if (count < machine->threads)
        return FAIL(machine->error, HONE_DEVICE_ERROR, "a barrier that not all threads reach");
    const IrNode *node = ir_node(machine->ir, value);
    if (node->op >= IR_OFFER)
        return exchange(machine, node);
    return node->op == IR_BARRIER || use_counter(machine, value);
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
        case IR_FENCE: break;
        case IR_FETCH: ok = check_fetch(machine, node, threads, count); break;
        case IR_IF: ok = run_if(machine, node, next, threads, count); break;
        case IR_LOOP: ok = run_loop(machine, node, next, threads, count); break;
        case IR_BARRIER:
        case IR_TICKET:
        case IR_SIGNAL:
        case IR_OFFER:
        case IR_MEET:
        case IR_RECEIVE:
        case IR_AWAIT: ok = run_barrier(machine, value, count); break;
        case IR_CALL: run_callback(machine, value, threads, count); break;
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
        if (!machine->slot[value] && op <= IR_TICKET) {
            machine->slot[value] = slots;
            slots += op == IR_LOAD || op == IR_LOOKUP || op == IR_CALL ? 2 : 1;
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
    int members = ir->cluster ? ir->cluster : 1;
    size_t threads = (size_t)ir->threads * (size_t)members;
    Machine machine = {.ir = ir,
                       .members = members,
                       .threads = (int)threads,
                       .exchanging = IR_RECEIVE,
                       .error = error,
                       .set_words = ir->waits ? (size_t)blocks / 64 + 1 : 0,
                       .slot = calloc(ir->nodes.count, sizeof(size_t)),
                       .active = calloc(MAX_DEPTH * threads, sizeof(int))};
    machine.cells = machine.slot ? calloc(assign_slots(&machine) * threads, sizeof(Cell)) : NULL;
    machine.sets = calloc((MAX_COUNTER + 2) * machine.set_words + 1, sizeof *machine.sets);
    bool ok = (memory_create(&machine.shared,
                             (size_t)(members * ir->shared_count * ir_type_bytes(ir->real_type))) &&
               machine.cells && machine.active && machine.sets) ||
              FAIL_MEMORY(error);
    if (ok)
        bind(&machine, arguments);
    for (int t = 0; ok && t < machine.threads; t++)
        machine.active[t] = t;
    for (; ok && machine.block < blocks / members; machine.block++) {
        size_t next = 0;
        memset(machine.sets, 0, machine.set_words * sizeof *machine.sets);
        machine.barriers++;
        memset(machine.shared.shadows, 0, machine.shared.bytes / 2 * sizeof(Shadow));
        memset(machine.shared.data, 0xff, machine.shared.bytes); /* NaN */
        ok = run_scope(&machine, &next, machine.active, machine.threads);
    }
    memory_free(&machine.shared);
    free(machine.slot);
    free(machine.cells);
    free(machine.active);
    free(machine.sets);
    return ok;
}
