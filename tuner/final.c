/* The finals. The fastest of many single timings is partly luck, so the leaders and the default are
 * timed afresh and interleaved, and a leader wins only by more than the noise. */
#include "tuner/session.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>

static const double least_gain = 0.003;

static bool ask(Session *session, Task task, int candidate, Reply *reply, Error *error) {
    if (!session_assign(session, task, candidate, error))
        return false;
    session_collect(session, reply);
    *error = reply->error;
    return !error->status;
}

/* The default comes first, if it works. Only leaders close to the best can still win. */
static int choose_finalists(const Session *session, int *finalists) {
    const Candidate *tried = session->search.tried.items;
    int leaders[MAX_FINALISTS - 1];
    int leader_count = search_leaders(&session->search, leaders, MAX_FINALISTS - 1);
    int count = 0;
    if (tried->state == CANDIDATE_TIMED)
        finalists[count++] = 0;
    for (int i = 0; i < leader_count; i++)
        if (leaders[i] && tried[leaders[i]].time_us < 1.05 * tried[*leaders].time_us)
            finalists[count++] = leaders[i];
    return count;
}

static int pick_slot(const Reply *race, int count, bool with_default) {
    int best = 0;
    for (int i = 1; i < count; i++)
        best = race->time_us[i] < race->time_us[best] ? i : best;
    double margin =
        fmax(least_gain * *race->time_us, 3 * hypot(*race->noise_us, race->noise_us[best]));
    return with_default && race->time_us[best] > *race->time_us - margin ? 0 : best;
}

/* On failure, `suspect` is the candidate to blame, or -1. */
static bool run_finals(Session *session, int *suspect, Error *error) {
    int finalists[MAX_FINALISTS];
    int count = choose_finalists(session, finalists);
    Reply reply;
    Reply race;
    *suspect = -1;
    if (!count || (!session->open &&
                   !(session->open = ask(session, (Task){.kind = TASK_OPEN}, -1, &reply, error))))
        return false;
    for (int slot = 0; slot < count; slot++)
        if (!ask(session, (Task){.kind = TASK_ENTER, .slot = slot}, *suspect = finalists[slot],
                 &reply, error))
            return false;
    double seconds = fmin(0.15, (session->deadline - clock_seconds()) / 2);
    if (!ask(session, (Task){.kind = TASK_RACE, .slot = count, .seconds = seconds}, -1, &race,
             error))
        return false;
    int slot = pick_slot(&race, count, !*finalists);
    if (!ask(session, (Task){.kind = TASK_CHECK, .slot = slot}, *suspect = finalists[slot], &reply,
             error))
        return false;
    session->winner = finalists[slot];
    session->winner_us = race.time_us[slot];
    session->default_us = *finalists ? 0 : *race.time_us;
    session->accuracy = reply.accuracy;
    /* If cuFFT fails, that is no fault of the winner's. */
    double start = clock_seconds();
    if (ask(session, (Task){.kind = TASK_RIVAL, .slot = slot}, -1, &reply, error))
        session->rival_ratio = reply.rival_ratio;
    session->crew->rival_seconds +=
        (fmin(clock_seconds() - start, 0.5) - session->crew->rival_seconds) / 8;
    return true;
}

bool session_decide(Session *session, Error *error) {
    int suspect = -1;
    while (!run_finals(session, &suspect, error)) {
        if (suspect < 0)
            return false;
        Candidate *candidate = &session->search.tried.items[suspect];
        candidate->state = CANDIDATE_FAILED;
        snprintf(candidate->reason, sizeof candidate->reason, "finals: %s", error->message);
    }
    return true;
}
