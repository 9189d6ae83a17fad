#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity)
        return true;
    size_t wanted = needed < 2 * *capacity ? 2 * *capacity : needed + 15;
    void *memory = NULL;
    memcpy(&memory, items, sizeof memory);
    memory = reallocarray(memory, wanted, item_size);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = wanted;
    return true;
}

static int by_value(const void *left, const void *right) {
    return array_order(*(const double *)left, *(const double *)right);
}

double array_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

void array_reverse(void *items, int count, size_t size) {
    unsigned char *bytes = items;
    for (size_t i = 0; i < (size_t)count / 2 * size; i++) {
        size_t mirror = ((size_t)count - 1 - i / size) * size + i % size;
        unsigned char byte = bytes[i];
        bytes[i] = bytes[mirror];
        bytes[mirror] = byte;
    }
}
