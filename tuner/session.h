/* Tuning one problem: compilers work on all cores but one, which keeps the device timing. */
#pragma once

#include "tuner/search.h"
#include "tuner/worker.h"

/* The workers of one device, kept from problem to problem. The first one runs kernels. */
typedef struct {
    Device device;
    Limits limits;
    int count;
    Worker workers[MAX_WORKERS];
    double rival_seconds; /* that it usually takes to time cuFFT */
} Crew;

void crew_stop(Crew *crew);

typedef enum { BINARY_QUEUED, BINARY_COMPILING, BINARY_READY, BINARY_FAILED } BinaryState;

/* One kernel, which candidates may share. */
typedef struct {
    uint64_t name;
    int candidate, part, upload;
    BinaryState state;
    int worker;
    Text packed;
    char reason[200];
} Binary;

typedef struct Session Session;

/* Called a few times a second. */
typedef void Watcher(const Session *session, void *context);

struct Session {
    Crew *crew;
    Request request;
    const Folders *folders; /* of the wisdom to start from */
    Search search;
    struct {
        Binary *items;
        size_t count, capacity;
    } binaries;
    double deadline;
    double copy_us;
    /* How long sound work takes: a compilation, a measurement, and one with the host's checks. */
    double compile_seconds, measure_seconds, check_seconds;
    bool open;      /* the running worker has this problem's buffers */
    bool anchored;  /* and an output to compare with */
    int running;    /* the candidate that it has, or -1 */
    int adopted;    /* the candidate that came from wisdom, or 0 */
    bool exhausted; /* the search has no more candidates */
    Watcher *watcher;
    void *watcher_context;
    /* The result. */
    int winner;
    double winner_us, default_us, rival_ratio;
    Accuracy accuracy;
};

/* Searches until the deadline or until nothing can be gained, but always until one recipe has
 * passed and wisdom's has had its turn. `session` needs its crew, request, folders, deadline and
 * watcher, and must be freed whatever the result. */
bool session_search(Session *session, Error *error);

/* Times the leaders again beside the default, and sets the result. (final.c) */
bool session_decide(Session *session, Error *error);

void session_free(Session *session);

/* A candidate's images, which stay the session's. */
void session_images(const Session *session, int candidate, Text packed[MAX_KERNELS]);

/* Gives the running worker a task, for a candidate or for -1. */
bool session_assign(Session *session, Task task, int candidate, Error *error);

/* Waits for its answer, and notes if it was lost. */
void session_collect(Session *session, Reply *reply);
