#include "bench/lane.h"

#include "base/clock.h"
#include "engine/decision.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_SAMPLES = 9 };
static const double race_seconds = 0.03;

/* Peers have no contract with us, so theirs only has to be the right transform. */
static bool check_lane(Lane *lane, Course *course, Error *error) {
    Trial *trial = &course->trial;
    Tally tally = {0};
    if (!course_restore(course, error) || !trial_poison(trial, error) ||
        !contestant_runner(&lane->contestant)->execute(&lane->contestant, error) ||
        !trial_sample(trial, &tally, error))
        return false;
    Accuracy accuracy = accuracy_of(&tally);
    lane->error = accuracy.l2;
    if (lane->library->backends)
        return accuracy.l2 < fmin(1000 * accuracy_limit(&trial->request).l2, 0.1) ||
               FAIL(error, HONE_WRONG_RESULT, "wrong values: L2 error %.3g", accuracy.l2);
    /* The limits hold for 4096 values and more. */
    return (tally.numbers < 4096 && accuracy.l2 < 10 * accuracy_limit(&trial->request).l2) ||
           accuracy_check(accuracy, &trial->request, error);
}

static bool try_variant(Lane *lane, Error *error) {
    const Library *library = lane->library;
    Course *course = lane->contestant.course;
    double start = clock_seconds();
    const Library *runner = contestant_runner(&lane->contestant);
    bool ok = runner->plan(&lane->contestant, error);
    lane->plan_ms = 1000 * (clock_seconds() - start);
    return ok && (library == &library_copy || check_lane(lane, course, error)) &&
           (!*library->variants || course_time_median(course, runner->execute, &lane->contestant,
                                                      HUGE_VAL, &lane->time_us, error));
}

/* A kernel that faults takes the context with it. */
static bool device_works(Course *course) {
    double time_us = 0;
    return course_time(course, course_copy, course, &time_us, &(Error){0});
}

/* Keeps the fastest variant that works. */
static bool prepare_lane(Lane *lane, Course *course, const hone_options *options, Error *error) {
    const Library *library = lane->library;
    for (int v = 0; !v || (v < MAX_VARIANTS && library->variants[v]); v++) {
        Lane other = {.library = library,
                      .contestant = contestant_make(library, course, options, v)};
        other.competes = try_variant(&other, error);
        lane->fatal = !other.competes && !device_works(course);
        bool better = other.competes && (!lane->competes || other.time_us < lane->time_us);
        contestant_free(better ? &lane->contestant : &other.contestant);
        if (better)
            *lane = other;
        if (lane->fatal)
            return FAIL_IN(error, "%s has left the device unusable", library->name);
    }
    if (!lane->competes && library->backends && error->status != HONE_UNSUPPORTED)
        fprintf(stderr, "honefft: %s is left out of %s: %s\n", library->name,
                spelling_format(&course->trial.request).text, error->message);
    return lane->competes || library->backends || FAIL_IN(error, "%s", library->name);
}

static bool time_lanes(Lane *lanes, int count, const Course *course, Error *error) {
    Entrant entrants[MAX_LANES] = {{0}};
    for (int i = 0; i < count; i++)
        if (lanes[i].competes)
            entrants[i] = (Entrant){.work = contestant_runner(&lanes[i].contestant)->execute,
                                    .context = &lanes[i].contestant};
    if (!course_race(course, entrants, count, LEAST_SAMPLES, race_seconds, error))
        return false;
    for (int i = 0; i < count; i++) {
        lanes[i].time_us = entrants[i].estimate.time_us;
        lanes[i].noise_us = entrants[i].estimate.noise_us;
    }
    return true;
}

bool lanes_run(Lane *lanes, int count, const Device *device, const Request *request,
               const hone_options *options, Error *error) {
    Course course = {0};
    for (int i = 0; i < count; i++)
        lanes[i] = (Lane){.library = lanes[i].library};
    bool ok = decision_check_size(device, request, error) &&
              course_open(&course, device, request,
                          (Scope){.effort = EFFORT_QUICK, .hermitian = true}, NULL, error);
    for (int i = 0; ok && i < count; i++)
        ok = prepare_lane(&lanes[i], &course, options, error);
    ok = ok && time_lanes(lanes, count, &course, error);
    for (int i = 0; i < count; i++)
        contestant_free(&lanes[i].contestant);
    course_close(&course);
    return ok;
}
