/* The check that a plan makes of kernels whose compiler has not been validated
 * with their recipe. */
#pragma once

#include "engine/executable.h"

/* Runs the very kernels, but only their first blocks, on a few items of its own. A miscompiled
 * kernel fails with HONE_WRONG_RESULT. */
bool selftest_run(const Executable *executable, const Lowered *lowered, const Request *request,
                  Error *error);
