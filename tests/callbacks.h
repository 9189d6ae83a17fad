/* Callbacks whose work can be checked on any problem, under any recipe. */
#pragma once

#include "check/check.h"

typedef struct {
    hone_options options;
    char sources[2][1024]; /* by Side */
} Callbacks;

/* Draws a load callback, a store callback or both, some of them raw. */
void callbacks_draw(Callbacks *callbacks, const Request *request, Random *random);

/* Checks the result, the indices that the callbacks were told, and that the store callback ran once
 * for each element. */
bool callbacks_check(const Callbacks *callbacks, const Executable *executable,
                     const Request *request, Error *error);
