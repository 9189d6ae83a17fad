/* honefft run. A file is a side's buffer as it lies in memory; a planar one is its two planes. */
#include "cli/commands.h"

#include "base/file.h"
#include "engine/plan.h"

#include <stdlib.h>

typedef struct {
    Request request;
    Device device;
    Text input;
    size_t plane_bytes[2]; /* by Side, with whole rows */
    void *memory[2][2];    /* by Side and plane */
} Run;

/* A file may end with its last element, or go on to the end of that row and batch item. */
static bool read_input(Run *run, const char *path, Error *error) {
    Request alone = run->request;
    size_t planes = (size_t)request_planes(&alone, SIDE_INPUT);
    size_t number = (size_t)precision_bytes(alone.precision);
    alone.inplace = false;
    size_t least = planes * number * (size_t)request_numbers(&alone, SIDE_INPUT, false);
    size_t most = planes * run->plane_bytes[SIDE_INPUT];
    bool ok = file_read(path, most, &run->input, error);
    size_t length = run->input.length;
    if (length <= most && (!ok || (length >= least && length % (planes * number) == 0)))
        return ok;
    error_set(error, HONE_FILE_ERROR,
              length > most ? "%s has more than %zu bytes" : "%s has %zu bytes", path,
              length > most ? most : length);
    text_extend(error->message, sizeof error->message,
                least < most ? ", but %s takes %zu to %zu" : ", but %s takes %zu",
                spelling_format(&run->request).text, least, most);
    return false;
}

/* What the transform does not write is zero in the output file. */
static bool send(Run *run, const char *zeros, hone_buffers *buffers, Error *error) {
    const Device *device = &run->device;
    Buffer *targets[2][2] = {{&buffers->input, &buffers->input_imag},
                             {&buffers->output, &buffers->output_imag}};
    for (Side side = SIDE_INPUT; side <= (run->request.inplace ? SIDE_INPUT : SIDE_OUTPUT);
         side++) {
        int planes = request_planes(&run->request, side);
        size_t given = run->input.length / (size_t)planes;
        for (int plane = 0; plane < (planes > 1 ? 2 : 1); plane++) {
            if (!device_allocate(device, run->plane_bytes[side], &run->memory[side][plane], error))
                return false;
            Buffer buffer = *targets[side][plane] = (Buffer){run->memory[side][plane], 0};
            if (!device->driver->write(device, buffer, zeros, run->plane_bytes[side], error) ||
                (side == SIDE_INPUT &&
                 !device->driver->write(device, buffer, run->input.data + (size_t)plane * given,
                                        given, error)))
                return false;
        }
    }
    return true;
}

static bool transform(Run *run, const Options *options, Error *error) {
    const Device *device = &run->device;
    size_t planes = (size_t)request_planes(&run->request, SIDE_OUTPUT);
    size_t bytes = run->plane_bytes[SIDE_OUTPUT];
    char *output = calloc(planes * bytes + run->plane_bytes[SIDE_INPUT], 1);
    hone_buffers buffers = {0};
    Plan *plan = NULL;
    bool ok = (output || FAIL_MEMORY(error)) &&
              plan_create(&plan, device, &run->request, &options->plan, error) &&
              send(run, output, &buffers, error) &&
              hone_plan_execute(plan, &buffers, error) == HONE_OK;
    if (plan)
        commands_warn(plan->decision.trouble);
    for (size_t plane = 0; ok && plane < planes; plane++)
        ok = device->driver->read(device, output + plane * bytes,
                                  (Buffer){run->memory[!run->request.inplace][plane], 0}, bytes,
                                  error);
    ok = ok && file_replace(options->operands[2], output, planes * bytes, error);
    plan_destroy(plan);
    for (int i = 0; i < 4; i++)
        device_release(device, run->memory[i / 2][i % 2]);
    free(output);
    return ok;
}

bool command_run(const Options *options, Error *error) {
    Run run = {0};
    if (!problems_one(*options->operands, &run.request, error) ||
        !options_open_device(options, &run.device, error))
        return false;
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
        run.plane_bytes[side] = (size_t)(request_numbers(&run.request, side, true) *
                                         precision_bytes(run.request.precision));
    bool ok = decision_check_size(&run.device, &run.request, error) &&
              read_input(&run, options->operands[1], error) && transform(&run, options, error);
    text_free(&run.input);
    run.device.driver->close(&run.device);
    return ok;
}
