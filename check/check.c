#include "check/check.h"

#include "base/parallel.h"
#include "check/inspection.h"
#include "engine/plan/propose.h"

#include <math.h>
#include <stdlib.h>

enum { WANTED_VALUES = 4096 };

/* Above this size, the second copy of the output that the test of independence takes
 * is too much. */
#define INDEPENDENCE_BYTES ((size_t)1 << 30)

/* A long transform that is cropped to a few values would take too many turns. */
bool check_wants_more(const Tally *tally, int64_t points) {
    return tally->numbers < WANTED_VALUES && points < 1024L * WANTED_VALUES;
}

static bool check_on_host(Trial *trial, const Executable *executable, Accuracy *accuracy,
                          Error *error) {
    Random random = {2};
    Tally tally = {0};
    for (int64_t points = 0; check_wants_more(&tally, points);
         points += request_points(&trial->request))
        if (!trial_draw(trial, &random, error) || !trial_send(trial, error) ||
            !trial_run(trial, executable, error) || !trial_fetch(trial, &tally, error))
            return false;
    *accuracy = accuracy_of(&tally);
    return accuracy_check(*accuracy, &trial->request, error);
}

/* Other radices and smaller tiles, so that the two recipes share no kernel and
 * few index patterns. */
static bool load_second(Executable *second, const Trial *trial, const Limits *limits,
                        Error *error) {
    Problem problem = problem_normalise(&trial->request);
    Lowered *lowered = malloc(sizeof *lowered);
    Recipe recipe;
    Choices choices = {
        .whole = {[CHOICE_TILE] = 2, [CHOICE_RUN] = 2, [CHOICE_RADIX] = 2, [CHOICE_PRIME] = 1}};
    bool ok = (lowered || FAIL_MEMORY(error)) &&
              (propose_recipe(&problem, limits, &choices, &recipe, lowered, NULL) ||
               propose_random(&problem, limits, &(Random){3}, &recipe, lowered, error)) &&
              executable_load(second, trial->device, lowered, (Stores){0}, error);
    free(lowered);
    return ok;
}

static bool check_sampled(const Executable *executable, const Request *request,
                          const Limits *limits, Difference *difference, Accuracy *accuracy,
                          Error *error) {
    Course course;
    Executable second = {0};
    Accuracy apart;
    bool ok = course_open(&course, executable->device, request, (Scope){.effort = EFFORT_THOROUGH},
                          difference, error) &&
              course_check(&course, executable, true, accuracy, error) &&
              load_second(&second, &course.trial, limits, error) &&
              (course_compare(&course, &second, &apart, error) ||
               FAIL_IN(error, "against a second recipe"));
    executable_free(&second);
    if (ok && course.trial.bytes[SIDE_OUTPUT] <= INDEPENDENCE_BYTES && request->batch > 1)
        ok = course_check(&course, executable, false, accuracy, error) &&
             trial_fetch(&course.trial, NULL, error) &&
             inspection_check_independence(&course.trial, executable, error);
    course_close(&course);
    return ok;
}

bool check_executable(const Executable *executable, const Request *request, const Limits *limits,
                      Difference *difference, Accuracy *accuracy, Error *error) {
    *accuracy = (Accuracy){nan(""), nan("")};
    if (!expected_is_whole(request))
        return check_sampled(executable, request, limits, difference, accuracy, error);
    Trial trial;
    bool ok =
        trial_open(&trial, executable->device, request,
                   (Scope){.effort = EFFORT_THOROUGH, .threads = parallel_processors()}, error) &&
        check_on_host(&trial, executable, accuracy, error) &&
        inspection_check_surroundings(&trial, error) && trial_send(&trial, error) &&
        trial_run(&trial, executable, error) && trial_fetch(&trial, NULL, error) &&
        inspection_check_independence(&trial, executable, error);
    trial_close(&trial);
    return ok;
}
