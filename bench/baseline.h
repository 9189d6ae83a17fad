/* An earlier benchmark, against which a new time can count as a slowdown. */
#pragma once

#include "bench/lane.h"
#include "plots/results.h"

bool baseline_is_of(const Result *row, const Device *device);

/* honefft's row for the request on this device, or NULL. */
const Result *baseline_find(const Results *baseline, const Device *device, const Request *request);

/* Whether the lane is slower by more than runs differ. */
bool baseline_is_slower(const Result *old, const Lane *lane);
