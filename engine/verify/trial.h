/* A request's buffers on a device, with random input, guard zones and a copy on the host. */
#pragma once

#include "engine/executable.h"
#include "engine/verify/expected.h"

/* Every byte of an output that is out of place starts as this: a huge number in any precision. */
enum { TRIAL_POISON = 0x7b };

/* Buffers are a whole number of these, in numbers. */
enum { TRIAL_GRAIN = 2048 };

/* A buffer is a guard zone, and then each plane followed by another. In place there is one. */
typedef struct {
    const Device *device;
    Request request;
    Scope scope;          /* of the host's work */
    int64_t plane[SIDES]; /* numbers from one plane to the next */
    size_t bytes[SIDES];
    void *memory[SIDES];
    char *input;  /* as it was sent */
    char *output; /* as it was last fetched */
    void *workspace;
    size_t workspace_bytes;
    Expected expected;
} Trial;

/* A convolution gets the spectrum of echo.h. `trial` must be closed whatever the result. */
bool trial_open(Trial *trial, const Device *device, const Request *request, Scope scope,
                Error *error);
void trial_close(Trial *trial);

/* Draws an input, and computes what to expect. */
bool trial_draw(Trial *trial, Random *random, Error *error);

/* Sends the input, and poisons the output. */
bool trial_send(const Trial *trial, Error *error);
bool trial_poison(const Trial *trial, Error *error);

/* Makes sure that the workspace has this size. */
bool trial_reserve(Trial *trial, size_t bytes, Error *error);

hone_buffers trial_buffers(const Trial *trial);
bool trial_run(Trial *trial, const Executable *executable, Error *error);

/* Fetches the output, and adds its errors to `tally` unless that is NULL. */
bool trial_fetch(Trial *trial, Tally *tally, Error *error);

/* The same, but fetches only the parts that have expected values. */
bool trial_sample(Trial *trial, Tally *tally, Error *error);

HostSide trial_host(const Trial *trial, Side side, char *buffer);
