/* The constant tables of a kernel. They are described while the kernel is generated, and computed
 * on the host, in double precision, only when it is loaded. */
#pragma once

#include "base/error.h"
#include "engine/plan/recipe.h"
#include "engine/plan/step.h"

typedef enum {
    TABLE_ROOTS,    /* exp(-2 pi i (k + phase) / n) */
    TABLE_CHIRP,    /* exp(-pi i k^2 / n) */
    TABLE_SPECTRUM, /* of the sequence that a convolution of length `span` uses, over `span` */
    TABLE_POWERS    /* integers: g^k mod n, for a generator g */
} TableKind;

/* Entry i stands for k = the weighted sum of the digits of i, the fastest first. The generator
 * lists digits in the order of its threads, so that they read neighbouring entries. */
typedef struct {
    int64_t kind, algorithm, sign;
    int64_t n, span, phase;
    int64_t count;
    struct {
        int64_t size, weight;
    } digits[MAX_WEIGHTS];
} Table;

typedef struct {
    struct {
        Table table;
        int64_t offset; /* in entries */
    } * items;
    size_t count, capacity;
    int64_t entries[2]; /* complex numbers, and integers */
} Tables;

/* The offset of a table in its buffer; the table is added if it is new. -1 without memory. */
int64_t tables_add(Tables *tables, const Table *table);

/* Fills the two buffers, whose complex numbers have parts of `real_bytes` each. */
bool tables_fill(const Tables *tables, int real_bytes, void *reals, int32_t *integers,
                 Error *error);
