#include "plots/results.h"

#include "base/array.h"
#include "base/csv.h"
#include "base/number.h"
#include "engine/plan/recipe.h"
#include "engine/plan/spelling.h"
#include "engine/verify/expected.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PROBLEM, DEVICE, LABEL, VALUE, BACKEND, COLUMNS };

static const char *const column_names[][COLUMNS] = {
    [MEASURE_THROUGHPUT] = {"problem", "device", "library", "gb_per_s", "backend"},
    [MEASURE_ERROR] = {"problem", "device", "algorithms", "error", "backend"}};

static int find_series(Results *results, const Csv *csv, const int *columns, const char *name) {
    char device[sizeof results->series->device];
    char label[sizeof results->series->label];
    snprintf(device, sizeof device, "%s", csv_text(csv, columns[DEVICE]));
    if (columns[BACKEND] >= 0)
        text_extend(device, sizeof device, " (%s)", csv_text(csv, columns[BACKEND]));
    snprintf(label, sizeof label, "%s", name);
    text_lower(label);
    for (int i = 0; i < results->series_count; i++)
        if (strcasecmp(results->series[i].device, device) == 0 &&
            strcmp(results->series[i].label, label) == 0)
            return i;
    if (results->series_count == MAX_SERIES)
        return -1;
    memcpy(results->series[results->series_count].device, device, sizeof device);
    memcpy(results->series[results->series_count].label, label, sizeof label);
    return results->series_count++;
}

static bool add_result(Results *results, const Csv *csv, const int *columns, const char *label,
                       Result result, Error *error) {
    result.series = find_series(results, csv, columns, label);
    if (result.series < 0)
        return FAIL(error, HONE_FILE_ERROR,
                    "%s: a plot has room for %d pairs of device and library", csv->path,
                    MAX_SERIES);
    if (!ARRAY_GROW(&results->rows))
        return FAIL_MEMORY(error);
    results->rows.items[results->rows.count++] = result;
    return true;
}

/* Of a problem's algorithms, the one that loses most accuracy. */
static const char *worst_algorithm(const char *list) {
    Algorithm algorithm = ALGORITHM_BLUESTEIN;
    while (algorithm > ALGORITHM_RADIX && !strcasestr(list, algorithm_name(algorithm)))
        algorithm--;
    return algorithm_name(algorithm);
}

static bool read_row(Results *results, const Csv *csv, const int *columns, Error *error) {
    const char *label = csv_text(csv, columns[LABEL]);
    Request request;
    Result result = {0};
    /* Files that were joined repeat their header, and a check that could not run has no error. */
    if (strcasecmp(csv_text(csv, columns[PROBLEM]), "problem") == 0 ||
        (results->measure == MEASURE_ERROR && strcasestr(csv_text(csv, columns[VALUE]), "nan")))
        return true;
    if (!spelling_parse(csv_text(csv, columns[PROBLEM]), &request, error)) {
        error->status = HONE_FILE_ERROR;
        return FAIL_IN(error, "%s, line %d", csv->path, csv->line);
    }
    if (!csv_number(csv, columns[VALUE], &result.value, error))
        return false;
    result.points = (double)request_points(&request);
    if (results->measure == MEASURE_THROUGHPUT)
        return add_result(results, csv, columns, label, result, error);
    Result limit = result;
    limit.value = accuracy_limit(&request).l2 / number_roundoff(request.precision);
    result.value /= number_roundoff(request.precision);
    return add_result(results, csv, columns, worst_algorithm(label), result, error) &&
           add_result(results, csv, columns, "limit", limit, error);
}

static bool read_header(Results *results, const Csv *csv, int *columns, Error *error) {
    Measure measure = csv_column(csv, "algorithms") < 0 ? MEASURE_THROUGHPUT : MEASURE_ERROR;
    if (results->rows.count && measure != results->measure)
        return FAIL(error, HONE_FILE_ERROR, "%s: a benchmark and a check cannot share a plot",
                    csv->path);
    results->measure = measure;
    for (int i = 0; i < COLUMNS; i++)
        if ((columns[i] = csv_column(csv, column_names[measure][i])) < 0 && i != BACKEND)
            return FAIL(error, HONE_FILE_ERROR, "%s has no column '%s'", csv->path,
                        column_names[measure][i]);
    return true;
}

bool results_read(Results *results, const char *path, Error *error) {
    Csv csv;
    int columns[COLUMNS];
    size_t known = results->rows.count;
    bool ok = csv_open(&csv, path, "problem", error) && read_header(results, &csv, columns, error);
    while (ok && csv_next(&csv))
        ok = read_row(results, &csv, columns, error);
    csv_close(&csv);
    return ok &&
           (results->rows.count > known || FAIL(error, HONE_FILE_ERROR, "%s has no results", path));
}

void results_free(Results *results) {
    free(results->rows.items);
}
