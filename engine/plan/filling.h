/* A draft under way, and how complex lengths fill its tiles. */
#pragma once

#include "engine/plan/problem.h"
#include "engine/plan/radices.h"

typedef struct {
    const Problem *problem;
    const Choices *choices;
    Recipe *recipe;
    RadixRules rules;
    double capacity; /* real numbers in a tile */
    double block;    /* and in a block */
    double run;      /* real numbers in the contiguous run of a strided upload */
    bool failed;
    /* The axis being placed. */
    int axis;
    Random random; /* for its pieces */
    /* The open upload. */
    int unit;      /* real numbers in an element */
    double size;   /* elements in a line */
    double growth; /* by which some axis inflates the line while it is transformed */
    bool strided;
} Draft;

/* A complex length, as factors for Rader or Bluestein and a smooth rest. */
typedef struct {
    int count;
    struct {
        int64_t length, span;
    } awkward[MAX_FACTORS];
    int64_t smooth;
    int64_t span;  /* the most values that a line holds on the way */
    bool real;     /* it is all of a callback algorithm, so half of its spectrum is enough */
    int64_t first; /* a radix that comes before all of that, or 0 */
} Length;

/* A choice of the axis being placed. */
uint32_t filling_choice(const Draft *draft, AxisChoice choice);

/* Whether Rader's algorithm on a real length is to compute only half of its spectrum. */
bool filling_halves(const Draft *draft);

/* It is `one_sided` as for axis_least_span. */
Length filling_divide(const Draft *draft, int64_t n, bool one_sided);

/* Whether the open upload has no stages yet. */
bool filling_is_empty(const Draft *draft);

/* Goes on in an empty upload. */
void filling_open(Draft *draft);

/* The elements of one line that an empty tile has room for. */
double filling_room(const Draft *draft, bool strided);

/* Finds room for `size` more elements in each line, which grow to `peak` on the way: in the open
 * upload, or if `may_open` in a new one. */
bool filling_take_room(Draft *draft, double size, double peak, bool contiguous, bool may_open);

void filling_add_stages(Draft *draft, int count);

/* radices_piece, as the choices steer it. */
int64_t filling_piece(Draft *draft, int64_t n, int64_t extra, double room, double later);

/* All of a length in the open upload, which has room for it. */
void filling_add_whole(Draft *draft, const Length *length);

/* A length over as many uploads as it takes, starting in the open one. */
void filling_add_pieces(Draft *draft, const Length *length, bool contiguous);
