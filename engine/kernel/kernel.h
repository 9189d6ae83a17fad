/* One upload, or a whole pipeline, as a kernel. This sees no dialect and no driver. */
#pragma once

#include "engine/ir/ir.h"
#include "engine/kernel/table.h"
#include "engine/plan/lower.h"

/* What a kernel's argument is bound to. Each Side has two planes. */
typedef enum {
    ARGUMENT_INPUT,
    ARGUMENT_INPUT_IMAG,
    ARGUMENT_OUTPUT,
    ARGUMENT_OUTPUT_IMAG,
    ARGUMENT_SPECTRUM,
    ARGUMENT_SPECTRUM_IMAG,
    ARGUMENT_LOAD_DATA,
    ARGUMENT_STORE_DATA,
    ARGUMENT_WORKSPACE,
    ARGUMENT_REAL_TABLES,
    ARGUMENT_INTEGER_TABLES,
    ARGUMENT_COUNTERS,
    ARGUMENTS
} Argument;

typedef struct {
    Ir ir;
    Tables tables;
    int argument_count;
    Argument arguments[ARGUMENTS];
} Kernel;

/* `kernel` must be freed whatever the result. */
bool kernel_generate(Kernel *kernel, const Lowered *lowered, int part, int upload, Error *error);
void kernel_free(Kernel *kernel);

/* The type in which a problem's numbers are stored. */
IrType kernel_storage_type(hone_precision precision);
