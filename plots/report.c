#include "plots/report.h"

#include "plots/gnuplot.h"
#include "plots/script.h"

#include <math.h>
#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>honefft report</title>\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 "
    "1em;\n"
    "       color: #1a1a1a; background: white }\n"
    "img { width: 100%; height: auto }\n"
    "div { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .15em .8em; text-align: right; border-bottom: 1px solid #ddd }\n"
    "th { border-color: #666 }\n"
    "th:first-child, td:first-child, .name { text-align: left }\n"
    "strong { color: #a63f00 }\n"
    "</style>\n<h1>honefft report</h1>\n";

static const char method[] =
    "<h2>Method</h2>\n<ul>\n"
    "<li>All libraries ran in one process, on the same buffers and layout, and each one's "
    "output was checked.\n"
    "<li>A time is the mean of 9 to 41 interleaved samples between device events, with outliers "
    "pulled in and the input restored before each. On a GPU, a sample below 64 MiB has 8 "
    "executions.\n"
    "<li>Each peer competes with the fastest of its settings. A problem that it cannot do is "
    "left out of its mean.\n"
    "<li><i>honefft-default</i> is honefft without wisdom. <i>copy</i> moves as many bytes as "
    "the transform must.\n</ul>\n";

/* Whatever could be markup becomes a character reference. */
static void print_text(Text *page, const char *text) {
    for (; *text; text++)
        text_print(page, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
}

/* As an image, a picture can run no script and share no name with the others. */
static void print_picture(Text *page, const Text *picture, const char *description) {
    text_print(page, "<img alt=\"");
    print_text(page, description);
    text_print(page, "\" src=\"data:image/svg+xml,");
    for (const char *at = text_string(picture); *at; at++)
        text_print(page, *at < ' ' || *at > '~' || strchr("%#<>&\"", *at) ? "%%%02X" : "%c",
                   (unsigned char)*at);
    text_print(page, "\">\n");
}

static bool print_figure(const Figure *figure, const Results *results, Text *page, Error *error) {
    const FigureType *type = &figure_types[figure->kind];
    Text script = {0};
    Text picture = {0};
    gnuplot_set_terminal(&script, ".svg");
    script_print(figure, results, &script);
    bool ok = gnuplot_run(&script, &picture, error);
    text_print(page, "<h2>%s</h2>\n<p>%s</p>\n", type->heading, type->caption);
    print_picture(page, &picture, type->quantity);
    text_free(&script);
    text_free(&picture);
    return ok;
}

static void print_ratio(Text *page, double ratio) {
    text_print(page, ratio < 0.995 ? "<td><strong>%.2f</strong>" : "<td>%.2f", ratio);
}

static void print_summary(const Figure *speedups, Text *page) {
    text_print(page,
               "<h2>Speed-up over each peer</h2>\n<div><table>\n<tr><th>device<th class=name>peer"
               "<th>problems<th>geometric mean<th>worst<th>best\n");
    for (const Series *series = speedups->series; series < speedups->series + speedups->count;
         series++) {
        double worst = HUGE_VAL;
        double best = 0;
        for (const Dot *dot = series->items; dot < series->items + series->count; dot++) {
            worst = fmin(worst, dot->value);
            best = fmax(best, dot->value);
        }
        text_print(page, "<tr><td>");
        print_text(page, series->device);
        text_print(page, "<td class=name>");
        print_text(page, series->label);
        text_print(page, "<td>%zu", series->count);
        print_ratio(page, series_geometric_mean(series));
        print_ratio(page, worst);
        print_ratio(page, best);
        text_print(page, "\n");
    }
    text_print(page, "</table></div>\n");
}

/* The columns of a device's table: our own, and then the peers that it has. */
static int list_columns(const Figure *speedups, const char *device, const char **labels) {
    int count = 0;
    labels[count++] = "honefft";
    labels[count++] = "honefft-default";
    labels[count++] = "copy";
    for (int i = 0; i < speedups->count; i++)
        if (speedups->series[i].device == device)
            labels[count++] = speedups->series[i].label;
    return count;
}

static void print_row(Group group, const char **labels, int count, Text *page) {
    const Result *own = group_find(group, *labels);
    double fastest = HUGE_VAL;
    text_print(page, "<tr><td>");
    print_text(page, group.first->problem);
    for (int i = 0; i < count; i++) {
        const Result *row = group_find(group, labels[i]);
        text_print(page, row ? "<td>%.2f" : "<td>&ndash;", row ? row->time_us : 0);
        fastest = row && results_is_peer(labels[i]) ? fmin(fastest, row->time_us) : fastest;
    }
    if (own && fastest < HUGE_VAL)
        print_ratio(page, fastest / own->time_us);
    else
        text_print(page, "<td>&ndash;");
    text_print(page, "\n");
}

/* One table for each device in each file. */
static void print_tables(const Results *results, const Figure *speedups, Text *page) {
    const char *labels[3 + MAX_SERIES];
    const Result *previous = NULL;
    int count = 0;
    for (Group group = {0}; results_next(results, SOURCE_BENCH, &group); previous = group.first) {
        const Result *row = group.first;
        if (!previous || previous->device != row->device || previous->file != row->file) {
            count = list_columns(speedups, row->device, labels);
            text_print(page, "%s<h2>Times on ", previous ? "</table></div>\n" : "");
            print_text(page, row->device);
            text_print(page, "</h2>\n<p>In microseconds%s",
                       *row->driver ? ", with the driver " : "");
            print_text(page, row->driver);
            text_print(
                page,
                ". The speed-up is over the fastest peer.</p>\n<div><table>\n<tr><th>problem");
            for (int i = 0; i < count; i++) {
                text_print(page, "<th>");
                print_text(page, labels[i]);
            }
            text_print(page, "<th>speed-up\n");
        }
        print_row(group, labels, count, page);
    }
    text_print(page, "</table></div>\n%s", method);
}

bool report_print(const Results *results, Text *page, Error *error) {
    Figure figures[FIGURES] = {{0}};
    bool ok = true;
    for (FigureKind kind = 0; ok && kind < FIGURES; kind++)
        ok = figure_make(&figures[kind], results, kind, error);
    text_print(page, "%s", head);
    if (ok && figures[FIGURE_SPEEDUP].count)
        print_summary(&figures[FIGURE_SPEEDUP], page);
    for (FigureKind kind = 0; ok && kind < FIGURES; kind++)
        ok = !figures[kind].count || print_figure(&figures[kind], results, page, error);
    if (ok && results->has[SOURCE_BENCH])
        print_tables(results, &figures[FIGURE_SPEEDUP], page);
    text_print(page, "</html>\n");
    for (FigureKind kind = 0; kind < FIGURES; kind++)
        figure_free(&figures[kind]);
    return ok;
}
