/* clFFT as a peer. It takes up to three axes of smooth length and one loop, and its buffers have no
 * offsets, so it gets sub-buffers. */
#include "bench/library.h"

#include <clFFT.h>
#include <stdlib.h>

typedef struct {
    clfftPlanHandle handle;
    cl_command_queue queue;
    cl_mem memory[2]; /* by Side */
    clfftDirection direction;
} Peer;

static bool check(int status, Error *error) {
    return status == CL_SUCCESS ||
           FAIL(error, status == CLFFT_NOTIMPLEMENTED ? HONE_UNSUPPORTED : HONE_DEVICE_ERROR,
                "clFFT returned %d", status);
}

static clfftLayout layout_of(const Problem *problem, Side side) {
    if (problem->kind == HONE_C2C)
        return CLFFT_COMPLEX_INTERLEAVED;
    return kind_is_real(problem->kind, side) ? CLFFT_REAL : CLFFT_HERMITIAN_INTERLEAVED;
}

/* Tearing the library down destroys all of its plans, so that waits for the last peer. */
static int peer_count;

static bool set_up(Error *error) {
    return check(
        clfftSetup(&(clfftSetupData){clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0}),
        error);
}

static bool describe(Peer *peer, const Problem *problem, cl_context context, Error *error) {
    size_t lengths[3];
    size_t strides[2][3];
    size_t distances[2];
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        for (int i = 0; i < problem->rank; i++) {
            lengths[problem->rank - 1 - i] = (size_t)problem->axes[i].length;
            strides[side][problem->rank - 1 - i] = (size_t)problem->axes[i].stride[side];
        }
        distances[side] = (size_t)library_distance(problem, side);
    }
    clfftDim rank = (clfftDim)problem->rank;
    return set_up(error) &&
           check(clfftCreateDefaultPlan(&peer->handle, context, rank, lengths), error) &&
           check(clfftSetPlanPrecision(peer->handle, problem->precision == HONE_F64 ? CLFFT_DOUBLE
                                                                                    : CLFFT_SINGLE),
                 error) &&
           check(clfftSetLayout(peer->handle, layout_of(problem, SIDE_INPUT),
                                layout_of(problem, SIDE_OUTPUT)),
                 error) &&
           check(clfftSetResultLocation(peer->handle,
                                        problem->inplace ? CLFFT_INPLACE : CLFFT_OUTOFPLACE),
                 error) &&
           check(clfftSetPlanInStride(peer->handle, rank, strides[SIDE_INPUT]), error) &&
           check(clfftSetPlanOutStride(peer->handle, rank, strides[SIDE_OUTPUT]), error) &&
           check(clfftSetPlanDistance(peer->handle, distances[SIDE_INPUT], distances[SIDE_OUTPUT]),
                 error) &&
           check(clfftSetPlanBatchSize(peer->handle,
                                       problem->loop_rank ? (size_t)problem->loops->length : 1),
                 error) &&
           check(clfftSetPlanScale(peer->handle, CLFFT_BACKWARD, 1), error);
}

static bool plan(Contestant *contestant, Error *error) {
    const Trial *trial = &contestant->course->trial;
    Problem problem = problem_normalise(&contestant->request);
    if (problem.kind == HONE_PER_AXIS || problem.precision == HONE_F16 || problem.planar ||
        problem.rank > 3 || problem.loop_rank > 1 || !library_is_plain(&problem))
        return FAIL(error, HONE_UNSUPPORTED, "clFFT has no such kind, layout or norm");
    Peer *peer = contestant->plan = calloc(1, sizeof *peer);
    if (!peer)
        return FAIL_MEMORY(error);
    peer_count++;
    peer->queue = trial->device->queue;
    peer->direction = problem.inverse || problem.kind == HONE_C2R ? CLFFT_BACKWARD : CLFFT_FORWARD;
    cl_int status = CL_SUCCESS;
    for (Side side = SIDE_INPUT; status == CL_SUCCESS && side <= SIDE_OUTPUT; side++) {
        Buffer buffer = contestant->buffers[side];
        cl_buffer_region region = {buffer.offset, contestant->bytes[side]};
        peer->memory[side] =
            clCreateSubBuffer(buffer.memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    }
    return check(status, error) && describe(peer, &problem, trial->device->context, error) &&
           check(clfftBakePlan(peer->handle, 1, &peer->queue, NULL, NULL), error);
}

static bool execute(void *context, Error *error) {
    Peer *peer = ((Contestant *)context)->plan;
    return check(clfftEnqueueTransform(peer->handle, peer->direction, 1, &peer->queue, 0, NULL,
                                       NULL, &peer->memory[SIDE_INPUT], &peer->memory[SIDE_OUTPUT],
                                       NULL),
                 error);
}

static void destroy(Contestant *contestant) {
    Peer *peer = contestant->plan;
    if (!peer)
        return;
    if (peer->handle)
        clfftDestroyPlan(&peer->handle);
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT && peer->memory[side]; side++)
        clReleaseMemObject(peer->memory[side]);
    free(peer);
    if (!--peer_count)
        clfftTeardown();
}

const Library library_clfft = {
    .name = "clfft", .backends = HONE_OPENCL, .plan = plan, .execute = execute, .destroy = destroy};
