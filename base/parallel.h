/* Loops whose turns are independent, on several threads. */
#pragma once

#include <stdint.h>

/* Does the turns from `first` to `end` - 1. */
typedef void Turns(void *context, int64_t first, int64_t end);

/* Does all `count` turns, and starts no thread if `threads` is 1. */
void parallel_for(int threads, int64_t count, Turns *turns, void *context);

/* The processors that this process may run on. */
int parallel_processors(void);

/* The threads that are worth starting for a pass over this many values. */
int parallel_threads_for(int64_t values);
