#include "bench/product.h"

#include "base/integer.h"
#include "engine/kernel/complex.h"
#include "engine/kernel/kernel.h"

/* Enough loads in flight to run at the speed of a copy. */
enum { THREADS = 256, TURNS = 4, GRAIN = THREADS * TURNS };

static Complex load(Ir *ir, int buffer, Value index) {
    Value re = ir_load(ir, buffer, ir_affine(ir, index, 2, 0));
    return (Complex){re, ir_load(ir, buffer, ir_affine(ir, index, 2, 1))};
}

static void generate(Ir *ir, IrType storage, int64_t count, int64_t period) {
    int data = ir_add_buffer(ir, IR_GLOBAL, storage, true);
    int spectrum = ir_add_buffer(ir, IR_GLOBAL, storage, true);
    Value thread = ir_thread(ir);
    Value first = ir_accumulate(ir, thread, ir_block(ir), GRAIN);
    Complex products[TURNS];
    for (int64_t turn = 0; turn < TURNS; turn++) {
        Value index = ir_at_most(ir, ir_affine(ir, first, 1, turn * THREADS), count - 1);
        Complex value = load(ir, data, index);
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

bool product_load(Product *product, const Device *device, hone_precision precision, int64_t count,
                  int64_t period, Error *error) {
    *product = (Product){.device = device,
                         .launch = {.threads = THREADS, .blocks = integer_cover(count, GRAIN)}};
    Ir ir;
    bool ok = ir_start(&ir, precision == HONE_F64 ? IR_DOUBLE : IR_FLOAT, THREADS,
                       product->launch.blocks, error);
    if (ok)
        generate(&ir, kernel_storage_type(precision), count, period);
    ok = ok && device_build(device, &ir, &product->launch, &product->function, error);
    ir_free(&ir);
    return ok;
}

bool product_launch(const Product *product, Buffer data, Buffer spectrum, Error *error) {
    const Device *device = product->device;
    return device->driver->launch(device, device->queue, product->function, &product->launch,
                                  (Buffer[]){data, spectrum}, 2, error);
}

void product_free(Product *product) {
    if (product->function)
        product->device->driver->unload(product->device, product->function);
}
