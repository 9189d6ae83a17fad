#include "tuner/session.h"

#include "base/array.h"
#include "base/clock.h"
#include "engine/decision.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Until something sound has been timed, only a generous limit tells slow from hung. */
static const double patience_seconds = 120;

/* So many candidates may fail before any passes; then the problem is given up. */
enum { HOPELESS = 24 };

void crew_stop(Crew *crew) {
    for (int i = 0; i < crew->count; i++)
        worker_stop(&crew->workers[i]);
}

void session_free(Session *session) {
    for (size_t i = 0; i < session->binaries.count; i++)
        text_free(&session->binaries.items[i].packed);
    free(session->binaries.items);
    search_free(&session->search);
}

static Candidate *candidate_at(const Session *session, int index) {
    return &session->search.tried.items[index];
}

static int best_candidate(const Session *session) {
    int best = -1;
    search_leaders(&session->search, &best, 1);
    return best;
}

static void fail_candidate(Candidate *candidate, const char *stage, const char *reason) {
    candidate->state = CANDIDATE_FAILED;
    snprintf(candidate->reason, sizeof candidate->reason, "%s: %s", stage, reason);
}

/* Queues the kernels of the latest candidate that no earlier one had. */
static bool queue_binaries(Session *session, Error *error) {
    int index = (int)session->search.tried.count - 1;
    Candidate *candidate = candidate_at(session, index);
    for (Subject subject = {&session->crew->device, session->search.lowered, 0, -1};
         subject_next(&subject);) {
        Binary wanted = {.name = image_name(&subject),
                         .candidate = index,
                         .part = subject.part,
                         .upload = subject.upload};
        size_t at = 0;
        while (at < session->binaries.count && session->binaries.items[at].name != wanted.name)
            at++;
        if (at == session->binaries.count) {
            if (!ARRAY_GROW(&session->binaries))
                return FAIL_MEMORY(error);
            session->binaries.items[session->binaries.count++] = wanted;
        }
        candidate->kernels[candidate->kernel_count++] = (int)at;
    }
    return true;
}

void session_images(const Session *session, int candidate, Text packed[MAX_KERNELS]) {
    for (int i = 0; i < MAX_KERNELS; i++)
        packed[i] =
            candidate >= 0 && i < candidate_at(session, candidate)->kernel_count
                ? session->binaries.items[candidate_at(session, candidate)->kernels[i]].packed
                : (Text){0};
}

static bool send(Session *session, int worker, Task task, int candidate, double seconds,
                 Error *error) {
    Crew *crew = session->crew;
    Text packed[MAX_KERNELS];
    session_images(session, task.kind == TASK_COMPILE ? -1 : candidate, packed);
    task.request = session->request;
    task.limits = crew->limits;
    if (candidate >= 0)
        task.recipe = candidate_at(session, candidate)->recipe;
    return worker_send(&crew->workers[worker], &crew->device, &task, packed, seconds, error);
}

bool session_assign(Session *session, Task task, int candidate, Error *error) {
    double gigabytes = 1e-9 * (double)problem_bytes(&session->search.problem, SIDE_INPUT);
    double seconds = patience_seconds * (1 + gigabytes);
    if (task.kind == TASK_MEASURE && session->anchored)
        seconds = 1 + 10 * fmax(session->measure_seconds, session->check_seconds);
    session->running = candidate;
    return send(session, 0, task, candidate, seconds, error);
}

void session_collect(Session *session, Reply *reply) {
    Worker *worker = session->crew->workers;
    while (worker_wait(worker, 1, HUGE_VAL) < 0)
        continue;
    worker_receive(worker, reply, NULL);
    /* A device error may have ruined the context, and a wrong kernel the other buffers. */
    if (reply->error.status == HONE_DEVICE_ERROR || reply->error.status == HONE_WRONG_RESULT) {
        worker_stop(worker);
        session->open = session->anchored = false;
    }
}

/* READY if all of a candidate's kernels are. One that failed fails the candidate. */
static BinaryState readiness(Session *session, Candidate *candidate) {
    BinaryState state = BINARY_READY;
    for (int i = 0; i < candidate->kernel_count; i++) {
        const Binary *binary = &session->binaries.items[candidate->kernels[i]];
        if (binary->state == BINARY_FAILED) {
            fail_candidate(candidate, "compiling", binary->reason);
            return BINARY_FAILED;
        }
        state = binary->state == BINARY_READY ? state : BINARY_QUEUED;
    }
    return state;
}

typedef struct {
    int waiting, ready, failed;
    int next; /* to be measured, or -1 */
    int compiling;
} Census;

static Census take_census(Session *session) {
    Census census = {.next = -1};
    for (int i = 0; (size_t)i < session->search.tried.count; i++) {
        Candidate *candidate = candidate_at(session, i);
        bool ready =
            candidate->state == CANDIDATE_WAITING && readiness(session, candidate) == BINARY_READY;
        census.waiting += candidate->state == CANDIDATE_WAITING;
        census.failed += candidate->state == CANDIDATE_FAILED;
        census.ready += ready;
        /* The default goes first. */
        if (ready && census.next < 0 &&
            (!i || candidate_at(session, 0)->state != CANDIDATE_WAITING))
            census.next = i;
    }
    for (int i = 1; i < session->crew->count; i++)
        census.compiling += session->crew->workers[i].busy;
    return census;
}

static Binary *next_binary(Session *session, int ready, Error *error) {
    for (size_t at = 0; !error->status; at++) {
        /* Stay only a little ahead of the device, so that new candidates learn from its times. */
        while (at == session->binaries.count) {
            if (ready++ >= session->crew->count || session->exhausted)
                return NULL;
            session->exhausted = !search_extend(&session->search);
            if (session->exhausted || !queue_binaries(session, error))
                return NULL;
        }
        if (session->binaries.items[at].state == BINARY_QUEUED)
            return &session->binaries.items[at];
    }
    return NULL;
}

static double compile_limit(const Session *session, const Binary *binary) {
    return binary->candidate && session->compile_seconds > 0 ? 2 + 10 * session->compile_seconds
                                                             : patience_seconds;
}

static bool feed_compilers(Session *session, Census census, Error *error) {
    Crew *crew = session->crew;
    /* A CPU device shares its cores with the compilers, so the two take turns. */
    if (!crew->device.gpu && session->open && (crew->workers->busy || census.next >= 0))
        return true;
    error->status = HONE_OK;
    for (int i = 1; i < crew->count; i++) {
        Binary *binary = crew->workers[i].busy ? NULL : next_binary(session, census.ready, error);
        if (!binary)
            continue;

        Task task = {.kind = TASK_COMPILE, .part = binary->part, .upload = binary->upload};
        binary->state = BINARY_COMPILING;
        binary->worker = i;
        return send(session, i, task, binary->candidate, compile_limit(session, binary), error);
    }
    return !error->status;
}

static bool feed_device(Session *session, Census census, Error *error) {
    int best = best_candidate(session);
    if (session->crew->workers->busy)
        return true;
    if (!session->open)
        return session_assign(session, (Task){.kind = TASK_OPEN}, -1, error);
    if (census.next < 0 || (!session->crew->device.gpu && census.compiling))
        return true;
    Task task = {.kind = TASK_MEASURE,
                 .cutoff_us = best < 0 ? HUGE_VAL : 1.15 * candidate_at(session, best)->time_us};
    /* A new worker gets a recipe that is known to be sound first. */
    return session_assign(session, task, session->anchored || best < 0 ? census.next : best, error);
}

static void finish_compiling(Session *session, int worker) {
    Binary *binary = session->binaries.items;
    const Binary *end = binary + session->binaries.count;
    while (binary < end && (binary->state != BINARY_COMPILING || binary->worker != worker))
        binary++;
    Reply reply;
    if (binary == end) { /* it is left over from the previous problem */
        worker_receive(&session->crew->workers[worker], &reply, NULL);
        return;
    }
    worker_receive(&session->crew->workers[worker], &reply, &binary->packed);
    binary->state = reply.error.status ? BINARY_FAILED : BINARY_READY;
    snprintf(binary->reason, sizeof binary->reason, "%s", reply.error.message);
    if (!reply.error.status && (!binary->candidate || session->compile_seconds == 0))
        session->compile_seconds = fmax(session->compile_seconds,
                                        clock_seconds() - session->crew->workers[worker].started);
    /* Compilers that started before any had finished now get their limit too. */
    for (size_t i = 0; i < session->binaries.count; i++) {
        binary = &session->binaries.items[i];
        Worker *other = &session->crew->workers[binary->worker];
        if (binary->state == BINARY_COMPILING)
            other->deadline = other->started + compile_limit(session, binary);
    }
}

/* Beyond the cache nothing moves data much faster than a copy. */
static double least_plausible_us(const Session *session) {
    const Device *device = &session->crew->device;
    bool streams = device->gpu && problem_bytes(&session->search.problem, SIDE_INPUT) >
                                      4 * device->identity.cache_bytes;
    return session->copy_us / (streams ? 2 : 20);
}

static bool finish_running(Session *session, Error *error) {
    Reply reply;
    bool anchored = session->anchored;
    session_collect(session, &reply);
    if (session->running < 0) {
        *error = reply.error;
        session->copy_us = *reply.time_us;
        return session->open = !reply.error.status;
    }
    Candidate *candidate = candidate_at(session, session->running);
    session->running = -1;
    if (reply.error.status) {
        fail_candidate(candidate, "running", reply.error.message);
        return true;
    }
    session->anchored = true;
    double seconds = clock_seconds() - session->crew->workers->started;
    if (anchored)
        session->measure_seconds += (seconds - session->measure_seconds) / 4;
    else
        session->check_seconds = seconds;
    candidate->state = CANDIDATE_TIMED;
    candidate->time_us = *reply.time_us;
    candidate->accuracy = reply.accuracy;
    if (!(candidate->time_us > least_plausible_us(session) && isfinite(candidate->time_us)))
        fail_candidate(candidate, "timing", "the time is implausible");
    return true;
}

/* The time that the finals need. */
static double reserve(const Session *session) {
    return 0.1 + session->check_seconds / 2 + MAX_FINALISTS * session->measure_seconds +
           session->crew->rival_seconds;
}

static bool is_over(const Session *session, Census census) {
    int best = best_candidate(session);
    if (best < 0)
        return census.failed >= HOPELESS || (session->exhausted && !census.waiting);
    if (candidate_at(session, session->adopted)->state == CANDIDATE_WAITING)
        return false;
    bool streams = least_plausible_us(session) > session->copy_us / 4;
    return clock_seconds() + reserve(session) >= session->deadline ||
           (session->exhausted && !census.waiting) ||
           (streams && candidate_at(session, best)->time_us <= 1.002 * session->copy_us);
}

static bool advance(Session *session, Census census, Error *error) {
    Crew *crew = session->crew;
    if (!feed_device(session, census, error) || !feed_compilers(session, census, error))
        return false;
    /* Candidates are made one at a time, so that answers never wait long. */
    bool fed = take_census(session).compiling > census.compiling ||
               take_census(session).ready > census.ready;
    int worker = worker_wait(crew->workers, crew->count, clock_seconds() + (fed ? 0 : 0.05));
    if (worker > 0)
        finish_compiling(session, worker);
    return worker || finish_running(session, error);
}

/* What a plan would take today competes, so that tuning never makes a plan slower. */
static bool adopt_wisdom(Session *session, Error *error) {
    Search *search = &session->search;
    Decision decision;
    if (!decision_find(&search->problem, &session->crew->device, &search->limits, session->folders,
                       &decision, search->lowered, error))
        return false;
    if (decision.origin == HONE_ORIGIN_DEFAULT || !search_adopt(search, &search->lowered->recipe))
        return true;
    session->adopted = 1;
    return queue_binaries(session, error);
}

bool session_search(Session *session, Error *error) {
    Crew *crew = session->crew;
    Problem problem = problem_normalise(&session->request);
    bool ok = search_start(&session->search, &problem, &crew->limits, error) &&
              queue_binaries(session, error) && adopt_wisdom(session, error);
    for (Census census; ok && !is_over(session, census = take_census(session));) {
        ok = advance(session, census, error);
        session->watcher(session, session->watcher_context);
    }
    /* A new compiler may have to open the device, which takes NVIDIA's OpenCL longer than most
     * kernels do. On a GPU, which the finals do not share with them, they may therefore finish. */
    for (int i = !!ok; i < crew->count; i++)
        if (crew->workers[i].busy && !(ok && crew->device.gpu))
            worker_stop(&crew->workers[i]);
    if (ok && crew->workers->busy)
        ok = finish_running(session, error);
    return ok && (best_candidate(session) >= 0 ||
                  FAIL(error, HONE_DEVICE_ERROR, "no recipe works; the default failed in %s",
                       candidate_at(session, 0)->reason));
}
