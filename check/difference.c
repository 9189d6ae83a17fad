#include "check/difference.h"

#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_THREADS = 64 };

/* The sum of some squares, and the largest of them. */
typedef struct {
    Value sum, most;
} Squares;

static Squares join(Ir *ir, Squares a, Squares b) {
    Value sum = ir_add(ir, a.sum, b.sum);
    return (Squares){sum, ir_choose(ir, ir_less(ir, a.most, b.most), b.most, a.most)};
}

static void store_squares(Ir *ir, int buffer, Value slot, Squares squares) {
    ir_store(ir, buffer, ir_affine(ir, slot, 2, 0), squares.sum, ir_integer(ir, 1));
    ir_store(ir, buffer, ir_affine(ir, slot, 2, 1), squares.most, ir_integer(ir, 1));
}

/* Each block reduces TRIAL_GRAIN numbers. */
static void generate(Ir *ir, IrType storage) {
    int got = ir_add_buffer(ir, IR_GLOBAL, storage, false);
    int wanted = ir_add_buffer(ir, IR_GLOBAL, storage, false);
    int sums = ir_add_buffer(ir, IR_GLOBAL, ir->real_type, true);
    int tile = ir_add_buffer(ir, IR_SHARED, ir->real_type, true);
    ir->shared_count = 2L * ir->threads;
    Value zero = ir_real(ir, 0);
    Squares squares = {zero, zero};
    Value first = ir_accumulate(ir, ir_thread(ir), ir_block(ir), TRIAL_GRAIN);
    for (int i = 0; i < TRIAL_GRAIN; i += ir->threads) {
        Value index = ir_affine(ir, first, 1, i);
        Value want = ir_load(ir, wanted, index);
        Value gap = ir_subtract(ir, ir_load(ir, got, index), want);
        Value square = ir_choose(ir, ir_less(ir, want, ir_real(ir, (double)-FLT_MAX)), zero,
                                 ir_multiply(ir, gap, gap));
        squares = join(ir, squares, (Squares){square, square});
    }
    store_squares(ir, tile, ir_thread(ir), squares);
    ir_barrier(ir);
    ir_if(ir, ir_below(ir, ir_thread(ir), 1));
    for (int64_t t = 1; t < ir->threads; t++) {
        Value sum = ir_load(ir, tile, ir_integer(ir, 2 * t));
        squares = join(ir, squares, (Squares){sum, ir_load(ir, tile, ir_integer(ir, 2 * t + 1))});
    }
    store_squares(ir, sums, ir_block(ir), squares);
    ir_end(ir);
}

static bool load(Difference *difference, const Device *device, hone_precision precision,
                 Error *error) {
    int threads = MAX_THREADS;
    while (threads > device->limits.threads)
        threads /= 2;
    Ir ir;

    bool ok =
        ir_start(&ir, precision == HONE_F64 ? IR_DOUBLE : IR_FLOAT, threads, INT32_MAX, error);
    if (ok)
        generate(&ir, kernel_storage_type(precision));
    *difference = (Difference){
        .device = *device,
        .precision = precision,
        .launch = {.threads = threads, .shared_bytes = 2 * threads * ir_type_bytes(ir.real_type)}};
    ok = ok && device_build(device, &ir, &difference->launch, &difference->function, error);
    ir_free(&ir);

    return ok;
}

bool difference_measure(Difference *difference, const Trial *trial, void *got, void *wanted,
                        size_t bytes, Tally *tally, Error *error) {
    const Device *device = trial->device;
    hone_precision precision = trial->request.precision;
    hone_precision arithmetic = precision == HONE_F64 ? HONE_F64 : HONE_F32;
    if (difference->precision != precision)
        difference_free(difference);
    if (!difference->function && !load(difference, device, precision, error))
        return false;
    int64_t blocks = difference->launch.blocks =
        (int64_t)bytes / precision_bytes(precision) / TRIAL_GRAIN;
    size_t sums_bytes = (size_t)(2 * blocks * precision_bytes(arithmetic));
    if (!device_reserve(device, sums_bytes, &difference->sums, &difference->sums_bytes, error))
        return false;
    Buffer arguments[] = {{got, 0}, {wanted, 0}, {difference->sums, 0}};
    void *sums = malloc(sums_bytes);
    bool ok = (sums || FAIL_MEMORY(error)) &&
              device->driver->launch(device, device->queue, difference->function,
                                     &difference->launch, arguments, 3, error) &&
              device->driver->read(device, sums, arguments[2], sums_bytes, error);
    double total = 0;
    double most = 0;
    for (int64_t block = 0; ok && block < blocks; block++) {
        total += number_load(sums, arithmetic, 2 * block);
        most = fmax(most, number_load(sums, arithmetic, 2 * block + 1));
    }
    tally->error_squares = (long double)total;
    tally->largest_error = sqrt(most);
    free(sums);
    return ok;
}

void difference_free(Difference *difference) {
    if (difference->function)
        difference->device.driver->unload(&difference->device, difference->function);
    device_release(&difference->device, difference->sums);
    *difference = (Difference){0};
}
