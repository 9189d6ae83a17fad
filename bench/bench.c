#include "bench/bench.h"

#include "base/csv.h"
#include "bench/baseline.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WORST = 10 };

/* honefft's speed-up over another lane, on a suite. */
typedef struct {
    double log_sum;
    int compared, left_out;
} Score;

/* A problem, and honefft's speed-up over its fastest peer. */
typedef struct {
    const Request *request;
    const char *peer;
    double speedup;
} Gap;

typedef struct {
    const Bench *bench;
    int count;
    Lane lanes[MAX_LANES];
    Score scores[MAX_LANES];
    Gap worst[WORST];
    size_t done, failures;
    size_t compared, slower; /* with the baseline */
    Text csv, summary, slowdowns;
} Field;

static bool add_peers(Field *field, const char *against, Error *error) {
    char list[256];
    snprintf(list, sizeof list, "%s", against ? against : "");
    text_lower(list);
    for (char *rest = against ? list : NULL; rest;) {
        const Library *peer = NULL;
        if (!library_find(text_trim(strsep(&rest, ",")), field->bench->device, &peer, error))
            return false;
        int i = OWN_LANES;
        while (i < field->count && field->lanes[i].library != peer)
            i++;
        field->lanes[i].library = peer;
        field->count += i == field->count;
    }
    return true;
}

/* The usual convention: 5 N log2 N for a complex transform, and half of that for a real one. */
static double operations(const Problem *problem) {
    double points = 1;
    double items = 1;
    for (int i = 0; i < problem->rank + problem->loop_rank; i++)
        *(i < problem->rank ? &points : &items) *= (double)problem_dimension(problem, i)->length;
    items *= kind_convolves(problem->kind) ? 2 : 1;
    return (problem->kind == HONE_C2C || problem->kind == HONE_CONV ? 5 : 2.5) * items * points *
           log2(points);
}

static void write_row(Field *field, const Lane *lane, const Request *request) {
    const Device *device = field->bench->device;
    Problem problem = problem_normalise(request);
    double bytes =
        (double)(problem_bytes(&problem, SIDE_INPUT) + problem_bytes(&problem, SIDE_OUTPUT));
    csv_put(&field->csv, spelling_format(request).text, ',');
    csv_put(&field->csv, device->identity.name, ',');
    text_print(&field->csv, "%s,%s,%.2f,%.2f,%.2f,%.2f,%.3g,%s,%.2f,", device->driver->name,
               lane->library->name, lane->time_us, bytes / lane->time_us / 1000,
               lane->library == &library_copy ? 0 : operations(&problem) / lane->time_us / 1000,
               lane->plan_ms, lane->error, lane->contestant.note, lane->noise_us);
    csv_put(&field->csv, device->driver_version, '\n');
}

static void rank_gap(Field *field, Gap gap) {
    for (int i = 0; gap.request && i < WORST; i++)
        if (!field->worst[i].request || gap.speedup < field->worst[i].speedup) {
            Gap displaced = field->worst[i];
            field->worst[i] = gap;
            gap = displaced;
        }
}

static void record(Field *field, const Request *request) {
    Gap gap = {.speedup = HUGE_VAL};
    printf("%-44s %-8s", spelling_format(request).text, field->lanes->contestant.note);
    for (int i = 0; i < field->count; i++) {
        const Lane *lane = &field->lanes[i];
        double speedup = lane->time_us / field->lanes[LANE_TUNED].time_us;
        field->scores[i].left_out += !lane->competes;
        if (!lane->competes) {
            printf(" %10s %8s", "-", "-");
            continue;
        }
        printf(" %10.2f", lane->time_us);
        if (i >= OWN_LANES)
            printf(" %7.2fx", speedup);
        if (i >= OWN_LANES && speedup < gap.speedup)
            gap = (Gap){request, lane->library->name, speedup};
        write_row(field, lane, request);
        field->scores[i].log_sum += log(speedup);
        field->scores[i].compared++;
    }
    printf("\n");
    fflush(stdout);
    rank_gap(field, gap);
}

static void sum_up(Field *field, const char *suite) {
    if (!field->scores->compared)
        return;
    text_print(&field->summary, "Speed-up on %s, geometric mean:\n", suite);
    for (int i = LANE_DEFAULT; i < field->count; i++) {
        const Score *score = &field->scores[i];
        text_print(&field->summary, "  against %-16s", field->lanes[i].library->name);
        if (score->compared)
            text_print(&field->summary, " %.2fx over %d", exp(score->log_sum / score->compared),
                       score->compared);
        text_print(&field->summary, score->left_out ? " (%d left out)\n" : "\n", score->left_out);
    }
    memset(field->scores, 0, sizeof field->scores);
}

/* A slowdown must show twice, since something else may have used the device. */
static bool measure(Field *field, const Request *request, Error *error) {
    const Bench *bench = field->bench;
    const Result *old =
        bench->baseline ? baseline_find(bench->baseline, bench->device, request) : NULL;
    const Lane *own = &field->lanes[LANE_TUNED];
    field->compared += old != NULL;
    for (int turn = 0; turn < 2; turn++) {
        if (!lanes_run(field->lanes, field->count, bench->device, request, &bench->options, error))
            return false;
        if (!old || !baseline_is_slower(old, own))
            return true;
    }
    text_print(&field->slowdowns, "  %-44s %.2f us, was %.2f\n", old->problem, own->time_us,
               old->time_us);
    field->slower++;
    return true;
}

static bool judge(const Field *field, Error *error) {
    if (field->compared)
        printf("Slower than the baseline: %zu of %zu (%zu are not in it)\n%s", field->slower,
               field->compared, field->done - field->compared, text_string(&field->slowdowns));
    if (field->failures)
        return FAIL(error, HONE_DEVICE_ERROR, "%zu of %zu problems failed", field->failures,
                    field->done);
    if (field->bench->baseline && !field->compared)
        return FAIL(error, HONE_FILE_ERROR,
                    "the baseline has none of these problems on " RESULTS_DEVICE,
                    field->bench->device->identity.name, field->bench->device->driver->name);
    return !field->slower ||
           FAIL(error, HONE_WRONG_RESULT, "%zu of %zu problems have become slower", field->slower,
                field->compared);
}

static bool is_stranded(const Field *field) {
    for (int i = 0; i < field->count; i++)
        if (field->lanes[i].fatal)
            return true;
    return false;
}

static bool run_suite(Field *field, const Suite *suite, Error *error) {
    const Bench *bench = field->bench;
    for (size_t i = 0; i < suite->count; i++) {
        const Request *request = &suite->requests[i];
        field->done++;
        if (measure(field, request, error)) {
            record(field, request);
            if (!csv_save(&field->csv, bench->csv, error))
                return false;
        } else {
            fprintf(stderr, "honefft: %s: %s\n", spelling_format(request).text, error->message);
            field->failures++;
            if (is_stranded(field))
                return FAIL(error, HONE_DEVICE_ERROR,
                            "stopped at %s: the other problems need a new run",
                            spelling_format(request).text);
        }
    }
    sum_up(field, suite->name);
    return true;
}

bool bench_run(const Bench *bench, const Suite *suites, int suite_count, Error *error) {
    Field field = {.bench = bench,
                   .count = OWN_LANES,
                   .lanes = {[LANE_TUNED].library = &library_honefft,
                             [LANE_DEFAULT].library = &library_honefft_default,
                             [LANE_COPY].library = &library_copy}};
    if (!add_peers(&field, bench->against, error))
        return false;
    text_print(&field.csv, "problem,device,backend,library,time_us,gb_per_s,gflops,plan_ms,error,"
                           "note,noise_us,driver\n");
    printf("%-44s %-8s %10s %10s %10s", "problem (times in us)", "origin", "honefft", "default",
           "copy");
    for (int i = OWN_LANES; i < field.count; i++)
        printf(" %10s %8s", field.lanes[i].library->name, "speed-up");
    printf("\n");
    bool ok = true;
    for (int i = 0; ok && i < suite_count; i++)
        ok = run_suite(&field, &suites[i], error);
    printf("%s%s", text_string(&field.summary),
           field.worst->request ? "The worst against their fastest peer:\n" : "");
    for (const Gap *gap = field.worst; gap < field.worst + WORST && gap->request; gap++)
        printf("  %-44s %.2fx %s\n", spelling_format(gap->request).text, gap->speedup, gap->peer);
    ok = ok && judge(&field, error);
    text_free(&field.csv);
    text_free(&field.summary);
    text_free(&field.slowdowns);
    return ok;
}
