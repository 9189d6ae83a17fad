/* CUDA, through the runtime API and NVRTC. The runtime loads NVIDIA's driver when it is first used,
 * so the program starts without one. Every call leaves the thread's current device as it was. */
#include "engine/driver/driver.h"

#include "base/array.h"

#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cudaLibrary_t library;
    cudaKernel_t kernel;
} Function;

static bool check(cudaError_t status, const char *call, Error *error) {
    if (status == cudaSuccess)
        return true;
    cudaGetLastError(); /* the error is reported here, not by the caller's next check */
    return FAIL(error, status == cudaErrorMemoryAllocation ? HONE_NO_MEMORY : HONE_DEVICE_ERROR,
                "%s: %s", call, cudaGetErrorString(status));
}

#define CALL(error, function, ...) check(function(__VA_ARGS__), #function, error)

/* Makes the device current, and returns the one to go back to. */
static int enter(const Device *device) {
    int previous = device->index;
    cudaGetDevice(&previous);
    if (previous != device->index)
        cudaSetDevice(device->index);
    return previous;
}

static bool leave(const Device *device, int previous, bool ok) {
    if (previous != device->index)
        cudaSetDevice(previous);
    return ok;
}

static int count_devices(void) {
    int count = 0;
    return CALL(NULL, cudaGetDeviceCount, &count) ? count : 0;
}

/* Eight blocks are portable. Whole data-centre GPUs take 16. */
static int largest_cluster(const struct cudaDeviceProp *is) {
    if (!is->clusterLaunch)
        return 0;
    return is->major <= 10 && is->multiProcessorCount >= 100 ? 16 : 8;
}

static bool describe(Device *device, Error *error) {
    struct cudaDeviceProp is;
    int driver = 0;
    int memory_khz = 0;
    int major = 0;
    int minor = 0;
    if (!CALL(error, cudaGetDeviceProperties, &is, device->index) ||
        !CALL(error, cudaDeviceGetAttribute, &memory_khz, cudaDevAttrMemoryClockRate,
              device->index) ||
        !CALL(error, cudaDriverGetVersion, &driver))
        return false;
    nvrtcVersion(&major, &minor);
    Identity *identity = &device->identity;
    snprintf(identity->name, sizeof identity->name, "%.127s", is.name);
    snprintf(identity->architecture, sizeof identity->architecture, "sm_%d%d", is.major, is.minor);
    identity->units = is.multiProcessorCount;
    identity->cache_bytes = is.l2CacheSize;
    identity->shared_bytes = (int64_t)is.sharedMemPerBlockOptin;
    snprintf(device->driver_version, sizeof device->driver_version, "CUDA %d.%d", driver / 1000,
             driver % 1000 / 10);
    snprintf(device->compiler, sizeof device->compiler, "NVRTC %d.%d", major, minor);
    snprintf(device->bus, sizeof device->bus, "%04x:%02x:%02x.0", is.pciDomainID, is.pciBusID,
             is.pciDeviceID);
    device->gpu = true;
    device->memory = device->max_allocation = (int64_t)is.totalGlobalMem;
    device->limits = (Limits){.shared = (int)is.sharedMemPerBlockOptin,
                              .threads = is.maxThreadsPerBlock,
                              .blocks = is.maxGridSize[0],
                              .launch_threads = INT64_MAX,
                              .cluster = largest_cluster(&is),
                              .f64 = true,
                              .caps_registers = true,
                              .prefetches = is.major >= 8,
                              .reads_ahead = is.major >= 9,
                              .orders_blocks = is.major >= 7,
                              .overlaps_launches = is.major >= 9,
                              .units = is.multiProcessorCount,
                              .unit_shared = (int)is.sharedMemPerMultiprocessor,
                              .warp = is.warpSize,
                              .cache = is.l2CacheSize,
                              .bandwidth = 2L * memory_khz * (is.memoryBusWidth / 8) / 1000};
    return true;
}

static bool open_device(Device *device, Error *error) {
    cudaStream_t stream = NULL;
    bool ok = CALL(error, cudaSetDevice, device->index) &&
              CALL(error, cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
    device->queue = device->handle = stream;
    return ok;
}

static bool adopt(Device *device, hone_queue queue, Error *error) {
    bool ok = device_describe(device, &driver_cuda, queue.device, error);
    device->queue = queue.handle;
    return ok;
}

static bool accepts(const Device *device, hone_queue queue, Error *error) {
    return queue.device == device->index ||
           FAIL(error, HONE_INVALID, "the stream is on another device than the plan");
}

static void close_device(Device *device) {
    if (device->handle)
        cudaStreamDestroy(device->handle);
    device->queue = device->handle = NULL;
}

static bool fail_compiling(nvrtcProgram program, nvrtcResult result, Error *error) {
    size_t size = 0;
    char *log = nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS ? malloc(size) : NULL;
    bool has_log = log && nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS;
    error_set(error, HONE_DEVICE_ERROR, "%s: %s", nvrtcGetErrorString(result), has_log ? log : "");
    free(log);
    return false;
}

static bool compile_text(const Device *device, const char *source, Text *binary, Error *error) {
    char architecture[64];
    snprintf(architecture, sizeof architecture, "-arch=%s", device->identity.architecture);
    const char *options[] = {architecture, "--minimal"};
    nvrtcProgram program = NULL;
    size_t size = 0;
    nvrtcResult result = nvrtcCreateProgram(&program, source, "honefft.cu", 0, NULL, NULL);
    result = result ? result : nvrtcCompileProgram(program, COUNT(options), options);
    result = result ? result : nvrtcGetCUBINSize(program, &size);
    char *bytes = result ? NULL : text_claim(binary, size);
    result = bytes ? nvrtcGetCUBIN(program, bytes) : result;
    bool ok = result ? fail_compiling(program, result, error) : bytes || FAIL_MEMORY(error);
    nvrtcDestroyProgram(&program);
    return ok;
}

static bool compile(const Device *device, const Ir *ir, Text *binary, Error *error) {
    Text source = {0};
    bool ok = print_kernel(ir, &dialect_cuda, &source, error) &&
              compile_text(device, source.data, binary, error);
    text_free(&source);
    return ok;
}

static void unload(const Device *device, void *function) {
    (void)device;
    if (((Function *)function)->library)
        cudaLibraryUnload(((Function *)function)->library);
    free(function);
}

/* `attributes` has room for two. */
static cudaLaunchConfig_t shape_of(const Launch *launch, cudaLaunchAttribute *attributes) {
    cudaLaunchConfig_t shape = {.gridDim = {(unsigned)launch->blocks, 1, 1},
                                .blockDim = {(unsigned)launch->threads, 1, 1},
                                .dynamicSmemBytes = (size_t)launch->shared_bytes,
                                .attrs = attributes};
    if (launch->cluster)
        attributes[shape.numAttrs++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeClusterDimension,
                                  .val.clusterDim = {(unsigned)launch->cluster, 1, 1}};
    return shape;
}

/* A process that has only part of the GPU may have no room for a cluster. */
static bool admit_cluster(const Device *device, cudaKernel_t kernel, const Launch *launch,
                          Error *error) {
    cudaLaunchAttribute attributes[2];
    cudaLaunchConfig_t shape = shape_of(launch, attributes);
    int clusters = 0;
    return CALL(error, cudaKernelSetAttributeForDevice, kernel,
                cudaFuncAttributeNonPortableClusterSizeAllowed, 1, device->index) &&
           CALL(error, cudaOccupancyMaxActiveClusters, &clusters, kernel, &shape) &&
           (clusters ||
            FAIL(error, HONE_DEVICE_ERROR, "a cluster of %d blocks has no room", launch->cluster));
}

static bool load(const Device *device, const Text *binary, const Launch *launch, void **result,
                 Error *error) {
    Function *function = calloc(1, sizeof *function);
    if (!function)
        return FAIL_MEMORY(error);
    int previous = enter(device);
    struct cudaFuncAttributes attributes;
    /* Asking for the attributes loads the kernel now, rather than in its first launch. */
    bool ok =
        CALL(error, cudaLibraryLoadData, &function->library, binary->data, NULL, NULL, 0, NULL,
             NULL, 0) &&
        CALL(error, cudaLibraryGetKernel, &function->kernel, function->library, KERNEL_NAME) &&
        CALL(error, cudaFuncGetAttributes, &attributes, function->kernel) &&
        CALL(error, cudaKernelSetAttributeForDevice, function->kernel,
             cudaFuncAttributeMaxDynamicSharedMemorySize, launch->shared_bytes, device->index) &&
        (!launch->cluster || admit_cluster(device, function->kernel, launch, error));
    if (ok)
        *result = function;
    else
        unload(device, function);
    return leave(device, previous, ok);
}

static char *address_of(Buffer buffer) {
    return buffer.memory ? (char *)buffer.memory + buffer.offset : NULL;
}

/* Graphs with overlapping launches can hang driver 580: it takes several of them, destroyed while
 * they run, on a GPU that other processes share. A graph's launches follow each other closely
 * anyway. */
static bool may_overlap(cudaStream_t stream) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusActive;
    return CALL(NULL, cudaStreamIsCapturing, stream, &status) &&
           status == cudaStreamCaptureStatusNone;
}

static bool launch_kernel(const Device *device, void *queue, void *function, const Launch *launch,
                          const Buffer *arguments, int count, Error *error) {
    void *pointers[IR_MAX_BUFFERS];
    void *values[IR_MAX_BUFFERS];
    for (int i = 0; i < count; i++) {
        pointers[i] = address_of(arguments[i]);
        values[i] = &pointers[i];
    }
    cudaLaunchAttribute attributes[2];
    cudaLaunchConfig_t shape = shape_of(launch, attributes);
    shape.stream = queue;
    int previous = enter(device);
    if (launch->overlaps && may_overlap(queue))
        attributes[shape.numAttrs++] =
            (cudaLaunchAttribute){.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                  .val.programmaticStreamSerializationAllowed = 1};
    return leave(device, previous,
                 CALL(error, cudaLaunchKernelExC, &shape, ((Function *)function)->kernel, values));
}

static bool clear_memory(const Device *device, void *queue, Buffer target, size_t bytes,
                         Error *error) {
    int previous = enter(device);
    return leave(device, previous,
                 CALL(error, cudaMemsetAsync, address_of(target), 0, bytes, queue));
}

static bool allocate(const Device *device, size_t bytes, void **memory, Error *error) {
    int previous = enter(device);
    bool ok = CALL(error, cudaMalloc, memory, bytes);
    *memory = ok ? *memory : NULL;
    return leave(device, previous, ok);
}

static void release(const Device *device, void *memory) {
    int previous = enter(device);
    leave(device, previous, CALL(NULL, cudaFree, memory));
}

static bool locate(const Device *device, Buffer buffer, Span *span, Error *error) {
    (void)device;
    (void)error;
    *span = (Span){NULL, (uintptr_t)address_of(buffer), SIZE_MAX};
    return true;
}

static bool transfer(const Device *device, void *target, const void *source, size_t bytes,
                     bool wait, Error *error) {
    int previous = enter(device);
    return leave(
        device, previous,
        CALL(error, cudaMemcpyAsync, target, source, bytes, cudaMemcpyDefault, device->queue) &&
            (!wait || CALL(error, cudaStreamSynchronize, device->queue)));
}

static bool write_memory(const Device *device, Buffer target, const void *source, size_t bytes,
                         Error *error) {
    return transfer(device, address_of(target), source, bytes, true, error);
}

static bool read_memory(const Device *device, void *target, Buffer source, size_t bytes,
                        Error *error) {
    return transfer(device, target, address_of(source), bytes, true, error);
}

static bool copy_memory(const Device *device, Buffer target, Buffer source, size_t bytes,
                        Error *error) {
    return transfer(device, address_of(target), address_of(source), bytes, false, error);
}

static bool time_work(const Device *device, Work *work, void *context, double *microseconds,
                      Error *error) {
    cudaEvent_t events[2] = {NULL, NULL};
    float milliseconds = 0;
    int previous = enter(device);
    bool ok = CALL(error, cudaEventCreate, &events[0]) &&
              CALL(error, cudaEventCreate, &events[1]) &&
              CALL(error, cudaEventRecord, events[0], device->queue) && work(context, error) &&
              CALL(error, cudaEventRecord, events[1], device->queue) &&
              CALL(error, cudaEventSynchronize, events[1]) &&
              CALL(error, cudaEventElapsedTime, &milliseconds, events[0], events[1]);
    for (int i = 0; i < 2 && events[i]; i++)
        cudaEventDestroy(events[i]);
    *microseconds = 1000 * (double)milliseconds;
    return leave(device, previous, ok);
}

void driver_cuda_finish(const Device *device) {
    int previous = enter(device);
    leave(device, previous, check(cudaDeviceSynchronize(), "", NULL));
}

const Driver driver_cuda = {
    .name = "cuda",
    .backend = HONE_CUDA,
    .dialect = &dialect_cuda,
    .compiles_closed = true,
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
    .clear = clear_memory,
    .time = time_work,
};
