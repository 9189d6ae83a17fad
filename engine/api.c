/* The public functions: they check their pointers, and turn a result into a status. */
#include "engine/length.h"
#include "engine/plan.h"
#include "wisdom/shelf.h"

#include <string.h>

static hone_status conclude(bool ok, const Error *cause, hone_error *error) {
    if (error && ok) {
        error->status = HONE_OK;
        *error->message = '\0';
    } else if (error) {
        *error = *cause;
    }
    return ok ? HONE_OK : cause->status;
}

static bool given(bool pointers, Error *error) {
    return pointers || FAIL(error, HONE_INVALID, "an argument that is required is NULL");
}

hone_status hone_problem_parse(const char *text, hone_problem *problem, hone_error *error) {
    Error cause;
    return conclude(given(text && problem, &cause) && spelling_parse_given(text, problem, &cause),
                    &cause, error);
}

hone_status hone_problem_format(const hone_problem *problem, char text[HONE_PROBLEM_TEXT],
                                hone_error *error) {
    Error cause;
    Request request;
    bool ok = given(problem && text, &cause) && request_complete(problem, &request, &cause);
    if (ok)
        memcpy(text, spelling_format(&request).text, HONE_PROBLEM_TEXT);
    return conclude(ok, &cause, error);
}

hone_status hone_problem_bytes(const hone_problem *problem, size_t *input, size_t *output,
                               hone_error *error) {
    Error cause;
    Request request;
    bool ok =
        given(problem && input && output, &cause) && request_complete(problem, &request, &cause);
    if (ok) {
        *input = (size_t)(request_numbers(&request, SIDE_INPUT, true) *
                          precision_bytes(request.precision));
        *output = (size_t)(request_numbers(&request, SIDE_OUTPUT, true) *
                           precision_bytes(request.precision));
    }
    return conclude(ok, &cause, error);
}

hone_status hone_spectrum_bytes(const hone_problem *problem, size_t *spectrum, hone_error *error) {
    Error cause;
    Request request;
    bool ok = given(problem && spectrum, &cause) && request_complete(problem, &request, &cause);
    if (ok)
        *spectrum = kind_convolves(request.kind)
                        ? (size_t)(request_numbers(&request, SIDE_SPECTRUM, true) *
                                   precision_bytes(request.precision))
                        : 0;
    return conclude(ok, &cause, error);
}

hone_status hone_plan_create(hone_plan **plan, const hone_problem *problem, hone_queue queue,
                             const hone_options *options, hone_error *error) {
    Error cause;
    Request request;
    Device device;
    if (plan)
        *plan = NULL;
    if (!given(plan && problem, &cause) || !request_complete(problem, &request, &cause) ||
        !device_adopt(&device, queue, &cause))
        return conclude(false, &cause, error);
    bool ok = plan_create(plan, &device, &request, options ? options : &(hone_options){0}, &cause);
    if (ok)
        (*plan)->owns_device = true;
    else
        device.driver->close(&device);
    return conclude(ok, &cause, error);
}

static bool check_queue(const Plan *plan, hone_queue queue, Error *error) {
    const Device *device = &plan->device;
    if (queue.backend != device->driver->backend)
        return FAIL(error, HONE_INVALID, "the queue is of another back end than the plan");
    return device->driver->accepts(device, queue, error);
}

hone_status hone_plan_execute(const hone_plan *plan, const hone_buffers *buffers,
                              hone_error *error) {
    Error cause;
    return conclude(given(plan && buffers, &cause) &&
                        plan_execute(plan, plan->queue, buffers, &cause),
                    &cause, error);
}

hone_status hone_plan_execute_on(const hone_plan *plan, hone_queue queue,
                                 const hone_buffers *buffers, hone_error *error) {
    Error cause;
    return conclude(given(plan && buffers, &cause) && check_queue(plan, queue, &cause) &&
                        plan_execute(plan, queue.handle, buffers, &cause),
                    &cause, error);
}

hone_status hone_plan_set_queue(hone_plan *plan, hone_queue queue, hone_error *error) {
    Error cause;
    bool ok = given(plan, &cause) && check_queue(plan, queue, &cause);
    if (ok)
        plan->queue = queue.handle;
    return conclude(ok, &cause, error);
}

hone_plan_info hone_plan_describe(const hone_plan *plan) {
    return plan ? plan->info : (hone_plan_info){.reason = ""};
}

void hone_plan_destroy(hone_plan *plan) {
    plan_destroy(plan);
}

hone_status hone_fast_length(const hone_problem *problem, int axis, hone_queue queue,
                             const hone_options *options, int64_t *length, hone_error *error) {
    Error cause;
    Device device;
    if (!given(problem && length, &cause) || !device_adopt(&device, queue, &cause))
        return conclude(false, &cause, error);
    device.driver->close(&device);
    return conclude(length_choose(&device, problem, axis, options ? options : &(hone_options){0},
                                  length, &cause),
                    &cause, error);
}

hone_status hone_wisdom_export(hone_queue queue, const hone_options *options, char **text,
                               size_t *length, hone_error *error) {
    Error cause;
    Device device;
    if (!given(text && length, &cause) || !device_adopt(&device, queue, &cause))
        return conclude(false, &cause, error);
    device.driver->close(&device);
    Folders folders;
    Document all = {0};
    Text exported = {0};
    bool ok = folders_list(&folders, options ? options->wisdom : NULL, &cause) &&
              shelf_collect(&folders, &device.identity, &all, &cause) &&
              document_print(&all, &exported, &cause);
    document_free(&all);
    folders_free(&folders);
    if (!ok)
        text_free(&exported);
    *text = exported.data;
    *length = exported.length;
    return conclude(ok, &cause, error);
}

hone_status hone_wisdom_import(const char *text, size_t length, hone_error *error) {
    Error cause;
    return conclude(given(text, &cause) && shelf_import(text, length, &cause), &cause, error);
}

void hone_wisdom_forget(void) {
    shelf_clear();
}
