/* The transform of one axis as steps: real, cosine and sine steps around a complex chain. */
#pragma once

#include "engine/plan/chain.h"
#include "engine/plan/problem.h"

/* What is left of an axis's transform without its cosine or sine steps. */
typedef struct {
    int64_t length;
    bool real;     /* a real Fourier transform; otherwise complex */
    bool backward; /* from a half spectrum to reals */
} Core;

Core axis_core(const Axis *axis);

/* The other axis whose lines the paired algorithm pairs, or -1 if there is none. */
int axis_partner(const Problem *problem, int axis);

/* Whether the real algorithm takes a stage of its own after its factors. */
bool axis_untangles(const Axis *axis, const AxisRecipe *recipe);

/* The stages of the factors before the tail. */
int axis_head_stages(const AxisRecipe *recipe);

/* The number of uploads that work on an axis, and its stages in each of those. */
int axis_uploads(const Recipe *recipe, int axis, int stages[MAX_UPLOADS]);

/* Runs a recipe's stages last to first, as the opposite transform does. */
void axis_reverse_recipe(const Problem *problem, Recipe *recipe);

/* Checks that the recipe's factors and algorithms make up the axis. */
bool axis_check(const Problem *problem, int axis, const AxisRecipe *recipe, Error *error);

/* Appends the steps of a checked axis, and returns the number of its stages. `dims` holds each
 * axis's dim on the input and on the output side. */
int axis_add(Steps *steps, const Problem *problem, int axis, const Recipe *whole,
             Dim dims[2][HONE_MAX_RANK]);
