/* Lowering: from a recipe to the programs that a plan runs. This is the one legality check, which
 * the heuristic's recipes, the tuner's and those read from files all pass. */
#pragma once

#include "engine/plan/program.h"

/* A program that runs `repeats` times, on consecutive pieces of the slowest loop. */
typedef struct {
    Program program;
    int64_t repeats;
    int64_t items; /* of that loop, in one piece */
} Part;

/* Large: allocate it. */
typedef struct {
    Problem problem;
    Recipe recipe;
    Limits limits;
    int part_count; /* 2 if the last piece is shorter than the others */
    Part parts[2];
    int64_t workspace_bytes;
    int64_t launches;
} Lowered;

bool lower_recipe(Lowered *lowered, const Problem *problem, const Recipe *recipe,
                  const Limits *limits, Error *error);
