/* Fixed and growing arrays. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Makes room for `needed` items. `items` is the address of the array's pointer. On failure the
 * array stays as it was. */
bool array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for one more item in a struct with `items`, `count` and `capacity`. */
#define ARRAY_GROW(list)                                                                           \
    array_reserve(&(list)->items, &(list)->capacity, (size_t)(list)->count + 1,                    \
                  sizeof *(list)->items)

/* -1, 0 or 1, as qsort wants it. */
static inline int array_order(double a, double b) {
    return (a > b) - (a < b);
}

/* Sorts the values, of which there must be one. */
double array_median(double *values, size_t count);

void array_reverse(void *items, int count, size_t size);
