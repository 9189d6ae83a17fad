/* The table of commands, and those that only hand their options on. */
#include "cli/commands.h"

#include "base/array.h"
#include "cli/presets.h"
#include "plots/plot.h"
#include "tuner/cores.h"
#include "tuner/tuner.h"
#include "wisdom/shelf.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    LIMITS = WITH(DEVICE) | WITH(WISDOM) | WITH(NO_WISDOM) | WITH(MAX_SHARED) | WITH(MAX_THREADS),
    PLANS = LIMITS | WITH(MAX_WORKSPACE),
    LISTS = WITH(FILE) | WITH(PRESET) | WITH(SHARD),
    MANY = 1 << 30
};

static const struct {
    const char *name, *operands, *summary, *examples;
    Command *run;
    int least, most; /* operands */
    unsigned options;
} commands[] = {
    {"devices", "", "list the devices, with their limits and wisdom files", "\n--device cuda:0",
     command_devices, 0, 0, LIMITS},
    {"tune", "PROBLEM...", "search for the fastest recipes and store them",
     "r2c:96x96x96 c2c:1000..1024:batch=512 --budget 10s\n--preset quick\n-f misses.txt --wisdom "
     "wisdom",
     command_tune, 0, MANY,
     (LIMITS & ~WITH(NO_WISDOM)) | LISTS | WITH(BUDGET) | WITH(TOTAL_BUDGET) | WITH(FORCE) |
         WITH(TRACE)},
    {"explain", "PROBLEM", "show the recipe that a plan would take, and why",
     "c2c:128x128:batch=4096\ndct2:1000:f64 --json", command_explain, 1, 1,
     PLANS | WITH(JSON) | WITH(SOURCE)},
    {"check", "PROBLEM...", "test results against a reference on the host",
     "r2c:2..512:batch=3 --random-recipes 2\n--preset quick --csv check.csv", command_check, 0,
     MANY, PLANS | LISTS | WITH(CSV) | WITH(RANDOM_RECIPES) | WITH(SEED)},
    {"run", "PROBLEM IN OUT", "transform a raw file of native numbers",
     "r2c:512x512 image.f32 spectrum.f32\nrconv:4096:norm=n in.f32 out.f32 --spectrum filter.f32",
     command_run, 3, 3, PLANS | WITH(SPECTRUM)},
    {"bench", "PROBLEM...", "time tuned and untuned plans, a copy, and other libraries",
     "-f sizes.txt --against cufft --csv results.csv\n--baseline results.csv", command_bench, 0,
     MANY, PLANS | LISTS | WITH(CSV) | WITH(AGAINST) | WITH(BASELINE)},
    {"plot", "CSV... -o FILE", "draw the results of benchmarks, checks or tuning",
     "h100.csv h200.csv -o speedup.png --kind speedup\nresults.csv check.csv trace.csv -o "
     "report.html",
     command_plot, 1, MANY, WITH(OUTPUT) | WITH(KIND)},
    {"wisdom", "list | merge DIR_OR_FILE... | verify | compile | remove PROBLEM...",
     "look after stored wisdom", "list\nmerge shard-0 shard-1 --wisdom all", command_wisdom, 1,
     MANY, WITH(DEVICE) | WITH(WISDOM) | LISTS},
};

void commands_warn(const char *trouble) {
    if (*trouble)
        fprintf(stderr, "honefft: warning: %s\n", trouble);
}

static bool print_wisdom_file(const Document *document, const char *source, const char *reason,
                              void *found) {
    if (document)
        printf("  wisdom: %s (%zu entries)\n", source, document->rows.count);
    else if (source)
        commands_warn(reason);
    *(bool *)found |= document != NULL;
    return false;
}

static bool print_device(const Device *device, const Folders *folders, Error *error) {
    const Limits *limits = &device->limits;
    Cores cores;
    if (!cores_near(device, false, &cores, error))
        return false;
    printf("%s:%d  %s (%s, %s)\n", device->driver->name, device->index, device->identity.name,
           device->gpu ? "GPU" : "not a GPU", device->identity.architecture);
    printf("  %d compute units, %lld MiB of memory, %d KiB of shared memory and %d threads a "
           "block, %s\n",
           limits->units, (long long)device->memory >> 20, limits->shared >> 10, limits->threads,
           limits->f64 ? "f64" : "no f64");
    printf("  driver: %s; compiler: %s; nearby CPU cores: %s\n", device->driver_version,
           device->compiler, cores.list);
    bool found = false;
    if (!shelf_visit(folders, &device->identity, print_wisdom_file, &found, error))
        return false;
    char path[PATH_MAX];
    folder_path(folders_at(folders, 0), &device->identity, false, path);
    if (!found)
        printf("  wisdom: %s (none yet)\n", path);
    return true;
}

bool command_devices(const Options *options, Error *error) {
    const char *id = options->value[OPTION_DEVICE];
    Folders folders;
    Device chosen;
    bool ok = folders_list(&folders, options->plan.wisdom, error) &&
              device_find(&chosen, options->drivers, id, error);
    for (const Driver *const *driver = options->drivers; ok && *driver; driver++)
        for (int i = 0, count = (*driver)->count(); ok && i < count; i++) {
            Device device;
            if (!id || (*driver == chosen.driver && i == chosen.index))
                ok = device_describe(&device, *driver, i, error) &&
                     print_device(&device, &folders, error);
        }
    if (ok && !id)
        printf("The default is %s:%d.\n", chosen.driver->name, chosen.index);
    folders_free(&folders);
    return ok;
}

bool command_tune(const Options *options, Error *error) {
    Tuning tuning = {.drivers = options->drivers,
                     .device = options->value[OPTION_DEVICE],
                     .options = options->plan,
                     .budget = options->budget,
                     .total_budget = options->total_budget,
                     .force = options->value[OPTION_FORCE],
                     .trace = options->value[OPTION_TRACE]};
    Problems problems = {0};
    bool ok = problems_collect(&problems, options, 0, true, error) &&
              tuner_run(&tuning, problems.items, problems.count, error);
    problems_free(&problems);
    return ok;
}

bool command_plot(const Options *options, Error *error) {
    if (!options->value[OPTION_OUTPUT])
        return FAIL(error, HONE_INVALID, "name the picture with -o FILE");
    return plot_draw((const char *const *)options->operands, options->operand_count,
                     options->value[OPTION_KIND], options->value[OPTION_OUTPUT], error);
}

static void print_overview(FILE *stream) {
    fprintf(stream,
            "honefft %s: fast Fourier transforms on CUDA and OpenCL\n\nUsage: honefft COMMAND "
            "[OPTION]...\n\n",
            HONE_VERSION);
    for (int i = 0; i < COUNT(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fprintf(stream, "\nA problem is KIND:SHAPE[:FIELD]..., such as r2c:96x96x96 or "
                    "c2c:1024:f64:batch=512:inplace.\n"
                    "'honefft COMMAND --help' shows a command's options.\n"
                    "Exit status: 0 done; 1 a check, a device or a file failed; 2 a wrong call.\n");
}

static void print_examples(const char *command, const char *lines) {
    printf("\nExamples:\n");
    for (bool more = true; more; lines++) {
        int length = (int)strcspn(lines, "\n");
        printf("  honefft %s %.*s\n", command, length, lines);
        lines += length;
        more = *lines;
    }
}

static bool dispatch(int argc, char **argv, const Driver *const *drivers, Error *error) {
    int i = 0;
    while (i < COUNT(commands) && strcmp(*argv, commands[i].name) != 0)
        i++;
    if (i == COUNT(commands))
        return FAIL(error, HONE_INVALID, "unknown command '%s'; see 'honefft --help'", *argv);
    Options options = {.drivers = drivers};
    if (!options_parse(&options, argc, argv, commands[i].options, error))
        return false;
    if (options.value[OPTION_HELP]) {
        printf("Usage: honefft %s %s [OPTION]...\n\nTo %s.\n\n", *argv, commands[i].operands,
               commands[i].summary);
        options_print_help(commands[i].options);
        if (commands[i].run == command_tune)
            presets_print(options.budget > 0 ? options.budget : TUNER_DEFAULT_BUDGET);
        print_examples(*argv, commands[i].examples);
        return true;
    }
    if (options.operand_count < commands[i].least || options.operand_count > commands[i].most)
        return FAIL(error, HONE_INVALID, "usage: honefft %s %s", *argv, commands[i].operands);
    return commands[i].run(&options, error);
}

int commands_main(int argc, char **argv, const Driver *const *drivers) {
    static const char *const helps[] = {"--help", "-h", "help", NULL};
    Error error;
    bool ok = true;
    if (argc < 2) {
        print_overview(stderr);
        return 2;
    }
    if (text_find(argv[1], helps) >= 0)
        print_overview(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        printf("honefft %s\n", HONE_VERSION);
    else
        ok = dispatch(argc - 1, argv + 1, drivers, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = FAIL(&error, HONE_FILE_ERROR, "cannot write the output: %s", strerror(errno));
    if (!ok)
        fprintf(stderr, "honefft: %s\n", error.message);
    return ok ? 0 : error.status == HONE_INVALID ? 2 : 1;
}
