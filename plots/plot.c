#include "plots/plot.h"

#include "base/array.h"
#include "plots/gnuplot.h"
#include "plots/results.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char frame[] =
    "set logscale x 2\n"
    "set format x '%.0b%B'\n"
    "set xlabel 'points in one transform'\n"
    "set grid lc rgb '#d8d8d8' lt 1\n"
    "set border 3\n"
    "set tics nomirror\n"
    "set key outside top center horizontal Left reverse samplen 2 width 1\n";

static const char *const quantities[] = {[MEASURE_THROUGHPUT] =
                                             "throughput: bytes read and written (GB/s)",
                                         [MEASURE_ERROR] = "relative L2 error (unit roundoffs)"};

static bool has_one_device(const Results *results) {
    for (int i = 1; i < results->series_count; i++)
        if (strcmp(results->series[i].device, results->series->device) != 0)
            return false;
    return true;
}

static void print_ranges(const Results *results, Text *script) {
    double least = HUGE_VAL;
    double most = 0;
    double top = 1e-3;
    for (const Result *row = results->rows.items; row < results->rows.items + results->rows.count;
         row++) {
        least = fmin(least, row->points);
        most = fmax(most, row->points);
        top = fmax(top, row->value);
    }
    int step = (int)ceil(log2(most / least) / 12 + 0.01);
    text_print(script, "set xrange [%g:%g]\nset yrange [0:%g]\nset xtics 1, %d\n", least / 1.5,
               most * 1.5, top * 1.08, 1 << step);
}

/* Okabe and Ito's colours, which colour-blind readers can tell apart; each has a shape
 * of its own. */
static void print_style(const Results *results, int series, Text *script) {
    static const char *const colours[] = {"0072B2", "56B4E9", "000000", "D55E00",
                                          "009E73", "CC79A7", "E69F00"};
    static const int shapes[] = {7, 6, 1, 9, 13, 4, 10, 12};
    if (text_find(results->series[series].label, (const char *const[]){"copy", "limit", NULL}) >= 0)
        text_print(script, "smooth unique with lines lc rgb '#777777' lw 2 dt %d",
                   1 + series / 4 % 5);
    else
        text_print(script, "with points pt %d ps %.2f lw 1.5 lc rgb '#%s'",
                   shapes[series % COUNT(shapes)], results->rows.count > 600 ? 0.6 : 1.2,
                   colours[series % COUNT(colours)]);
}

/* A copy's speed depends on the batch and not on the transform, so its median is drawn. */
static bool is_copy(const Results *results, int series) {
    return strcmp(results->series[series].label, "copy") == 0;
}

static void print_script(const Results *results, Text *script) {
    bool one_device = has_one_device(results);
    for (int series = 0; series < results->series_count; series++) {
        text_print(script, "$series%d << END\n", series);
        for (const Result *row = results->rows.items;
             row < results->rows.items + results->rows.count; row++)
            if (row->series == series)
                text_print(script, "%.0f %g\n", row->points, row->value);
        text_print(script, "END\n");
        if (is_copy(results, series))
            text_print(script, "stats $series%d using 2 nooutput name 'copy%d'\n", series, series);
    }
    text_print(script, "%sset ylabel '%s'\nset title ", frame, quantities[results->measure]);
    gnuplot_quote(script, one_device ? results->series->device : "");
    text_print(script, "\n");
    print_ranges(results, script);
    for (int series = 0; series < results->series_count; series++) {
        char title[256];
        snprintf(title, sizeof title, one_device ? "%s" : "%s, %s",
                 is_copy(results, series) ? "copy (median)" : results->series[series].label,
                 results->series[series].device);
        text_print(script, "%s $series%d ", series ? "," : "plot", series);
        if (is_copy(results, series))
            text_print(script, "using 1:(copy%d_median) ", series);
        print_style(results, series, script);
        text_print(script, " title ");
        gnuplot_quote(script, title);
    }
    text_print(script, "\n");
}

bool plot_draw(char *const *paths, int count, const char *output, Error *error) {
    Results results = {0};
    Text script = {0};
    bool ok = gnuplot_set_terminal(&script, output, error);
    for (int i = 0; ok && i < count; i++)
        ok = results_read(&results, paths[i], error);
    if (ok)
        print_script(&results, &script);
    ok = ok && gnuplot_run(&script, output, error);
    text_free(&script);
    results_free(&results);
    return ok;
}
