/* The libraries that the benchmark times, behind one small table. */
#pragma once

#include "check/course.h"

enum { MAX_VARIANTS = 3 };

typedef struct Library Library;

typedef struct {
    const Library *library;
    Course *course;
    const hone_options *options;
    int variant;
    /* What a peer is to do: the course's request, or a part of it. */
    Request request;
    Buffer buffers[2]; /* by Side, at the first element */
    size_t bytes[2];   /* from there on */
    void *plan;
    void *memory;     /* on the device, for its own use; contestant_free releases it */
    const char *note; /* where the recipe came from, or which variant this is */
} Contestant;

struct Library {
    const char *name;
    unsigned backends;    /* of a peer: the hone_backends that it runs on, as bits */
    int convolution_rank; /* that a peer convolves by itself, or 0 */

    /* Settings of which the fastest competes. None: it has only one. */
    const char *variants[MAX_VARIANTS];
    /* Fails with HONE_UNSUPPORTED if the library cannot do the course's problem. */
    bool (*plan)(Contestant *contestant, Error *error);
    Work *execute; /* on the course's buffers; its context is the Contestant */
    void (*destroy)(Contestant *contestant); /* whatever `plan` returned */
};

extern const Library library_honefft, library_honefft_default, library_copy, library_window,
    library_cufft, library_vkfft_cuda, library_vkfft_opencl, library_clfft;

/* Convolves with the contestant's library: there, a product, and back. */
extern const Library library_round_trip;

/* A contestant for the course's own request. */
Contestant contestant_make(const Library *library, Course *course, const hone_options *options,
                           int variant);

/* The table that runs it: its library's, or library_round_trip. */
const Library *contestant_runner(const Contestant *contestant);
void contestant_free(Contestant *contestant);

/* The peer of this name for a device, or why this build has none. */
bool library_find(const char *name, const Device *device, const Library **library, Error *error);

/* No scale, no shift in place, no padding or cropping, and aligned data: what every peer needs. */
bool library_is_plain(const Problem *problem);

/* The dense convolution that a request is, with the kind of its forward transform. False if it is
 * none. */
bool library_forward_request(const Request *request, Request *forward);

/* From one batch item to the next, also where there is only one. */
int64_t library_distance(const Problem *problem, Side side);

/* A side's first element in a trial. */
Buffer library_buffer(const Trial *trial, Side side);
