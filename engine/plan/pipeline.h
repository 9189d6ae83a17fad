/* A pipeline runs all uploads of all pieces of a batch in one launch. Each upload follows the one
 * before it by a few MiB, and so finds its data in the cache.
 *
 * A piece's tiles are dealt into slices. Round r has slice r of upload 0, slice r - lag of upload
 * 1, and so on. A block draws a ticket, which names its round and its tile, and waits for the tiles
 * that it depends on. All of those have earlier tickets, so their blocks are running or done: no
 * order of starting blocks, and no other work on the device, can make a block wait for ever.
 *
 * Pieces take turns at the slots of a ring. A slot has one piece's workspace, and for each upload a
 * counter of finished tiles. The first upload waits until the slot's previous piece is finished. */
#pragma once

#include "engine/plan/program.h"

/* Shared memory that a block needs for its ticket. */
enum { PIPELINE_SHARED_BYTES = 16 };

/* All zero for plain launches. */
typedef struct {
    int64_t pieces, slices; /* in the batch, and in a piece */
    int64_t lag;            /* in slices */
    int64_t slots, slot_numbers;
    int64_t round_tickets, tickets;
    int64_t counters; /* the first one gives out the tickets */
} Pipeline;

/* The items of the slowest loop in one piece. It divides their number. */
int64_t pipeline_items(const Problem *problem, const Recipe *recipe);

/* Schedules `pieces` runs of a program. */
bool pipeline_build(Pipeline *pipeline, const Program *program, const Recipe *recipe,
                    int64_t pieces, const Limits *limits, Error *error);

/* An upload's tickets in each round. */
int64_t pipeline_share(const Pipeline *pipeline, const Upload *upload);

/* The tickets up to the one that finishes the first piece. */
int64_t pipeline_first_tickets(const Pipeline *pipeline, const Program *program);
