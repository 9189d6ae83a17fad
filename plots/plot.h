/* Plots of results. */
#pragma once

#include "base/error.h"

/* Draws throughput against size from the CSV files of benchmarks, or error from those of checks. */
bool plot_draw(char *const *paths, int count, const char *output, Error *error);
