/* OpenCL 1.2, through the ICD loader. Devices are numbered through all platforms. */
#include "engine/driver/driver.h"

#include "base/integer.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

/* A cl_kernel holds its arguments, so threads take turns at setting them and launching. */
typedef struct {
    cl_kernel kernel;
    pthread_mutex_t lock;
} Function;

static bool check(cl_int status, const char *call, Error *error) {
    bool memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
    return status == CL_SUCCESS ||
           FAIL(error, memory ? HONE_NO_MEMORY : HONE_DEVICE_ERROR, "%s: %s (OpenCL error %d)",
                call, memory ? "out of memory" : "failed", status);
}

#define CALL(error, function, ...) check(function(__VA_ARGS__), #function, error)

/* Reads a property into a variable. One that the device lacks leaves the variable as it is. */
#define ASK(device, property, variable)                                                            \
    clGetDeviceInfo(device, property, sizeof(variable), &(variable), NULL)

static int list_devices(cl_device_id devices[MAX_DEVICES]) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS && count < MAX_DEVICES; i++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - count, devices + count,
                           &found) == CL_SUCCESS)
            count += found;
    }
    return (int)integer_min(count, MAX_DEVICES);
}

static int count_devices(void) {
    cl_device_id devices[MAX_DEVICES];
    return list_devices(devices);
}

static void ask_text(cl_device_id id, cl_device_info property, char *text, size_t size) {
    char whole[1024] = "";
    ASK(id, property, whole);
    snprintf(text, size, "%s", text_trim(whole));
}

static void describe_limits(Device *device, cl_device_id id, cl_ulong local) {
    size_t threads = 1;
    size_t first_dimension[16] = {1};
    cl_device_fp_config f64 = 0;
    cl_uint warp = device->gpu ? 64 : 8;
    ASK(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, threads);
    ASK(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, first_dimension);
    ASK(id, CL_DEVICE_DOUBLE_FP_CONFIG, f64);
    bool nvidia = ASK(id, CL_DEVICE_WARP_SIZE_NV, warp) == CL_SUCCESS;
    threads = threads < *first_dimension ? threads : *first_dimension;
    /* NVIDIA's compiler keeps a few bytes of local memory for itself. On a CPU local memory is
     * ordinary memory, and tiles beyond its caches gain nothing. */
    int shared = (int)integer_min((int64_t)local - (nvidia ? 64 : 0), 256 << 10);
    device->limits =
        (Limits){.shared = shared,
                 .threads = (int)integer_min((int64_t)threads, device->gpu ? 1024 : 256),
                 .blocks = INT32_MAX,
                 .launch_threads = UINT32_MAX, /* some drivers count them in 32 bits */
                 .f64 = f64 != 0,
                 .units = (int)device->identity.units,
                 .unit_shared = nvidia ? 4 * shared : shared + RESERVED_SHARED,
                 .warp = (int)warp,
                 .cache = device->identity.cache_bytes};
}

static void describe_id(Device *device, cl_device_id id) {
    Identity *identity = &device->identity;
    cl_device_type type = 0;
    cl_uint units = 1;
    cl_ulong sizes[4] = {0};
    cl_device_pci_bus_info_khr bus;
    ASK(id, CL_DEVICE_TYPE, type);
    ASK(id, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    ASK(id, CL_DEVICE_LOCAL_MEM_SIZE, sizes[0]);
    ASK(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizes[1]);
    ASK(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizes[2]);
    ASK(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizes[3]);
    if (ASK(id, CL_DEVICE_PCI_BUS_INFO_KHR, bus) == CL_SUCCESS)
        snprintf(device->bus, sizeof device->bus, "%04x:%02x:%02x.%x", bus.pci_domain, bus.pci_bus,
                 bus.pci_device, bus.pci_function);
    ask_text(id, CL_DEVICE_NAME, identity->name, sizeof identity->name);
    ask_text(id, CL_DEVICE_VENDOR, identity->architecture, sizeof identity->architecture);
    ask_text(id, CL_DRIVER_VERSION, device->driver_version, sizeof device->driver_version);
    snprintf(device->compiler, sizeof device->compiler, "OpenCL driver %.48s",
             device->driver_version);
    identity->units = units;
    identity->shared_bytes = (int64_t)sizes[0];
    identity->cache_bytes = (int64_t)sizes[1];
    device->memory = (int64_t)sizes[2];
    device->max_allocation = (int64_t)sizes[3];
    device->gpu = type & CL_DEVICE_TYPE_GPU;
    device->handle = id;
    describe_limits(device, id, sizes[0]);
}

static bool device_id(int index, cl_device_id *id, Error *error) {
    cl_device_id devices[MAX_DEVICES];
    if (index >= list_devices(devices))
        return FAIL(error, HONE_INVALID, "there is no device opencl:%d", index);
    *id = devices[index];
    return true;
}

static bool describe(Device *device, Error *error) {
    cl_device_id id = NULL;
    if (!device_id(device->index, &id, error))
        return false;
    describe_id(device, id);
    return true;
}

static bool open_device(Device *device, Error *error) {
    cl_device_id id = NULL;
    cl_int status = CL_SUCCESS;
    if (!device_id(device->index, &id, error))
        return false;
    device->handle = id;
    device->context = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        device->queue =
            clCreateCommandQueue(device->context, id, CL_QUEUE_PROFILING_ENABLE, &status);
    return check(status, "opening the device", error);
}

static bool examine_queue(cl_command_queue queue, cl_device_id *id, cl_context *context,
                          Error *error) {
    cl_command_queue_properties properties = 0;
    if (!queue)
        return FAIL(error, HONE_INVALID, "an OpenCL plan needs a command queue");
    return CALL(error, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), id,
                NULL) &&
           CALL(error, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), context,
                NULL) &&
           CALL(error, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties,
                &properties, NULL) &&
           (!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
            FAIL(error, HONE_INVALID, "the command queue must execute in order"));
}

static bool accepts(const Device *device, hone_queue queue, Error *error) {
    cl_device_id id = NULL;
    cl_context context = NULL;
    return examine_queue(queue.handle, &id, &context, error) &&
           ((id == device->handle && context == device->context) ||
            FAIL(error, HONE_INVALID, "the queue has another device or context than the plan"));
}

static bool adopt(Device *device, hone_queue queue, Error *error) {
    cl_device_id id = NULL;
    cl_context context = NULL;
    if (!examine_queue(queue.handle, &id, &context, error))
        return false;
    *device = (Device){.driver = &driver_opencl,
                       .identity.backend = "opencl",
                       .queue = queue.handle,
                       .context = context};
    describe_id(device, id);
    clRetainContext(context);
    clRetainCommandQueue(queue.handle);
    return true;
}

static void close_device(Device *device) {
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    device->queue = device->context = NULL;
}

static bool build(const Device *device, cl_program program, Error *error) {
    cl_device_id id = device->handle;
    const char *options = device->gpu ? "-cl-std=CL1.2 -w" : "-cl-std=CL1.2 -w -DHIDDEN=volatile";
    cl_int status = clBuildProgram(program, 1, &id, options, NULL, NULL);
    if (status != CL_BUILD_PROGRAM_FAILURE)
        return check(status, "clBuildProgram", error);
    Text log = {0};
    size_t size = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    if (text_claim(&log, size))
        clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log.data, NULL);
    error_set(error, HONE_DEVICE_ERROR, "the OpenCL compiler failed: %s", text_string(&log));
    text_free(&log);
    return false;
}

/* A program has a binary for each device of its context, and only ours was built. */
static bool read_binary(const Device *device, cl_program program, Text *binary, Error *error) {
    cl_device_id devices[MAX_DEVICES] = {NULL};
    size_t sizes[MAX_DEVICES] = {0};
    char *targets[MAX_DEVICES] = {NULL};
    size_t bytes = 0;
    if (!CALL(error, clGetProgramInfo, program, CL_PROGRAM_DEVICES, sizeof devices, devices,
              &bytes) ||
        !CALL(error, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL))
        return false;
    int ours = 0;
    while (ours + 1 < MAX_DEVICES && devices[ours] != device->handle)
        ours++;
    targets[ours] = text_claim(binary, sizes[ours]);
    return (targets[ours] || FAIL_MEMORY(error)) &&
           CALL(error, clGetProgramInfo, program, CL_PROGRAM_BINARIES, bytes, targets, NULL);
}

static bool compile(const Device *device, const Ir *ir, Text *binary, Error *error) {
    Text source = {0};
    cl_int status = CL_SUCCESS;
    bool ok = print_kernel(ir, &dialect_opencl, &source, error);
    const char *text = source.data;
    cl_program program =
        ok ? clCreateProgramWithSource(device->context, 1, &text, NULL, &status) : NULL;
    ok = ok && check(status, "clCreateProgramWithSource", error) && build(device, program, error) &&
         read_binary(device, program, binary, error);
    if (program)
        clReleaseProgram(program);
    text_free(&source);
    return ok;
}

static bool load(const Device *device, const Text *binary, const Launch *launch, void **result,
                 Error *error) {
    (void)launch;
    cl_device_id id = device->handle;
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int status = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithBinary(device->context, 1, &id, &binary->length, &bytes, NULL, &status);
    if (!check(status, "clCreateProgramWithBinary", error))
        return false;
    Function *function = calloc(1, sizeof *function);
    bool ok = (function || FAIL_MEMORY(error)) && build(device, program, error);
    if (ok)
        *function =
            (Function){clCreateKernel(program, KERNEL_NAME, &status), PTHREAD_MUTEX_INITIALIZER};
    clReleaseProgram(program);
    if (ok && check(status, "clCreateKernel", error)) {
        *result = function;
        return true;
    }
    free(function);
    return false;
}

static void unload(const Device *device, void *function) {
    (void)device;
    clReleaseKernel(((Function *)function)->kernel);
    free(function);
}

static bool launch_kernel(const Device *device, void *queue, void *handle, const Launch *launch,
                          const Buffer *arguments, int count, Error *error) {
    (void)device;
    Function *function = handle;
    size_t local = (size_t)launch->threads;
    size_t global = local * (size_t)launch->blocks;
    bool ok = true;
    pthread_mutex_lock(&function->lock);
    for (cl_uint i = 0; ok && i < (cl_uint)count; i++) {
        cl_ulong offset = arguments[i].offset;
        ok = CALL(error, clSetKernelArg, function->kernel, 2 * i, sizeof(cl_mem),
                  &arguments[i].memory) &&
             CALL(error, clSetKernelArg, function->kernel, 2 * i + 1, sizeof offset, &offset);
    }
    ok = ok && CALL(error, clEnqueueNDRangeKernel, queue, function->kernel, 1, NULL, &global,
                    &local, 0, NULL, NULL);
    pthread_mutex_unlock(&function->lock);
    return ok;
}

static bool allocate(const Device *device, size_t bytes, void **memory, Error *error) {
    cl_int status = CL_SUCCESS;
    *memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    return check(status, "clCreateBuffer", error);
}

static void release(const Device *device, void *memory) {
    (void)device;
    clReleaseMemObject(memory);
}

static bool locate(const Device *device, Buffer buffer, Span *span, Error *error) {
    (void)device;
    cl_mem parent = NULL;
    size_t start = 0;
    size_t size = 0;
    if (!CALL(error, clGetMemObjectInfo, buffer.memory, CL_MEM_SIZE, sizeof size, &size, NULL) ||
        !CALL(error, clGetMemObjectInfo, buffer.memory, CL_MEM_OFFSET, sizeof start, &start,
              NULL) ||
        !CALL(error, clGetMemObjectInfo, buffer.memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
              &parent, NULL))
        return false;
    *span = (Span){parent ? (void *)parent : buffer.memory, start + buffer.offset,
                   size > buffer.offset ? size - buffer.offset : 0};
    return true;
}

static bool write_memory(const Device *device, Buffer target, const void *source, size_t bytes,
                         Error *error) {
    /* A blocking write only promises that the source is free again. */
    return CALL(error, clEnqueueWriteBuffer, device->queue, target.memory, CL_TRUE, target.offset,
                bytes, source, 0, NULL, NULL) &&
           CALL(error, clFinish, device->queue);
}

static bool read_memory(const Device *device, void *target, Buffer source, size_t bytes,
                        Error *error) {
    return CALL(error, clEnqueueReadBuffer, device->queue, source.memory, CL_TRUE, source.offset,
                bytes, target, 0, NULL, NULL);
}

static bool copy_memory(const Device *device, Buffer target, Buffer source, size_t bytes,
                        Error *error) {
    return CALL(error, clEnqueueCopyBuffer, device->queue, source.memory, target.memory,
                source.offset, target.offset, bytes, 0, NULL, NULL);
}

static bool time_work(const Device *device, Work *work, void *context, double *microseconds,
                      Error *error) {
    cl_event events[2] = {NULL, NULL};
    cl_ulong nanoseconds[2] = {0, 0};
    bool ok = CALL(error, clEnqueueMarkerWithWaitList, device->queue, 0, NULL, &events[0]) &&
              work(context, error) &&
              CALL(error, clEnqueueMarkerWithWaitList, device->queue, 0, NULL, &events[1]) &&
              CALL(error, clWaitForEvents, 2, events);
    for (int i = 0; i < 2 && events[i]; i++) {
        ok = ok && CALL(error, clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_END,
                        sizeof(cl_ulong), &nanoseconds[i], NULL);
        clReleaseEvent(events[i]);
    }
    *microseconds = (double)(nanoseconds[1] - nanoseconds[0]) / 1000;
    return ok;
}

const Driver driver_opencl = {
    .name = "opencl",
    .backend = HONE_OPENCL,
    .dialect = &dialect_opencl,
    .count = count_devices,
    .describe = describe,
    .open = open_device,
    .adopt = adopt,
    .accepts = accepts,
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
    .time = time_work,
};
