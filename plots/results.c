#include "plots/results.h"

#include "base/array.h"
#include "base/csv.h"
#include "base/number.h"
#include "engine/plan/recipe.h"
#include "engine/plan/spelling.h"
#include "engine/verify/expected.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PROBLEM, DEVICE, LABEL, VALUE, EXTRA, BACKEND, DRIVER, NOISE, COLUMNS };

/* Columns up to EXTRA are required. */
static const char *const column_names[SOURCES][COLUMNS] = {
    [SOURCE_BENCH] = {"problem", "device", "library", "time_us", "gb_per_s", "backend", "driver",
                      "noise_us"},
    [SOURCE_CHECK] = {"problem", "device", "algorithms", "error"},
    [SOURCE_TRACE] = {"problem", "device", "candidate", "time_us", "status"}};

typedef struct {
    Results *results;
    Csv csv;
    Result row; /* what all rows of the file have in common */
    int columns[COLUMNS];
} Reader;

static int by_name(const void *left, const void *right) {
    return strcasecmp(left, right);
}

/* NULL without memory. */
static const char *intern(Results *results, const char *name) {
    char *copy = strdup(name);
    char **found = copy ? tsearch(copy, &results->names, by_name) : NULL;
    if (!found || *found != copy)
        free(copy);
    return found ? *found : NULL;
}

static const char *field(const Reader *reader, int column) {
    return reader->columns[column] < 0 ? "" : csv_text(&reader->csv, reader->columns[column]);
}

static bool read_number(const Reader *reader, int column, bool may_be_zero, double *value,
                        Error *error) {
    const Csv *csv = &reader->csv;
    return csv_number(csv, reader->columns[column], value, error) &&
           ((*value >= (may_be_zero ? 0 : 1e-6) && *value < 1e30) ||
            FAIL(error, HONE_FILE_ERROR, "%s, line %d: %s cannot be %s", csv->path, csv->line,
                 column_names[reader->row.source][column], field(reader, column)));
}

/* Of a problem's algorithms, the one that loses most accuracy. */
static const char *worst_algorithm(const char *list) {
    Algorithm algorithm = ALGORITHM_BLUESTEIN;
    while (algorithm > ALGORITHM_RADIX && !strcasestr(list, algorithm_name(algorithm)))
        algorithm--;
    return algorithm_name(algorithm);
}

/* Sets the numbers, and gives the label as it stands in the file. */
static bool read_values(const Reader *reader, const Request *request, Result *row, Error *error) {
    row->label = field(reader, LABEL);
    if (row->source == SOURCE_BENCH)
        return read_number(reader, VALUE, false, &row->time_us, error) &&
               read_number(reader, EXTRA, true, &row->gb_per_s, error) &&
               (!*field(reader, NOISE) || read_number(reader, NOISE, true, &row->noise_us, error));
    if (row->source == SOURCE_TRACE) {
        row->label = strcmp(row->label, "0") == 0 ? "heuristic" : "candidate";
        return read_number(reader, VALUE, false, &row->time_us, error);
    }
    row->label = worst_algorithm(row->label);
    bool ok = read_number(reader, VALUE, true, &row->error, error);
    row->error /= number_roundoff(request->precision);
    row->limit = accuracy_limit(request).l2 / number_roundoff(request->precision);
    return ok;
}

/* Files that were joined repeat their header. A check that could not run has no error, and a
 * rejected candidate no time. */
static bool is_blank(const Reader *reader) {
    Source source = reader->row.source;
    return strcasecmp(field(reader, PROBLEM), "problem") == 0 ||
           (source == SOURCE_CHECK && strcasestr(field(reader, VALUE), "nan")) ||
           (source == SOURCE_TRACE && strcasecmp(field(reader, EXTRA), "rejected") == 0);
}

static bool read_row(Reader *reader, Error *error) {
    Results *results = reader->results;
    Result row = reader->row;
    Request request;
    if (!spelling_parse(field(reader, PROBLEM), &request, error)) {
        error->status = HONE_FILE_ERROR;
        return FAIL_IN(error, "%s, line %d", reader->csv.path, reader->csv.line);
    }
    if (!read_values(reader, &request, &row, error))
        return false;
    char device[160];
    char label[64];
    char backend[16];
    snprintf(backend, sizeof backend, "%s", field(reader, BACKEND));
    text_lower(backend);
    snprintf(device, sizeof device, *backend ? RESULTS_DEVICE : "%s%s", field(reader, DEVICE),
             backend);
    snprintf(label, sizeof label, "%s", row.label);
    text_lower(label);
    row.points = (double)request_points(&request);
    row.problem = intern(results, spelling_format(&request).text);
    row.device = intern(results, device);
    row.label = intern(results, label);
    row.driver = intern(results, field(reader, DRIVER));
    if (!row.problem || !row.device || !row.label || !row.driver || !ARRAY_GROW(results))
        return FAIL_MEMORY(error);
    results->items[results->count++] = row;
    return results->has[row.source] = true;
}

static bool read_header(Reader *reader, Error *error) {
    const Csv *csv = &reader->csv;
    Source source = SOURCE_TRACE;
    while (source > SOURCE_BENCH && csv_column(csv, column_names[source][LABEL]) < 0)
        source--;
    reader->row.source = source;
    for (int i = 0; i < COLUMNS; i++) {
        const char *name = column_names[source][i];
        reader->columns[i] = name ? csv_column(csv, name) : -1;
        if (name && i <= EXTRA && reader->columns[i] < 0)
            return FAIL(error, HONE_FILE_ERROR, "%s has no column '%s'", csv->path, name);
    }
    return true;
}

static bool read_file(Results *results, const char *path, int number, Error *error) {
    Reader reader = {.results = results, .row.file = number};
    size_t known = results->count;
    bool ok = csv_open(&reader.csv, path, "problem", error) && read_header(&reader, error);
    while (ok && csv_next(&reader.csv))
        ok = is_blank(&reader) || read_row(&reader, error);
    csv_close(&reader.csv);
    return ok &&
           (results->count > known || FAIL(error, HONE_FILE_ERROR, "%s has no results", path));
}

static int by_group(const Result *a, const Result *b) {
    int order = array_order(a->source, b->source);
    order = order ? order : by_name(a->device, b->device);
    order = order ? order : array_order(a->file, b->file);
    order = order ? order : array_order(a->points, b->points);
    return order ? order : strverscmp(a->problem, b->problem);
}

static int by_row(const void *left, const void *right) {
    const Result *a = left;
    const Result *b = right;
    int order = by_group(a, b);
    order = order ? order : by_name(a->label, b->label);
    return order ? order : array_order(a->time_us + a->error, b->time_us + b->error);
}

bool results_read(Results *results, const char *const *paths, int count, Error *error) {
    *results = (Results){0};
    for (int i = 0; i < count; i++)
        if (!read_file(results, paths[i], i, error))
            return false;
    if (results->items)
        qsort(results->items, results->count, sizeof(Result), by_row);
    return true;
}

void results_free(Results *results) {
    free(results->items);
    tdestroy(results->names, free);
}

bool results_next(const Results *results, Source source, Group *group) {
    const Result *end = results->items + results->count;
    const Result *row = group->end ? group->end : results->items;
    while (row < end && row->source != source)
        row++;
    for (group->first = row; row < end && by_group(group->first, row) == 0;)
        row++;
    group->end = row;
    return group->first < end;
}

const Result *group_find(Group group, const char *label) {
    for (const Result *row = group.first; row < group.end; row++)
        if (by_name(row->label, label) == 0)
            return row;
    return NULL;
}

bool results_is_peer(const char *label) {
    return text_find(label, (const char *const[]){"honefft", "honefft-default", "copy", NULL}) < 0;
}
