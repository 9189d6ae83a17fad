#include "tests/interpreter.h"

#include "base/clock.h"
#include "tests/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int count_devices(void) {
    return 3;
}

static bool describe(Device *device, Error *error) {
    (void)error;
    bool large = device->index != 1;
    snprintf(device->identity.name, sizeof device->identity.name, large ? "Large" : "Small");
    snprintf(device->driver_version, sizeof device->driver_version, "1");
    snprintf(device->compiler, sizeof device->compiler, "interpreter");
    device->memory = device->max_allocation = INT64_C(1) << 33;
    device->limits = (Limits){.shared = large ? 227 << 10 : 32 << 10,
                              .threads = large ? 1024 : 32,
                              .blocks = INT32_MAX,
                              .launch_threads = INT64_MAX,
                              .cluster = large ? 16 : 0,
                              .f64 = large,
                              .caps_registers = large,
                              .prefetches = large,
                              .reads_ahead = large,
                              .orders_blocks = large,
                              .overlaps_launches = large,
                              .units = large ? 132 : 4,
                              .unit_shared = large ? 228 << 10 : 64 << 10,
                              .warp = 32,
                              .cache = 50 << 20};
    device->identity.units = device->limits.units;
    device->identity.shared_bytes = device->limits.shared;
    return true;
}

static bool open_device(Device *device, Error *error) {
    (void)device;
    (void)error;
    return true;
}

static void close_device(Device *device) {
    (void)device;
}

/* The binary is the IR itself. */
static bool compile(const Device *device, const Ir *ir, Text *binary, Error *error) {
    (void)device;
    text_append(binary, ir, sizeof *ir);
    text_append(binary, ir->nodes.items, ir->nodes.count * sizeof(IrNode));
    text_append(binary, ir->schedule.items, ir->schedule.count * sizeof(Value));
    return !binary->failed || FAIL_MEMORY(error);
}

static bool load(const Device *device, const Text *binary, const Launch *launch, void **function,
                 Error *error) {
    if (launch->shared_bytes > device->limits.shared || launch->threads > device->limits.threads)
        return FAIL(error, HONE_DEVICE_ERROR, "the kernel exceeds the device's limits");
    Ir *ir = *function = malloc(binary->length);
    if (!ir)
        return FAIL_MEMORY(error);
    memcpy(ir, binary->data, binary->length);
    ir->nodes.items = (IrNode *)(ir + 1);
    ir->schedule.items = (Value *)(ir->nodes.items + ir->nodes.count);
    return true;
}

static void unload(const Device *device, void *function) {
    (void)device;
    free(function);
}

static bool launch_kernel(const Device *device, void *queue, void *function, const Launch *launch,
                          const Buffer *arguments, int count, Error *error) {
    (void)device;
    (void)queue;
    (void)count;
    return machine_run(function, launch->blocks, arguments, error);
}

static void release(const Device *device, void *memory) {
    (void)device;
    memory_free(memory);
    free(memory);
}

static bool allocate(const Device *device, size_t bytes, void **result, Error *error) {
    Memory *memory = malloc(sizeof *memory);
    if (memory && memory_create(memory, bytes)) {
        *result = memory;
        return true;
    }
    if (memory)
        release(device, memory);
    return FAIL_MEMORY(error);
}

static bool locate(const Device *device, Buffer buffer, Span *span, Error *error) {
    (void)device;
    (void)error;
    *span = (Span){buffer.memory, buffer.offset, ((Memory *)buffer.memory)->bytes - buffer.offset};
    return true;
}

static char *address_of(Buffer buffer) {
    return ((Memory *)buffer.memory)->data + buffer.offset;
}

static bool check_range(Buffer buffer, size_t bytes, Error *error) {
    return buffer.offset + bytes <= ((Memory *)buffer.memory)->bytes ||
           FAIL(error, HONE_DEVICE_ERROR, "a transfer out of range");
}

static bool write_memory(const Device *device, Buffer target, const void *source, size_t bytes,
                         Error *error) {
    (void)device;
    if (!check_range(target, bytes, error))
        return false;
    memcpy(address_of(target), source, bytes);
    for (size_t i = target.offset / 2; i < (target.offset + bytes) / 2; i++)
        ((Memory *)target.memory)->shadows[i].written = true;
    return true;
}

static bool read_memory(const Device *device, void *target, Buffer source, size_t bytes,
                        Error *error) {
    (void)device;
    return check_range(source, bytes, error) && memcpy(target, address_of(source), bytes);
}

static bool copy_memory(const Device *device, Buffer target, Buffer source, size_t bytes,
                        Error *error) {
    return check_range(source, bytes, error) &&
           write_memory(device, target, address_of(source), bytes, error);
}

static bool clear_memory(const Device *device, void *queue, Buffer target, size_t bytes,
                         Error *error) {
    (void)queue;
    void *zeros = calloc(bytes, 1);
    bool ok = (zeros || FAIL_MEMORY(error)) && write_memory(device, target, zeros, bytes, error);
    free(zeros);
    return ok;
}

static bool time_work(const Device *device, Work *work, void *context, double *microseconds,
                      Error *error) {
    (void)device;
    double start = clock_seconds();
    bool ok = work(context, error);
    *microseconds = 1e6 * (clock_seconds() - start);
    return ok;
}

const Driver driver_interpreter = {
    .name = "interpreter",
    .dialect = &dialect_cuda,
    .compiles_closed = true,
    .count = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .compile = compile,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
    .allocate = allocate,
    .release = release,
    .locate = locate,
    .write = write_memory,
    .read = read_memory,
    .copy = copy_memory,
    .clear = clear_memory,
    .time = time_work,
};
