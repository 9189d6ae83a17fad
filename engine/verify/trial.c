#include "engine/verify/trial.h"

#include "base/number.h"
#include "base/parallel.h"
#include "engine/verify/echo.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD = 512, NOISE_PERIOD = 65521 };

static bool send_spectrum(const Trial *trial, Error *error) {
    size_t bytes = trial->bytes[SIDE_SPECTRUM];
    char *host = malloc(bytes);
    if (!host)
        return FAIL_MEMORY(error);
    memset(host, TRIAL_POISON, bytes);
    bool ok = echo_fill(&trial->request, trial_host(trial, SIDE_SPECTRUM, host),
                        trial->scope.threads, error) &&
              trial->device->driver->write(trial->device, (Buffer){trial->memory[SIDE_SPECTRUM], 0},
                                           host, bytes, error);
    free(host);
    return ok;
}

bool trial_open(Trial *trial, const Device *device, const Request *request, Scope scope,
                Error *error) {
    *trial = (Trial){.device = device, .request = *request, .scope = scope};
    for (Side side = SIDE_INPUT; side <= request_last_side(request); side++) {
        trial->plane[side] = integer_round_up(request_numbers(request, side, false), GUARD) + GUARD;
        int64_t numbers = GUARD + trial->plane[side] * request_planes(request, side);
        trial->bytes[side] =
            (size_t)(integer_round_up(numbers, TRIAL_GRAIN) * precision_bytes(request->precision));
        if (side == SIDE_OUTPUT && request->inplace)
            trial->memory[side] = trial->memory[SIDE_INPUT];
        else if (!device_allocate(device, trial->bytes[side], &trial->memory[side], error))
            return false;
    }
    trial->input = malloc(trial->bytes[SIDE_INPUT]);
    trial->output = malloc(trial->bytes[SIDE_OUTPUT]);
    return ((trial->input && trial->output) || FAIL_MEMORY(error)) &&
           (!kind_convolves(request->kind) || send_spectrum(trial, error));
}

void trial_close(Trial *trial) {
    device_release(trial->device, trial->memory[SIDE_INPUT]);
    if (!trial->request.inplace)
        device_release(trial->device, trial->memory[SIDE_OUTPUT]);
    device_release(trial->device, trial->memory[SIDE_SPECTRUM]);
    device_release(trial->device, trial->workspace);
    free(trial->input);
    free(trial->output);
    expected_free(&trial->expected);
    *trial = (Trial){0};
}

HostSide trial_host(const Trial *trial, Side side, char *buffer) {
    int64_t start = GUARD + request_start(&trial->request, side);
    return (HostSide){buffer + start * precision_bytes(trial->request.precision),
                      trial->plane[side]};
}

typedef struct {
    const Trial *trial;
    uint64_t seed;
} Noise;

/* Beyond its first period, the input repeats that period rotated at random: at the speed of a copy,
 * it is still white. */
static void repeat_noise(void *context, int64_t first, int64_t end) {
    const Noise *noise = context;
    char *input = noise->trial->input;
    size_t size = (size_t)precision_bytes(noise->trial->request.precision);
    size_t period = NOISE_PERIOD * size;
    for (size_t block = (size_t)first + 1; block <= (size_t)end; block++) {
        size_t shift = size * (size_t)random_below(&(Random){noise->seed + block}, NOISE_PERIOD);
        size_t left = noise->trial->bytes[SIDE_INPUT] - block * period;
        size_t count = left < period - shift ? left : period - shift;
        memcpy(input + block * period, input + shift, count);
        memcpy(input + block * period + count, input, left - count < shift ? left - count : shift);
    }
}

/* The first touch of fresh memory is slow enough to be worth sharing out. */
static void touch_output(void *context, int64_t first, int64_t end) {
    memset(((Trial *)context)->output + (first << 20), 0, (size_t)(end - first) << 20);
}

/* Only the bins that are their own mirror image along the halved axis can break the symmetry. */
static void zero_real_bins(const Trial *trial) {
    Request rows = trial->request;
    int axis = request_halved_axis(&rows);
    int64_t n = rows.length[axis];
    int64_t numbers = kind_element_numbers(rows.kind, rows.planar, SIDE_INPUT);
    rows.length[axis] = 1;
    Lattice places = request_lattice(&rows, SIDE_INPUT);
    lattice_add(&places, 2 - n % 2, n / 2 * rows.input.stride[axis]);
    HostSide input = trial_host(trial, SIDE_INPUT, trial->input);
    for (int64_t i = 0, count = n > 2 ? lattice_size(&places) : 0; i < count; i++) {
        int64_t at = numbers * lattice_address(&places, i);
        number_store(input.numbers, rows.precision, at, 0);
        number_store(input.numbers, rows.precision, at + (rows.planar ? input.plane : 1), 0);
    }
}

bool trial_draw(Trial *trial, Random *random, Error *error) {
    hone_precision precision = trial->request.precision;
    int64_t numbers = (int64_t)trial->bytes[SIDE_INPUT] / precision_bytes(precision);
    for (int64_t i = 0; i < integer_min(numbers, NOISE_PERIOD); i++)
        number_store(trial->input, precision, i, 2 * random_unit(random) - 1);
    Noise noise = {trial, random_next(random)};
    int threads = numbers > 1 << 22 ? trial->scope.threads : 1;
    parallel_for(threads, (numbers - 1) / NOISE_PERIOD, repeat_noise, &noise);
    parallel_for(threads, (int64_t)trial->bytes[SIDE_OUTPUT] >> 20, touch_output, trial);
    if (trial->scope.hermitian && trial->request.kind == HONE_C2R &&
        !request_is_cut(&trial->request, SIDE_INPUT))
        zero_real_bins(trial);
    expected_free(&trial->expected);
    return expected_compute(&trial->expected, &trial->request,
                            trial_host(trial, SIDE_INPUT, trial->input), trial->scope, random,
                            error);
}

bool trial_poison(const Trial *trial, Error *error) {
    const Device *device = trial->device;
    Buffer output = {trial->memory[SIDE_OUTPUT], 0};
    size_t bytes = trial->bytes[SIDE_OUTPUT];
    char block[2 * TRIAL_GRAIN];
    memset(block, TRIAL_POISON, sizeof block);
    bool ok =
        trial->request.inplace || device->driver->write(device, output, block, sizeof block, error);
    for (size_t done = sizeof block; ok && !trial->request.inplace && done < bytes; done *= 2)
        ok = device->driver->copy(device, buffer_at(output, (int64_t)done), output,
                                  done < bytes - done ? done : bytes - done, error);
    return ok;
}

bool trial_send(const Trial *trial, Error *error) {
    const Device *device = trial->device;
    return device->driver->write(device, (Buffer){trial->memory[SIDE_INPUT], 0}, trial->input,
                                 trial->bytes[SIDE_INPUT], error) &&
           trial_poison(trial, error);
}

bool trial_reserve(Trial *trial, size_t bytes, Error *error) {
    return device_reserve(trial->device, bytes, &trial->workspace, &trial->workspace_bytes, error);
}

hone_buffers trial_buffers(const Trial *trial) {
    int64_t size = precision_bytes(trial->request.precision);
    Buffer planes[SIDES][2] = {{{0}}};
    for (Side side = SIDE_INPUT; side <= request_last_side(&trial->request); side++)
        for (int plane = 0; plane < request_planes(&trial->request, side); plane++)
            planes[side][plane] = (Buffer){trial->memory[side],
                                           (size_t)((GUARD + plane * trial->plane[side]) * size)};
    return (hone_buffers){.input = planes[SIDE_INPUT][0],
                          .input_imag = planes[SIDE_INPUT][1],
                          .output = planes[SIDE_OUTPUT][0],
                          .output_imag = planes[SIDE_OUTPUT][1],
                          .workspace = {trial->workspace, 0},
                          .spectrum = planes[SIDE_SPECTRUM][0],
                          .spectrum_imag = planes[SIDE_SPECTRUM][1]};
}

bool trial_run(Trial *trial, const Executable *executable, Error *error) {
    if (!trial_reserve(trial, (size_t)executable->workspace_bytes, error))
        return false;
    hone_buffers buffers = trial_buffers(trial);
    Bindings bindings = executable_bind(&trial->request, &buffers);
    return executable_run(executable, trial->device->queue, &bindings, error);
}

bool trial_sample(Trial *trial, Tally *tally, Error *error) {
    enum { BLOCK = 1 << 20 };
    const Device *device = trial->device;
    size_t bytes = trial->bytes[SIDE_OUTPUT];
    size_t blocks = (bytes + BLOCK - 1) / BLOCK;
    bool *wanted = calloc(blocks + 1, sizeof *wanted);
    if (!wanted)
        return FAIL_MEMORY(error);
    HostSide output = trial_host(trial, SIDE_OUTPUT, trial->output);
    int64_t size = precision_bytes(trial->request.precision);
    int64_t imaginary = request_planes(&trial->request, SIDE_OUTPUT) > 1 ? output.plane : 1;
    for (int64_t i = 0; i < trial->expected.count; i++) {
        int64_t at = output.numbers - trial->output + trial->expected.items[i].at * size;
        wanted[at / BLOCK] = wanted[(at + imaginary * size) / BLOCK] = true;
    }
    bool ok = true;
    for (size_t at = 0; ok && at < bytes; at += BLOCK)
        ok = !wanted[at / BLOCK] ||
             device->driver->read(device, trial->output + at,
                                  (Buffer){trial->memory[SIDE_OUTPUT], at},
                                  bytes - at < BLOCK ? bytes - at : BLOCK, error);
    free(wanted);
    if (ok)
        expected_compare(&trial->expected, &trial->request, output, tally);
    return ok;
}

bool trial_fetch(Trial *trial, Tally *tally, Error *error) {
    const Device *device = trial->device;
    if (!device->driver->read(device, trial->output, (Buffer){trial->memory[SIDE_OUTPUT], 0},
                              trial->bytes[SIDE_OUTPUT], error))
        return false;
    if (tally)
        expected_compare(&trial->expected, &trial->request,
                         trial_host(trial, SIDE_OUTPUT, trial->output), tally);
    return true;
}
