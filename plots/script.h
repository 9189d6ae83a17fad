/* A figure as a gnuplot script. */
#pragma once

#include "plots/figure.h"

/* Appends the data, the axes, and share/honefft/plots/figure.gp. The figure must have a series. */
void script_print(const Figure *figure, const Results *results, Text *script);
