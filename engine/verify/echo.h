/* The spectrum that tests convolve with: that of a few echoes, each with its own delay and gain. It
 * is dense and irregular, and yet any result is a short sum in the time domain, with no transform.
 */
#pragma once

#include "engine/verify/expected.h"

enum { ECHOES = 3 };

typedef struct {
    int64_t delay[HONE_MAX_RANK];
    Exact gain;
} Echo;

/* The echoes of the spectrum that starts at this address. */
void echo_list(const Request *request, int64_t address, Echo echoes[ECHOES]);

/* Writes all of a request's spectra. */
bool echo_fill(const Request *request, HostSide spectrum, int threads, Error *error);

/* The result at `index` along the axes, for the item whose input and spectrum start at these
 * addresses. */
Exact echo_convolve(const Request *request, HostSide input, int64_t input_start,
                    int64_t spectrum_start, const int64_t *index);
