/* A draft is the structure of a recipe: each axis's factors, and the stages of each upload. */
#pragma once

#include "engine/plan/choices.h"
#include "engine/plan/limits.h"
#include "engine/plan/problem.h"

/* Sizes are only estimated here, so a draft may still turn out not to fit. */
bool draft_recipe(const Problem *problem, const Limits *limits, const Choices *choices,
                  Recipe *recipe);

/* The row of Choices.upload that steers an upload of a drafted recipe. */
int draft_slot(const Problem *problem, const Recipe *recipe, int upload);
