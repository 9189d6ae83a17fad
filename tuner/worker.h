/* Worker processes. A faulty kernel ruins its context and a compiler can crash or hang, so all such
 * work happens in processes that the tuner can replace. The tuner itself never starts CUDA or
 * OpenCL, which is what makes it safe to fork. Workers die with it. */
#pragma once

#include "engine/verify/trial.h"

#include <sys/types.h>

enum { MAX_WORKERS = 128, MAX_FINALISTS = 5, MAX_TUNED_DEVICES = 32 };

typedef enum {
    TASK_COMPILE, /* one upload; answers with its packed image */
    TASK_OPEN,    /* sets up the buffers for a request; answers with the time of a copy */
    TASK_MEASURE, /* validates and times a recipe */
    TASK_ENTER,   /* loads a recipe as a finalist */
    TASK_RACE,    /* times the finalists, interleaved */
    TASK_CHECK,   /* checks a finalist on the host */
    TASK_RIVAL    /* times cuFFT beside a finalist */
} TaskKind;

typedef struct {
    TaskKind kind;
    Request request;
    Limits limits;
    Recipe recipe;
    int part, upload;
    int slot;         /* of a finalist; for a race, their number */
    double cutoff_us; /* a recipe whose first sample is slower gets no more */
    double seconds;   /* for a race */
} Task;

typedef struct {
    Error error;
    Accuracy accuracy;
    double time_us[MAX_FINALISTS], noise_us[MAX_FINALISTS];
    double rival_ratio;
} Reply;

typedef struct {
    pid_t pid; /* 0 until the first task, and after a stop */
    int socket;
    bool busy;
    double started, deadline;
} Worker;

/* Starts the worker if it has to. `packed` holds MAX_KERNELS images, or is NULL. */
bool worker_send(Worker *worker, const Device *device, const Task *task, const Text *packed,
                 double seconds, Error *error);

/* Waits until a busy worker has answered, died or passed its deadline, and returns its index; or
 * until the time `until`, and returns -1. */
int worker_wait(const Worker *workers, int count, double until);

/* Takes the answer of a worker that worker_wait returned. One that died or is late is stopped, and
 * the reply says so. `packed` receives an image, and may be NULL. */
void worker_receive(Worker *worker, Reply *reply, Text *packed);

void worker_stop(Worker *worker);

/* Describes the device with this id, or with "all" every GPU of the best back end. */
bool worker_find_devices(const Driver *const *drivers, const char *id, Device *devices, int *count,
                         Error *error);

/* Forks a child that dies with this process. */
pid_t worker_fork(Error *error);
