/* One page that needs no other file: a summary, every plot that the results allow, their table, and
 * the method. */
#pragma once

#include "plots/results.h"

bool report_print(const Results *results, Text *page, Error *error);
