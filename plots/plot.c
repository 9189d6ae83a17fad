#include "plots/plot.h"

#include "base/file.h"
#include "plots/gnuplot.h"
#include "plots/report.h"
#include "plots/script.h"

#include <string.h>
#include <strings.h>

static bool choose_kind(const Results *results, const char *name, FigureKind *kind, Error *error) {
    if (!name &&
        results->has[SOURCE_BENCH] + results->has[SOURCE_CHECK] + results->has[SOURCE_TRACE] > 1)
        return FAIL(error, HONE_INVALID,
                    "benchmarks, checks and traces cannot share a plot: choose one with --kind, or "
                    "write an .html report");
    for (*kind = 0; *kind < FIGURES; ++*kind)
        if (name ? strcasecmp(name, figure_types[*kind].name) == 0
                 : results->has[figure_types[*kind].source])
            return true;
    return FAIL(error, HONE_INVALID,
                "there is no plot '%s': use throughput, speedup, tuning, error or candidates",
                name ? name : "");
}

static bool print_script(const Results *results, const char *name, Text *script, Error *error) {
    static const char *const needs[FIGURES] = {
        "the CSV file of 'honefft bench'",
        "a benchmark with a peer, from 'honefft bench --against'",
        "a benchmark with the rows 'honefft' and 'honefft-default'",
        "the CSV file of 'honefft check'", "the file of 'honefft tune --trace'"};
    FigureKind kind = 0;
    Figure figure = {0};
    bool ok = choose_kind(results, name, &kind, error) &&
              figure_make(&figure, results, kind, error) &&
              (figure.count || FAIL(error, HONE_FILE_ERROR, "the plot '%s' needs %s",
                                    figure_types[kind].name, needs[kind]));
    if (ok)
        script_print(&figure, results, script);
    figure_free(&figure);
    return ok;
}

bool plot_draw(const char *const *paths, int count, const char *kind, const char *output,
               Error *error) {
    const char *extension = strrchr(output, '.') ? strrchr(output, '.') : "";
    bool report = strcasecmp(extension, ".html") == 0;
    Text script = {0};
    Text picture = {0};
    bool drawn = gnuplot_set_terminal(&script, extension);
    Results results = {0};
    bool ok =
        (drawn || report || strcasecmp(extension, ".gp") == 0 ||
         FAIL(error, HONE_INVALID,
              "the name of the plot must end in .png, .svg, .pdf, .gp or .html: %s", output)) &&
        (!(report && kind) ||
         FAIL(error, HONE_INVALID, "a report has every plot, so it takes no --kind")) &&
        results_read(&results, paths, count, error) &&
        (report ? report_print(&results, &picture, error)
                : print_script(&results, kind, drawn ? &script : &picture, error)) &&
        (!drawn || gnuplot_run(&script, &picture, error)) &&
        (!picture.failed || FAIL_MEMORY(error)) &&
        file_replace(output, picture.data, picture.length, error);
    text_free(&script);
    text_free(&picture);
    results_free(&results);
    return ok;
}
