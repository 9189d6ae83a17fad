/* The cuFFT functions that the drop-in takes. All but an execution go to cuFFT first, whose status
 * they return. Only if that succeeds do they act on the handle's stand-in. */
#pragma GCC visibility push(default)
#include <cufftXt.h>
#pragma GCC visibility pop

#include "dropin/handles.h"
#include "dropin/real.h"
#include "dropin/shape.h"

static StandIn *after(cufftResult result, cufftHandle handle) {
    return result == CUFFT_SUCCESS ? handles_find(handle) : NULL;
}

static void raise_size(size_t *size, size_t least) {
    if (size && *size < least)
        *size = least;
}

static cufftResult created(cufftResult result, const cufftHandle *handle) {
    if (result == CUFFT_SUCCESS)
        handles_add(*handle);
    return result;
}

static cufftResult made(cufftResult result, cufftHandle handle, Request shape, size_t *size) {
    StandIn *stand_in = after(result, handle);
    if (stand_in) {
        stand_in_plan(stand_in, &shape);
        raise_size(size, stand_in->area_bytes);
    }
    return result;
}

static cufftResult planned(cufftResult result, const cufftHandle *handle, Request shape) {
    return created(result, handle) == CUFFT_SUCCESS ? made(result, *handle, shape, NULL) : result;
}

static cufftResult estimated(cufftResult result, Request shape, size_t *size) {
    if (result == CUFFT_SUCCESS)
        raise_size(size, stand_in_estimate(&shape));
    return result;
}

static cufftResult sized(cufftResult result, cufftHandle handle, Request shape, size_t *size) {
    const StandIn *stand_in = after(result, handle);
    return stand_in && !stand_in->foreign ? estimated(result, shape, size) : result;
}

/* Plans and their sizes. Each shape comes in four calls. */

#define SPREAD(...) __VA_ARGS__
#define PLAN_CALLS(suffix, parameters, arguments, shape)                                           \
    cufftResult cufftPlan##suffix(cufftHandle *plan, SPREAD parameters) {                          \
        return planned(REAL(cufftPlan##suffix, plan, SPREAD arguments), plan, shape);              \
    }                                                                                              \
    cufftResult cufftEstimate##suffix(SPREAD parameters, size_t *size) {                           \
        return estimated(REAL(cufftEstimate##suffix, SPREAD arguments, size), shape, size);        \
    }                                                                                              \
    HANDLE_CALLS(suffix, parameters, arguments, shape)
#define HANDLE_CALLS(suffix, parameters, arguments, shape)                                         \
    cufftResult cufftMakePlan##suffix(cufftHandle plan, SPREAD parameters, size_t *size) {         \
        return made(REAL(cufftMakePlan##suffix, plan, SPREAD arguments, size), plan, shape, size); \
    }                                                                                              \
    cufftResult cufftGetSize##suffix(cufftHandle plan, SPREAD parameters, size_t *size) {          \
        return sized(REAL(cufftGetSize##suffix, plan, SPREAD arguments, size), plan, shape, size); \
    }
#define MANY_PARAMETERS(Int)                                                                       \
    (int rank, Int n[], Int inembed[], Int istride, Int idist, Int onembed[], Int ostride,         \
     Int odist, cufftType type, Int batch)
#define MANY_ARGUMENTS (rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch)

PLAN_CALLS(1d, (int nx, cufftType type, int batch), (nx, type, batch),
           shape_basic(1, &nx, type, batch))
PLAN_CALLS(2d, (int nx, int ny, cufftType type), (nx, ny, type),
           shape_basic(2, (int[]){nx, ny}, type, 1))
PLAN_CALLS(3d, (int nx, int ny, int nz, cufftType type), (nx, ny, nz, type),
           shape_basic(3, (int[]){nx, ny, nz}, type, 1))
PLAN_CALLS(Many, MANY_PARAMETERS(int), MANY_ARGUMENTS, shape_many MANY_ARGUMENTS)
HANDLE_CALLS(Many64, MANY_PARAMETERS(long long), MANY_ARGUMENTS, shape_many64 MANY_ARGUMENTS)

#define XT_CALL(function, conclude)                                                                \
    cufftResult function(cufftHandle plan, int rank, long long *n, long long *inembed,             \
                         long long istride, long long idist, cudaDataType itype,                   \
                         long long *onembed, long long ostride, long long odist,                   \
                         cudaDataType otype, long long batch, size_t *size, cudaDataType type) {   \
        return conclude(REAL(function, plan, rank, n, inembed, istride, idist, itype, onembed,     \
                             ostride, odist, otype, batch, size, type),                            \
                        plan,                                                                      \
                        shape_typed(rank, n, (Embedding){inembed, istride, idist, itype},          \
                                    (Embedding){onembed, ostride, odist, otype}, batch),           \
                        size);                                                                     \
    }

XT_CALL(cufftXtMakePlanMany, made)
XT_CALL(cufftXtGetSizeMany, sized)

/* Handles */

cufftResult cufftCreate(cufftHandle *handle) {
    return created(REAL(cufftCreate, handle), handle);
}

/* Once cuFFT has freed the handle, another thread may get it. */
cufftResult cufftDestroy(cufftHandle plan) {
    handles_remove(plan);
    return REAL(cufftDestroy, plan);
}

cufftResult cufftGetSize(cufftHandle handle, size_t *workSize) {
    cufftResult result = REAL(cufftGetSize, handle, workSize);
    const StandIn *stand_in = after(result, handle);
    if (stand_in)
        raise_size(workSize, stand_in->area_bytes);
    return result;
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) {
    cufftResult result = REAL(cufftSetAutoAllocation, plan, autoAllocate);
    StandIn *stand_in = after(result, plan);
    if (stand_in)
        stand_in->caller_area = !autoAllocate;
    return result;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea) {
    cufftResult result = REAL(cufftSetWorkArea, plan, workArea);
    StandIn *stand_in = after(result, plan);
    if (stand_in)
        stand_in_set_area(stand_in, workArea);
    return result;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
    cufftResult result = REAL(cufftSetStream, plan, stream);
    StandIn *stand_in = after(result, plan);
    if (stand_in)
        stand_in->stream = stream;
    return result;
}

/* What only cuFFT has */

#define FOREIGN_CALL(function, parameters, arguments)                                              \
    cufftResult function(cufftHandle plan, SPREAD parameters) {                                    \
        cufftResult result = REAL(function, plan, SPREAD arguments);                               \
        StandIn *stand_in = after(result, plan);                                                   \
        if (stand_in)                                                                              \
            stand_in_withdraw(stand_in, "it uses " #function);                                     \
        return result;                                                                             \
    }

FOREIGN_CALL(cufftXtSetGPUs, (int count, int *devices), (count, devices))
FOREIGN_CALL(cufftXtSetWorkArea, (void **areas), (areas))
FOREIGN_CALL(cufftXtSetWorkAreaPolicy, (cufftXtWorkAreaPolicy policy, size_t *size), (policy, size))
FOREIGN_CALL(cufftXtSetCallback, (void **routines, cufftXtCallbackType type, void **data),
             (routines, type, data))
FOREIGN_CALL(cufftXtSetJITCallback,
             (const char *name, const void *code, size_t bytes, cufftXtCallbackType type,
              void **data),
             (name, code, bytes, type, data))

/* Execution */

static bool execute(cufftHandle handle, cufftType type, void *input, void *output, int direction,
                    cufftResult *result) {
    StandIn *stand_in = handles_find(handle);
    return stand_in && stand_in_execute(stand_in, type, input, output, direction, result);
}

#define DIRECTED_CALL(function, type, Data)                                                        \
    cufftResult function(cufftHandle plan, Data input, Data output, int direction) {               \
        cufftResult result;                                                                        \
        return execute(plan, type, input, output, direction, &result)                              \
                   ? result                                                                        \
                   : REAL(function, plan, input, output, direction);                               \
    }
#define REAL_CALL(function, type, Input, Output)                                                   \
    cufftResult function(cufftHandle plan, Input input, Output output) {                           \
        cufftResult result;                                                                        \
        return execute(plan, type, input, output, 0, &result)                                      \
                   ? result                                                                        \
                   : REAL(function, plan, input, output);                                          \
    }

DIRECTED_CALL(cufftXtExec, 0, void *)
DIRECTED_CALL(cufftExecC2C, CUFFT_C2C, cufftComplex *)
DIRECTED_CALL(cufftExecZ2Z, CUFFT_Z2Z, cufftDoubleComplex *)
REAL_CALL(cufftExecR2C, CUFFT_R2C, cufftReal *, cufftComplex *)
REAL_CALL(cufftExecC2R, CUFFT_C2R, cufftComplex *, cufftReal *)
REAL_CALL(cufftExecD2Z, CUFFT_D2Z, cufftDoubleReal *, cufftDoubleComplex *)
REAL_CALL(cufftExecZ2D, CUFFT_Z2D, cufftDoubleComplex *, cufftDoubleReal *)
