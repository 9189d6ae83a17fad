/* Back ends. Everything above this table is the same for all of them. */
#pragma once

#include "engine/ir/print.h"
#include "engine/plan/limits.h"
#include "wisdom/identity.h"

typedef struct Driver Driver;
typedef hone_buffer Buffer;

typedef struct {
    const Driver *driver;
    int index; /* among the driver's devices */
    bool gpu;
    Identity identity;
    Limits limits;
    int64_t memory, max_allocation;
    char driver_version[64], compiler[64];
    char bus[16]; /* the PCI address, if known */
    /* Set while the device is open. */
    void *queue, *context, *handle;
} Device;

typedef struct {
    int threads;
    int shared_bytes;
    int64_t blocks;
    int cluster;   /* consecutive blocks that start together; 0: none */
    bool overlaps; /* the kernel itself waits for the previous launch */
} Launch;

/* The memory that a buffer names. Two buffers can only overlap if they have the same owner. */
typedef struct {
    const void *owner;
    uintptr_t address;
    size_t bytes; /* from there on; SIZE_MAX if unknown */
} Span;

/* Enqueues work on a device's queue. */
typedef bool Work(void *context, Error *error);

struct Driver {
    const char *name;
    hone_backend backend;
    const Dialect *dialect;
    bool compiles_closed; /* `compile` needs only a described device */
    int (*count)(void);
    /* Fills in what the device is, from `index`. */
    bool (*describe)(Device *device, Error *error);
    /* Gives a described device a queue of its own that can be timed. */
    bool (*open)(Device *device, Error *error);
    /* Describes and opens the device of a caller's queue. */
    bool (*adopt)(Device *device, hone_queue queue, Error *error);
    /* Checks that another queue can run this device's kernels. */
    bool (*accepts)(const Device *device, hone_queue queue, Error *error);
    void (*close)(Device *device);
    bool (*compile)(const Device *device, const Ir *ir, Text *binary, Error *error);
    bool (*load)(const Device *device, const Text *binary, const Launch *launch, void **function,
                 Error *error);
    void (*unload)(const Device *device, void *function);
    bool (*launch)(const Device *device, void *queue, void *function, const Launch *launch,
                   const Buffer *arguments, int count, Error *error);
    bool (*allocate)(const Device *device, size_t bytes, void **memory, Error *error);
    void (*release)(const Device *device, void *memory);
    bool (*locate)(const Device *device, Buffer buffer, Span *span, Error *error);
    /* These two wait for the queue; `copy` only joins it. */
    bool (*write)(const Device *device, Buffer target, const void *source, size_t bytes,
                  Error *error);
    bool (*read)(const Device *device, void *target, Buffer source, size_t bytes, Error *error);
    bool (*copy)(const Device *device, Buffer target, Buffer source, size_t bytes, Error *error);
    /* Enqueues a fill with zeros. Only for devices that order blocks. */
    bool (*clear)(const Device *device, void *queue, Buffer target, size_t bytes, Error *error);
    /* Waits for the work, and gives the microseconds between two device events around it. */
    bool (*time)(const Device *device, Work *work, void *context, double *microseconds,
                 Error *error);
};

extern const Driver driver_cuda, driver_opencl;

/* Waits for all streams of a CUDA device. */
void driver_cuda_finish(const Device *device);

/* The drivers of this build, best first, ending with NULL. */
extern const Driver *const driver_list[];

bool device_describe(Device *device, const Driver *driver, int index, Error *error);

/* Describes the device with an id such as "cuda:0". NULL names the best GPU, or else a CPU. */
bool device_find(Device *device, const Driver *const *drivers, const char *id, Error *error);

bool device_adopt(Device *device, hone_queue queue, Error *error);

/* Finishes, compiles and loads a kernel that has no tables. */
bool device_build(const Device *device, Ir *ir, const Launch *launch, void **function,
                  Error *error);

/* Allocates, with an error that names the sizes if the device is too small. */
bool device_allocate(const Device *device, size_t bytes, void **memory, Error *error);

/* Makes `memory`, of `capacity` bytes, at least `bytes` large. Its contents may be lost. */
bool device_reserve(const Device *device, size_t bytes, void **memory, size_t *capacity,
                    Error *error);

/* NULL is allowed. */
void device_release(const Device *device, void *memory);

static inline Buffer buffer_at(Buffer buffer, int64_t bytes) {
    return (Buffer){buffer.memory, buffer.offset + (size_t)bytes};
}
