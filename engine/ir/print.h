/* Kernel text. One printer serves every dialect. */
#pragma once

#include "base/text.h"
#include "engine/ir/ir.h"

#define KERNEL_NAME "hone_kernel"

/* What differs between C-like kernel languages. In a pattern, $1, $2 and $3 stand for arguments. */
typedef struct {
    const char *types[IR_INT64 + 1];
    const char *unsigned_types[2]; /* 32 and 64 bits */
    const char *prelude;
    const char *preludes[IR_DOUBLE + 1];  /* printed if the type occurs */
    const char *header, *resident_header; /* threads, resident blocks */
    const char *function;                 /* qualifiers of a callback */
    const char *parameter;                /* qualified type, name, `restricted` or nothing */
    const char *restricted;
    const char *settled;               /* qualifies a number that depends on a condition */
    const char *parameter_setup;       /* qualified type, name */
    const char *shared_array;          /* type, name, count */
    const char *spaces[IR_SHARED + 1]; /* qualifiers of pointers */
    const char *pair;                  /* type, first, second */
    const char *load_half[2];          /* pointer; for one and for two values */
    const char *store_half[2];         /* pointer, value */
    const char *load[(IR_STREAMED | IR_PREFETCHED) + 1]; /* by hints; pointer */
    const char *store_streamed;                          /* pointer, value */
    const char *prefetching_prelude;
    /* Where the device has them. The prelude defines draw_ticket, signal_count and await_count. */
    const char *counting_prelude;
    const char *fetching_prelude; /* defines read_ahead */
    const char *join;
    const char *fences[IR_FENCE_ALL + 1]; /* may be empty */
    const char *cluster_prelude; /* defines offer_tile, meet_cluster, send and receive_tile */
    const char *thread, *block, *barrier, *rolled_loop;
} Dialect;

extern const Dialect dialect_cuda, dialect_opencl;

/* Appends the text of a finished kernel. */
bool print_kernel(const Ir *ir, const Dialect *dialect, Text *text, Error *error);
