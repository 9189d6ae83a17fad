/* Counts allocations and waits, and makes a chosen allocation fail. The linker sends the project's
 * calls of malloc and its kin here, and those of OpenCL. A mock device reports its own. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

typedef struct {
    atomic_long made, live; /* allocations, on the host and the device */
    atomic_long waits;      /* for the device */
    atomic_long doomed;     /* the number of the allocation that fails */
} Scarcity;

extern Scarcity scarcity;

/* Counts an allocation, unless it must fail. */
bool scarcity_grants(void);

/* Runs `attempt` with each of its allocations failing in turn. It must succeed or report the want
 * of memory, leak nothing, and then succeed. Returns how often it reported that. */
int scarcity_sweep(hone_status (*attempt)(Error *error));
