/* Whole recipes from choices: the heuristic's, the tuner's candidates, and random ones. */
#pragma once

#include "engine/plan/choices.h"
#include "engine/plan/lower.h"

/* Makes a legal recipe, and leaves it lowered. False if these choices lead to none. */
bool propose_recipe(const Problem *problem, const Limits *limits, const Choices *choices,
                    Recipe *recipe, Lowered *lowered, Error *error);

/* The same, from the choices' draft. */
bool propose_from_draft(const Problem *problem, const Limits *limits, const Choices *choices,
                        Recipe *recipe, Lowered *lowered, Error *error);

/* A pipeline only gains where the cache is too small for all of the data, and large enough for an
 * item. */
bool propose_may_pipeline(const Problem *problem, const Limits *limits);

/* The heuristic: of a few sets of choices, the one that the cost model likes best, among those that
 * keep to the promised workspace if any does. `choices` may be NULL. (heuristic.c) */
bool propose_default(const Problem *problem, const Limits *limits, Choices *choices, Recipe *recipe,
                     Lowered *lowered, Error *error);

/* Any legal recipe, however slow. */
bool propose_random(const Problem *problem, const Limits *limits, Random *random, Recipe *recipe,
                    Lowered *lowered, Error *error);

/* Whether a recipe keeps to the workspace that the manual promises for its problem. */
bool propose_is_frugal(const Lowered *lowered);
