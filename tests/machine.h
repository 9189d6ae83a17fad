/* The interpreter's memory and its execution of one kernel. */
#pragma once

#include "engine/driver/driver.h"

/* Who touched a value since the last barrier, or in this launch. */
typedef struct {
    uint64_t writer, reader;
    uint32_t epoch; /* of those two */
    bool written;   /* ever */
    bool several;   /* blocks have read it, in no order */
} Shadow;

/* One shadow stands for every two bytes. */
typedef struct {
    size_t bytes;
    char *data;
    Shadow *shadows;
    uint32_t launches;
} Memory;

bool memory_create(Memory *memory, size_t bytes);
void memory_free(Memory *memory);

/* Stands in for the source of a callback. `integers` are its arguments, at their IR_CALL places. */
extern void (*machine_callback)(const Ir *ir, IrCallbackKind kind, double value[2],
                                const int64_t *integers, void *data);

bool machine_run(const Ir *ir, int64_t blocks, const Buffer *arguments, Error *error);
