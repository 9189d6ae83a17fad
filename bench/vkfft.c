/* VkFFT 1.3 as a peer, with its default and with wider coalescing. Its header serves one back end
 * at a time, so this file is compiled once for each. It takes up to four nested dimensions and a
 * batch, the fastest of them contiguous. Its c2r overwrites the input, which ours may not. */
#include "bench/library.h"

#include <vkFFT.h>

#if VKFFT_BACKEND == 1
typedef void *Memory;
#else
typedef cl_mem Memory;
#endif

/* VkFFT keeps the addresses of its settings. Index 0 is its `buffer`, and 1 its `inputBuffer`. */
typedef struct {
    VkFFTApplication application;
    VkFFTLaunchParams launch;
    int direction;
    Memory memory[2];
    uint64_t bytes[2];
#if VKFFT_BACKEND == 1
    CUdevice device;
    cudaStream_t queue;
#else
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
#endif
} Peer;

static bool check(VkFFTResult result, Error *error) {
    return result == VKFFT_SUCCESS ||
           FAIL(error, HONE_DEVICE_ERROR, "%s", getVkFFTErrorString(result));
}

static int by_output_stride(const void *left, const void *right) {
    int64_t a = (*(const Axis *const *)left)->stride[SIDE_OUTPUT];
    int64_t b = (*(const Axis *const *)right)->stride[SIDE_OUTPUT];
    return (a > b) - (a < b);
}

/* `sides` are those of `buffer` and of `inputBuffer`. */
static bool describe_shape(const Problem *problem, const Side sides[2],
                           VkFFTConfiguration *settings) {
    const Axis *order[2 * HONE_MAX_RANK + 1] = {problem->axes};
    int count = problem->rank + problem->loop_rank;
    for (int i = 0; i < count; i++)
        order[i] = problem_dimension(problem, i);
    qsort(order, (size_t)count, sizeof(const Axis *), by_output_stride);
    int rank = count - (order[count - 1] == problem->loops);
    settings->FFTdim = (uint64_t)rank;
    settings->numberBatches = rank < count ? (uint64_t)problem->loops->length : 1;
    bool ok = rank <= VKFFT_MAX_FFT_DIMENSIONS && (*order)->stride[SIDE_INPUT] == 1 &&
              (*order)->stride[SIDE_OUTPUT] == 1 &&
              (!settings->performR2C || (*order)->kind != HONE_C2C);
    for (int i = 0; ok && i < rank; i++) {
        uint64_t *strides[] = {settings->bufferStride, settings->inputBufferStride};
        settings->size[i] = (uint64_t)order[i]->length;
        settings->omitDimension[i] = order[i] >= problem->loops;
        for (int b = 0; b < 2; b++) {
            int64_t dense = order[i]->stride[sides[b]] * problem_length(order[i], sides[b]);
            strides[b][i] = (uint64_t)(i + 1 < count ? order[i + 1]->stride[sides[b]] : dense);
        }
        /* In place, one set of strides serves both sides. */
        ok = !problem->inplace || !i ||
             problem_stride(problem, order[i], SIDE_INPUT) ==
                 problem_stride(problem, order[i], SIDE_OUTPUT);
    }
    return ok;
}

static bool describe_kind(const Problem *problem, VkFFTConfiguration *settings) {
    hone_kind kind = problem->axes->kind;
    settings->performR2C = problem->kind == HONE_R2C || problem->kind == HONE_C2R;
    settings->performDCT = kind >= HONE_DCT1 && kind <= HONE_DCT4 ? kind - HONE_DCT1 + 1 : 0;
    settings->performDST = kind >= HONE_DST1 ? kind - HONE_DST1 + 1 : 0;
    settings->doublePrecision = problem->precision == HONE_F64;
    settings->makeInversePlanOnly = problem->inverse || problem->kind == HONE_C2R;
    settings->makeForwardPlanOnly = !settings->makeInversePlanOnly;
    settings->isInputFormatted = !problem->inplace;
    settings->inverseReturnToInputBuffer = !problem->inplace && problem->kind == HONE_C2R;
    bool ok = problem->precision != HONE_F16 && !problem->planar && library_is_plain(problem);
    for (int i = 0; problem->kind == HONE_PER_AXIS && i < problem->rank; i++)
        ok &= problem->axes[i].kind == kind;
    return ok;
}

static void attach(Peer *peer, const Trial *trial, const Side sides[2],
                   VkFFTConfiguration *settings) {
    uint64_t *offsets[] = {&settings->bufferOffset, &settings->inputBufferOffset};
    for (int b = 0; b < 2; b++) {
        Buffer buffer = library_buffer(trial, sides[b]);
        peer->bytes[b] = trial->bytes[sides[b]] - buffer.offset;
        /* A pointer can move, and a cl_mem cannot. */
        *offsets[b] = VKFFT_BACKEND == 1 ? 0 : buffer.offset;
        peer->memory[b] = (void *)((char *)buffer.memory + (buffer.offset - *offsets[b]));
    }
    peer->queue = trial->device->queue;
    settings->device = &peer->device;
    settings->buffer = peer->memory;
    settings->bufferSize = peer->bytes;
    if (settings->isInputFormatted) {
        settings->inputBuffer = peer->memory + 1;
        settings->inputBufferSize = peer->bytes + 1;
    }
#if VKFFT_BACKEND == 1
    peer->device = trial->device->index;
    settings->stream = &peer->queue;
    settings->num_streams = 1;
#else
    peer->device = trial->device->handle;
    peer->context = trial->device->context;
    settings->context = &peer->context;
    peer->launch.commandQueue = &peer->queue;
#endif
}

static bool plan(Contestant *contestant, Error *error) {
    const Trial *trial = &contestant->course->trial;
    Problem problem = problem_normalise(&trial->request);
    bool swapped = problem.kind == HONE_C2R;
    const Side sides[] = {swapped ? SIDE_INPUT : SIDE_OUTPUT, swapped ? SIDE_OUTPUT : SIDE_INPUT};
    VkFFTConfiguration settings = {.coalescedMemory =
                                       contestant->variant ? 32U << contestant->variant : 0};
    if (!describe_kind(&problem, &settings) || !describe_shape(&problem, sides, &settings))
        return FAIL(error, HONE_UNSUPPORTED, "VkFFT has no such kind, layout or norm");
    Peer *peer = contestant->plan = calloc(1, sizeof *peer);
    if (!peer)
        return FAIL_MEMORY(error);
    peer->direction = settings.makeInversePlanOnly ? 1 : -1;
    attach(peer, trial, sides, &settings);
    return check(initializeVkFFT(&peer->application, settings), error);
}

static bool execute(void *context, Error *error) {
    Peer *peer = ((Contestant *)context)->plan;
    return check(VkFFTAppend(&peer->application, peer->direction, &peer->launch), error);
}

static void destroy(Contestant *contestant) {
    if (contestant->plan)
        deleteVkFFT(&((Peer *)contestant->plan)->application);
    free(contestant->plan);
}

const Library VKFFT_LIBRARY = {.name = "vkfft",
                               .backend = VKFFT_BACKEND == 1 ? HONE_CUDA : HONE_OPENCL,
                               .variants = {"default", "coalesced-64", "coalesced-128"},
                               .plan = plan,
                               .execute = execute,
                               .destroy = destroy};
