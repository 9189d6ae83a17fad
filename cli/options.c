#include "cli/options.h"

#include "base/file.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *value, *help;
} table[OPTIONS] = {
    [OPTION_DEVICE] = {"device", "ID",
                       "as 'honefft devices' lists it (default: the best GPU, else a CPU)"},
    [OPTION_WISDOM] = {"wisdom", "DIR", "the wisdom folder to search first, and to write to"},
    [OPTION_NO_WISDOM] = {"no-wisdom", NULL, "use the built-in heuristic alone"},
    [OPTION_MAX_SHARED] = {"max-shared", "SIZE",
                           "plan as if a block had this much shared memory, such as 32K"},
    [OPTION_MAX_THREADS] = {"max-threads", "N", "plan as if a block had this many threads"},
    [OPTION_MAX_WORKSPACE] = {"max-workspace", "SIZE",
                              "use at most this much workspace, such as 64M"},
    [OPTION_FILE] = {"file", "FILE", "also -f: read problems, one a line; '-' is standard input"},
    [OPTION_PRESET] = {"preset", "NAME", "add a built-in list; 'honefft tune --help' names them"},
    [OPTION_SHARD] = {"shard", "I/N", "take every Nth problem, starting with number I (from 0)"},
    [OPTION_BUDGET] = {"budget", "TIME",
                       "for each problem, such as 500ms, 5s or 2m (default 4.5s)"},
    [OPTION_TOTAL_BUDGET] = {"total-budget", "TIME", "spread this time over the whole list"},
    [OPTION_FORCE] = {"force", NULL, "tune problems that already have an entry too"},
    [OPTION_TRACE] = {"trace", "FILE",
                      "write every candidate with its knobs, time and error as CSV"},
    [OPTION_JSON] = {"json", NULL, "print one JSON object"},
    [OPTION_SOURCE] = {"source", NULL, "print the kernels"},
    [OPTION_RANDOM_RECIPES] = {"random-recipes", "N",
                               "also check N random legal recipes for each problem"},
    [OPTION_SEED] = {"seed", "N", "for those recipes (default 0)"},
    [OPTION_CSV] = {"csv", "FILE", "also write the results as CSV"},
    [OPTION_AGAINST] = {"against", "PEERS", "what else to time, of cufft,vkfft,clfft,window"},
    [OPTION_BASELINE] = {"baseline", "CSV",
                         "fail if a problem has become slower than in this earlier run"},
    [OPTION_SPECTRUM] = {"spectrum", "FILE", "the raw file that conv and rconv multiply by"},
    [OPTION_KIND] = {"kind", "PLOT", "throughput, speedup, tuning, error or candidates"},
    [OPTION_OUTPUT] = {"output", "FILE",
                       "also -o: a .png, .svg or .pdf, a .gp script, or an .html report"},
    [OPTION_HELP] = {"help", NULL, "also -h: show this text"},
};

typedef struct {
    const char *suffix;
    double factor;
} Unit;

static const Unit sizes[] = {{"", 1},         {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10},
                             {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20},  {"mib", 0x1p20},
                             {"g", 0x1p30},   {"gb", 0x1p30}, {"gib", 0x1p30}, {NULL, 0}};
static const Unit times[] = {{"", 1},     {"ms", 1e-3}, {"s", 1}, {"m", 60},
                             {"min", 60}, {"h", 3600},  {NULL, 0}};

static bool parse_quantity(const char *text, const Unit *unit, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    while (unit->suffix && strcasecmp(end + strspn(end, " "), unit->suffix) != 0)
        unit++;
    *value *= unit->factor;
    return end > text && unit->suffix && *value >= 0 && *value < 1e15;
}

static bool parse_shard(const char *text, Options *options) {
    return text_scan_integer(&text, &options->shard) && *text == '/' &&
           text_to_integer(text + 1, &options->shards) && options->shard < options->shards;
}

static bool apply(Options *options, Option option, const char *text) {
    double size = 0;
    int64_t count = 0;
    bool ok = true;
    switch (option) {
    case OPTION_WISDOM:
        text_extend(options->wisdom, sizeof options->wisdom, "%s%s", *options->wisdom ? ":" : "",
                    text);
        options->plan.wisdom = options->wisdom;
        return *text && *text != ':';
    case OPTION_NO_WISDOM: return options->plan.no_wisdom = true;
    case OPTION_MAX_SHARED:
        ok = parse_quantity(text, sizes, &size) && size >= 1;
        options->plan.max_shared = ok ? (int)fmin(size, INT_MAX) : 0;
        return ok;
    case OPTION_MAX_THREADS:
        ok = text_to_integer(text, &count) && count;
        options->plan.max_threads = (int)(count < INT_MAX ? count : INT_MAX);
        return ok;
    case OPTION_MAX_WORKSPACE:
        ok = parse_quantity(text, sizes, &size);
        options->plan.max_workspace = ok ? (size_t)fmax(size, 1) : 0;
        return ok;
    case OPTION_FILE:
    case OPTION_PRESET:
        ok = options->list_count < MAX_LISTS;
        if (ok)
            options->lists[options->list_count++] = (List){text, option == OPTION_PRESET};
        return ok;
    case OPTION_SHARD: return parse_shard(text, options);
    case OPTION_BUDGET: return parse_quantity(text, times, &options->budget) && options->budget > 0;
    case OPTION_TOTAL_BUDGET:
        return parse_quantity(text, times, &options->total_budget) && options->total_budget > 0;
    case OPTION_RANDOM_RECIPES: return text_to_integer(text, &options->random_recipes);
    case OPTION_SEED: return text_to_integer(text, &options->seed);
    default: return true;
    }
}

static bool spares_inputs(const Options *options, Error *error) {
    const char *csv = options->value[OPTION_CSV];
    const char *baseline = options->value[OPTION_BASELINE];
    for (int i = 0; csv && i < options->list_count; i++)
        if (!options->lists[i].preset && file_same(options->lists[i].name, csv))
            return FAIL(error, HONE_INVALID, "--csv would overwrite the list %s",
                        options->lists[i].name);
    return !csv || !baseline || !file_same(baseline, csv) ||
           FAIL(error, HONE_INVALID, "--csv would overwrite the baseline");
}

bool options_parse(Options *options, int argc, char **argv, unsigned allowed, Error *error) {
    enum { FIRST = 256 };
    struct option longs[OPTIONS + 1] = {{0}};
    for (int i = 0; i < OPTIONS; i++)
        longs[i] = (struct option){table[i].name, table[i].value ? required_argument : no_argument,
                                   NULL, FIRST + i};
    options->shards = 1;
    opterr = optind = 0;
    for (int code; (code = getopt_long(argc, argv, ":f:o:h", longs, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return FAIL(
                error, HONE_INVALID, code == '?' ? "unknown option '%s'" : "%s needs a value",
                optopt && optopt < FIRST ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1]);
        Option option = code == 'f'   ? OPTION_FILE
                        : code == 'o' ? OPTION_OUTPUT
                        : code == 'h' ? OPTION_HELP
                                      : (Option)(code - FIRST);
        options->value[option] = optarg ? optarg : "";
        if (!((allowed | WITH(HELP)) >> option & 1))
            return FAIL(error, HONE_INVALID, "--%s does not apply to %s", table[option].name,
                        *argv);
        if (!apply(options, option, options->value[option]))
            return FAIL(error, HONE_INVALID, "'%s' is no value for --%s %s (%s)", optarg,
                        table[option].name, table[option].value, table[option].help);
    }
    options->operands = argv + optind;
    options->operand_count = argc - optind;
    return spares_inputs(options, error);
}

void options_print_help(unsigned allowed) {
    for (int i = 0; i < OPTIONS; i++)
        if ((allowed | WITH(HELP)) >> i & 1)
            printf("  --%s %-*s %s\n", table[i].name, 18 - (int)strlen(table[i].name),
                   table[i].value ? table[i].value : "", table[i].help);
}

bool options_open_device(const Options *options, Device *device, Error *error) {
    return device_find(device, options->drivers, options->value[OPTION_DEVICE], error) &&
           device->driver->open(device, error);
}
