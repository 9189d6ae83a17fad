/* The processors that this job may use, through hwloc. */
#pragma once

#include "engine/driver/driver.h"

typedef struct {
    int count;      /* hardware threads */
    char list[256]; /* as "0-7,16-23" */
} Cores;

/* Those nearest to the device among the job's CPU set, or all of the set if none is near. With
 * `bind`, this process and its later children are kept to them. */
bool cores_near(const Device *device, bool bind, Cores *cores, Error *error);
