/* Steps: the language in which every algorithm is written.
 *
 * Data is a tensor over named dimensions ("dims"). A step takes some dims and gives others, and
 * leaves the rest alone. A pull step defines its result as a function of an index, by reading its
 * operand anywhere. A push step sends each value of its operand to its places in the result.
 * Between them stands a core: a butterfly or a copy. Only the tensors between a push and the next
 * pull are ever stored, so the steps do not know where uploads begin and end. */
#pragma once

#include "engine/plan/recipe.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_DIMS = 160, MAX_LIST = 63, MAX_WEIGHTS = 14, MAX_STEPS = 256 };

/* The most roots in a table over several coordinates, and in one over a single coordinate. */
enum { JOINT_ROOTS = 2048, LONE_ROOTS = 1 << 15 };

typedef uint8_t Dim;

/* These count the independent lines of a block, and those of its tile. They differ only where a
 * cluster shares the tile. */
enum { DIM_LINE, DIM_TILE_LINE };

typedef struct {
    uint8_t count;
    Dim item[MAX_LIST];
} Dims;

#define DIMS(...) ((Dims){sizeof((Dim[]){__VA_ARGS__}), {__VA_ARGS__}})

bool dims_has(const Dims *dims, Dim dim);
void dims_add(Dims *dims, Dim dim);
Dims dims_without(const Dims *dims, const Dims *removed);
int64_t dims_product(const Dims *dims, const int64_t *size);

/* Sorts by rising key, and keeps the order of equal ones. */
void dims_sort(Dims *dims, const int64_t *key);

typedef enum {
    /* Cores, along `dim`. */
    STEP_BUTTERFLY,
    STEP_SPECTRUM, /* between two butterflies: multiplies by the spectrum of a convolution */
    STEP_COPY,
    /* Pull or push: multiplies by the n-th root of unity to the power dim * (weighted `reads`). */
    STEP_TWIDDLE,
    /* Core or pull: multiplies by the spectrum that the user gives. */
    STEP_PRODUCT,
    /* Pulls. */
    STEP_PAD,       /* appends zeros */
    STEP_SPLIT,     /* one dim into weighted digits */
    STEP_CHIRP_IN,  /* Bluestein: multiplies by the chirp and pads */
    STEP_RADER_IN,  /* orders by powers of a generator, and puts value 0 aside */
    STEP_PAIR,      /* z[j] = x[2j] + i x[2j + 1] */
    STEP_UNTANGLE,  /* the spectrum of packed reals into their half spectrum */
    STEP_TANGLE,    /* the reverse */
    STEP_SEPARATE,  /* the spectrum of paired lines into two half spectra */
    STEP_HERMITIAN, /* a half spectrum into a whole one */
    STEP_ONE_SIDED, /* a half spectrum into one whose transform has half of that as its real part */
    STEP_RESTRICT,  /* keeps the first columns of a symmetric sequence */
    STEP_REFLECT,   /* recovers the transforms of the other columns */
    STEP_SPREAD,    /* n reals into the half spectrum that STEP_SQUEEZE made them from */
    STEP_TRIG_IN,   /* what a cosine or sine transform does before its Fourier transform */
    /* Pushes. */
    STEP_CROP,      /* drops the last values */
    STEP_MERGE,     /* weighted digits into one dim */
    STEP_CHIRP_OUT, /* crops and multiplies by the chirp */
    STEP_RADER_OUT,
    STEP_UNPAIR,  /* x[2j] = Re z[j], x[2j + 1] = Im z[j] */
    STEP_ZIP,     /* a dim of pairs and a dim of two into one dim */
    STEP_FOLD,    /* part of a spectrum into the half spectrum */
    STEP_REAL,    /* drops imaginary parts */
    STEP_SQUEEZE, /* the half spectrum of n reals into n reals, without its zero parts */
    STEP_TRIG_OUT
} StepKind;

typedef enum { ROLE_PULL, ROLE_CORE, ROLE_PUSH } Role;

typedef enum { YIELDS_SAME, YIELDS_REAL, YIELDS_COMPLEX } Yields;

typedef struct {
    StepKind kind;
    Role role;
    Yields yields;
    Dims takes, gives, reads;
    int64_t weight[MAX_WEIGHTS]; /* of the digits that it gives, takes or reads */
    Dim dim;                     /* that a core or a twiddle runs along; DIM_LINE for none */
    int64_t n;                   /* the length that its formula speaks of */
    int64_t span;                /* of a spectrum: the length of its convolution */
    int sign;                    /* of the exponent, or of a symmetry */
    int variant;                 /* a hone_kind for cosine and sine steps; an Algorithm */
    int aside;                   /* Rader: which store holds value 0 */
    bool halved;      /* of Rader's steps and a fold: only one of two conjugate values comes by */
    bool keeps_order; /* of a split: its digits keep these weights when they are stored */
    bool spans;       /* of a convolution's last step: its first is in another upload */
    int axis;
    bool returning; /* it belongs to the inverse transform of a user's convolution */
    int stage;      /* within its axis at first, and then the number of its pass */
    bool yielding;  /* another complex axis may advance after this stage */
} Step;

/* Steps in order, and the sizes of their dims. */
typedef struct {
    int count, dim_count, aside_count;
    bool overflowed; /* a limit above was reached; what was added after that is meaningless */
    double scale;    /* that the result still has to be multiplied by */
    int64_t size[MAX_DIMS];
    Step item[MAX_STEPS];
} Steps;

Dim steps_dim(Steps *steps, int64_t size);
void steps_insert(Steps *steps, int at, Step step);
void steps_remove(Steps *steps, int at);
void steps_move(Steps *steps, int from, int to);

bool step_touches(const Step *step, Dim dim);

/* How a twiddle gets its roots: as wanted, unless a table of them would not stay in the cache. */
Twiddles step_twiddles(const Step *step, const int64_t *size, Twiddles wanted);

/* Turns the dims of a step's operand into those of its result. */
void step_advance(const Step *step, Dims *live);

/* Strides follow a step from the dims on one side of it to those on the other that have none yet.
 * They are exact through splits and merges, and back through a pad. Elsewhere they only give an
 * order, and `exact` (which may be NULL) says so. A stride of 0 is none. */
void step_carry_forward(const Step *step, int64_t *stride, bool *exact);
void step_carry_back(const Step *step, int64_t *stride, bool *exact);
