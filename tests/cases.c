#include "tests/cases.h"

#include "base/array.h"
#include "engine/plan/propose.h"
#include "tests/interpreter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const Driver *const *cases_drivers(void) {
    static const Driver *const drivers[] = {&driver_interpreter,
#ifdef HONE_WITH_CUDA
                                            &driver_cuda,
#endif
                                            &driver_opencl, NULL};
    return drivers;
}

/* Spread evenly over the logarithm, and half of the time smooth. */
static int64_t random_length(Random *random, int64_t most) {
    int64_t n = (int64_t)pow((double)most + 1, sqrt(random_unit(random)));
    for (bool smooth = random_chance(random, 0.5); smooth && integer_greatest_prime(n) > 13;)
        n--;
    return n;
}

/* Nested in a random order, with random gaps. An input may overlap itself. */
static void random_layout(Random *random, Request *request, Side side) {
    hone_layout *layout =
        (hone_layout *[]){&request->input, &request->output, &request->spectrum}[side];
    int order[HONE_MAX_RANK + 1] = {0};
    bool shuffled = random_chance(random, 0.4);
    for (int i = 0; i <= request->rank; i++) {
        int64_t other = shuffled ? random_below(random, i + 1) : i;
        order[i] = order[other];
        order[other] = request->rank - 1 - i; /* -1 is the batch */
    }
    int64_t stride = random_chance(random, 0.7) ? 1 : 2 + random_below(random, 2);
    for (int i = 0; i <= request->rank; i++) {
        *(order[i] < 0 ? &layout->distance : &layout->stride[order[i]]) = stride;
        stride *= order[i] < 0 ? request->batch : request_length(request, side, order[i]);
        stride += random_chance(random, 0.3) ? random_below(random, 4) : 0;
    }
    if (side == SIDE_INPUT && !request->inplace && random_chance(random, 0.15))
        layout->distance = 1 + random_below(random, layout->distance);
}

static void random_shape(Random *random, Request *request, int64_t points) {
    static const int ranks[] = {1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6, 8};
    request->rank = ranks[random_below(random, COUNT(ranks))];
    request->batch = random_chance(random, 0.3) ? 1 : random_length(random, 12);
    points = integer_max(points / request->batch, 2);
    int first = (int)random_below(random, request->rank);
    for (int i = 0; i < request->rank; i++) {
        int axis = (first + i) % request->rank;
        double share = fmin(1, 1.6 / (request->rank - i));
        request->length[axis] = random_length(random, (int64_t)pow((double)points, share) + 1);
        points = integer_max(points / request->length[axis], 1);
        request->axis_kind[axis] = (hone_kind)(HONE_DCT1 + random_below(random, 8));
    }
    request->axes = (1U << request->rank) - 1;
    if (random_chance(random, 0.25))
        request->axes = 1 + (unsigned)random_below(random, request->axes);
    if (kind_is_halved(request->kind)) /* request_length needs this much */
        request->axis_kind[request_halved_axis(request)] = request->kind;
}

/* A cosine or sine axis that is cut on both sides can keep only values that are nearly zero. */
static void random_cuts(Random *random, Request *request) {
    for (int axis = 0; axis < request->rank; axis++) {
        int sides = request_transforms(request, axis)
                        ? (int)random_below(random, request->kind == HONE_PER_AXIS ? 3 : 4)
                        : 0;

        for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
            if (sides >> side & 1)
                (side == SIDE_INPUT ? &request->input : &request->output)->length[axis] =
                    1 + random_below(random, request_length(request, side, axis));
    }
}

static void random_spectrum(Random *random, Request *request) {
    request->correlate = random_chance(random, 0.3);
    request->spectra = random_chance(random, 0.3);
    if (!random_chance(random, 0.3))
        return;
    random_layout(random, request, SIDE_SPECTRUM);
    request->spectrum.distance *= random_below(random, 2);
    request->spectrum.offset = random_below(random, 4);
    for (int axis = 0; axis < request->rank; axis++)
        request->spectrum.stride[axis] *=
            request_transforms(request, axis) || random_chance(random, 0.5);
}

Request cases_random_request(Random *random, int64_t points, bool f64) {
    static const hone_kind kinds[] = {HONE_C2C,      HONE_C2C,      HONE_R2C,  HONE_C2R,
                                      HONE_PER_AXIS, HONE_PER_AXIS, HONE_CONV, HONE_RCONV};
    Request complete;
    Request request;
    do {
        request = (Request){.kind = kinds[random_below(random, COUNT(kinds))]};
        random_shape(random, &request, points);
        request.precision = random_chance(random, 0.12)         ? HONE_F16
                            : f64 && random_chance(random, 0.4) ? HONE_F64
                                                                : HONE_F32;
        request.norm =
            random_chance(random, 0.6) ? HONE_NORM_NONE : (hone_norm)random_below(random, 3);
        request.inverse = request.kind == HONE_C2C && random_chance(random, 0.5);
        request.inplace = random_chance(random, 0.35);
        request.planar = random_chance(random, 0.15);
        request.unaligned = random_chance(random, 0.1);
        request.destroy_input = random_chance(random, 0.2);
        if (random_chance(random, 0.25))
            random_cuts(random, &request);
        if (kind_convolves(request.kind))
            random_spectrum(random, &request);
        for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
            if (random_chance(random, 0.3))
                random_layout(random, &request, side);
        request.input.offset = random_chance(random, 0.15) ? random_below(random, 8) : 0;
        request.output.offset = random_chance(random, 0.15) ? random_below(random, 8) : 0;
        if (request.inplace && random_chance(random, 0.5))
            request.output = request.input;
    } while (!request_complete(&request, &complete, NULL));
    return complete;
}

Limits cases_random_limits(Random *random, const Device *device) {
    static const int shared[] = {4 << 10, 16 << 10, 32 << 10, 48 << 10, 1 << 20};
    static const int threads[] = {32, 64, 256, 1024};
    Limits limits = device->limits;
    limits.shared = (int)integer_min(limits.shared, shared[random_below(random, COUNT(shared))]);
    limits.threads =
        (int)integer_min(limits.threads, threads[random_below(random, COUNT(threads))]);
    limits.cluster *= random_chance(random, 0.7); /* without, large tiles go in rounds */
    return limits;
}

static bool keeps_limits(const Executable *executable, const Limits *limits, Error *error) {
    for (int u = 0; u < executable->kernel_count; u++) {
        const Launch *launch = &executable->parts->uploads[u].signature.launch;
        if (launch->shared_bytes + (executable->counter_bytes ? PIPELINE_SHARED_BYTES : 0) >
                limits->shared ||
            launch->threads > limits->threads)
            return FAIL(error, HONE_WRONG_RESULT, "a kernel exceeds the limits");
    }
    return true;
}

static bool blame(const Request *request, const Limits *limits, const Recipe *recipe,
                  Error *error) {
    Text described = {0};
    recipe_describe(recipe, &described);
    error_set(error, error->status, "%s (%d bytes, %d threads): %s\n  %s",
              spelling_format(request).text, limits->shared, limits->threads,
              ((Error[]){*error})->message, text_string(&described));
    text_free(&described);
    return false;
}

bool cases_check_lowered(const Device *device, const Request *request, const Lowered *lowered,
                         const Callbacks *callbacks, Difference *difference, Error *error) {
    const Limits *limits = &lowered->limits;
    Executable executable = {0};
    Accuracy accuracy;
    bool ok =
        executable_load(&executable, device, lowered, (Stores){0}, error) &&
        keeps_limits(&executable, limits, error) &&
        (callbacks ? callbacks_check(callbacks, &executable, request, error)
                   : check_executable(&executable, request, limits, difference, &accuracy, error));
    executable_free(&executable);
    return ok || blame(request, limits, &lowered->recipe, error);
}

bool cases_check(const Device *device, const Request *request, const Limits *limits, Random *random,
                 const Callbacks *callbacks, Difference *difference, Error *error) {
    Problem problem = problem_normalise(request);
    Lowered *lowered = malloc(sizeof *lowered);
    Recipe recipe = {0};
    bool ok = (lowered || FAIL_MEMORY(error)) &&
              (!callbacks || problem_attach(&problem, request, &callbacks->options, error)) &&
              (random ? propose_random(&problem, limits, random, &recipe, lowered, error)
                      : propose_default(&problem, limits, NULL, &recipe, lowered, error));
    ok = ok ? cases_check_lowered(device, request, lowered, callbacks, difference, error)
            : blame(request, limits, &recipe, error);
    free(lowered);
    return ok;
}

bool sweep_open(Sweep *sweep, int argc, char **argv, int64_t *numbers, int count,
                const char *usage) {
    *sweep = (Sweep){0};
    Error error;
    error_set(&error, HONE_INVALID, "usage: %s %s", *argv, usage);
    bool ok = argc == 2 + count;
    for (int i = 0; ok && i < count; i++)
        ok = text_to_integer(argv[2 + i], &numbers[i]);
    ok = ok && device_find(&sweep->device, cases_drivers(), argv[1], &error) &&
         sweep->device.driver->open(&sweep->device, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return ok;
}

bool sweep_count(Sweep *sweep, bool ok, const Error *error) {
    if (!ok)
        printf("%s\n", error->message);
    *(ok ? &sweep->passed : &sweep->failed) += 1;
    return ok;
}

bool sweep_check(Sweep *sweep, const Request *request, const Limits *limits, Random *random) {
    Error error;
    bool ok = cases_check(&sweep->device, request, limits, random, sweep->callbacks,
                          &sweep->difference, &error);
    return sweep_count(sweep, ok, &error);
}

int sweep_close(Sweep *sweep) {
    difference_free(&sweep->difference);
    sweep->device.driver->close(&sweep->device);
    printf("%d passed, %d failed\n", sweep->passed, sweep->failed);
    return sweep->failed || !sweep->passed;
}
