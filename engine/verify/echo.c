#include "engine/verify/echo.h"

#include "base/number.h"
#include "base/parallel.h"

#include <math.h>

/* Without a norm, this keeps both the spectrum and the result within the range of a half. */
static long double loudness(const Request *request) {
    return request->norm ? 1 : 1 / sqrtl((long double)request_points(request));
}

/* The first is the loudest, so none can cancel it, and it comes early enough to be heard in a
 * cropped output. */
void echo_list(const Request *request, int64_t address, Echo echoes[ECHOES]) {
    Random random = {(uint64_t)address + 1};
    for (int i = 0; i < ECHOES; i++) {
        long double angle = request->kind == HONE_RCONV ? 0 : 6 * (long double)random_unit(&random);
        long double size = loudness(request) * (1 + (long double)random_unit(&random) / 4) /
                           (long double)(1 + 3 * i);
        echoes[i] = (Echo){.gain = {size * cosl(angle), size * sinl(angle)}};
        for (int axis = 0; axis < request->rank; axis++)
            if (request_transforms(request, axis))
                echoes[i].delay[axis] =
                    random_below(&random, i ? request->length[axis]
                                            : request_length(request, SIDE_OUTPUT, axis) / 4 + 1);
    }
}

typedef struct {
    const Request *request;
    HostSide spectrum;
    Lattice starts, bins;
    Reference axes[HONE_MAX_RANK];
} Filling;

static Exact response_at(const Filling *filling, const Echo *echoes, int64_t bin) {
    const Request *request = filling->request;
    Exact sum = {0, 0};
    for (const Echo *echo = echoes; echo < echoes + ECHOES; echo++) {
        Exact term = echo->gain;
        int64_t rest = bin;
        for (int axis = request->rank; axis-- > 0;)
            if (request_transforms(request, axis)) {
                int64_t length = request_length(request, SIDE_SPECTRUM, axis);
                term = reference_turn(&filling->axes[axis], term, echo->delay[axis], rest % length);
                rest /= length;
            }
        sum = (Exact){sum.re + term.re, sum.im + term.im};
    }
    return (Exact){sum.re, request->correlate ? -sum.im : sum.im};
}

static void fill_bins(void *context, int64_t first, int64_t end) {
    const Filling *filling = context;
    const Request *request = filling->request;
    int64_t bins = lattice_size(&filling->bins);
    int64_t start = 0;
    Echo echoes[ECHOES];
    for (int64_t i = first; i < end; i++) {
        if (i == first || i % bins == 0)
            echo_list(request, start = lattice_address(&filling->starts, i / bins), echoes);
        Exact value = response_at(filling, echoes, i % bins);
        int64_t at = start + lattice_address(&filling->bins, i % bins);
        number_store(filling->spectrum.numbers, request->precision, at, (double)value.re);
        number_store(filling->spectrum.numbers, request->precision,
                     at + (request->planar ? filling->spectrum.plane : 1), (double)value.im);
    }
}

bool echo_fill(const Request *request, HostSide spectrum, int threads, Error *error) {
    Filling filling = {.request = request,
                       .spectrum = spectrum,
                       .bins = expected_elements(request, SIDE_SPECTRUM)};
    Lattice items = expected_items(request, SIDE_SPECTRUM);
    for (const Extent *extent = items.extents; extent < items.extents + items.count; extent++)
        if (extent->stride)
            lattice_add(&filling.starts, extent->size, extent->stride);
    bool ok = true;
    for (int axis = 0; ok && axis < request->rank; axis++)
        ok = !request_transforms(request, axis) ||
             reference_start(&filling.axes[axis], request, axis, error);
    int64_t count = lattice_size(&filling.starts) * lattice_size(&filling.bins);
    if (ok)
        parallel_for(count < 1 << 14 ? 1 : threads, count, fill_bins, &filling);
    for (int axis = 0; axis < request->rank; axis++)
        reference_free(&filling.axes[axis]);
    return ok;
}

Exact echo_convolve(const Request *request, HostSide input, int64_t input_start,
                    int64_t spectrum_start, const int64_t *index) {
    long double gain = request->norm ? 1 : (long double)request_points(request);
    Echo echoes[ECHOES];
    echo_list(request, spectrum_start, echoes);
    Exact sum = {0, 0};
    for (const Echo *echo = echoes; echo < echoes + ECHOES; echo++) {
        int64_t elements = 0;
        bool heard = true;
        for (int axis = 0; axis < request->rank; axis++) {
            int64_t j =
                (index[axis] + request->length[axis] - echo->delay[axis]) % request->length[axis];
            heard &= j < request_length(request, SIDE_INPUT, axis);
            elements += j * request->input.stride[axis];
        }
        if (!heard)
            continue;
        Exact x =
            expected_load(request, SIDE_INPUT, input,
                          input_start + elements * kind_element_numbers(
                                                       request->kind, request->planar, SIDE_INPUT));
        sum.re += gain * (x.re * echo->gain.re - x.im * echo->gain.im);
        sum.im += gain * (x.re * echo->gain.im + x.im * echo->gain.re);
    }
    return sum;
}
