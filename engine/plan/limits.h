/* A device as plain data: all that planning knows about it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Bytes of a unit's shared memory that the system takes for each block. */
enum { RESERVED_SHARED = 1024 };

typedef struct {
    /* What a recipe must keep to. */
    int shared;                     /* bytes of shared memory in a block */
    int threads;                    /* in a block */
    int64_t blocks, launch_threads; /* in a launch */
    int cluster;                    /* blocks that can share a tile; 0: only one */
    bool f64;
    bool caps_registers;    /* the compiler takes a number of resident blocks */
    bool prefetches;        /* a load can ask the cache for its neighbours */
    bool reads_ahead;       /* a thread can ask the cache for a whole tile */
    bool orders_blocks;     /* a block can wait for another one's stores */
    bool overlaps_launches; /* a launch can begin before the previous one has ended */
    int64_t workspace;      /* bytes that the caller allows; 0: any */
    /* What the cost model uses. */
    int units;         /* compute units */
    int unit_shared;   /* bytes of shared memory on a unit */
    int warp;          /* threads that run in step */
    int64_t cache;     /* bytes in the last level */
    int64_t bandwidth; /* of the memory, in bytes a microsecond at its peak; 0: unknown */
} Limits;
