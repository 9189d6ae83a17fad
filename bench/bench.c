#include "bench/bench.h"

#include "base/clock.h"
#include "base/csv.h"
#include "bench/library.h"
#include "engine/decision.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LIBRARIES = 8, OWN_LIBRARIES = 3, SAMPLES = 9 };

static const Library *const peers[] = {
#ifdef HONE_WITH_CUDA
    &library_cufft,
#endif
    NULL};

typedef struct {
    const Library *library;
    /* On the current problem. */
    Contestant contestant;
    bool competes;
    double plan_ms, error, time_us;
    /* honefft's speed-up over it, on all problems so far. */
    double log_sum, worst;
    int compared, left_out;
    Spelling worst_problem;
} Lane;

typedef struct {
    const Bench *bench;
    int count;
    Lane lanes[MAX_LIBRARIES];
    Text csv;
} Field;

static bool add_peers(Field *field, const char *against, Error *error) {
    char list[256];
    snprintf(list, sizeof list, "%s", against ? against : "");
    text_lower(list);
    for (char *rest = against ? list : NULL; rest;) {
        const char *name = text_trim(strsep(&rest, ","));
        const Library *const *peer = peers;
        while (*peer && strcmp((*peer)->name, name) != 0)
            peer++;
        if (!*peer)
            return FAIL(error, HONE_INVALID, "this build has no peer '%s'; %s", name,
                        *peers ? "it has cufft" : "cufft needs the CUDA toolkit");
        if (field->count < MAX_LIBRARIES && field->lanes[field->count - 1].library != *peer)
            field->lanes[field->count++].library = *peer;
    }
    return true;
}

/* Peers have no contract with us, and c2r input that is not Hermitian is undefined for them. */
static bool check_lane(Lane *lane, Course *course, bool peer, Error *error) {
    Trial *trial = &course->trial;
    Tally tally = {0};
    if (!course_restore(course, error) || !trial_poison(trial, error) ||
        !lane->library->execute(&lane->contestant, error) || !trial_fetch(trial, &tally, error))
        return false;
    Accuracy accuracy = accuracy_of(&tally);
    lane->error = accuracy.l2;
    if (peer)
        return accuracy.l2 < fmin(1000 * accuracy_limit(&trial->request).l2, 0.1) ||
               FAIL(error, HONE_WRONG_RESULT, "wrong values: L2 error %.3g", accuracy.l2);
    return tally.numbers < 4096 ? accuracy.l2 < 10 * accuracy_limit(&trial->request).l2 ||
                                      accuracy_check(accuracy, &trial->request, error)
                                : accuracy_check(accuracy, &trial->request, error);
}

static bool prepare_lane(Field *field, Lane *lane, Course *course, Error *error) {
    bool peer = lane >= field->lanes + OWN_LIBRARIES;
    lane->contestant = (Contestant){.course = course, .options = &field->bench->options};
    lane->error = 0;
    double start = clock_seconds();
    lane->competes = lane->library->plan(&lane->contestant, error);
    lane->plan_ms = 1000 * (clock_seconds() - start);
    lane->competes =
        lane->competes && (!lane->library->transforms || check_lane(lane, course, peer, error));
    if (!lane->competes && peer && error->status != HONE_UNSUPPORTED)
        fprintf(stderr, "honefft: %s is left out of %s: %s\n", lane->library->name,
                spelling_format(&course->trial.request).text, error->message);
    return lane->competes || peer || FAIL_IN(error, "%s", lane->library->name);
}

static bool time_lanes(Field *field, const Course *course, Error *error) {
    double samples[MAX_LIBRARIES][SAMPLES + 1] = {{0}};
    for (int round = 0; round <= SAMPLES; round++)
        for (int turn = 0; turn < field->count; turn++) {
            int i = (turn + round) % field->count;
            Lane *lane = &field->lanes[i];
            if (lane->competes && !course_time(course, lane->library->execute, &lane->contestant,
                                               &samples[i][round], error))
                return false;
        }
    for (int i = 0; i < field->count; i++)
        field->lanes[i].time_us = course_median(samples[i] + 1, SAMPLES); /* after a warm-up */
    return true;
}

/* The usual convention: 5 N log2 N for a complex transform, and half of that for a real one. */
static double operations(const Problem *problem) {
    double points = 1;
    double items = 1;
    for (int i = 0; i < problem->rank + problem->loop_rank; i++)
        *(i < problem->rank ? &points : &items) *= (double)problem_dimension(problem, i)->length;
    return (problem->kind == HONE_C2C ? 5 : 2.5) * items * points * log2(points);
}

static void record_lane(Field *field, Lane *lane, const Request *request) {
    Problem problem = problem_normalise(request);
    Spelling name = spelling_format(request);
    lane->left_out += !lane->competes;
    if (!lane->competes)
        return;
    double bytes =
        (double)(problem_bytes(&problem, SIDE_INPUT) + problem_bytes(&problem, SIDE_OUTPUT));
    csv_put(&field->csv, name.text, ',');
    csv_put(&field->csv, field->bench->device->identity.name, ',');
    text_print(&field->csv, "%s,%s,%.2f,%.2f,%.2f,%.2f,%.3g,%s\n",
               field->bench->device->driver->name, lane->library->name, lane->time_us,
               bytes / lane->time_us / 1000,
               lane->library->transforms ? operations(&problem) / lane->time_us / 1000 : 0,
               lane->plan_ms, lane->error, lane->contestant.note);
    double speedup = lane->time_us / field->lanes->time_us;
    lane->log_sum += log(speedup);
    if (!lane->compared++ || speedup < lane->worst) {
        lane->worst = speedup;
        lane->worst_problem = name;
    }
}

static void print_row(const Field *field, const Request *request) {
    printf("%-44s %-8s", spelling_format(request).text, field->lanes->contestant.note);
    for (const Lane *lane = field->lanes; lane < field->lanes + field->count; lane++) {
        printf(lane->competes ? " %10.2f" : "          -", lane->time_us);
        if (lane >= field->lanes + OWN_LIBRARIES)
            printf(lane->competes ? " %7.2fx" : "        -", lane->time_us / field->lanes->time_us);
    }
    printf("\n");
    fflush(stdout);
}

static bool bench_one(Field *field, const Request *request, Error *error) {
    Course course = {0};
    int planned = 0;
    bool ok = decision_check_size(field->bench->device, request, error) &&
              course_open(&course, field->bench->device, request, EFFORT_QUICK, NULL, error);
    while (ok && planned < field->count)
        ok = prepare_lane(field, &field->lanes[planned++], &course, error);
    ok = ok && time_lanes(field, &course, error);
    for (int i = 0; i < planned; i++) {
        if (ok)
            record_lane(field, &field->lanes[i], request);
        field->lanes[i].library->destroy(&field->lanes[i].contestant);
    }
    if (ok)
        print_row(field, request);
    course_close(&course);
    return ok;
}

static void print_summary(const Field *field) {
    for (const Lane *lane = field->lanes + 1; lane < field->lanes + field->count; lane++) {
        printf("against %-16s", lane->library->name);
        if (lane->compared)
            printf(" geometric mean %.2fx over %d, worst %.2fx (%s)",
                   exp(lane->log_sum / lane->compared), lane->compared, lane->worst,
                   lane->worst_problem.text);
        printf(lane->left_out ? " %d left out\n" : "\n", lane->left_out);
    }
}

bool bench_run(const Bench *bench, const Request *requests, size_t count, Error *error) {
    Field field = {.bench = bench,
                   .count = OWN_LIBRARIES,
                   .lanes = {{.library = &library_honefft},
                             {.library = &library_honefft_default},
                             {.library = &library_copy}}};
    if (!add_peers(&field, bench->against, error))
        return false;
    text_print(&field.csv,
               "problem,device,backend,library,time_us,gb_per_s,gflops,plan_ms,error,origin\n");
    printf("%-44s %-8s %10s %10s %10s", "problem (times in us)", "origin", "honefft", "default",
           "copy");
    for (int i = OWN_LIBRARIES; i < field.count; i++)
        printf(" %10s %8s", field.lanes[i].library->name, "speed-up");
    printf("\n");
    size_t failures = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (bench_one(&field, &requests[i], error)) {
            ok = csv_save(&field.csv, bench->csv, error);
        } else {
            error_prefix(error, "%s", spelling_format(&requests[i]).text);
            if (count > 1)
                fprintf(stderr, "honefft: %s\n", error->message);
            failures++;
        }
    }
    if (failures < count)
        print_summary(&field);
    text_free(&field.csv);
    return ok && (!failures || (count > 1 && FAIL(error, HONE_DEVICE_ERROR,
                                                  "%zu of %zu problems failed", failures, count)));
}
