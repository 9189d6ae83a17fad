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
    &library_window,       NULL};

bool library_find(const char *name, const Device *device, const Library **library, Error *error) {
    static const char *const names[] = {"cufft", "vkfft", "clfft", NULL};
    static const char *const needs[] = {"a CUDA device, and the CUDA toolkit at build time",
                                        "a build with -DHONE_VKFFT=FOLDER_OF_ITS_HEADERS",
                                        "an OpenCL device, and libclfft-dev at build time"};
    for (const Library *const *peer = peers; *peer; peer++)
        if (strcmp((*peer)->name, name) == 0 && (*peer)->backends & device->driver->backend) {
            *library = *peer;
            return true;
        }
    int known = text_find(name, names);
    if (known < 0)
        return FAIL(error, HONE_INVALID, "there is no peer '%s': use cufft, vkfft, clfft or window",
                    name);
    return FAIL(error, HONE_INVALID, "the peer %s needs %s", name, needs[known]);
}

Contestant contestant_make(const Library *library, Course *course, const hone_options *options,
                           int variant) {
    const Trial *trial = &course->trial;
    Contestant contestant = {.library = library,
                             .course = course,
                             .options = options,
                             .variant = variant,
                             .request = trial->request,
                             .note = library->variants[variant] ? library->variants[variant] : ""};
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        contestant.buffers[side] = library_buffer(trial, side);
        contestant.bytes[side] = trial->bytes[side] - contestant.buffers[side].offset;
    }
    return contestant;
}

const Library *contestant_runner(const Contestant *contestant) {
    const Library *library = contestant->library;
    bool foreign = library->backends && library != &library_window;
    return foreign && kind_convolves(contestant->request.kind) &&
                   contestant->request.rank != library->convolution_rank
               ? &library_round_trip
               : library;
}

void contestant_free(Contestant *contestant) {
    if (!contestant->course)
        return;
    contestant_runner(contestant)->destroy(contestant);
    device_release(contestant->course->trial.device, contestant->memory);
    contestant->course = NULL;
}

bool library_is_plain(const Problem *problem) {
    return problem->scale == 1 && !problem_is_cut(problem) && !problem->shifted &&
           !problem->unaligned;
}

bool library_forward_request(const Request *request, Request *forward) {
    Request given = {.kind = request->kind,
                     .rank = request->rank,
                     .batch = request->batch,
                     .precision = request->precision,
                     .inplace = request->inplace,
                     .norm = request->norm,
                     .spectra = request->spectrum.distance};
    memcpy(given.length, request->length, sizeof given.length);
    if (!request_complete(&given, forward, NULL) ||
        strcmp(spelling_format(forward).text, spelling_format(request).text) != 0)
        return false;
    given.kind = request->kind == HONE_CONV ? HONE_C2C : HONE_R2C;
    given.spectra = false;
    given.norm = HONE_NORM_NONE;
    return request_complete(&given, forward, NULL);
}

int64_t library_distance(const Problem *problem, Side side) {
    if (problem->loop_rank)
        return problem->loops->stride[side];
    Request request = problem_request(problem);
    return request_dense_distance(&request, side);
}

Buffer library_buffer(const Trial *trial, Side side) {
    hone_buffers buffers = trial_buffers(trial);
    return executable_bind(&trial->request, &buffers).at[2L * side];
}
