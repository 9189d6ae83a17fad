/* What the parts of the kernel generator share. A tensor in the middle of a pass is never stored:
 * it is a function of a point, composed from the pass's steps while the kernel is generated. */
#pragma once

#include "engine/kernel/complex.h"
#include "engine/kernel/kernel.h"

/* Coordinates are always in range, even where a condition says that the point does not exist. Loads
 * therefore need no guard, and only stores look at the conditions. */
typedef struct {
    Value at[MAX_DIMS]; /* spectators count over the whole problem, DIM_LINE within the block */
    Value exists;
    Value line_exists; /* the last tile repeats its last line, which must be written only once */
} Point;

typedef struct {
    Ir *ir;
    Kernel *kernel;
    const Program *program;
    const Pipeline *pipeline;
    bool streaming;
    const int64_t *size;        /* of each dim */
    int buffers[ARGUMENTS + 1]; /* the IR's buffer plus one, or 0; the last is shared memory */
    /* The upload being generated. */
    const Upload *upload;
    Value tile, piece, slot; /* the block's; the last two are 0 outside a pipeline */
    Value rank;              /* of the block among those that share its tile */
    int64_t aside_offset;    /* in shared memory */
    /* The pass being generated. */
    const Pass *pass;
    const Layout *source, *target;
} Generator;

/* The value at a point of the tensor that step `at` takes. (signal.c) */
Complex signal_pull(Generator *generator, const Step *at, const Point *point);

/* Delivers the value at a point of the tensor that step `at` takes. (signal.c) */
void signal_push(Generator *generator, const Step *at, const Point *point, Complex value);

/* The same for a one-dim step: its operand at `index`, and its result at `index` if `condition`. */
Complex signal_operand(Generator *generator, const Step *step, const Point *point, Value index);
void signal_result(Generator *generator, const Step *step, const Point *point, Value index,
                   Value condition, Complex value);

/* The weighted sum of a step's digits. (signal.c) */
Value signal_sum(Ir *ir, const Step *step, const Dims *digits, const Point *point);

/* Each step is one of these. */
typedef Complex Pull(Generator *generator, const Step *step, const Point *point);
typedef void Push(Generator *generator, const Step *step, const Point *point, Complex value);

/* signal.c */
Pull signal_padded;

/* real.c */
Pull real_pair, real_untangle, real_tangle, real_separate, real_hermitian, real_one_sided,
    real_restrict, real_reflect, real_spread;
Push real_unpair, real_fold, real_drop, real_squeeze;

/* Whichever of k and n - k is at most n / 2. `lower` says if that is k. */
Value real_folded(Ir *ir, Value k, int64_t n, Value *lower);

/* trigonometric.c */
Pull trigonometric_in;
Push trigonometric_out;

/* convolution.c */
Pull convolution_chirp_in, convolution_rader_in;
Push convolution_chirp_out, convolution_rader_out;
Complex convolution_multiply(Generator *generator, const Step *step, const Point *point,
                             Complex value);

/* The user's spectrum. (product.c) */
Pull product_pull;
Complex product_multiply(Generator *generator, const Point *point, Complex value);

/* Runs a side's callback, if `condition`. (callback.c) */
Complex callback_run(Generator *generator, Side side, const Point *point, Complex value,
                     Value condition);

/* Memory: layouts, planes and storage types. (port.c) */
int port_buffer(Generator *generator, Argument argument);
Value port_index(Generator *generator, const Layout *layout, const Point *point, Value start);
Complex port_load(Generator *generator, const Layout *layout, const Point *point);
void port_store(Generator *generator, const Layout *layout, const Point *point, Complex value);

/* Whether a layout is the pass's source or target and goes in rounds, and access to those.
 * (rounds.c) */
bool rounds_apply(const Generator *generator, const Layout *layout);
Complex rounds_load(Generator *generator, const Point *point);
void rounds_store(Generator *generator, const Point *point, Complex value);

/* Asks the cache for a later block's share of the upload's input, if the recipe says so. (port.c)
 */
void port_read_ahead(Generator *generator, const Limits *limits);

/* Tables. (twiddle.c) */

typedef struct {
    Value at;
    int64_t size, weight;
} Term;

/* A weighted sum of coordinates, the one that varies fastest among threads first. */
typedef struct {
    int count;
    Term item[MAX_WEIGHTS];
} Terms;

Terms twiddle_terms(const Generator *generator, const Step *step, const Point *point);
Terms twiddle_term(Value at, int64_t size, int64_t weight);

/* The offset of the entry for `terms` in a table, whose digits this fills in. */
Value twiddle_entry(Generator *generator, Table table, const Terms *terms);
Complex twiddle_lookup(Generator *generator, Table table, const Terms *terms);

/* exp(sign 2 pi i (term + phase) / n). */
Complex twiddle_root(Generator *generator, int64_t n, int sign, Term term, int64_t phase);

/* Applies a STEP_TWIDDLE. */
Complex twiddle_apply(Generator *generator, const Step *step, const Point *point, Complex value);

/* Applies one to all of a thread's values, together with the butterfly that follows it. */
void twiddle_butterfly(Generator *generator, const Step *step, const Point *point, Complex *values);

/* Pads the layouts that an upload's passes write against bank conflicts, within `room` numbers.
 * Returns the numbers that the largest takes. (banks.c) */
int64_t banks_lay_out(const Program *program, const Upload *upload, int64_t room, Layout *layouts);

/* The bytes that the block receives from generator->pass. (port.c) */
Value port_received_bytes(Generator *generator);

/* Generates generator->pass. (pass.c) */
void pass_generate(Generator *generator);

/* Open and close the branch of generator->upload in a pipeline. (ticket.c) */
void ticket_begin(Generator *generator, Value ticket);
void ticket_end(Generator *generator);
