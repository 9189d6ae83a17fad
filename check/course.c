#include "check/course.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "check/inspection.h"

#include <math.h>

/* Below this size a sample has several executions, so that events do not dominate it. */
enum { SMALL_BYTES = 64 << 20, SMALL_REPEATS = 8 };

/* Short samples are cheap, and a busy host disturbs them, so none of them counts alone. */
enum { LONG_SAMPLES = 5, SHORT_SAMPLES = 15 };

bool course_open(Course *course, const Device *device, const Request *request, Scope scope,
                 Difference *difference, Error *error) {
    Trial *trial = &course->trial;
    Problem problem = problem_normalise(request);
    *course = (Course){.difference = difference};
    course->repeats =
        device->gpu && problem_bytes(&problem, SIDE_INPUT) < SMALL_BYTES ? SMALL_REPEATS : 1;
    scope.threads = parallel_processors();
    return trial_open(trial, device, request, scope, error) &&
           device_allocate(device, trial->bytes[SIDE_INPUT], &course->pristine, error) &&
           trial_draw(trial, &(Random){1}, error) &&
           device->driver->write(device, (Buffer){course->pristine, 0}, trial->input,
                                 trial->bytes[SIDE_INPUT], error);
}

void course_close(Course *course) {
    device_release(course->trial.device, course->pristine);
    device_release(course->trial.device, course->golden);
    trial_close(&course->trial);
    *course = (Course){0};
}

bool course_restore(const Course *course, Error *error) {
    const Trial *trial = &course->trial;
    return trial->device->driver->copy(trial->device, (Buffer){trial->memory[SIDE_INPUT], 0},
                                       (Buffer){course->pristine, 0}, trial->bytes[SIDE_INPUT],
                                       error);
}

static bool run(Course *course, const Executable *executable, Error *error) {
    return course_restore(course, error) && trial_poison(&course->trial, error) &&
           trial_run(&course->trial, executable, error);
}

static bool keep_output(Course *course, Error *error) {
    Trial *trial = &course->trial;
    const Device *device = trial->device;
    size_t bytes = trial->bytes[SIDE_OUTPUT];
    if (!course->golden && !device_allocate(device, bytes, &course->golden, error))
        return false;
    Buffer golden = {course->golden, 0};
    return inspection_mark_padding(trial)
               ? device->driver->write(device, golden, trial->output, bytes, error)
               : device->driver->copy(device, golden, (Buffer){trial->memory[SIDE_OUTPUT], 0},
                                      bytes, error);
}

bool course_check(Course *course, const Executable *executable, bool keep, Accuracy *accuracy,
                  Error *error) {
    Trial *trial = &course->trial;
    Tally tally = {0};
    bool ok =
        run(course, executable, error) && (keep ? trial_fetch : trial_sample)(trial, &tally, error);
    course->scale = keep ? tally : course->scale;
    *accuracy = accuracy_of(&tally);
    return ok && accuracy_check(*accuracy, &trial->request, error) &&
           (!keep || (keep_output(course, error) && inspection_check_surroundings(trial, error)));
}

bool course_compare(Course *course, const Executable *executable, Accuracy *accuracy,
                    Error *error) {
    Trial *trial = &course->trial;
    const Request *request = &trial->request;
    Tally tally = course->scale;
    Lattice output = request_lattice(request, SIDE_OUTPUT);
    tally.value_squares *= (long double)lattice_size(&output) / (long double)tally.numbers;
    /* Where only some values are known, the largest of all is that of as many normal ones. */
    if (!trial->expected.whole)
        tally.largest_value =
            fmax(tally.largest_value, sqrt((double)(course->scale.value_squares / tally.numbers) *
                                           log((double)lattice_size(&output))));
    bool ok = run(course, executable, error) &&
              difference_measure(course->difference, trial, trial->memory[SIDE_OUTPUT],
                                 course->golden, trial->bytes[SIDE_OUTPUT], &tally, error);
    *accuracy = accuracy_of(&tally);
    if (!ok || !accuracy_check(*accuracy, request, error))
        return false;
    if (request->inplace || request->destroy_input)
        return true;
    return difference_measure(course->difference, trial, trial->memory[SIDE_INPUT],
                              course->pristine, trial->bytes[SIDE_INPUT], &tally, error) &&
           (tally.error_squares == 0 ||
            FAIL(error, HONE_WRONG_RESULT, "the input buffer was changed"));
}

typedef struct {
    Work *work;
    void *context;
    int repeats;
} Repeated;

static bool repeat(void *context, Error *error) {
    const Repeated *repeated = context;
    for (int i = 0; i < repeated->repeats; i++)
        if (!repeated->work(repeated->context, error))
            return false;
    return true;
}

bool course_time(const Course *course, Work *work, void *context, double *microseconds,
                 Error *error) {
    const Device *device = course->trial.device;
    Repeated repeated = {work, context, course->repeats};
    if (!course_restore(course, error) ||
        !device->driver->time(device, repeat, &repeated, microseconds, error))
        return false;
    *microseconds /= course->repeats;
    return true;
}

/* A short sample shows how cold the host's caches are, and so who ran before it. Each entrant
 * therefore runs before itself. */
static bool take_sample(const Course *course, Entrant *entrant, int round, Error *error) {
    for (int takes = course->repeats > 1 ? 2 : 1; entrant->work && takes; takes--)
        if (!course_time(course, entrant->work, entrant->context, &entrant->samples[round], error))
            return false;
    return true;
}

bool course_race(const Course *course, Entrant *entrants, int count, int rounds, double seconds,
                 Error *error) {
    double deadline = clock_seconds() + seconds;
    int done = -1;
    for (; done < ESTIMATE_MAX_SAMPLES && (done < rounds || clock_seconds() < deadline); done++)
        for (int turn = 0; turn < count; turn++)
            if (!take_sample(course, &entrants[(turn + done + 1) % count], done < 0 ? 0 : done,
                             error))
                return false;
    for (int i = 0; i < count; i++)
        entrants[i].estimate = estimate_from(entrants[i].samples, done);
    return true;
}

bool course_time_median(const Course *course, Work *work, void *context, double cutoff,
                        double *microseconds, Error *error) {
    double samples[SHORT_SAMPLES];
    int count = 0;
    do {
        if (!course_time(course, work, context, &samples[count++], error))
            return false;
    } while (course->repeats > 1 ? count < SHORT_SAMPLES
                                 : count < LONG_SAMPLES && *samples <= cutoff);
    *microseconds = array_median(samples, (size_t)count);
    return true;
}

bool course_execute(void *context, Error *error) {
    const Runner *runner = context;
    return trial_run(&runner->course->trial, runner->executable, error);
}

bool course_copy(void *context, Error *error) {
    const Course *course = context;
    const Trial *trial = &course->trial;
    Problem problem = problem_normalise(&trial->request);
    int64_t bytes =
        (problem_bytes(&problem, SIDE_INPUT) + problem_bytes(&problem, SIDE_OUTPUT)) / 2;
    bytes = integer_min(
        bytes, integer_min((int64_t)trial->bytes[SIDE_INPUT], (int64_t)trial->bytes[SIDE_OUTPUT]));
    void *source = problem.inplace ? course->pristine : trial->memory[SIDE_INPUT];
    return trial->device->driver->copy(trial->device, (Buffer){trial->memory[SIDE_OUTPUT], 0},
                                       (Buffer){source, 0}, (size_t)bytes, error);
}
