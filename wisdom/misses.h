/* The list of problems that plans found no exact entry for. */
#pragma once

#include "base/error.h"

/* Adds a line to the file unless it has it already. Any number of processes may do so at once. */
bool misses_add(const char *path, const char *problem, Error *error);
