/* Problems that can lend each other a recipe: the same transform at a batch within a factor of 8,
 * in the other direction, or with padded rows. */
#pragma once

#include "engine/plan/problem.h"
#include "engine/plan/recipe.h"

/* The "KIND:SHAPE" that the keys of similar problems start with. Returns how many there are. */
int similar_prefixes(const Problem *problem, Spelling prefixes[2]);

/* How far apart two problems are; infinite if they are not similar. */
double similar_distance(const Problem *problem, const Problem *other);

/* Turns a recipe for `other` into one for `problem`, which may still be illegal. */
bool similar_adapt(const Problem *problem, const Problem *other, Recipe *recipe);
