/* The cost model: microseconds on a device with these limits and an H100's speed for each compute
 * unit. It only has to rank recipes. */
#pragma once

#include "engine/plan/labour.h"
#include "engine/plan/lower.h"

/* What an upload costs whatever its lines and threads. */
typedef struct {
    const Program *program;
    const Limits *limits;
    int64_t pieces; /* of a pipeline, or 0 */
    double lag_bytes;
    double memory_share; /* the time that data takes, over that from an H100's memory */
    int most_blocks;     /* on a compute unit */
    Labour labours[MAX_PASSES];
} CostModel;

void cost_prepare(CostModel *model, const Program *program, const Recipe *recipe,
                  const Limits *limits, int64_t pieces);
double cost_upload(const CostModel *model, const Upload *upload);

/* The most blocks of so many threads that a compute unit holds. */
int cost_most_blocks(int64_t threads);

/* The blocks that a compute unit can hold, as shared memory, threads and registers allow. */
int cost_resident_blocks(const CostModel *model, const Upload *upload);

/* The most that a cap on registers could make of them, without spilling. */
int cost_possible_blocks(const CostModel *model, const Upload *upload);

/* Whether straight-line code for all turns would be too long for the instruction cache. */
bool cost_wants_loops(const CostModel *model, const Upload *upload);

/* Beyond these, more lines in a tile no longer make its runs in global memory faster. */
int64_t cost_useful_lines(const Upload *upload);

double cost_lowered(const Lowered *lowered, const Limits *limits);
