#include "tuner/worker.h"

#include "base/clock.h"
#include "tuner/service.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool send_all(int socket, const void *bytes, size_t count) {
    for (ssize_t sent = 0; count; count -= (size_t)sent, bytes = (const char *)bytes + sent)
        if ((sent = TEMP_FAILURE_RETRY(send(socket, bytes, count, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

static bool receive_all(int socket, void *bytes, size_t count) {
    for (ssize_t got = 0; count; count -= (size_t)got, bytes = (char *)bytes + got)
        if ((got = TEMP_FAILURE_RETRY(recv(socket, bytes, count, MSG_WAITALL))) <= 0)
            return false;
    return true;
}

/* A message is a struct, and then texts, each after its length. */
static bool send_message(int socket, const void *head, size_t size, const Text *texts, int count) {
    bool ok = send_all(socket, head, size);
    for (int i = 0; ok && i < count; i++) {
        const Text *text = texts ? &texts[i] : &(Text){0};
        ok = send_all(socket, &text->length, sizeof text->length) &&
             send_all(socket, text->data, text->length);
    }
    return ok;
}

static bool receive_message(int socket, void *head, size_t size, Text *texts, int count) {
    bool ok = receive_all(socket, head, size);
    for (int i = 0; ok && i < count; i++) {
        size_t length = 0;
        ok = receive_all(socket, &length, sizeof length) &&
             (!length ||
              (text_claim(&texts[i], length) && receive_all(socket, texts[i].data, length)));
    }
    return ok;
}

pid_t worker_fork(Error *error) {
    pid_t parent = getpid();
    fflush(NULL);
    pid_t pid = fork();
    if (pid < 0)
        error_set(error, HONE_NO_MEMORY, "cannot start a process: %s", strerror(errno));
    if (!pid && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(1);
    return pid;
}

/* Returns in both processes, each with its end of a connection; `pid` is 0 in the child. */
static bool start(Worker *worker, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, HONE_NO_MEMORY, "cannot connect to a worker: %s", strerror(errno));
    pid_t pid = worker_fork(error);
    close(ends[pid != 0]);
    if (pid < 0)
        close(ends[0]);
    else
        *worker = (Worker){.pid = pid, .socket = ends[pid == 0]};
    return pid >= 0;
}

_Noreturn static void serve(int socket, const Device *device) {
    Service *service = service_create(device);
    Task task;
    Text packed[MAX_KERNELS] = {{0}};
    while (service && receive_message(socket, &task, sizeof task, packed, MAX_KERNELS)) {
        Reply reply = {0};
        Text image = {0};
        service_do(service, &task, packed, &reply, &image);
        send_message(socket, &reply, sizeof reply, &image, 1);
        text_free(&image);
        executable_free_packed(packed);
    }
    _exit(0);
}

bool worker_send(Worker *worker, const Device *device, const Task *task, const Text *packed,
                 double seconds, Error *error) {
    if (!worker->pid && !start(worker, error))
        return false;
    if (!worker->pid)
        serve(worker->socket, device);
    worker->busy = true;
    worker->started = clock_seconds();
    worker->deadline = worker->started + seconds;
    /* If the worker has died, that shows when its answer is due. */
    send_message(worker->socket, task, sizeof *task, packed, MAX_KERNELS);
    return true;
}

int worker_wait(const Worker *workers, int count, double until) {
    struct pollfd polls[MAX_WORKERS];
    int due = -1;
    for (int i = 0; i < count; i++) {
        polls[i] =
            (struct pollfd){.fd = workers[i].busy ? workers[i].socket : -1, .events = POLLIN};
        if (workers[i].busy && workers[i].deadline < until) {
            until = workers[i].deadline;
            due = i;
        }
    }
    int ready =
        poll(polls, (nfds_t)count, (int)ceil(1000 * fmin(fmax(until - clock_seconds(), 0), 1e5)));
    for (int i = 0; ready > 0 && i < count; i++)
        if (polls[i].revents)
            return i;
    return ready ? -1 : due;
}

static int finish(Worker *worker) {
    int status = 0;
    kill(worker->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
    close(worker->socket);
    worker->pid = 0;
    worker->busy = false;
    return status;
}

void worker_stop(Worker *worker) {
    if (worker->pid)
        finish(worker);
}

static void fail_crashed(Worker *worker, Error *error) {
    int status = finish(worker);
    error_set(error, HONE_DEVICE_ERROR, "crashed: %s",
              WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the worker exited");
}

void worker_receive(Worker *worker, Reply *reply, Text *packed) {
    Text image = {0};
    worker->busy = false;
    if (poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, 0) == 0) {
        *reply = (Reply){0};
        error_set(&reply->error, HONE_DEVICE_ERROR, "no answer within %.1f s",
                  worker->deadline - worker->started);
        finish(worker);
    } else if (!receive_message(worker->socket, reply, sizeof *reply, &image, 1)) {
        *reply = (Reply){0};
        fail_crashed(worker, &reply->error);
    }
    if (packed)
        *packed = image;
    else
        text_free(&image);
}

typedef struct {
    Error error;
    int count;
    Device devices[MAX_TUNED_DEVICES];
} Found;

static void find_devices(const Driver *const *drivers, const char *id, Found *found) {
    bool all = id && strcasecmp(id, "all") == 0;
    Device best;
    if (!device_find(&best, drivers, all ? NULL : id, &found->error))
        return;
    for (int i = 0, count = best.driver->count(); i < count && found->count < MAX_TUNED_DEVICES;
         i++) {
        Device *device = &found->devices[found->count];
        found->count += (all || i == best.index) && device_describe(device, best.driver, i, NULL) &&
                        device->gpu == best.gpu;
    }
}

bool worker_find_devices(const Driver *const *drivers, const char *id, Device *devices, int *count,
                         Error *error) {
    Worker worker;
    Found found = {0};
    if (!start(&worker, error))
        return false;
    if (!worker.pid) {
        find_devices(drivers, id, &found);
        send_all(worker.socket, &found, sizeof found);
        _exit(0);
    }
    if (!receive_all(worker.socket, &found, sizeof found)) {
        fail_crashed(&worker, error);
        return FAIL_IN(error, "looking for devices");
    }
    finish(&worker);
    memcpy(devices, found.devices, sizeof found.devices);
    *count = found.count;
    return found.count || FAIL(error, found.error.status, "%s", found.error.message);
}
