#include "plots/script.h"

#include "plots/gnuplot.h"

#include <math.h>
#include <stdio.h>

enum { MAX_NAMED_PROBLEMS = 30 };

static const struct {
    const char *name, *text;
} styles[] = {
#include "plots.inc"
};

static bool has_one_device(const Figure *figure) {
    for (int i = 1; i < figure->count; i++)
        if (figure->series[i].device != figure->series->device)
            return false;
    return true;
}

static void print_name(const Figure *figure, const Series *series, Text *script) {
    char name[256];
    snprintf(name, sizeof name, "%s", series->label);
    if (figure->kind == FIGURE_TUNING)
        snprintf(name, sizeof name, "wisdom");
    if (!has_one_device(figure))
        text_extend(name, sizeof name, ", %s", series->device);
    if (figure->kind == FIGURE_SPEEDUP || figure->kind == FIGURE_TUNING)
        text_extend(name, sizeof name, ": %.2fx in geometric mean", series_geometric_mean(series));
    gnuplot_quote(script, name);
}

static void print_series(const Figure *figure, Text *script) {
    bool across = figure->kind == FIGURE_CANDIDATES; /* so that the problems' names can be read */
    size_t points = 0;
    int guides = 0;
    text_print(script, "$data << END\n");
    for (const Series *series = figure->series; series < figure->series + figure->count; series++) {
        for (const Dot *dot = series->items; dot < series->items + series->count; dot++)
            text_print(script, "%.8g %.8g\n", across ? dot->value : dot->place,
                       across ? dot->place : dot->value);
        text_print(script, "\n\n");
        guides += series->guide;
        points += series->guide ? 0 : series->count;
    }
    text_print(script, "END\nguides = %d\npoints = %zu\narray names[%d]\n", guides, points,
               figure->count);
    for (int i = 0; i < figure->count; i++) {
        text_print(script, "names[%d] = ", i + 1);
        print_name(figure, &figure->series[i], script);
        text_print(script, "\n");
    }
}

/* Marks at round numbers, about evenly spread over the logarithm. */
static void print_ratio_axis(const Figure *figure, char axis, Text *script) {
    static const char *const marks[] = {
        "0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4, 1.6, 1.8, 2, 2.5",
        "0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20",
        "0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000"};
    double least = fmin(figure->least.value, 1) / 1.06;
    double most = fmax(figure->most.value, 1.1) * 1.06;
    int spread = least > 0.65 && most < 2.7 ? 0 : least > 0.08 && most < 25 ? 1 : 2;
    text_print(script,
               "set logscale %c\nset %crange [%g:%g]\nset %ctics (%s)\nset format %c '%%gx'\n",
               axis, axis, least, most, axis, marks[spread], axis);
    if (axis == 'y')
        text_print(script, "set arrow from graph 0, first 1 to graph 1, first 1 nohead lw 2 lc rgb "
                           "'#666666' back\n");
}

static void print_problem_axis(const Figure *figure, const Results *results, Text *script) {
    double count = round(figure->most.place);
    text_print(script, "set yrange [%g:0.4]\n", count + 0.6);
    if (count > MAX_NAMED_PROBLEMS) {
        text_print(script, "set ylabel 'problem, from the shortest transform'\n");
        return;
    }
    int number = 0;
    text_print(script, "set ytics ()\n");
    for (Group group = {0}; results_next(results, SOURCE_TRACE, &group);) {
        char name[48];
        snprintf(name, sizeof name, "%s", group.first->problem);
        text_print(script, "set ytics add (");
        gnuplot_quote(script, name);
        text_print(script, " %d)\n", ++number);
    }
}

static void print_size_axis(const Figure *figure, Text *script) {
    int step = (int)ceil(log2(figure->most.place / figure->least.place) / 12 + 0.01);
    text_print(
        script,
        "set logscale x 2\nset format x '%%.0b%%B'\nset xlabel 'size (points in one transform)'\n"
        "set xrange [%g:%g]\nset xtics 1, %d\n",
        figure->least.place / 1.5, figure->most.place * 1.5, 1 << step);
}

void script_print(const Figure *figure, const Results *results, Text *script) {
    const FigureType *type = &figure_types[figure->kind];
    char axis = figure->kind == FIGURE_CANDIDATES ? 'x' : 'y';
    print_series(figure, script);
    text_print(script, "set termoption noenhanced\nset title ");
    gnuplot_quote(script, has_one_device(figure) ? figure->series->device : "");
    text_print(script, "\nset %clabel ", axis);
    gnuplot_quote(script, type->quantity);
    text_print(script, "\n");
    if (axis == 'x')
        print_problem_axis(figure, results, script);
    else
        print_size_axis(figure, script);
    if (type->ratios)
        print_ratio_axis(figure, axis, script);
    else
        text_print(script, "set yrange [0:%g]\n", fmax(figure->most.value, 1e-3) * 1.08);
    text_print(script, "\n%s", styles->text);
}
