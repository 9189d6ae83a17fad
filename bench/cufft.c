/* cuFFT as a peer, with its default and its patient plans. It takes up to three axes whose strides
 * nest, and one loop. Its c2r may overwrite the input, which ours may not. */
#include "bench/library.h"

#include <cufftXt.h>
#include <stdlib.h>

typedef struct {
    cufftHandle handle;
    int direction;
    void *data[2]; /* by Side */
} Peer;

static bool check(cufftResult result, Error *error) {
    bool refused = result == CUFFT_NOT_SUPPORTED || result == CUFFT_INVALID_SIZE ||
                   result == CUFFT_INVALID_VALUE;
    return result == CUFFT_SUCCESS ||
           FAIL(error, refused ? HONE_UNSUPPORTED : HONE_DEVICE_ERROR, "cuFFT returned %d", result);
}

typedef struct {
    long long embed[3], stride, distance;
    cudaDataType type;
} Embedding;

static cudaDataType type_of(hone_precision precision, bool real) {
    static const cudaDataType types[][2] = {[HONE_F32] = {CUDA_C_32F, CUDA_R_32F},
                                            [HONE_F64] = {CUDA_C_64F, CUDA_R_64F},
                                            [HONE_F16] = {CUDA_C_16F, CUDA_R_16F}};
    return types[precision][real];
}

static bool embed(const Problem *problem, Side side, Embedding *embedding) {
    const Axis *axes = problem->axes;
    embedding->type = type_of(problem->precision, kind_is_real(problem->kind, side));
    embedding->stride = axes[problem->rank - 1].stride[side];
    embedding->embed[0] = problem_length(axes, side);
    embedding->distance = library_distance(problem, side);
    for (int i = 1; i < problem->rank; i++) {
        embedding->embed[i] = axes[i - 1].stride[side] / axes[i].stride[side];
        if (axes[i - 1].stride[side] % axes[i].stride[side] ||
            embedding->embed[i] < problem_length(&axes[i], side))
            return false;
    }
    return true;
}

static bool plan(Contestant *contestant, Error *error) {
    const Trial *trial = &contestant->course->trial;
    Problem problem = problem_normalise(&contestant->request);
    Embedding in;
    Embedding out;
    if (problem.kind == HONE_PER_AXIS || problem.planar || !library_is_plain(&problem) ||
        problem.rank > 3 || problem.loop_rank > 1 || !embed(&problem, SIDE_INPUT, &in) ||
        !embed(&problem, SIDE_OUTPUT, &out))
        return FAIL(error, HONE_UNSUPPORTED, "cuFFT has no such kind, layout or norm");
    Peer *peer = malloc(sizeof *peer);
    if (!peer)
        return FAIL_MEMORY(error);
    *peer = (Peer){.direction =
                       problem.inverse || problem.kind == HONE_C2R ? CUFFT_INVERSE : CUFFT_FORWARD};
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
        peer->data[side] =
            (char *)contestant->buffers[side].memory + contestant->buffers[side].offset;
    if (!check(cufftCreate(&peer->handle), error)) {
        free(peer);
        return false;
    }
    contestant->plan = peer;
    long long lengths[3];
    for (int i = 0; i < problem.rank; i++)
        lengths[i] = problem.axes[i].length;
    size_t workspace = 0;
    return (!contestant->variant ||
            check(cufftSetPlanPropertyInt64(peer->handle, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, 1),
                  error)) &&
           check(cufftXtMakePlanMany(peer->handle, problem.rank, lengths, in.embed, in.stride,
                                     in.distance, in.type, out.embed, out.stride, out.distance,
                                     out.type, problem.loop_rank ? problem.loops->length : 1,
                                     &workspace, type_of(problem.precision, false)),
                 error) &&
           check(cufftSetStream(peer->handle, trial->device->queue), error);
}

static bool execute(void *context, Error *error) {
    const Peer *peer = ((const Contestant *)context)->plan;
    return check(
        cufftXtExec(peer->handle, peer->data[SIDE_INPUT], peer->data[SIDE_OUTPUT], peer->direction),
        error);
}

static void destroy(Contestant *contestant) {
    if (contestant->plan)
        cufftDestroy(((Peer *)contestant->plan)->handle);
    free(contestant->plan);
}

const Library library_cufft = {.name = "cufft",
                               .backends = HONE_CUDA,
                               .variants = {"default", "patient"},
                               .plan = plan,
                               .execute = execute,
                               .destroy = destroy};
