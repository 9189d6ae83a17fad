#include "plots/results.h"

#include "base/array.h"
#include "base/csv.h"
#include "engine/plan/spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PROBLEM, DEVICE, LIBRARY, THROUGHPUT, BACKEND, COLUMNS };

static const char *const column_names[] = {"problem", "device", "library", "gb_per_s", "backend"};

static int find_series(Results *results, const Csv *csv, const int *columns) {
    char device[sizeof results->series->device];
    char library[sizeof results->series->library];
    snprintf(device, sizeof device, "%s", csv_text(csv, columns[DEVICE]));
    if (columns[BACKEND] >= 0)
        text_extend(device, sizeof device, " (%s)", csv_text(csv, columns[BACKEND]));
    snprintf(library, sizeof library, "%s", csv_text(csv, columns[LIBRARY]));
    text_lower(library);
    for (int i = 0; i < results->series_count; i++)
        if (strcasecmp(results->series[i].device, device) == 0 &&
            strcmp(results->series[i].library, library) == 0)
            return i;
    if (results->series_count == MAX_SERIES)
        return -1;
    memcpy(results->series[results->series_count].device, device, sizeof device);
    memcpy(results->series[results->series_count].library, library, sizeof library);
    return results->series_count++;
}

static bool read_row(Results *results, const Csv *csv, const int *columns, Error *error) {
    Request request;
    Result result = {0};
    if (strcasecmp(csv_text(csv, columns[PROBLEM]), column_names[PROBLEM]) == 0)
        return true; /* files that were joined repeat their header */
    if (!spelling_parse(csv_text(csv, columns[PROBLEM]), &request, error)) {
        error->status = HONE_FILE_ERROR;
        return FAIL_IN(error, "%s, line %d", csv->path, csv->line);
    }
    if (!csv_number(csv, columns[THROUGHPUT], &result.gb_per_s, error))
        return false;
    result.points = (double)request_points(&request);
    result.series = find_series(results, csv, columns);
    if (result.series < 0)
        return FAIL(error, HONE_FILE_ERROR,
                    "%s: a plot has room for %d pairs of device and library", csv->path,
                    MAX_SERIES);
    if (!ARRAY_GROW(&results->rows))
        return FAIL_MEMORY(error);
    results->rows.items[results->rows.count++] = result;
    return true;
}

bool results_read(Results *results, const char *path, Error *error) {
    Csv csv;
    int columns[COLUMNS];
    size_t known = results->rows.count;
    bool ok = csv_open(&csv, path, column_names[PROBLEM], error);
    for (int i = 0; ok && i < COLUMNS; i++)
        ok = (columns[i] = csv_column(&csv, column_names[i])) >= 0 || i == BACKEND ||
             FAIL(error, HONE_FILE_ERROR, "%s has no column '%s'", path, column_names[i]);
    while (ok && csv_next(&csv))
        ok = read_row(results, &csv, columns, error);
    csv_close(&csv);
    return ok &&
           (results->rows.count > known || FAIL(error, HONE_FILE_ERROR, "%s has no results", path));
}

void results_free(Results *results) {
    free(results->rows.items);
}
