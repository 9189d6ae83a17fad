/* The lines, threads and staging of a drafted recipe's uploads, as the cost model likes them best.
 * A seed among the choices disturbs the model, which gives the tuner its alternatives. */
#pragma once

#include "engine/plan/choices.h"
#include "engine/plan/lower.h"

/* `program` is the recipe's, from lower_program, and is used up. */
bool geometry_choose(const Problem *problem, const Limits *limits, const Choices *choices,
                     Recipe *recipe, Program *program, Error *error);
