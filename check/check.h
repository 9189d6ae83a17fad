/* The self-test of one executable against the numerical contract. */
#pragma once

#include "check/course.h"

/* Whether the accuracy limits need more values, after transforms of so many points in all. */
bool check_wants_more(const Tally *tally, int64_t points);

/* Checks values over at least 4096 of them, the input, the guard zones, and that batch items are
 * independent. Where the host computes only a sample, the rest of the output is compared with that
 * of a second recipe, made for a smaller device. Fails with HONE_WRONG_RESULT if a promise is
 * broken. `accuracy` is set if it was measured, and otherwise NaN. */
bool check_executable(const Executable *executable, const Request *request, const Limits *limits,
                      Difference *difference, Accuracy *accuracy, Error *error);
