/* A libcufft that hands out handles, asks for a small work area, and computes nothing. Its
 * executions return CUFFT_NOT_IMPLEMENTED, so that a test sees who ran. */
#pragma GCC visibility push(default)
#include <cufftXt.h>
#pragma GCC visibility pop

#include <stdatomic.h>
#include <stdbool.h>

/* The header's names are not ours.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { HANDLES = 64, AREA = 100 };

static atomic_bool taken[HANDLES];

static cufftResult known(cufftHandle plan) {
    return plan >= 0 && plan < HANDLES && taken[plan] ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

static cufftResult create(cufftHandle *plan) {
    for (*plan = 0; atomic_exchange(&taken[*plan], true);)
        ++*plan;
    return CUFFT_SUCCESS;
}

static cufftResult measure(long long n, size_t *size) {
    *size = AREA;
    return n > 0 ? CUFFT_SUCCESS : CUFFT_INVALID_SIZE;
}

#define MOCK(function, result, ...)                                                                \
    cufftResult function(__VA_ARGS__) {                                                            \
        return result;                                                                             \
    }

MOCK(cufftCreate, create(plan), cufftHandle *plan)
MOCK(cufftDestroy,
     known(plan) || !atomic_exchange(&taken[plan], false) ? CUFFT_INVALID_PLAN : CUFFT_SUCCESS,
     cufftHandle plan)
MOCK(cufftPlan1d, n > 0 ? create(plan) : CUFFT_INVALID_SIZE, cufftHandle *plan, int n,
     cufftType type, int batch)
MOCK(cufftMakePlan1d, measure(n, size), cufftHandle plan, int n, cufftType type, int batch,
     size_t *size)
MOCK(cufftGetSize1d, measure(n, size), cufftHandle plan, int n, cufftType type, int batch,
     size_t *size)
MOCK(cufftEstimate1d, measure(n, size), int n, cufftType type, int batch, size_t *size)
MOCK(cufftGetSize, measure(1, size), cufftHandle plan, size_t *size)
MOCK(cufftSetAutoAllocation, known(plan), cufftHandle plan, int on)
MOCK(cufftSetWorkArea, known(plan), cufftHandle plan, void *area)
MOCK(cufftSetStream, known(plan), cufftHandle plan, cudaStream_t stream)
MOCK(cufftXtSetGPUs, known(plan), cufftHandle plan, int count, int *devices)
MOCK(cufftXtSetCallback, known(plan), cufftHandle plan, void **routines, cufftXtCallbackType type,
     void **data)
MOCK(cufftXtExec, CUFFT_NOT_IMPLEMENTED, cufftHandle plan, void *input, void *output, int direction)
MOCK(cufftExecR2C, CUFFT_NOT_IMPLEMENTED, cufftHandle plan, cufftReal *input, cufftComplex *output)
MOCK(cufftExecD2Z, CUFFT_NOT_IMPLEMENTED, cufftHandle plan, cufftDoubleReal *input,
     cufftDoubleComplex *output)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name,misc-unused-parameters) */
