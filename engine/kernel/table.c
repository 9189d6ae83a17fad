#include "engine/kernel/table.h"

#include "base/array.h"
#include "base/integer.h"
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

static int64_t value_of(const Table *table, int64_t entry) {
    int64_t k = 0;
    for (int i = 0; i < table->count; i++) {
        k += integer_multiply_mod(entry % table->digits[i].size, table->digits[i].weight,
                                  table->span);
        entry /= table->digits[i].size;
    }
    return k;
}

static void fill_powers(const Table *table, int32_t *integers) {
    int64_t g = integer_primitive_root(table->n);
    for (int64_t k = 0, power = 1; k < entries_of(table); k++, power = power * g % table->n)
        integers[k] = (int32_t)power;
}

static bool fill_complex(const Table *table, int real_bytes, void *reals, Error *error) {
    bool exact = real_bytes == sizeof(double);
    Root *spectrum = NULL;
    if (table->kind == TABLE_SPECTRUM) {
        spectrum = spectrum_compute((Algorithm)table->algorithm, table->n, table->span,
                                    (int)table->sign, exact);
        if (!spectrum)
            return FAIL_MEMORY(error);
    }
    for (int64_t i = 0, entries = entries_of(table); i < entries; i++) {
        int64_t k = value_of(table, i);
        Root w = spectrum                     ? spectrum[k]
                 : table->kind == TABLE_CHIRP ? spectrum_chirp(k, table->n, -1, exact)
                                              : root_double(-k - table->phase, table->n, exact);
        if (exact) {
            ((Root *)reals)[i] = w;
        } else {
            ((float *)reals)[2 * i] = (float)w.re;
            ((float *)reals)[2 * i + 1] = (float)w.im;
        }
    }
    free(spectrum);
    return true;
}

bool tables_fill(const Tables *tables, int real_bytes, void *reals, int32_t *integers,
                 Error *error) {
    for (size_t i = 0; i < tables->count; i++) {
        const Table *table = &tables->items[i].table;
        int64_t offset = tables->items[i].offset;
        if (table->kind == TABLE_POWERS)
            fill_powers(table, integers + offset);
        else if (!fill_complex(table, real_bytes, (char *)reals + 2 * offset * real_bytes, error))
            return false;
    }
    return true;
}
