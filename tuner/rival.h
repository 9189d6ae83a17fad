/* cuFFT beside a tuned recipe, so that the drop-in knows which of the two to run. */
#pragma once

#include "check/course.h"

/* The time of cuFFT's default plan over the executable's. 0 if there is no cuFFT for the device, or
 * if it cannot do the course's problem. */
bool rival_ratio(Course *course, const Executable *executable, double *ratio, Error *error);
