/* What stands in for one cuFFT plan. cuFFT learns direction and placement only at execution, so it
 * has a variant for each, and plans those that wisdom holds. Whatever fails is left to cuFFT. */
#pragma once

#include "engine/plan.h"

#include <cufft.h>

enum { VARIANTS = 4 };

typedef struct {
    Request request; /* its rank is 0 if there is no such variant */
    Plan *plan;
    bool missed;      /* wisdom has no entry for it */
    bool reported;    /* to the log and the misses */
    char reason[256]; /* why there is no plan */
} Variant;

typedef struct {
    cufftHandle handle;
    bool foreign;     /* it uses what only cuFFT has */
    bool caller_area; /* automatic allocation is off */
    bool ran;
    cudaStream_t stream;
    void *area, *own_area;
    size_t area_bytes; /* the most that any variant needs */
    Device device;
    Variant variants[VARIANTS];
} StandIn;

/* Plans for the current device. */
void stand_in_plan(StandIn *stand_in, const Request *shape);

/* The work area that it would then need. Compiles nothing. */
size_t stand_in_estimate(const Request *shape);

void stand_in_set_area(StandIn *stand_in, void *area);

/* Waits for its executions, and frees its plans and work area. */
void stand_in_clear(StandIn *stand_in);

/* Leaves the handle to cuFFT for good, since the program called this function on it. */
void stand_in_withdraw(StandIn *stand_in, const char *call);

/* False if cuFFT must do it. `type` is what the caller expects, or 0 for any. */
bool stand_in_execute(StandIn *stand_in, cufftType type, void *input, void *output, int direction,
                      cufftResult *result);
