#include "tuner/service.h"

#include "tuner/rival.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_ROUNDS = 5 };

struct Service {
    Device device;
    bool open;
    Lowered lowered;
    Difference difference;
    Course course;
    bool has_golden;
    Executable finalists[MAX_FINALISTS];
};

Service *service_create(const Device *device) {
    Service *service = calloc(1, sizeof *service);
    if (service)
        service->device = *device;
    return service;
}

static bool lower(Service *service, const Task *task, Error *error) {
    Problem problem = problem_normalise(&task->request);
    return lower_recipe(&service->lowered, &problem, &task->recipe, &task->limits, error);
}

static bool compile(Service *service, const Task *task, Text *packed, Error *error) {
    Subject subject = {&service->device, &service->lowered, task->part, task->upload};
    Image image = {0};
    bool ok = lower(service, task, error) && image_compile(&image, &subject, error) &&
              image_pack(&image, &subject, packed, error);
    image_free(&image);
    return ok;
}

static bool load(Service *service, const Task *task, Text *packed, Executable *executable,
                 Error *error) {
    executable_free(executable);
    return lower(service, task, error) &&
           executable_load(executable, &service->device, &service->lowered,
                           (Stores){.packed = packed}, error);
}

static bool open_course(Service *service, const Task *task, Reply *reply) {
    for (int i = 0; i < MAX_FINALISTS; i++)
        executable_free(&service->finalists[i]);
    course_close(&service->course);
    service->has_golden = false;
    return course_open(&service->course, &service->device, &task->request,
                       (Scope){.effort = EFFORT_QUICK}, &service->difference, &reply->error) &&
           course_time_median(&service->course, course_copy, &service->course, HUGE_VAL,
                              reply->time_us, &reply->error);
}

/* The first recipe to pass the host's checks gives the output that the others must match. */
static bool measure(Service *service, const Task *task, Text *packed, Reply *reply) {
    Course *course = &service->course;
    Executable *executable = service->finalists;
    Error *error = &reply->error;
    bool ok =
        load(service, task, packed, executable, error) &&
        (service->has_golden ? course_compare(course, executable, &reply->accuracy, error)
                             : course_check(course, executable, true, &reply->accuracy, error));
    service->has_golden |= ok;
    return ok && course_time_median(course, course_execute, &(Runner){course, executable},
                                    task->cutoff_us, reply->time_us, error);
}

static bool race(Service *service, const Task *task, Reply *reply) {
    Runner runners[MAX_FINALISTS];
    Entrant entrants[MAX_FINALISTS];
    for (int i = 0; i < task->slot; i++) {
        runners[i] = (Runner){&service->course, &service->finalists[i]};
        entrants[i] = (Entrant){.work = course_execute, .context = &runners[i]};
    }
    if (!course_race(&service->course, entrants, task->slot, LEAST_ROUNDS, task->seconds,
                     &reply->error))
        return false;
    for (int i = 0; i < task->slot; i++) {
        reply->time_us[i] = entrants[i].estimate.time_us;
        reply->noise_us[i] = entrants[i].estimate.noise_us;
    }
    return true;
}

void service_do(Service *service, const Task *task, Text *packed, Reply *reply, Text *image) {
    Device *device = &service->device;
    Error *error = &reply->error;
    if (!service->open && (task->kind != TASK_COMPILE || !device->driver->compiles_closed) &&
        !(service->open = device->driver->open(device, error)))
        return;
    bool ok = false;
    switch (task->kind) {
    case TASK_COMPILE: ok = compile(service, task, image, error); break;
    case TASK_OPEN: ok = open_course(service, task, reply); break;
    case TASK_MEASURE: ok = measure(service, task, packed, reply); break;
    case TASK_ENTER:
        ok = load(service, task, packed, &service->finalists[task->slot], error);
        break;
    case TASK_RACE: ok = race(service, task, reply); break;
    case TASK_CHECK:
        ok = course_check(&service->course, &service->finalists[task->slot], false,
                          &reply->accuracy, error);
        break;
    case TASK_RIVAL:
        ok = rival_ratio(&service->course, &service->finalists[task->slot], &reply->rival_ratio,
                         error);
        break;
    }
    if (ok)
        error->status = HONE_OK;
}
