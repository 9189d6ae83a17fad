/* VkFFT 1.3 as a peer, with its default and with wider coalescing. Its header serves one back end
 * at a time, so this file is compiled once for each. It takes up to four nested dimensions and a
 * batch, the fastest of them contiguous. Its c2r overwrites the input, which ours may not.
 * Its convolution has a spectrum for each batch item, which it makes itself from the response in
 * time. */
#include "bench/library.h"

#include "base/number.h"
#include "engine/verify/echo.h"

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
    Memory memory[2], kernel;
    uint64_t bytes[2], kernel_bytes;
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
    /* In 1.3.4, types III and IV going forward read a table that only the inverse plan makes. */
    settings->makeForwardPlanOnly =
        !settings->makeInversePlanOnly && problem->kind != HONE_PER_AXIS;
    settings->isInputFormatted = !problem->inplace;
    settings->inverseReturnToInputBuffer = !problem->inplace && problem->kind == HONE_C2R;
    bool ok = problem->precision != HONE_F16 && !problem->planar && library_is_plain(problem);
    for (int i = 0; problem->kind == HONE_PER_AXIS && i < problem->rank; i++)
        ok &= problem->axes[i].kind == kind;
    return ok;
}

static void attach(const Contestant *contestant, const Side sides[2],
                   VkFFTConfiguration *settings) {
    const Trial *trial = &contestant->course->trial;
    Peer *peer = contestant->plan;
    uint64_t *offsets[] = {&settings->bufferOffset, &settings->inputBufferOffset};
    for (int b = 0; b < 2; b++) {
        Buffer buffer = contestant->buffers[sides[b]];
        peer->bytes[b] = contestant->bytes[sides[b]];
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

/* Writes each item's echoes, laid out as the forward transform has its data in place. */
static bool send_responses(Contestant *contestant, const Request *forward, size_t bytes,
                           Error *error) {
    const Trial *trial = &contestant->course->trial;
    int64_t numbers = kind_element_numbers(forward->kind, false, SIDE_INPUT);
    double gain =
        trial->request.norm ? 1 : (double)request_points(forward); /* VkFFT divides by it */
    void *host = calloc(bytes, 1);
    for (int64_t item = 0; host && item < forward->batch; item++) {
        Echo echoes[ECHOES];
        echo_list(&trial->request, 2 * item * trial->request.spectrum.distance, echoes);
        for (const Echo *echo = echoes; echo < echoes + ECHOES; echo++) {
            int64_t at = item * forward->input.distance;
            for (int axis = 0; axis < forward->rank; axis++)
                at += echo->delay[axis] * forward->input.stride[axis];
            for (int64_t part = 0; part < numbers; part++)
                number_store(host, forward->precision, numbers * at + part,
                             number_load(host, forward->precision, numbers * at + part) +
                                 gain * (double)(part ? echo->gain.im : echo->gain.re));
        }
    }
    bool ok = (host || FAIL_MEMORY(error)) &&
              device_allocate(trial->device, bytes, &contestant->memory, error) &&
              trial->device->driver->write(trial->device, (Buffer){contestant->memory, 0}, host,
                                           bytes, error);
    free(host);
    return ok;
}

/* Transforms the responses, and turns the settings of the forward transform into those of the
 * convolution. */
static bool add_convolution(Contestant *contestant, const Request *forward,
                            VkFFTConfiguration *settings, Error *error) {
    Peer *peer = contestant->plan;
    peer->kernel_bytes = (uint64_t)(request_numbers(forward, SIDE_OUTPUT, true) *
                                    precision_bytes(forward->precision));
    if (!send_responses(contestant, forward, peer->kernel_bytes, error))
        return false;
    peer->kernel = contestant->memory;
    settings->coordinateFeatures = settings->numberBatches;
    settings->numberBatches = 1;
    settings->makeForwardPlanOnly = 0;
    VkFFTConfiguration once = *settings;
    once.kernelConvolution = 1;
    once.isInputFormatted = once.bufferOffset = 0;
    once.buffer = &peer->kernel;
    once.bufferSize = &peer->kernel_bytes;
    settings->performConvolution = settings->normalize = 1;
    settings->kernel = &peer->kernel;
    settings->kernelSize = &peer->kernel_bytes;
    VkFFTApplication application = {0};
    char first = 0;
    const Device *device = contestant->course->trial.device;
    bool ok =
        check(initializeVkFFT(&application, once), error) &&
        check(VkFFTAppend(&application, -1, &peer->launch), error) &&
        device->driver->read(device, &first, (Buffer){peer->kernel, 0}, 1, error); /* which waits */
    deleteVkFFT(&application);
    return ok;
}

static bool plan(Contestant *contestant, Error *error) {
    Request forward = contestant->request;
    bool convolves = kind_convolves(forward.kind);
    if (convolves && !(library_forward_request(&contestant->request, &forward) &&
                       (forward.inplace || forward.kind == HONE_C2C)))
        return FAIL(error, HONE_UNSUPPORTED, "VkFFT convolves dense data, and real data in place");
    Problem problem = problem_normalise(&forward);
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
    attach(contestant, sides, &settings);
    return (!convolves || add_convolution(contestant, &forward, &settings, error)) &&
           check(initializeVkFFT(&peer->application, settings), error);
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

const Library VKFFT_LIBRARY = {
    .name = "vkfft",
    .backends = VKFFT_BACKEND == 1 ? HONE_CUDA : HONE_OPENCL,
    /* In 1.3.4, those of rank 1 do not compile, and those of rank 3 write out of range. */
    .convolution_rank = 2,
    .variants = {"default", "coalesced-64", "coalesced-128"},
    .plan = plan,
    .execute = execute,
    .destroy = destroy};
