/* The results of benchmarks or checks, read back from CSV files. */
#pragma once

#include "base/error.h"

enum { MAX_SERIES = 32 };

typedef struct {
    int series;
    double points; /* in one transform */
    double value;  /* GB/s, or the L2 error in roundoffs */
} Result;

typedef enum { MEASURE_THROUGHPUT, MEASURE_ERROR } Measure;

/* Starts as {0}. A series is one library, or for errors one algorithm or the limit,
 * on one device. */
typedef struct {
    Measure measure;
    struct {
        Result *items;
        size_t count, capacity;
    } rows;
    int series_count;
    struct {
        char device[160], label[64];
    } series[MAX_SERIES];
} Results;

bool results_read(Results *results, const char *path, Error *error);
void results_free(Results *results);
