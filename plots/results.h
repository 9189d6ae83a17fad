/* Benchmark results, read back from CSV files. */
#pragma once

#include "base/error.h"

enum { MAX_SERIES = 32 };

typedef struct {
    int series;
    double points; /* in one transform */
    double gb_per_s;
} Result;

/* Starts as {0}. A series is one library on one device. */
typedef struct {
    struct {
        Result *items;
        size_t count, capacity;
    } rows;
    int series_count;
    struct {
        char device[160], library[64];
    } series[MAX_SERIES];
} Results;

bool results_read(Results *results, const char *path, Error *error);
void results_free(Results *results);
