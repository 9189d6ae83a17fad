/* The lists in share/honefft/presets, which are built into the program. */
#pragma once

#include "cli/problems.h"

bool presets_add(Problems *problems, const char *name, Error *error);

/* Prints each one's name, number of problems, tuning time at this budget, and first comment. */
void presets_print(double budget);
