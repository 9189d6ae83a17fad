/* A lane is one library on one problem: planned, checked, and then timed beside the others. */
#pragma once

#include "bench/library.h"

/* The first lanes, before the peers'. */
enum { LANE_TUNED, LANE_DEFAULT, LANE_COPY, OWN_LANES, MAX_LANES = OWN_LANES + 4 };

typedef struct {
    const Library *library;
    Contestant contestant;
    bool competes;
    bool fatal; /* it failed, and the device with it */
    double plan_ms, error, time_us, noise_us;
} Lane;

/* Times the lanes' libraries on a request. A peer that fails only ceases to compete. */
bool lanes_run(Lane *lanes, int count, const Device *device, const Request *request,
               const hone_options *options, Error *error);
