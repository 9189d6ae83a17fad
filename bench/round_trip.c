/* A dense convolution by a peer that has none: its forward transform, a kernel that multiplies, and
 * its inverse. */
#include "bench/library.h"

#include "base/integer.h"
#include "engine/kernel/complex.h"
#include "engine/kernel/kernel.h"

#include <stdlib.h>

/* Enough loads in flight to run at the speed of a copy. */
enum { THREADS = 256, TURNS = 4, GRAIN = THREADS * TURNS };

typedef struct {
    Contestant there, back;
    void *function;
    Launch launch;
    Buffer arguments[2];
} RoundTrip;

static Complex load(Ir *ir, int buffer, Value index) {
    Value re = ir_load(ir, buffer, ir_affine(ir, index, 2, 0));
    return (Complex){re, ir_load(ir, buffer, ir_affine(ir, index, 2, 1))};
}

/* Multiplies `count` complex numbers by a spectrum of `period`, which repeats. */
static void generate(Ir *ir, IrType storage, int64_t count, int64_t period, double scale) {
    int data = ir_add_buffer(ir, IR_GLOBAL, storage, true);
    int spectrum = ir_add_buffer(ir, IR_GLOBAL, storage, true);
    Value thread = ir_thread(ir);
    Value first = ir_accumulate(ir, thread, ir_block(ir), GRAIN);
    Complex products[TURNS];
    for (int64_t turn = 0; turn < TURNS; turn++) {
        Value index = ir_at_most(ir, ir_affine(ir, first, 1, turn * THREADS), count - 1);
        Complex value = complex_scale(ir, load(ir, data, index), scale);
        products[turn] =
            complex_multiply(ir, value, load(ir, spectrum, ir_remainder(ir, index, period)));
    }
    for (int64_t turn = 0; turn < TURNS; turn++) {
        Value index = ir_affine(ir, first, 1, turn * THREADS);
        Value inside = ir_below(ir, index, count);
        ir_store(ir, data, ir_affine(ir, index, 2, 0), products[turn].re, inside);
        ir_store(ir, data, ir_affine(ir, index, 2, 1), products[turn].im, inside);
    }
}

static bool load_product(RoundTrip *trip, const Trial *trial, int64_t count, Error *error) {
    const Request *request = &trial->request;
    trip->launch = (Launch){.threads = THREADS, .blocks = integer_cover(count, GRAIN)};
    trip->arguments[0] = trip->back.buffers[SIDE_INPUT];
    trip->arguments[1] = library_buffer(trial, SIDE_SPECTRUM);
    Ir ir;
    bool ok = ir_start(&ir, request->precision == HONE_F64 ? IR_DOUBLE : IR_FLOAT, THREADS,
                       trip->launch.blocks, error);
    if (ok)
        generate(&ir, kernel_storage_type(request->precision), count,
                 request->spectrum.distance ? count : count / request->batch,
                 problem_normalise(request).scale);
    ok = ok && device_build(trial->device, &ir, &trip->launch, &trip->function, error);
    ir_free(&ir);
    return ok;
}

/* The spectrum lies in the output, unless that is real and has no room for it. */
static bool plan(Contestant *contestant, Error *error) {
    const Trial *trial = &contestant->course->trial;
    Contestant there = *contestant;
    if (!library_forward_request(&contestant->request, &there.request))
        return FAIL(error, HONE_UNSUPPORTED, "peers convolve dense data alone");
    Problem problem = problem_normalise(&there.request);
    Problem opposite = problem_opposite(&problem);
    int64_t bytes = problem_bytes(&problem, SIDE_OUTPUT);
    if (problem.kind == HONE_R2C && !problem.inplace) {
        if (!device_allocate(trial->device, (size_t)bytes, &contestant->memory, error))
            return false;
        there.buffers[SIDE_OUTPUT] = (Buffer){contestant->memory, 0};
        there.bytes[SIDE_OUTPUT] = (size_t)bytes;
    }
    RoundTrip *trip = contestant->plan = calloc(1, sizeof *trip);
    if (!trip)
        return FAIL_MEMORY(error);
    trip->there = there;
    trip->back = *contestant;
    trip->back.plan = trip->back.memory = NULL;
    trip->back.buffers[SIDE_INPUT] = there.buffers[SIDE_OUTPUT];
    trip->back.bytes[SIDE_INPUT] = there.bytes[SIDE_OUTPUT];
    opposite.inplace |= problem.kind == HONE_C2C;
    trip->back.request = problem_request(&opposite);
    return contestant->library->plan(&trip->there, error) &&
           contestant->library->plan(&trip->back, error) &&
           load_product(trip, trial, bytes / precision_bytes(problem.precision) / 2, error);
}

static bool execute(void *context, Error *error) {
    const Contestant *contestant = context;
    const Device *device = contestant->course->trial.device;
    RoundTrip *trip = contestant->plan;
    return contestant->library->execute(&trip->there, error) &&
           device->driver->launch(device, device->queue, trip->function, &trip->launch,
                                  trip->arguments, 2, error) &&
           contestant->library->execute(&trip->back, error);
}

static void destroy(Contestant *contestant) {
    const Device *device = contestant->course->trial.device;
    RoundTrip *trip = contestant->plan;
    if (!trip)
        return;
    contestant_free(&trip->there);
    contestant_free(&trip->back);
    if (trip->function)
        device->driver->unload(device, trip->function);
    free(trip);
}

const Library library_round_trip = {
    .name = "round trip", .plan = plan, .execute = execute, .destroy = destroy};
