#include "plots/figure.h"

#include "base/array.h"
#include "base/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const FigureType figure_types[FIGURES] = {
    {"throughput", SOURCE_BENCH, false, "bytes read and written (GB/s)", "Throughput",
     "The bytes of the input and the output over the time. The line is the median of a plain copy. "
     "Only data that fits the cache gets above it."},
    {"speedup", SOURCE_BENCH, true, "speed-up (peer's time / honefft's time)", "Speed-up",
     "Above the line, honefft is the faster one."},
    {"tuning", SOURCE_BENCH, true, "gain (untuned time / tuned time)", "Tuned against untuned",
     "What wisdom gains over the built-in heuristic."},
    {"error", SOURCE_CHECK, false, "relative L2 error (unit roundoffs)", "Error",
     "Against a reference in long double. The line is the limit that every plan must keep."},
    {"candidates", SOURCE_TRACE, true, "time / time of the fastest candidate", "Candidates",
     "Each recipe that the tuner timed."}};

static bool add(Figure *figure, const Result *row, const char *label, bool guide, Dot dot,
                Error *error) {
    Series *series = figure->series;
    while (series < figure->series + figure->count &&
           (series->device != row->device || strcmp(series->label, label) != 0))
        series++;
    if (series == figure->series + MAX_SERIES)
        return FAIL(error, HONE_FILE_ERROR, "a plot has room for %d pairs of device and library",
                    MAX_SERIES);
    if (series == figure->series + figure->count) {
        *series = (Series){.device = row->device, .label = label, .guide = guide};
        figure->count++;
    }
    if (!ARRAY_GROW(series))
        return FAIL_MEMORY(error);
    series->items[series->count++] = dot;
    figure->least =
        (Dot){fmin(figure->least.place, dot.place), fmin(figure->least.value, dot.value)};
    figure->most = (Dot){fmax(figure->most.place, dot.place), fmax(figure->most.value, dot.value)};
    return true;
}

static double least_time(Group group) {
    double least = HUGE_VAL;
    for (const Result *row = group.first; row < group.end; row++)
        least = fmin(least, row->time_us);
    return least;
}

static bool add_group(Figure *figure, Group group, int number, Error *error) {
    const Result *own = group_find(group, "honefft");
    double least = least_time(group);
    Random jitter = {1};
    bool ok = true;
    for (const Result *row = group.first; ok && row < group.end; row++) {
        Dot dot = {row->points, own ? row->time_us / own->time_us : 0};
        bool wanted = true;
        bool guide = false;
        switch (figure->kind) {
        case FIGURE_THROUGHPUT:
            dot.value = row->gb_per_s;
            guide = strcmp(row->label, "copy") == 0;
            wanted = !own || strcmp(row->label, "honefft-default") != 0;
            break;
        case FIGURE_SPEEDUP: wanted = own && results_is_peer(row->label); break;
        case FIGURE_TUNING: wanted = own && strcmp(row->label, "honefft-default") == 0; break;
        case FIGURE_ERROR:
            dot.value = row->error;
            ok = add(figure, row, "limit", true, (Dot){row->points, row->limit}, error);
            break;
        default: dot = (Dot){number + 0.5 * (random_unit(&jitter) - 0.5), row->time_us / least};
        }
        ok = ok && (!wanted || add(figure, row, row->label, guide, dot, error));
    }
    return ok;
}

static int by_place(const void *left, const void *right) {
    const Dot *a = left;
    const Dot *b = right;
    return a->place != b->place ? array_order(a->place, b->place) : array_order(a->value, b->value);
}

static int by_prominence(const void *left, const void *right) {
    const Series *a = left;
    const Series *b = right;
    int order = b->guide - a->guide;
    order = order ? order : results_is_peer(a->label) - results_is_peer(b->label);
    order = order ? order : strcmp(a->label, b->label);
    return order ? order : strcmp(a->device, b->device);
}

/* A copy's speed depends on the batch and not on the transform, so it becomes one level. */
static bool level_copy(const Figure *figure, Series *series, Error *error) {
    double *values = malloc(series->count * sizeof *values);
    if (!values || !ARRAY_GROW(series)) {
        free(values);
        return FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < series->count; i++)
        values[i] = series->items[i].value;
    double level = array_median(values, series->count);
    series->items[0] = (Dot){figure->least.place / 2, level};
    series->items[1] = (Dot){figure->most.place * 2, level};
    series->count = 2;
    free(values);
    return true;
}

bool figure_make(Figure *figure, const Results *results, FigureKind kind, Error *error) {
    *figure = (Figure){.kind = kind, .least = {HUGE_VAL, HUGE_VAL}};
    bool ok = true;
    int number = 0;
    for (Group group = {0}; ok && results_next(results, figure_types[kind].source, &group);)
        ok = add_group(figure, group, ++number, error);
    for (Series *series = figure->series; ok && series < figure->series + figure->count; series++) {
        qsort(series->items, series->count, sizeof(Dot), by_place);
        ok = !series->guide || kind != FIGURE_THROUGHPUT || level_copy(figure, series, error);
    }
    qsort(figure->series, (size_t)figure->count, sizeof(Series), by_prominence);
    return ok;
}

void figure_free(Figure *figure) {
    for (int i = 0; i < figure->count; i++)
        free(figure->series[i].items);
}

double series_geometric_mean(const Series *series) {
    double logs = 0;
    for (size_t i = 0; i < series->count; i++)
        logs += log(series->items[i].value);
    return exp(logs / (double)series->count);
}
