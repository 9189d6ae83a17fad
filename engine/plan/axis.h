/* The transform of one axis as steps: real, cosine and sine steps around a complex chain. */
#pragma once

#include "engine/plan/chain.h"
#include "engine/plan/program.h"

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

/* All stages of a complex or real axis; of a convolution, those on the way to the spectrum. */
int axis_stages(const Axis *axis, const AxisRecipe *recipe);

/* The number of uploads that work on an axis, and its stages in each of those. */
int axis_uploads(const Recipe *recipe, int axis, int stages[MAX_UPLOADS]);

/* Runs a recipe's stages last to first, as the opposite transform does. */
void axis_reverse_recipe(const Problem *problem, Recipe *recipe);

/* The shortest convolution for Bluestein's algorithm on n points. It is `one_sided` if it is all of
 * the callback algorithm, which needs only half of the spectrum. */
int64_t axis_least_span(int64_t n, bool one_sided);

/* Whether the factors allow the knob `halved`. */
bool axis_may_halve(const Problem *problem, const AxisRecipe *recipe);

/* Checks that the recipe's factors and algorithms make up the axis. */
bool axis_check(const Problem *problem, int axis, const AxisRecipe *recipe, Error *error);

/* Appends the steps of a checked axis. `dims` holds each axis's dim on each side. */
void axis_add(Program *program, int axis, const Recipe *whole, Dim dims[SIDES][HONE_MAX_RANK]);
