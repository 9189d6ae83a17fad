/* A recipe holds the choices that turn a problem into kernels, and nothing derived from them. */
#pragma once

#include "base/text.h"

#include <cjson/cJSON.h>

enum { MAX_RADIX = 64, MAX_RADICES = 10, MAX_FACTORS = 12, MAX_STAGES = 32, MAX_UPLOADS = 24 };

/* The most values that a thread may keep across a barrier. */
enum { MAX_HELD = 72 };

enum { MAX_ROUNDS = 4 };

typedef enum { ALGORITHM_RADIX, ALGORITHM_RADER, ALGORITHM_BLUESTEIN } Algorithm;

/* One factor of an axis. A convolution splits its own length into `radices`. */
typedef struct {
    int64_t length;
    Algorithm algorithm;
    int count;
    int radices[MAX_RADICES];
} Factor;

/* How n real values go through a complex transform. */
typedef enum {
    REAL_NONE,    /* the axis is complex, or an even DCT-IV or DST-IV */
    REAL_PACKED,  /* even and odd values are the parts of n / 2 complex ones */
    REAL_PAIRED,  /* two lines of one transform are the parts of one complex line */
    REAL_CALLBACK /* imaginary parts are zero, and half of the results are dropped */
} RealAlgorithm;

typedef struct {
    int real; /* a RealAlgorithm */
    /* The last `tail` factors of a real axis are outside the real algorithm. They are complex
     * transforms of the half spectrum that the others leave. */
    int tail;
    /* The real algorithm is a callback around one factor of Rader's, whose convolution keeps only
     * half of its spectrum. */
    int halved;
    int count;
    Factor factors[MAX_FACTORS];
} AxisRecipe;

typedef enum {
    TWIDDLES_PARTIAL,  /* read w, w^2, w^4, ... and multiply for the other powers */
    TWIDDLES_TABLE,    /* read every power */
    TWIDDLES_COMPUTED, /* compute w, w^4, ... from their series, and multiply for the others */
    TWIDDLE_KINDS
} Twiddles;

/* In place of an axis: here the blocks of a cluster deal the tile out anew. */
enum { STAGE_EXCHANGE = 255 };

typedef struct {
    /* The axis that each stage advances. An upload with no stage copies. */
    int stage_count;
    unsigned char stages[MAX_STAGES];
    int lines;       /* independent lines in a tile */
    int threads;     /* in a block */
    int cluster;     /* blocks that share a tile, if the stages have an exchange */
    int rounds;      /* keep the tile in registers, and pass it through shared memory in so many */
    int resident;    /* leave registers for this many blocks on a compute unit; 0: no cap */
    int twiddles;    /* a Twiddles */
    int prefetch;    /* each load asks the cache for the bytes around it */
    int ahead_kib;   /* each block asks the cache for the input that lies this far beyond its own */
    int rolled;      /* threads take their turns in a loop, for the sake of the instruction cache */
    int loads_first; /* a thread starts no butterfly before it has issued its global loads */
    int stage_input, stage_output; /* copy through shared memory, for the sake of coalescing */
} UploadRecipe;

/* Unused parts of its lists are zero. */
typedef struct {
    int rank;
    int upload_count;
    int chunk_mib; /* work through the batch in pieces of about this much workspace; 0: at once */
    int lag_kib;   /* pipeline the uploads, each this far behind the one before; 0: launch each */
    int streaming; /* ask the cache to drop the input and the result before what lies between */
    int overlap;   /* start each launch as the one before ends; its blocks wait before they touch
                      memory */
    AxisRecipe axes[HONE_MAX_RANK];
    UploadRecipe uploads[MAX_UPLOADS];
} Recipe;

/* The length that a factor's transforms have: its own, or its convolution's. */
int64_t factor_span(const Factor *factor);

/* The stages that a factor takes. A convolution's two middle stages are one. */
int factor_stages(const Factor *factor);

/* Whether no two of a convolution's radices have a common factor. */
bool factor_is_coprime(const Factor *factor);

const char *algorithm_name(Algorithm algorithm);

/* Equal for equal recipes. */
uint64_t recipe_hash(const Recipe *recipe);

/* Checks that every knob is in its range. lower_recipe checks the rest. */
bool recipe_check_knobs(const Recipe *recipe, Error *error);

/* NULL if memory runs out. */
cJSON *recipe_to_json(const Recipe *recipe);
bool recipe_from_json(const cJSON *json, Recipe *recipe, Error *error);

/* Appends one line, as "axis 0: factors=16*8 | upload 0: stages=0,0 lines=4 ...". */
void recipe_describe(const Recipe *recipe, Text *text);
