/* The kernel language: scalar SSA with counted loops.
 *
 * Constructors fold constants and share equal nodes. Integers are kept as linear forms with a known
 * range, which decides comparisons, removes divisions and picks 32 or 64 bits. Pure nodes have no
 * place until ir_finish puts each where it is first needed; effects keep their order. Neighbouring
 * aligned accesses become one two-wide access. */
#pragma once

#include "base/error.h"

/* A node's number. 0 stands for no value. */
typedef int32_t Value;

typedef enum {
    IR_NOTHING,
    /* Integers. Conditions are 0 or 1. */
    IR_INTEGER,   /* number */
    IR_THREAD,    /* the thread's index in its block, read anew after each barrier */
    IR_BLOCK,     /* the block's index */
    IR_COUNTER,   /* of a loop */
    IR_TERM,      /* a + b number, or b number without a */
    IR_OFFSET,    /* a + number */
    IR_PRODUCT,   /* a b */
    IR_QUOTIENT,  /* a / number, for a >= 0 */
    IR_REMAINDER, /* a % number, for a >= 0 */
    IR_AT_MOST,   /* min(a, number) */
    IR_BELOW,     /* a < number */
    IR_BOTH,      /* a && b */
    /* Reals. */
    IR_REAL,    /* real */
    IR_CONVERT, /* the integer a */
    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY,
    IR_FUSED, /* a b + c, rounded once */
    IR_NEGATE,
    IR_LESS, /* the condition a < b */
    /* Either. */
    IR_CHOOSE, /* a ? b : c */
    IR_LOOKUP, /* reads a constant buffer at a + number and the next place, as `lanes` says */
    IR_LANE,   /* value `number` of the lookup, load or call a */
    IR_LIST,   /* the list a, followed by b */
    IR_CALL,   /* callback `number` on the list a, if there is no d or it holds; a store callback is
                  an effect */
    /* Effects. */
    IR_LOAD, /* as IR_LOOKUP, from a buffer that may change; gives c if there is a d and it fails */
    IR_TICKET, /* adds 1 to the counter at a + number, and gives the whole block what it was */
    IR_STORE,  /* writes b, and c if given, at a + number, if there is no d or it holds; with e, to
                  the shared memory of that block of the cluster */
    IR_FETCH,  /* if d holds, asks the cache for the b values from a + number on */
    IR_PIN,    /* evaluates a here */
    IR_FENCE,  /* an IrFence for the compiler, in `number` */
    IR_BARRIER,
    IR_RELAY,   /* `number` rounds, which ir_finish spells out */
    IR_SIGNAL,  /* a barrier, after which the block adds 1 to that counter */
    IR_AWAIT,   /* waits until that counter is b, and then sees the stores of those who signalled */
    IR_JOIN,    /* waits for the previous launch */
    IR_OFFER,   /* begins exchange `number`: the block is done with its tile, and expects a bytes */
    IR_MEET,    /* waits until all blocks of the cluster have offered theirs */
    IR_RECEIVE, /* a barrier that also waits for those bytes */
    IR_IF,      /* a */
    IR_LOOP,    /* the counter a runs from 0 to number - 1 */
    IR_END
} IrOp;

typedef enum { IR_HALF, IR_FLOAT, IR_DOUBLE, IR_INT32, IR_INT64 } IrType;

/* Bits that advise the cache. */
enum {
    IR_STREAMED = 1,  /* it may drop the data first */
    IR_PREFETCHED = 2 /* the neighbours of what is loaded will be wanted too */
};

typedef enum {
    IR_FENCE_LOADS, /* no load sinks below it */
    IR_FENCE_ALL    /* nor does arithmetic rise above it */
} IrFence;

typedef struct {
    IrOp op;
    Value a, b, c, d, e;
    int buffer;
    int round; /* of a relay, from 1, in which this access takes place; 0: where it stands */
    int64_t number;
    double real;
    /* Derived from the fields above, which identify the node. */
    IrType type;
    int hints;         /* of an access */
    int lanes;         /* of a load or lookup: bit i is set if value i is used */
    int64_t low, high; /* of an integer, inclusive */
} IrNode;

typedef enum { IR_GLOBAL, IR_CONSTANT, IR_SHARED } IrSpace;

typedef struct {
    IrSpace space;
    IrType type;
    bool paired;  /* its start is aligned for two values */
    bool written; /* by this kernel */
    int hints;    /* for the accesses that follow */
    int version;  /* changes whenever an earlier load may be out of date */
} IrBuffer;

typedef struct {
    Value *items;
    size_t count, capacity;
} Values;

enum { IR_MAX_BUFFERS = 13 };

/* The user's statements, as a function of these arguments that returns re and im. */
typedef enum { IR_LOAD_CALLBACK, IR_STORE_CALLBACK } IrCallbackKind;
enum { IR_CALL_RE, IR_CALL_IM, IR_CALL_INDEX, IR_CALL_OFFSET, IR_CALL_BATCH, IR_CALL_AXES };

typedef struct {
    const char *source; /* NULL if the kernel has no such call */
    int axes;
    int data, raw; /* the buffers that it sees; `raw` may be -1 */
} IrCallback;

typedef struct {
    IrType real_type; /* of all arithmetic */
    int threads;
    int64_t blocks;
    int cluster;  /* consecutive blocks that can write to each other's shared memory; 0: none */
    int resident; /* leave registers for this many blocks on a compute unit; 0: any */
    int early_lookups;                /* that may be made before the barrier that they follow */
    int64_t shared_count;             /* values in the shared buffer */
    IrBuffer buffers[IR_MAX_BUFFERS]; /* all but the shared one are the kernel's arguments */
    int buffer_count;
    IrCallback callbacks[2]; /* by IrCallbackKind */
    int barriers, exchanges; /* so far */
    bool waits;              /* for other blocks or launches, which change its buffers */
    struct {
        IrNode *items;
        size_t count, capacity;
    } nodes;
    Values effects;
    Values schedule; /* every node that runs, in order; made by ir_finish */
    Value *slots;    /* hash table of nodes */
    size_t slot_count;
    bool failed; /* memory ran out; constructors go on, and ir_finish reports it */
} Ir;

bool ir_start(Ir *ir, IrType real_type, int threads, int64_t blocks, Error *error);
bool ir_finish(Ir *ir, Error *error);
void ir_free(Ir *ir);
int ir_add_buffer(Ir *ir, IrSpace space, IrType type, bool paired);
int ir_type_bytes(IrType type);

/* Valid until the next constructor. */
static inline const IrNode *ir_node(const Ir *ir, Value value) {
    return &ir->nodes.items[value];
}

/* Returns the node equal to `node`, adding it if there is none. */
Value ir_intern(Ir *ir, IrNode node);

/* Integers (index.c) */
Value ir_integer(Ir *ir, int64_t number);
bool ir_is_constant(const Ir *ir, Value value);
bool ir_is(const Ir *ir, Value value, int64_t number);
Value ir_ranged(Ir *ir, IrNode node, int64_t low, int64_t high);
Value ir_thread(Ir *ir);
Value ir_block(Ir *ir);
Value ir_affine(Ir *ir, Value a, int64_t scale, int64_t offset); /* a scale + offset */
Value ir_accumulate(Ir *ir, Value sum, Value a, int64_t scale);  /* sum + a scale */
Value ir_product(Ir *ir, Value a, Value b);
Value ir_quotient(Ir *ir, Value a, int64_t divisor);
Value ir_remainder(Ir *ir, Value a, int64_t divisor);
Value ir_at_most(Ir *ir, Value a, int64_t limit);
Value ir_below(Ir *ir, Value a, int64_t limit);
Value ir_at_least(Ir *ir, Value a, int64_t limit);
Value ir_between(Ir *ir, Value a, int64_t low, int64_t high);
Value ir_both(Ir *ir, Value a, Value b);
Value ir_not(Ir *ir, Value a);
/* Chooses between two indices, where the chosen one is known to lie in [0, count). */
Value ir_choose_index(Ir *ir, Value condition, Value then, Value otherwise, int64_t count);
/* Parts an index into a variable part (or 0) and a constant. True if that part is always even. */
bool ir_part_index(Ir *ir, Value index, Value *base, int64_t *offset);

/* Reals (real.c) */
Value ir_real(Ir *ir, double real);
Value ir_convert(Ir *ir, Value integer);
Value ir_add(Ir *ir, Value a, Value b);
Value ir_subtract(Ir *ir, Value a, Value b);
Value ir_multiply(Ir *ir, Value a, Value b);
/* 2a - b in one instruction. Left to themselves, compilers make two additions of it. */
Value ir_twice_less(Ir *ir, Value a, Value b);
Value ir_scale(Ir *ir, Value a, double factor);
Value ir_negate(Ir *ir, Value a);
Value ir_less(Ir *ir, Value a, Value b);
Value ir_choose(Ir *ir, Value condition, Value then, Value otherwise);

/* Memory and control (effect.c) */
void ir_append(Ir *ir, Value effect);
Value ir_load(Ir *ir, int buffer, Value index);
/* Loads from a constant integer buffer whose values lie in [0, count). */
Value ir_load_index(Ir *ir, int buffer, Value index, int64_t count);
void ir_store(Ir *ir, int buffer, Value index, Value value, Value condition);
void ir_call(Ir *ir, IrCallbackKind kind, const Value *arguments, Value condition,
             Value results[2]);
void ir_fetch(Ir *ir, int buffer, Value index, int64_t count, Value condition);
void ir_pin(Ir *ir, Value value);
void ir_fence(Ir *ir, IrFence kind);
void ir_barrier(Ir *ir);
void ir_relay(Ir *ir, int rounds);
/* Between blocks. A whole block must reach these, and the buffer holds 32-bit counters. */
Value ir_ticket(Ir *ir, int buffer);
void ir_signal(Ir *ir, int buffer, Value index);
void ir_await(Ir *ir, int buffer, Value index, Value count);
void ir_join(Ir *ir);
/* An exchange within a cluster: all threads offer, meet, send and receive, in this order. */
void ir_offer(Ir *ir, Value bytes);
void ir_meet(Ir *ir);
void ir_send(Ir *ir, Value block, int buffer, Value index, Value value, Value condition);
void ir_receive(Ir *ir);
/* Open a scope that ir_end closes. */
void ir_if(Ir *ir, Value condition);
Value ir_loop(Ir *ir, int64_t count);
void ir_end(Ir *ir);

/* Rounds (relay.c). A relay passes more values through a buffer than it holds. In each round, the
 * stores before the relay that name that round take place, and then such loads after it. None of
 * them may lie in a scope that the relay is outside of. */
typedef struct {
    int buffer, round;
    Value index, condition;
} IrTransfer;

void ir_store_in_round(Ir *ir, IrTransfer transfer, Value value);
/* Gives `otherwise` where the condition fails. */
Value ir_load_in_round(Ir *ir, IrTransfer transfer, Value otherwise);
/* Replaces each relay by its accesses and the barriers between them. */
void ir_spell_out_relays(Ir *ir);
