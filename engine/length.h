/* The fastest length at or above a given one. */
#pragma once

#include "engine/driver/driver.h"
#include "engine/plan/request.h"

/* `given` is a request as the caller states it, with no strides or distances. */
bool length_choose(const Device *device, const Request *given, int axis,
                   const hone_options *options, int64_t *length, Error *error);
