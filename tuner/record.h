/* Saving a validated recipe: its entry in the device's wisdom, and its kernels beside it. */
#pragma once

#include "engine/executable.h"
#include "engine/verify/expected.h"

typedef struct {
    double time_us, default_us;
    double rival_ratio; /* cuFFT's time over time_us, or 0 */
    Accuracy accuracy;
} Measured;

/* The kernels go first, so that an entry is never without them. */
bool record_save(const Device *device, const Lowered *lowered, const Text *packed,
                 Measured measured, const char *folder, Error *error);

/* The folder that changes go to: the first in `given`, else the first of the searched ones that can
 * be written to. It is created, and an unreadable wisdom file in it is an error. */
bool record_choose_folder(const char *given, const Identity *identity, char folder[PATH_MAX],
                          Error *error);
