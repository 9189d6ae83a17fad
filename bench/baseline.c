#include "bench/baseline.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* The samples of one run agree better than two runs do: their buffers lie elsewhere in the cache,
 * and their launches take another time. */
static const double least_share = 0.05;
static const double least_us = 0.5;

/* A file may lack the column of the back end. */
bool baseline_is_of(const Result *row, const Device *device) {
    char name[160];
    snprintf(name, sizeof name, RESULTS_DEVICE, device->identity.name, device->driver->name);
    return strcasecmp(row->device, name) == 0 ||
           strcasecmp(row->device, device->identity.name) == 0;
}

const Result *baseline_find(const Results *baseline, const Device *device, const Request *request) {
    Spelling problem = spelling_format(request);
    for (const Result *row = baseline->items; row < baseline->items + baseline->count; row++)
        if (strcmp(row->problem, problem.text) == 0 &&
            strcmp(row->label, library_honefft.name) == 0 && baseline_is_of(row, device))
            return row;
    return NULL;
}

bool baseline_is_slower(const Result *old, const Lane *lane) {
    double noise =
        fmax(least_share * old->time_us + least_us, 4 * hypot(old->noise_us, lane->noise_us));
    return lane->time_us > old->time_us + noise;
}
