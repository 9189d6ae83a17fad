/* Lowering: from a recipe to the programs that a plan runs. This is the one legality check, which
 * the heuristic's recipes, the tuner's and those read from files all pass. */
#pragma once

#include "engine/plan/pipeline.h"

/* A program that runs on consecutive pieces of the slowest loop: `repeats` times, or
 * as a pipeline. */
typedef struct {
    Program program;
    Pipeline pipeline;
    int64_t repeats;
} Part;

/* Large: allocate it. */
typedef struct {
    Problem problem;
    Recipe recipe;
    Limits limits;
    int part_count; /* 2 if the last piece is shorter than the others */
    Part parts[2];
    int kernel_count; /* in each part */
    int64_t workspace_bytes;
    int64_t counter_bytes; /* of those, at the end */
    int64_t launches;
} Lowered;

/* Builds the program for the whole problem or, in a pipeline, for one piece. */
bool lower_program(Program *program, const Problem *problem, const Recipe *recipe, Error *error);

/* The limits that are left for a recipe's tiles. */
Limits lower_tile_limits(const Recipe *recipe, const Limits *limits);

bool lower_recipe(Lowered *lowered, const Problem *problem, const Recipe *recipe,
                  const Limits *limits, Error *error);
