/* A CUDA runtime with two devices that run nothing. NVRTC is the real one. Its allocations and
 * waits count in scarcity.h. */
#pragma once

#include "tests/scarcity.h"

#include <cuda_runtime_api.h>

typedef struct {
    int device; /* that is current */
    int strays; /* calls that needed a device, on another one than `wanted` */
    int wanted;
    int launches, overlapping;
    cudaStream_t stream; /* of the last launch */
    bool capturing;
    cudaError_t launch_status, pending; /* the latter for cudaGetLastError */
} MockCuda;

extern _Thread_local MockCuda mock_cuda;

/* An address that no other call gives. */
void *mock_cuda_address(void);

/* support_store_default on the mock. */
void mock_cuda_tune(const char *problem, double rival_ratio);
