/* Finding devices among the drivers. */
#include "engine/driver/driver.h"

#include <stdio.h>
#include <string.h>

const Driver *const driver_list[] = {
#ifdef HONE_WITH_CUDA
    &driver_cuda,
#endif
    &driver_opencl, NULL};

bool device_describe(Device *device, const Driver *driver, int index, Error *error) {
    memset(device, 0, sizeof *device);
    device->driver = driver;
    device->index = index;
    snprintf(device->identity.backend, sizeof device->identity.backend, "%s", driver->name);
    return driver->describe(device, error);
}

static bool find_best(Device *best, const Driver *const *drivers, Error *error) {
    best->driver = NULL;
    for (; *drivers && !(best->driver && best->gpu); drivers++)
        for (int i = 0, count = (*drivers)->count(); i < count; i++) {
            Device device;
            if (device_describe(&device, *drivers, i, NULL) &&
                (!best->driver || device.gpu > best->gpu ||
                 (device.gpu == best->gpu && device.limits.units > best->limits.units)))
                *best = device;
        }
    return best->driver ||
           FAIL(error, HONE_DEVICE_ERROR,
                "no CUDA or OpenCL device was found; install a GPU driver, or PoCL for the CPU");
}

bool device_find(Device *device, const Driver *const *drivers, const char *id, Error *error) {
    if (!id)
        return find_best(device, drivers, error);
    char copy[64];
    snprintf(copy, sizeof copy, "%s", id);
    text_lower(copy);
    char *number = copy;
    const char *name = text_trim(strsep(&number, ":"));
    int64_t index = 0;
    for (; *drivers; drivers++)
        if (strcmp(name, (*drivers)->name) == 0 &&
            (!number || text_to_integer(text_trim(number), &index)) && index < (*drivers)->count())
            return device_describe(device, *drivers, (int)index, error);
    return FAIL(error, HONE_INVALID, "unknown device '%s'; 'honefft devices' lists them", id);
}

bool device_adopt(Device *device, hone_queue queue, Error *error) {
    for (const Driver *const *driver = driver_list; *driver; driver++)
        if ((*driver)->backend == queue.backend)
            return (*driver)->adopt(device, queue, error);
    if (queue.backend == HONE_CUDA)
        return FAIL(error, HONE_UNSUPPORTED, "this library was built without CUDA");
    return FAIL(error, HONE_INVALID, "the queue's backend must be HONE_CUDA or HONE_OPENCL");
}

bool device_build(const Device *device, Ir *ir, const Launch *launch, void **function,
                  Error *error) {
    Text binary = {0};
    bool ok = ir_finish(ir, error) && device->driver->compile(device, ir, &binary, error) &&
              device->driver->load(device, &binary, launch, function, error);
    text_free(&binary);
    return ok;
}

bool device_allocate(const Device *device, size_t bytes, void **memory, Error *error) {
    *memory = NULL;
    if (bytes > (size_t)device->max_allocation)
        return FAIL(error, HONE_NO_MEMORY,
                    "a buffer of %zu MiB exceeds the memory of %s, which allocates at most %zu MiB",
                    bytes >> 20, device->identity.name, (size_t)device->max_allocation >> 20);
    return !bytes || device->driver->allocate(device, bytes, memory, error) ||
           FAIL_IN(error, "cannot allocate %zu MiB of device memory", bytes >> 20);
}

bool device_reserve(const Device *device, size_t bytes, void **memory, size_t *capacity,
                    Error *error) {
    if (bytes <= *capacity)
        return true;
    device_release(device, *memory);
    bool ok = device_allocate(device, bytes, memory, error);
    *capacity = ok ? bytes : 0;
    return ok;
}

void device_release(const Device *device, void *memory) {
    if (memory)
        device->driver->release(device, memory);
}
