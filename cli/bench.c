/* honefft bench. The operands are one suite, and each list is another. */
#include "cli/commands.h"

#include "bench/baseline.h"
#include "bench/bench.h"

static bool collect_suites(const Options *options, Problems *lists, Suite *suites, int *count,
                           Error *error) {
    bool ok = true;
    for (int i = options->operand_count || !options->list_count ? -1 : 0;
         ok && i < options->list_count; i++) {
        Options one = *options;
        Problems *list = &lists[*count];
        one.operand_count = i < 0 ? options->operand_count : 0;
        one.list_count = i >= 0;
        one.lists[0] = i < 0 ? (List){.name = "the problems named"} : options->lists[i];
        ok = problems_collect(list, &one, 0, false, error);
        suites[(*count)++] = (Suite){one.lists->name, list->items, list->count};
    }
    return ok;
}

/* The problems that the baseline has for the device. */
static bool collect_baseline(const Options *options, const Bench *bench, Problems *list,
                             Suite *suite, Error *error) {
    for (Group group = {0}; results_next(bench->baseline, SOURCE_BENCH, &group);)
        if (baseline_is_of(group.first, bench->device) &&
            !problems_add(list, group.first->problem, error))
            return false;
    problems_keep_shard(list, options);
    *suite = (Suite){"the baseline's problems", list->items, list->count};
    return true;
}

bool command_bench(const Options *options, Error *error) {
    const char *old = options->value[OPTION_BASELINE];
    bool from_baseline = old && !options->operand_count && !options->list_count;
    Results baseline = {0};
    Device device;
    Bench bench = {&device, options->plan, options->value[OPTION_AGAINST],
                   options->value[OPTION_CSV], old ? &baseline : NULL};
    Problems lists[1 + MAX_LISTS] = {{0}};
    Suite suites[1 + MAX_LISTS];
    int count = from_baseline;
    bool ok = (!old || results_read(&baseline, &old, 1, error)) &&
              (from_baseline || collect_suites(options, lists, suites, &count, error)) &&
              options_open_device(options, &device, error);
    if (ok) {
        ok = (!from_baseline || collect_baseline(options, &bench, lists, suites, error)) &&
             bench_run(&bench, suites, count, error);
        device.driver->close(&device);
    }
    while (count--)
        problems_free(&lists[count]);
    results_free(&baseline);
    return ok;
}
