#include "engine/kernel/table.h"

#include "base/array.h"
#include "base/integer.h"
#include "base/parallel.h"
#include "engine/kernel/root.h"
#include "engine/kernel/spectrum.h"

#include <stdlib.h>
#include <string.h>

static int64_t entries_of(const Table *table) {
    int64_t entries = 1;
    for (int i = 0; i < table->count; i++)
        entries *= table->digits[i].size;
    return entries;
}

int64_t tables_add(Tables *tables, const Table *table) {
    for (size_t i = 0; i < tables->count; i++)
        if (memcmp(&tables->items[i].table, table, sizeof *table) == 0)
            return tables->items[i].offset;
    if (!ARRAY_GROW(tables))
        return -1;
    /* Each table starts on a cache line. */
    int64_t *used = &tables->entries[table->kind == TABLE_POWERS];
    int64_t offset = integer_round_up(*used, 16);
    *used = offset + entries_of(table);
    tables->items[tables->count].table = *table;
    tables->items[tables->count++].offset = offset;
    return offset;
}

/* Counts the digits on to the next entry, and returns its k. */
static int64_t next_value(const Table *table, int64_t *digits, int64_t k) {
    for (int i = 0; i < table->count; i++) {
        if (++digits[i] < table->digits[i].size)
            return k + table->digits[i].weight;
        k -= (table->digits[i].size - 1) * table->digits[i].weight;
        digits[i] = 0;
    }
    return k;
}

static bool fill_powers(const Table *table, int32_t *integers, Error *error) {
    int64_t order = table->n - 1;
    int32_t *powers = calloc((size_t)order, sizeof *powers);
    if (!powers)
        return FAIL_MEMORY(error);
    int64_t g = integer_primitive_root(table->n);
    for (int64_t k = 0, power = 1; k < order; k++, power = power * g % table->n)
        powers[k] = (int32_t)power;
    int64_t digits[MAX_WEIGHTS] = {0};
    for (int64_t i = 0, k = 0; i < order; i++, k = next_value(table, digits, k))
        integers[i] = powers[k % order];
    free(powers);
    return true;
}

typedef struct {
    const Table *table;
    void *reals;
    bool exact; /* they are doubles */
    Root *spectrum;
    Roots roots; /* of a chirp */
} Filling;

static Root value_at(const Filling *filling, int64_t k) {
    const Table *table = filling->table;
    if (filling->spectrum) {
        Root bin = filling->spectrum[k % table->span];
        return (Root){bin.re / (double)table->span, bin.im / (double)table->span};
    }
    return table->kind == TABLE_CHIRP ? spectrum_chirp(&filling->roots, k, -1)
                                      : root_double(-k - table->phase, table->n, filling->exact);
}

static void fill_entries(void *context, int64_t first, int64_t end) {
    const Filling *filling = context;
    const Table *table = filling->table;
    int64_t digits[MAX_WEIGHTS] = {0};
    int64_t k = 0;
    for (int64_t i = 0, rest = first; i < table->count; rest /= table->digits[i++].size) {
        digits[i] = rest % table->digits[i].size;
        k += digits[i] * table->digits[i].weight;
    }
    for (int64_t i = first; i < end; i++, k = next_value(table, digits, k)) {
        Root w = value_at(filling, k);
        if (filling->exact) {
            ((Root *)filling->reals)[i] = w;
        } else {
            ((float *)filling->reals)[2 * i] = (float)w.re;
            ((float *)filling->reals)[2 * i + 1] = (float)w.im;
        }
    }
}

static bool fill_complex(const Table *table, int real_bytes, void *reals, Error *error) {
    Filling filling = {.table = table, .reals = reals, .exact = real_bytes == sizeof(double)};
    bool ok =
        table->kind != TABLE_CHIRP || roots_prepare(&filling.roots, 2 * table->n, filling.exact);
    if (table->kind == TABLE_SPECTRUM) {
        filling.spectrum = spectrum_compute((Algorithm)table->algorithm, table->n, table->span,
                                            (int)table->sign, filling.exact);
        ok = filling.spectrum;
    }
    if (ok)
        parallel_for(parallel_threads_for(entries_of(table)), entries_of(table), fill_entries,
                     &filling);
    free(filling.spectrum);
    roots_free(&filling.roots);
    return ok || FAIL_MEMORY(error);
}

bool tables_fill(const Tables *tables, int real_bytes, void *reals, int32_t *integers,
                 Error *error) {
    for (size_t i = 0; i < tables->count; i++) {
        const Table *table = &tables->items[i].table;
        int64_t offset = tables->items[i].offset;
        if (!(table->kind == TABLE_POWERS
                  ? fill_powers(table, integers + offset, error)
                  : fill_complex(table, real_bytes, (char *)reals + 2 * offset * real_bytes,
                                 error)))
            return false;
    }
    return true;
}
