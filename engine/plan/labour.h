/* What one pass asks of a thread, as the cost model estimates it. */
#pragma once

#include "engine/plan/program.h"

typedef struct {
    /* For each value. */
    double instructions;
    double moved_bytes; /* through the load and store units */
    /* Registers: for each butterfly in flight, and besides. */
    double turn_registers, registers;
} Labour;

Labour labour_of(const Program *program, const Upload *upload, const Pass *pass);
