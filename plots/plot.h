/* Plots of results. */
#pragma once

#include "base/error.h"

/* Draws the CSV files of benchmarks, checks or traces. The output's extension gives its format.
 * With no `kind`, the files decide which plot it is. */
bool plot_draw(const char *const *paths, int count, const char *kind, const char *output,
               Error *error);
