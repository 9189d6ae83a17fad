/* A third driver, which runs a kernel's IR on the host, all threads of a block in step. It needs no
 * device and no compiler, and fails on what a GPU would let pass: races in shared or global memory,
 * reads of memory that nothing wrote, accesses out of range or misaligned, and integers that leave
 * the range that the generator claimed for them.
 *
 * Blocks run in the order of their tickets. One that waits for a later block fails, and so does one
 * that touches another block's data without having waited for it. */
#pragma once

#include "engine/driver/driver.h"

/* Devices 0 and 2 have an H100's limits, and device 1 is another model, small and without f64. */
extern const Driver driver_interpreter;
