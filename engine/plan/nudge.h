/* Small random changes to a finished recipe. Unlike new choices, they leave all else as it is, and
 * they also work on a recipe that came from a file. */
#pragma once

#include "base/integer.h"
#include "engine/plan/limits.h"
#include "engine/plan/recipe.h"

/* Makes one change, or now and then none. The result may be illegal. */
void nudge_recipe(Recipe *recipe, const Limits *limits, Random *random);
