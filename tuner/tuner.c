#include "tuner/tuner.h"

#include "base/clock.h"
#include "base/file.h"
#include "engine/decision.h"
#include "tuner/cores.h"
#include "tuner/progress.h"
#include "tuner/record.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* One device's share of the work. */
typedef struct {
    const Tuning *tuning;
    Crew crew;
    char label[32];
    char folder[PATH_MAX]; /* to write to */
    Folders folders;       /* that plans search */
    int place, peers;      /* among the devices of its model */
    int neighbours;        /* devices that share its processors */
    double end;
    Request *requests;
    size_t count;
} Job;

/* What is tuned is the problem that the key names. The norm stays, since stored kernels have it. */
static Request tuned_request(const Request *request) {
    Problem problem = problem_normalise(request);
    Request tuned = problem_request(&problem);
    tuned.norm = request->norm;
    return tuned;
}

static bool is_tuned(const Job *job, const Document *document, const Request *request,
                     Lowered *lowered) {
    Problem problem = problem_normalise(request);
    Spelling key = problem_key(&problem);
    Entry wanted = decision_key(&job->crew.device, &job->crew.limits, &key);
    const Row *row = document_find(document, &wanted);
    return row && decision_lower_entry(&row->entry, &problem, &job->crew.limits, lowered, NULL);
}

static double budget_of(const Job *job, size_t done) {
    const Tuning *tuning = job->tuning;
    double budget = tuning->budget > 0         ? tuning->budget
                    : tuning->total_budget > 0 ? HUGE_VAL
                                               : TUNER_DEFAULT_BUDGET;
    return fmin(budget, (job->end - clock_seconds()) / (double)(job->count - done));
}

/* Keeps this device's share of the problems that have no sound entry yet. */
static bool select_requests(Job *job, const Request *requests, size_t count, Error *error) {
    Document document = {0};
    char path[PATH_MAX];
    Lowered *lowered = malloc(sizeof *lowered);
    job->requests = calloc(count + 1, sizeof *job->requests);
    bool ok = ((lowered && job->requests) || FAIL_MEMORY(error)) &&
              folder_open(job->folder, &job->crew.device.identity, &document, path, error);
    size_t skipped = 0;
    for (size_t i = (size_t)job->place; ok && i < count; i += (size_t)job->peers) {
        job->requests[job->count] = tuned_request(&requests[i]);
        bool skip =
            !job->tuning->force && is_tuned(job, &document, &job->requests[job->count], lowered);
        skipped += skip;
        job->count += !skip;
    }
    if (ok)
        fprintf(stderr, "%sTuning %zu problem%s on %s with %d compiler%s, into %s\n", job->label,
                job->count, job->count == 1 ? "" : "s", job->crew.device.identity.name,
                job->crew.count - 1, job->crew.count == 2 ? "" : "s", path);
    double longest = job->count > 1 ? budget_of(job, 0) * (double)job->count : 0;
    if (ok && longest >= 60)
        fprintf(stderr, "%sThat takes up to %.0f min\n", job->label, ceil(longest / 60));
    if (skipped)
        fprintf(stderr, "%sAlready tuned: %zu (--force tunes again)\n", job->label, skipped);
    document_free(&document);
    free(lowered);
    return ok;
}

static bool save_winner(const Job *job, Session *session, Error *error) {
    Search *search = &session->search;
    Text packed[MAX_KERNELS];
    session_images(session, session->winner, packed);
    Measured measured = {session->winner_us, session->default_us, session->rival_ratio,
                         session->accuracy};
    return lower_recipe(search->lowered, &search->problem,
                        &search->tried.items[session->winner].recipe, &search->limits, error) &&
           record_save(&job->crew.device, search->lowered, packed, measured, job->folder, error);
}

static bool save_trace(const char *path, const Session *session, Error *error) {
    Text rows = {0};
    progress_trace(session, &rows);
    bool ok =
        (!rows.failed || FAIL_MEMORY(error)) && file_append(path, rows.data, rows.length, error);
    text_free(&rows);
    return ok;
}

/* Returns false only for what would fail every later problem too. */
static bool tune_one(Job *job, Progress *progress, size_t *failures, Error *error) {
    progress->budget = budget_of(job, progress->done);
    Session session = {.crew = &job->crew,
                       .request = job->requests[progress->done],
                       .folders = &job->folders,
                       .deadline = clock_seconds() + progress->budget,
                       .watcher = progress_watch,
                       .watcher_context = progress,
                       .winner = -1};
    Error failure;
    bool tuned = decision_check_size(&job->crew.device, &session.request, &failure) &&
                 session_search(&session, &failure) && session_decide(&session, &failure);
    bool ok = !tuned || save_winner(job, &session, error);
    if (ok)
        progress_report(progress, &session, tuned ? NULL : &failure);
    *failures += !tuned;
    ok = ok && (!job->tuning->trace || save_trace(job->tuning->trace, &session, error));
    session_free(&session);
    return ok;
}

static bool tune_list(Job *job, Error *error) {
    Progress progress;
    progress_start(&progress, job->label, job->count, job->end);
    size_t failures = 0;
    bool ok = true;
    while (ok && progress.done < job->count && clock_seconds() < job->end)
        ok = tune_one(job, &progress, &failures, error);
    crew_stop(&job->crew);
    progress_finish(&progress);
    if (ok && progress.done < job->count)
        fprintf(stderr, "%sThe total budget is spent; the same command tunes the other %zu\n",
                job->label, job->count - progress.done);
    return ok &&
           (!failures || FAIL(error, HONE_DEVICE_ERROR, "%zu of %zu problems could not be tuned",
                              failures, job->count));
}

static bool run_job(Job *job, const Request *requests, size_t count, Error *error) {
    const Device *device = &job->crew.device;
    Cores cores;
    if (!decision_limits(device, &job->tuning->options, &job->crew.limits, error) ||
        !cores_near(device, true, &cores, error) ||
        !record_choose_folder(job->tuning->options.wisdom, &device->identity, job->folder, error))
        return false;
    int compilers = cores.count / job->neighbours - device->gpu;
    job->crew.count = 1 + (int)integer_min(integer_max(compilers, 1), MAX_WORKERS - 1);
    bool ok = folders_list(&job->folders, job->tuning->options.wisdom, error) &&
              select_requests(job, requests, count, error) && tune_list(job, error);
    folders_free(&job->folders);
    free(job->requests);
    return ok;
}

static void share_out(Job *job, const Device *devices, const Cores *cores, int count, int own) {
    job->crew.device = devices[own];
    job->place = job->peers = job->neighbours = 0;
    for (int i = 0; i < count; i++) {
        bool same = identity_equal(&devices[i].identity, &devices[own].identity);
        job->place += same && i < own;
        job->peers += same;
        job->neighbours += strcmp(cores[i].list, cores[own].list) == 0;
    }
    snprintf(job->label, sizeof job->label, "%s:%d: ", devices[own].driver->name,
             devices[own].index);
}

/* One process for each device. */
static bool run_all(Job *job, const Device *devices, int device_count, const Request *requests,
                    size_t count, Error *error) {
    Cores cores[MAX_TUNED_DEVICES];
    pid_t children[MAX_TUNED_DEVICES];
    for (int i = 0; i < device_count; i++)
        if (!cores_near(&devices[i], false, &cores[i], error))
            return false;
    for (int i = 0; i < device_count; i++) {
        if ((children[i] = worker_fork(NULL)))
            continue;
        share_out(job, devices, cores, device_count, i);
        bool ok = run_job(job, requests, count, error);
        if (!ok)
            fprintf(stderr, "%s%s\n", job->label, error->message);
        _exit(!ok);
    }
    int failures = 0;
    for (int i = 0, status = 0; i < device_count; i++)
        failures += children[i] < 0 || waitpid(children[i], &status, 0) < 0 || status;
    return !failures || FAIL(error, HONE_DEVICE_ERROR, "tuning failed on %d of %d devices",
                             failures, device_count);
}

bool tuner_run(const Tuning *tuning, const Request *requests, size_t count, Error *error) {
    Job job = {.tuning = tuning,
               .peers = 1,
               .neighbours = 1,
               .end = tuning->total_budget > 0 ? clock_seconds() + tuning->total_budget : HUGE_VAL};
    Device devices[MAX_TUNED_DEVICES];
    int device_count = 0;
    if (!worker_find_devices(tuning->drivers, tuning->device, devices, &device_count, error) ||
        (tuning->trace && !progress_start_trace(tuning->trace, error)))
        return false;
    job.crew.device = *devices;
    return device_count == 1 ? run_job(&job, requests, count, error)
                             : run_all(&job, devices, device_count, requests, count, error);
}
