#include "bench/library.h"

#include <string.h>

static const Library *const peers[] = {
#ifdef HONE_WITH_CUDA
    &library_cufft,
#endif
#if defined HONE_WITH_VKFFT && defined HONE_WITH_CUDA
    &library_vkfft_cuda,
#endif
#ifdef HONE_WITH_VKFFT
    &library_vkfft_opencl,
#endif
#ifdef HONE_WITH_CLFFT
    &library_clfft,
#endif
    NULL};

bool library_find(const char *name, const Device *device, const Library **library, Error *error) {
    static const char *const names[] = {"cufft", "vkfft", "clfft", NULL};
    static const char *const needs[] = {"a CUDA device, and the CUDA toolkit at build time",
                                        "a build with -DHONE_VKFFT=FOLDER_OF_ITS_HEADERS",
                                        "an OpenCL device, and libclfft-dev at build time"};
    for (const Library *const *peer = peers; *peer; peer++)
        if (strcmp((*peer)->name, name) == 0 && (*peer)->backend == device->driver->backend) {
            *library = *peer;
            return true;
        }
    int known = text_find(name, names);
    if (known < 0)
        return FAIL(error, HONE_INVALID, "there is no peer '%s': use cufft, vkfft or clfft", name);
    return FAIL(error, HONE_INVALID, "the peer %s needs %s", name, needs[known]);
}

bool library_is_plain(const Problem *problem) {
    return problem->scale == 1 && !problem->shifted && !problem->unaligned;
}

int64_t library_distance(const Problem *problem, Side side) {
    if (problem->loop_rank)
        return problem->loops->stride[side];
    Request request = problem_request(problem);
    return request_dense_distance(&request, side);
}

Buffer library_buffer(const Trial *trial, Side side) {
    hone_buffers buffers = trial_buffers(trial);
    return executable_bind(&trial->request, &buffers)
        .at[side == SIDE_INPUT ? ARGUMENT_INPUT : ARGUMENT_OUTPUT];
}
