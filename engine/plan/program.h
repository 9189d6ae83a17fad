/* A program is a recipe applied to a problem: steps, grouped into passes, grouped into uploads.
 *
 * A pass loads values, runs one core on them in registers, and stores them. An upload is one
 * kernel: its first pass reads global memory, its last writes it, and the others stay in shared
 * memory. The dims that an upload leaves alone are its spectators. Taken as one long index, they
 * count its lines, and each block takes a few lines with all their other dims: a tile.
 *
 * A cluster of blocks can share a tile. Its upload has several phases, each of which leaves more
 * dims alone than the whole does, and deals those out among the blocks. The last pass of a phase
 * sends each value to the block that has it in the next.
 *
 * A tile can also stay in a block's registers, and go from one pass to the next in rounds. Shared
 * memory then holds only a slice of the real or of the imaginary parts at a time. */
#pragma once

#include "engine/plan/limits.h"
#include "engine/plan/problem.h"
#include "engine/plan/recipe.h"
#include "engine/plan/step.h"

enum { MAX_PASSES = 96, MAX_ASIDES = 8, MAX_PHASES = 3 };

/* Values that a thread handles in straight-line code before a loop takes over. */
enum { UNROLLED_VALUES = 64 };

/* The first three are the Sides. */
typedef enum { PLACE_INPUT, PLACE_OUTPUT, PLACE_SPECTRUM, PLACE_WORKSPACE, PLACE_SHARED } Place;

/* A stored tensor. Strides and the offset count real numbers. */
typedef struct {
    Place place;
    bool real;
    Dims dims;
    int64_t offset;
    int64_t stride[MAX_DIMS];
} Layout;

typedef struct {
    int first, core, push, end; /* steps: pulls start at `first`, pushes at `push` */
    Dim dim;                    /* whose values one thread holds; DIM_LINE for none */
    int radix;                  /* the number of those values */
    int phase;                  /* within its upload */
    Dims work;                  /* what threads run over, fastest first, with DIM_LINE */
    int64_t line_work;          /* butterflies in one line */
    Dims result;                /* the dims that it stores, in shared memory fastest first */
    bool real_result;
    /* Its loads all come before its stores, as they must if it writes other places in shared memory
     * than it read. */
    bool held;
    bool multiplies; /* by the spectrum that the user gives */
    bool sends;      /* its result to the next phase */
} Pass;

/* How an upload meets global memory on one side, in bytes. */
typedef struct {
    int64_t line_bytes; /* moved for each line */
    /* Consecutive threads, and the tile as a whole, cover runs of this length times... */
    int64_t thread_run, tile_run;
    /* ...the tile's lines, if these continue the run, but no more than this many. */
    int64_t thread_lines, tile_lines;
    bool shuffled;   /* threads skip elements, or meet them twice, on the way through a run */
    bool shared;     /* and other blocks take what they skip, or meet it too */
    bool mirrored;   /* some runs are written backwards */
    bool sequential; /* each line follows the one before, with little or nothing between */
} Access;

typedef struct {
    int first_pass, pass_count;
    Dims spectators;       /* fastest first, the upload's among them */
    Dims dealt;            /* the same, with DIM_TILE_LINE for the upload's */
    int64_t dealt_lines;   /* that one line of the tile gives */
    int64_t line_numbers;  /* that one of those takes in shared memory, without padding */
    int64_t aside_numbers; /* that Rader's algorithm adds to each */
    int64_t sent_run;      /* bytes that consecutive threads send to consecutive places */
    bool splits_rader;     /* it ends within Rader's algorithm, whose aside cannot follow */
} Phase;

typedef struct {
    UploadRecipe recipe;
    int first_pass, pass_count;
    Dims spectators; /* fastest first */
    int64_t line_count;
    int phase_count;
    Phase phases[MAX_PHASES];
    bool in_place; /* it reads the memory it writes */
    Access access[SIDES];
} Upload;

/* Where Rader's algorithm keeps x[0], and after it X[0]. */
typedef struct {
    Dims dims;
    int upload, phase; /* where it starts */
    bool global;       /* it ends in another upload, so the values wait in the workspace */
    int64_t offset;    /* in the workspace, or in numbers for each line of the block */
} Aside;

typedef struct {
    Problem problem;
    int upload_count, pass_count;
    int axis_uploads; /* the most that any axis needs */
    int64_t workspace_numbers;
    Upload uploads[MAX_UPLOADS];
    Layout tensors[MAX_UPLOADS + 1]; /* upload u reads tensor u and writes tensor u + 1 */
    /* A convolution's spectrum, and for each axis the digits of its index there. If `n` is set,
     * those go on to its mirror image. */
    Layout spectrum;
    Step frequencies[HONE_MAX_RANK];
    Pass passes[MAX_PASSES];
    Aside asides[MAX_ASIDES];
    Steps steps;
} Program;

/* Builds all that does not depend on lines and threads, and refuses a recipe that does not compute
 * the problem. (program.c) */
bool program_build(Program *program, const Problem *problem, const Recipe *recipe, Error *error);

/* Whether an upload reads a chirp or a spectrum of several MiB. (program.c) */
bool program_has_long_tables(const Program *program, const Upload *upload);

/* Orders the steps of all axes as the recipe says, and numbers the passes. (schedule.c) */
bool schedule_steps(Program *program, const Recipe *recipe, Dim dims[SIDES][HONE_MAX_RANK],
                    Error *error);

/* Gives each tensor between two uploads its buffer and strides. (placement.c) */
bool placement_choose(Program *program, Error *error);

/* Orders an upload's lines and threads for coalescing, and sizes its tile. (tile.c) */
void tile_shape(Program *program, int upload);

/* Whether these lines and threads fit the device. `error` may be NULL. (block.c) */
bool tile_fits(const Program *program, const Upload *upload, const Limits *limits, Error *error);

/* What a block needs in shared memory: in all, and besides its lines. */
int64_t tile_shared_bytes(const Program *program, const Upload *upload);
int64_t tile_extra_bytes(const Program *program, const Upload *upload);

/* The slices into which rounds cut the slowest dim of a pass's result. */
int tile_slices(const Upload *upload, const Pass *pass);

/* The blocks that share a tile, and those of the whole upload. */
int tile_sharers(const Upload *upload);
int64_t tile_blocks(const Upload *upload);

/* How far an upload should read ahead if it does, in KiB; 0 where that cannot help. */
int tile_ahead_kib(const Upload *upload, const Limits *limits);

/* A block's lines in a phase. */
int64_t tile_lines(const Upload *upload, int phase);

/* A block's butterflies in a pass. */
int64_t tile_work(const Upload *upload, const Pass *pass);

/* The turns that threads take at a pass's butterflies, and how many of them load
 * before any stores. */
int64_t tile_turns(const Upload *upload, const Pass *pass);
int64_t tile_group(const Program *program, const Upload *upload, const Pass *pass);

/* Fills in strides with no gaps, the first dim fastest. Returns the numbers that it takes. */
int64_t layout_pack(Layout *layout, const int64_t *size);

/* Strides of the dims at step `at`, from a tensor stored before or after the steps between. */
void layout_carry(const Layout *layout, const Steps *steps, int stored_at, int at, int64_t *stride);
