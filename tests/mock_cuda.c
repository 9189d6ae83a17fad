#include "tests/mock_cuda.h"

#include "tests/support.h"

/* The header's names are not ours.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

_Thread_local MockCuda mock_cuda;

void *mock_cuda_address(void) {
    static atomic_uintptr_t count;
    return (void *)(++count << 36); /* NOLINT(performance-no-int-to-ptr): never read */
}

static cudaError_t conclude(cudaError_t status) {
    mock_cuda.strays += mock_cuda.device != mock_cuda.wanted;
    return status ? mock_cuda.pending = status : cudaSuccess;
}

static cudaError_t take(void **thing) {
    *thing = scarcity_grants() ? mock_cuda_address() : NULL;
    return conclude(*thing ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaGetLastError(void) {
    cudaError_t status = mock_cuda.pending;
    mock_cuda.pending = cudaSuccess;
    return status;
}

cudaError_t cudaGetDevice(int *device) {
    *device = mock_cuda.device;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    mock_cuda.device = device;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *is, int device) {
    *is = (struct cudaDeviceProp){.name = "Mock",
                                  .major = 9,
                                  .multiProcessorCount = 8,
                                  .l2CacheSize = 8 << 20,
                                  .sharedMemPerBlockOptin = 6 << 10,
                                  .sharedMemPerMultiprocessor = 64 << 10,
                                  .maxThreadsPerBlock = 256,
                                  .maxGridSize = {INT32_MAX},
                                  .warpSize = 32,
                                  .totalGlobalMem = 1 << 30};
    return device == 0 || device == 1 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    (void)device;
    *value = 1000000;
    return attribute == cudaDevAttrMemoryClockRate ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    return take(memory);
}

cudaError_t cudaFree(void *memory) {
    scarcity.live--;
    return conclude(cudaSuccess);
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code, enum cudaJitOption *a,
                                void **b, unsigned c, enum cudaLibraryOption *d, void **e,
                                unsigned f) {
    return take((void **)library);
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
    scarcity.live--;
    return cudaSuccess;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name) {
    *kernel = mock_cuda_address();
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    return conclude(cudaSuccess);
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute,
                                            int value, int device) {
    mock_cuda.strays += device != mock_cuda.wanted;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t bytes,
                            enum cudaMemcpyKind kind, cudaStream_t stream) {
    return conclude(cudaSuccess);
}

cudaError_t cudaMemsetAsync(void *target, int value, size_t bytes, cudaStream_t stream) {
    return conclude(cudaSuccess);
}

cudaError_t cudaDeviceSynchronize(void) {
    scarcity.waits++;
    return conclude(cudaSuccess);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return cudaDeviceSynchronize();
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    *status = mock_cuda.capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return conclude(cudaSuccess);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *shape, const void *kernel,
                                void **arguments) {
    mock_cuda.launches++;
    mock_cuda.overlapping += (int)shape->numAttrs;
    mock_cuda.stream = shape->stream;
    return conclude(mock_cuda.launch_status);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name,misc-unused-parameters) */

void mock_cuda_tune(const char *problem, double rival_ratio) {
    Request request = support_request("%s", problem);
    Device device;
    Error error;
    ASSERT_OK(device_describe(&device, &driver_cuda, mock_cuda.wanted, &error));
    support_store_default(&device, &request, rival_ratio);
}
