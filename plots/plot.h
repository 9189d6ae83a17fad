/* Plots of benchmark results. */
#pragma once

#include "base/error.h"

/* Draws throughput against size, from one or several CSV files. */
bool plot_throughput(char *const *paths, int count, const char *output, Error *error);
