/* honefft with and without wisdom, with a window on its input, and the plain copy that bounds them.
 */
#include "bench/library.h"

#include "base/number.h"
#include "engine/plan.h"

#include <stdio.h>
#include <stdlib.h>

static bool plan_with(Contestant *contestant, const hone_options *options, Error *error) {
    const Trial *trial = &contestant->course->trial;
    Plan *plan = NULL;
    if (!plan_create(&plan, trial->device, &trial->request, options, error))
        return false;
    contestant->plan = plan;
    contestant->note = decision_origin_name(plan->info.origin);
    if (*plan->decision.trouble)
        fprintf(stderr, "honefft: warning: %s\n", plan->decision.trouble);
    return true;
}

static bool plan_tuned(Contestant *contestant, Error *error) {
    return plan_with(contestant, contestant->options, error);
}

static bool plan_default(Contestant *contestant, Error *error) {
    hone_options options = *contestant->options;
    options.no_wisdom = true;
    return plan_with(contestant, &options, error);
}

/* A load callback weighs the last transformed axis. The weights are 1, so that the result can be
 * checked. */
static bool plan_windowed(Contestant *contestant, Error *error) {
    const Trial *trial = &contestant->course->trial;
    const Request *request = &trial->request;
    int axis = 31 - __builtin_clz(request->axes);
    char source[64];
    snprintf(source, sizeof source, "re *= data[i%d]; im *= data[i%d];", axis, axis);
    hone_options options = *contestant->options;
    options.load.source = source;
    hone_precision precision = request->precision == HONE_F64 ? HONE_F64 : HONE_F32;
    size_t bytes = (size_t)(request->length[axis] * precision_bytes(precision));
    void *weights = malloc(bytes);
    for (int64_t j = 0; weights && j < request->length[axis]; j++)
        number_store(weights, precision, j, 1);
    bool ok = (weights || FAIL_MEMORY(error)) &&
              device_allocate(trial->device, bytes, &contestant->memory, error) &&
              trial->device->driver->write(trial->device, (Buffer){contestant->memory, 0}, weights,
                                           bytes, error) &&
              plan_with(contestant, &options, error);
    free(weights);
    return ok;
}

static bool execute(void *context, Error *error) {
    const Contestant *contestant = context;
    hone_buffers buffers = trial_buffers(&contestant->course->trial);
    buffers.load_data.memory = contestant->memory;
    return hone_plan_execute(contestant->plan, &buffers, error) == HONE_OK;
}

static void destroy(Contestant *contestant) {
    plan_destroy(contestant->plan);
}

static bool plan_copy(Contestant *contestant, Error *error) {
    (void)contestant;
    (void)error;
    return true;
}

static bool copy(void *context, Error *error) {
    return course_copy(((Contestant *)context)->course, error);
}

const Library library_honefft = {
    .name = "honefft", .plan = plan_tuned, .execute = execute, .destroy = destroy};
const Library library_honefft_default = {
    .name = "honefft-default", .plan = plan_default, .execute = execute, .destroy = destroy};
const Library library_window = {.name = "window",
                                .backends = HONE_CUDA | HONE_OPENCL,
                                .plan = plan_windowed,
                                .execute = execute,
                                .destroy = destroy};
const Library library_copy = {
    .name = "copy", .plan = plan_copy, .execute = copy, .destroy = destroy};
