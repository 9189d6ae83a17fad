/* The shipped CUDA recipes as plans borrow them, which the tuner has not validated: at another
 * batch, in the other direction or placement, and with callbacks.
 *
 *     shipped_recipes DEVICE FIRST STEP POINTS
 *
 * Takes every STEPth entry whose transform has at most POINTS points, and cuts its batch to about
 * that many. The cache and a pipeline's lag shrink with it, so that the data still streams. Each
 * case follows from FIRST and the entry's number. */
#include "base/array.h"
#include "engine/plan/accommodate.h"
#include "engine/plan/similar.h"
#include "tests/cases.h"
#include "tuner/upkeep.h"
#include "wisdom/document.h"

#include <stdio.h>

enum { FIRST, STEP, POINTS, NUMBERS };

/* The entry's problem at a smaller batch, and perhaps turned round or moved. */
static bool draw_relative(const Entry *entry, int64_t points, Random *random, Request *request) {
    Request given;
    if (!spelling_parse_given(entry->problem, &given, NULL))
        return false;
    given.inplace ^= random_chance(random, 0.3);
    if (!request_complete(&given, request, NULL) || request_points(request) > points)
        return false;
    int64_t batch = points / request_points(request);
    request->batch = integer_min(request->batch, 2 + batch - random_below(random, 1 + batch / 4));
    if (kind_convolves(request->kind) || random_chance(random, 0.5))
        return true;
    Problem problem = problem_normalise(request);
    Problem opposite = problem_opposite(&problem);
    given = problem_request(&opposite);
    return request_complete(&given, request, NULL);
}

static void check_entry(Sweep *sweep, const Entry *entry, int64_t points, Random *random) {
    static Lowered lowered;
    Request tuned;
    Request request;
    Error error;
    if (!upkeep_lower(&sweep->device, entry, &tuned, &lowered, &error)) {
        sweep_count(sweep, false, &error);
        return;
    }
    if (!draw_relative(entry, points, random, &request))
        return;
    Problem lender = lowered.problem;
    Recipe recipe = lowered.recipe;
    Limits limits = lowered.limits;
    limits.cache = limits.cache * request.batch / tuned.batch;
    recipe.lag_kib = (int)integer_cover(recipe.lag_kib * request.batch, tuned.batch);

    Callbacks drawn;
    callbacks_draw(&drawn, &request, random);
    const Callbacks *callbacks = random_chance(random, 0.5) ? &drawn : NULL;
    Problem problem = problem_normalise(&request);
    bool ok = !callbacks || problem_attach(&problem, &request, &callbacks->options, &error);
    /* A plan, too, passes over a recipe that is illegal for its problem. */
    if (ok && !(similar_adapt(&problem, &lender, &recipe) &&
                lower_recipe(&lowered, &problem, &recipe, &limits, &error)))
        return;
    ok = ok && accommodate_callback(&lowered, &error) &&
         cases_check_lowered(&sweep->device, &request, &lowered, callbacks, &sweep->difference,
                             &error);
    if (!sweep_count(sweep, ok, &error))
        printf("  from the entry for %s\n", entry->problem);
}

int main(int argc, char **argv) {
    static const char *const files[] = {
        SOURCE_FOLDER "/share/honefft/wisdom/cuda-nvidia-h100-80gb-hbm3.json",
        SOURCE_FOLDER "/share/honefft/wisdom/cuda-nvidia-h200.json"};
    int64_t numbers[NUMBERS];
    Sweep sweep;
    if (!sweep_open(&sweep, argc, argv, numbers, NUMBERS, "DEVICE FIRST STEP POINTS"))
        return 2;
    for (int i = 0; i < COUNT(files); i++) {
        Document document = {0};
        Error error;
        if (!document_read(&document, files[i], &error))
            sweep_count(&sweep, false, &error);
        for (size_t row = 0; row < document.rows.count; row++) {
            Random random = {(uint64_t)numbers[FIRST] * 104729 + row * 7919};
            if (((int64_t)row + numbers[FIRST]) % numbers[STEP] == 0)
                check_entry(&sweep, &document.rows.items[row].entry, numbers[POINTS], &random);
        }
        document_free(&document);
    }
    return sweep_close(&sweep);
}
