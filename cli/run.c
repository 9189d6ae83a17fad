/* honefft run. A file is a side's buffer as it lies in memory; a planar one is its two planes. */
#include "cli/commands.h"

#include "base/file.h"
#include "engine/plan.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Request request;
    Device device;
    Text files[SIDES];
    size_t plane_bytes[SIDES]; /* with whole rows */
    void *memory[SIDES][2];    /* by plane */
} Run;

/* A file may end with its last element, or go on to the end of that row and batch item. */
static bool read_side(Run *run, Side side, const char *path, Error *error) {
    Request alone = run->request;
    size_t planes = (size_t)request_planes(&alone, side);
    size_t number = (size_t)precision_bytes(alone.precision);
    alone.inplace = false;
    size_t least = planes * number * (size_t)request_numbers(&alone, side, false);
    size_t most = planes * run->plane_bytes[side];
    bool ok = file_read(path, most, &run->files[side], error);
    size_t length = run->files[side].length;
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

/* What no file gives, and the transform does not write, is zero. */
static bool send(Run *run, Side side, Buffer *first, Buffer *second, Error *error) {
    const Device *device = &run->device;
    const Text *file = &run->files[side];
    size_t planes = (size_t)request_planes(&run->request, side);
    size_t bytes = run->plane_bytes[side];
    char *host = calloc(bytes, 1);
    bool ok = host || FAIL_MEMORY(error);
    for (size_t plane = 0; ok && plane < planes; plane++) {
        if (file->length)
            memcpy(host, file->data + plane * (file->length / planes), file->length / planes);
        ok = device_allocate(device, bytes, &run->memory[side][plane], error);
        Buffer buffer = *(plane ? second : first) = (Buffer){run->memory[side][plane], 0};
        ok = ok && device->driver->write(device, buffer, host, bytes, error);
    }
    free(host);
    return ok;
}

static bool transform(Run *run, const Options *options, Error *error) {
    const Device *device = &run->device;
    size_t planes = (size_t)request_planes(&run->request, SIDE_OUTPUT);
    size_t bytes = run->plane_bytes[SIDE_OUTPUT];
    char *output = calloc(planes, bytes);
    hone_buffers buffers = {0};
    Plan *plan = NULL;
    bool ok = (output || FAIL_MEMORY(error)) &&
              plan_create(&plan, device, &run->request, &options->plan, error) &&
              send(run, SIDE_INPUT, &buffers.input, &buffers.input_imag, error) &&
              (run->request.inplace ||
               send(run, SIDE_OUTPUT, &buffers.output, &buffers.output_imag, error)) &&
              (!kind_convolves(run->request.kind) ||
               send(run, SIDE_SPECTRUM, &buffers.spectrum, &buffers.spectrum_imag, error)) &&
              hone_plan_execute(plan, &buffers, error) == HONE_OK;
    if (plan)
        commands_warn(plan->decision.trouble);
    for (size_t plane = 0; ok && plane < planes; plane++)
        ok = device->driver->read(device, output + plane * bytes,
                                  (Buffer){run->memory[!run->request.inplace][plane], 0}, bytes,
                                  error);
    ok = ok && file_replace(options->operands[2], output, planes * bytes, error);
    plan_destroy(plan);
    for (int i = 0; i < 2 * SIDES; i++)
        device_release(device, run->memory[i / 2][i % 2]);
    free(output);
    return ok;
}

bool command_run(const Options *options, Error *error) {
    Run run = {0};
    const char *spectrum = options->value[OPTION_SPECTRUM];
    if (!problems_one(*options->operands, &run.request, error))
        return false;
    if (!spectrum == kind_convolves(run.request.kind))
        return FAIL(error, HONE_INVALID,
                    spectrum ? "--spectrum applies to conv and rconv alone"
                             : "a convolution needs --spectrum FILE");
    if (!options_open_device(options, &run.device, error))
        return false;
    for (Side side = SIDE_INPUT; side <= request_last_side(&run.request); side++)
        run.plane_bytes[side] = (size_t)(request_numbers(&run.request, side, true) *
                                         precision_bytes(run.request.precision));
    bool ok = decision_check_size(&run.device, &run.request, error) &&
              read_side(&run, SIDE_INPUT, options->operands[1], error) &&
              (!spectrum || read_side(&run, SIDE_SPECTRUM, spectrum, error)) &&
              transform(&run, options, error);
    for (Side side = SIDE_INPUT; side < SIDES; side++)
        text_free(&run.files[side]);
    run.device.driver->close(&run.device);
    return ok;
}
