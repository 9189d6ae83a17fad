/* Choices steer the making of a recipe, with one number for each decision. 0 takes the best guess,
 * and any other number picks or seeds an alternative. The heuristic tries a few sets of choices,
 * the tuner mutates them one at a time, and random recipes fill them all. */
#pragma once

#include "base/integer.h"
#include "engine/plan/limits.h"
#include "engine/plan/recipe.h"

typedef enum {
    CHOICE_TILE,   /* the shared memory limit, which decides the number of uploads */
    CHOICE_RUN,    /* the contiguous bytes that a strided upload leaves room for */
    CHOICE_RADIX,  /* the largest composite radix */
    CHOICE_PRIME,  /* the largest prime radix */
    CHOICE_TOP_UP, /* fill a tile with part of the next axis */
    CHOICE_LAG,    /* plain launches, or a pipeline */
    CHOICE_LARGE,  /* a LargeTiles */
    CHOICE_CHUNK,
    CHOICE_STREAMING,
    CHOICE_OVERLAP,
    WHOLE_CHOICES
} WholeChoice;

typedef enum {
    CHOICE_REAL,
    CHOICE_CONVOLUTION, /* Rader or Bluestein, on a factor or on the whole length */
    CHOICE_PADDING,
    CHOICE_HALVED, /* the first radix of a real length's Rader convolution, or no halving */
    CHOICE_PIECES, /* how the axis is divided among uploads */
    AXIS_CHOICES
} AxisChoice;

typedef enum {
    CHOICE_RADICES,
    CHOICE_ORDER,
    CHOICE_GEOMETRY, /* lines, threads and staging */
    CHOICE_TWIDDLES,
    CHOICE_RESIDENT,
    CHOICE_ROLLED,
    CHOICE_PREFETCH,
    CHOICE_AHEAD,
    CHOICE_LOADS_FIRST,
    UPLOAD_CHOICES
} UploadChoice;

typedef struct {
    uint32_t whole[WHOLE_CHOICES];
    uint32_t axis[HONE_MAX_RANK][AXIS_CHOICES];
    uint32_t upload[MAX_UPLOADS][UPLOAD_CHOICES];
    bool wild; /* allow what cannot be fast, for the sake of testing */
} Choices;

/* Whether tiles may exceed a block's shared memory: in a cluster if the device has those, and
 * otherwise in rounds. */
typedef enum { LARGE_NEVER, LARGE_WHERE_FASTER, LARGE_WHEREVER_POSSIBLE } LargeTiles;

/* Of a compute unit's registers, what a tile can take. */
enum { REGISTER_TILE_BYTES = 160 << 10 };

static inline LargeTiles choices_large_tiles(const Choices *choices, const Limits *limits) {
    static const LargeTiles options[] = {LARGE_NEVER, LARGE_WHERE_FASTER, LARGE_NEVER,
                                         LARGE_WHEREVER_POSSIBLE};
    bool offered = limits->cluster || limits->shared < REGISTER_TILE_BYTES;
    return offered ? options[choices->whole[CHOICE_LARGE] % 4] : LARGE_NEVER;
}

/* The number of alternatives worth trying for a choice. */
enum { TILE_OPTIONS = 8, RUN_OPTIONS = 5, RADIX_OPTIONS = 5, PRIME_OPTIONS = 3 };
enum { REAL_OPTIONS = 6, HALVED_OPTIONS = 4 };
