/* Recipes are chosen for the plain problem. This changes one to suit a load callback. */
#pragma once

#include "engine/plan/lower.h"

/* Leaves the recipe lowered, whether it has changed or not. */
bool accommodate_callback(Lowered *lowered, Error *error);
