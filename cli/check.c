/* honefft check: a line for each problem and recipe. */
#include "cli/commands.h"

#include "base/csv.h"
#include "check/check.h"
#include "engine/plan.h"
#include "engine/plan/propose.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Options *options;
    Device device;
    Limits limits;
    Difference difference;
    Text csv;
    size_t passed, failed;
    Error last_failure;
} Checker;

typedef struct {
    const char *origin;
    const Recipe *recipe; /* NULL if there is no plan */
    int uploads;
    int64_t workspace_bytes;
    Accuracy accuracy;
} Line;

static void report(Checker *checker, const Request *request, Line line, const Error *failure) {
    Spelling problem = spelling_format(request);
    Accuracy limit = accuracy_limit(request);
    Text algorithms = {0};
    Text recipe = {0};
    printf("%-4s %-40s", failure ? "FAIL" : "ok", problem.text);
    if (line.recipe) {
        explain_algorithms(request, line.recipe, &algorithms);
        recipe_describe(line.recipe, &recipe);
        printf(
            " L2 %.1e (limit %.1e)  max %.1e (limit %.1e)  %s, %s, uploads %d, workspace %" PRId64,
            line.accuracy.l2, limit.l2, line.accuracy.max, limit.max, line.origin,
            text_string(&algorithms), line.uploads, line.workspace_bytes);
    }
    printf(!failure      ? "\n"
           : line.recipe ? ": %s [%s]\n"
                         : " %s\n",
           failure ? failure->message : "", text_string(&recipe));
    fflush(stdout);
    Text *csv = &checker->csv;
    csv_put(csv, problem.text, ',');
    csv_put(csv, checker->device.identity.name, ',');
    text_print(csv, "%s,%s,%.3g,%.3g,%.3g,%.3g,%s,%d,%" PRId64 ",", failure ? "fail" : "ok",
               line.origin, line.accuracy.l2, limit.l2, line.accuracy.max, limit.max,
               text_string(&algorithms), line.uploads, line.workspace_bytes);
    csv_put(csv, text_string(&recipe), ',');
    csv_put(csv, failure ? failure->message : "", '\n');
    text_free(&algorithms);
    text_free(&recipe);
    *(failure ? &checker->failed : &checker->passed) += 1;
    if (failure)
        checker->last_failure = *failure;
}

static void check_plan(Checker *checker, const Request *request) {
    hone_options options = checker->options->plan;
    options.caller_workspace = true;
    Plan *plan = NULL;
    Error error;
    Line line = {.origin = "", .accuracy = {nan(""), nan("")}};
    bool ok = plan_create(&plan, &checker->device, request, &options, &error);
    if (ok) {
        commands_warn(plan->decision.trouble);
        line = (Line){decision_origin_name(plan->info.origin),
                      &plan->recipe,
                      plan->info.uploads,
                      (int64_t)plan->info.workspace_bytes,
                      {0, 0}};
        ok = check_executable(&plan->executable, request, &checker->limits, &checker->difference,
                              &line.accuracy, &error);
    }
    report(checker, request, line, ok ? NULL : &error);
    plan_destroy(plan);
}

static void check_random(Checker *checker, const Request *request, Random *random) {
    Problem problem = problem_normalise(request);
    Lowered *lowered = malloc(sizeof *lowered);
    Executable executable = {0};
    Recipe recipe;
    Error error;
    Line line = {.origin = "random", .accuracy = {nan(""), nan("")}};
    bool ok = (lowered || FAIL_MEMORY(&error)) &&
              decision_check_size(&checker->device, request, &error) &&
              propose_random(&problem, &checker->limits, random, &recipe, lowered, &error);
    if (ok) {
        line = (Line){line.origin, &recipe, lowered->parts->program.axis_uploads,
                      lowered->workspace_bytes, line.accuracy};
        ok = executable_load(&executable, &checker->device, lowered, (Stores){0}, &error) &&
             check_executable(&executable, request, &checker->limits, &checker->difference,
                              &line.accuracy, &error);
    }
    report(checker, request, line, ok ? NULL : &error);
    executable_free(&executable);
    free(lowered);
}

static bool check_all(Checker *checker, const Problems *problems, Error *error) {
    const Options *options = checker->options;
    const char *path = options->value[OPTION_CSV];
    text_print(&checker->csv, "problem,device,status,origin,error,error_limit,max_error,max_error_"
                              "limit,algorithms,uploads,"
                              "workspace_bytes,recipe,reason\n");
    for (size_t i = 0; i < problems->count; i++) {
        const Request *request = &problems->items[i];
        Spelling name = spelling_format(request);
        /* A problem's recipes do not depend on the list that it stands in. */
        Random random = {text_hash((uint64_t)options->seed, name.text, strlen(name.text))};
        check_plan(checker, request);
        for (int64_t turn = 0; turn < options->random_recipes; turn++)
            check_random(checker, request, &random);
        /* Often at first, so that a bad path shows at once. */
        if (((i & (i + 1)) == 0 || i % 256 == 0) && !csv_save(&checker->csv, path, error))
            return false;
    }
    printf("%zu passed, %zu failed\n", checker->passed, checker->failed);
    return csv_save(&checker->csv, path, error) &&
           (!checker->failed ||
            FAIL(error, HONE_WRONG_RESULT, "%zu of %zu checks failed, the last with: %s",
                 checker->failed, checker->passed + checker->failed,
                 checker->last_failure.message));
}

bool command_check(const Options *options, Error *error) {
    Checker checker = {.options = options};
    Problems problems = {0};
    bool ok = problems_collect(&problems, options, 0, false, error) &&
              options_open_device(options, &checker.device, error);
    if (ok) {
        ok = decision_limits(&checker.device, &options->plan, &checker.limits, error) &&
             check_all(&checker, &problems, error);
        difference_free(&checker.difference);
        checker.device.driver->close(&checker.device);
    }
    text_free(&checker.csv);
    problems_free(&problems);
    return ok;
}
