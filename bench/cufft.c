/* cuFFT as a peer, with its default and its patient plans. It takes up to three axes whose strides
 * nest, and one loop. Its c2r may overwrite the input, which ours may not. A dense convolution is
 * two transforms and a kernel between them. */
#include "bench/library.h"

#include "bench/product.h"

#include <cufftXt.h>
#include <stdlib.h>

typedef struct {
    cufftHandle handle;
    int direction;
    void *data[2]; /* by Side */
} Transform;

typedef struct {
    int count;
    Transform transforms[2];
    Product product;
    Buffer middle, spectrum;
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

static bool add_transform(Contestant *contestant, const Problem *problem, Buffer input,
                          Buffer output, Error *error) {
    Peer *peer = contestant->plan;
    Transform *transform = &peer->transforms[peer->count];
    Embedding in;
    Embedding out;
    if (problem->kind >= HONE_PER_AXIS || problem->planar || !library_is_plain(problem) ||
        problem->rank > 3 || problem->loop_rank > 1 || !embed(problem, SIDE_INPUT, &in) ||
        !embed(problem, SIDE_OUTPUT, &out))
        return FAIL(error, HONE_UNSUPPORTED, "cuFFT has no such kind, layout or norm");
    *transform = (Transform){
        .direction = problem->inverse || problem->kind == HONE_C2R ? CUFFT_INVERSE : CUFFT_FORWARD,
        .data = {(char *)input.memory + input.offset, (char *)output.memory + output.offset}};
    if (!check(cufftCreate(&transform->handle), error))
        return false;
    peer->count++;
    long long lengths[3];
    for (int i = 0; i < problem->rank; i++)
        lengths[i] = problem->axes[i].length;
    size_t workspace = 0;
    return (!contestant->variant ||
            check(cufftSetPlanPropertyInt64(transform->handle,
                                            NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, 1),
                  error)) &&
           check(cufftXtMakePlanMany(transform->handle, problem->rank, lengths, in.embed, in.stride,
                                     in.distance, in.type, out.embed, out.stride, out.distance,
                                     out.type, problem->loop_rank ? problem->loops->length : 1,
                                     &workspace, type_of(problem->precision, false)),
                 error) &&
           check(cufftSetStream(transform->handle, contestant->course->trial.device->queue), error);
}

static bool add_convolution(Contestant *contestant, const Request *forward, Error *error) {
    const Trial *trial = &contestant->course->trial;
    Peer *peer = contestant->plan;
    Problem there = problem_normalise(forward);
    Problem back = problem_opposite(&there);
    int64_t bytes = problem_bytes(&there, SIDE_OUTPUT);
    int64_t count = bytes / precision_bytes(there.precision) / 2;
    bool apart = there.kind == HONE_R2C && !there.inplace;
    if (apart && !device_allocate(trial->device, (size_t)bytes, &contestant->memory, error))
        return false;
    peer->middle = apart ? (Buffer){contestant->memory, 0} : library_buffer(trial, SIDE_OUTPUT);
    peer->spectrum = library_buffer(trial, SIDE_SPECTRUM);
    return add_transform(contestant, &there, library_buffer(trial, SIDE_INPUT), peer->middle,
                         error) &&
           add_transform(contestant, &back, peer->middle, library_buffer(trial, SIDE_OUTPUT),
                         error) &&
           product_load(&peer->product, trial->device, there.precision, count,
                        trial->request.spectrum.distance ? count : count / forward->batch, error);
}

static bool plan(Contestant *contestant, Error *error) {
    const Trial *trial = &contestant->course->trial;
    Problem problem = problem_normalise(&trial->request);
    Request forward;
    contestant->plan = calloc(1, sizeof(Peer));
    if (!contestant->plan)
        return FAIL_MEMORY(error);
    if (kind_convolves(problem.kind) && library_forward_request(&trial->request, &forward))
        return add_convolution(contestant, &forward, error);
    return add_transform(contestant, &problem, library_buffer(trial, SIDE_INPUT),
                         library_buffer(trial, SIDE_OUTPUT), error);
}

static bool execute(void *context, Error *error) {
    const Peer *peer = ((const Contestant *)context)->plan;
    for (const Transform *next = peer->transforms; next < peer->transforms + peer->count; next++)
        if ((next > peer->transforms &&
             !product_launch(&peer->product, peer->middle, peer->spectrum, error)) ||
            !check(cufftXtExec(next->handle, next->data[SIDE_INPUT], next->data[SIDE_OUTPUT],
                               next->direction),
                   error))
            return false;
    return true;
}

static void destroy(Contestant *contestant) {
    Peer *peer = contestant->plan;
    if (!peer)
        return;
    for (int i = 0; i < peer->count; i++)
        cufftDestroy(peer->transforms[i].handle);
    product_free(&peer->product);
    free(peer);
}

const Library library_cufft = {.name = "cufft",
                               .backends = HONE_CUDA,
                               .variants = {"default", "patient"},
                               .plan = plan,
                               .execute = execute,
                               .destroy = destroy};
