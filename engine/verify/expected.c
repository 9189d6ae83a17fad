#include "engine/verify/expected.h"

#include "base/number.h"
#include "base/parallel.h"
#include "engine/verify/echo.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_BINS = 32 };

/* By Effort: an item is computed whole up to the first size, and items are added up
 * to the second. */
static const int64_t whole_points[] = {1 << 16, 1 << 20};
static const int64_t sampled_points[] = {1 << 15, 1 << 18};

static Lattice lattice_of(const Request *request, Side side, bool transformed) {
    const hone_layout *layout = request_layout(request, side);
    int64_t numbers = kind_element_numbers(request->kind, request->planar, side);
    Lattice lattice = {0};
    for (int axis = request->rank; axis-- > 0;)
        if (request_transforms(request, axis) == transformed)
            lattice_add(&lattice, request_length(request, side, axis),
                        layout->stride[axis] * numbers);
    if (!transformed)
        lattice_add(&lattice, request->batch, layout->distance * numbers);
    return lattice;
}

Lattice expected_items(const Request *request, Side side) {
    return lattice_of(request, side, false);
}

Lattice expected_elements(const Request *request, Side side) {
    return lattice_of(request, side, true);
}

Exact expected_load(const Request *request, Side side, HostSide host, int64_t at) {
    Exact value = {(long double)number_load(host.numbers, request->precision, at), 0};
    if (!kind_is_real(request->kind, side))
        value.im = (long double)number_load(host.numbers, request->precision,
                                            at + (request->planar ? host.plane : 1));
    return value;
}

/* The chosen items as a dense tensor, item by item in C order, on its way through the axes. */
typedef struct {
    const Request *request;
    Effort effort;
    HostSide input;
    int64_t *items, item_count;
    int64_t length[HONE_MAX_RANK]; /* 1 for an axis that is not transformed */
    int sampled;                   /* the axis that is summed directly, or -1 */
    int64_t bins[MAX_BINS];
    Lattice starts[SIDES]; /* of items */
    Exact *data, *next;
    /* The axis being transformed. */
    Reference reference;
    int64_t inner;
    atomic_bool failed;
} Job;

static int64_t size_of(const Job *job) {
    int64_t size = job->item_count;
    for (int axis = 0; axis < job->request->rank; axis++)
        size *= job->length[axis];
    return size;
}

/* The address of a tensor's value on one side. On the input side the sampled axis is left at 0. */
static int64_t address_of(const Job *job, Side side, int64_t index, int64_t *bin) {
    const Request *request = job->request;
    int64_t elements = 0;
    for (int axis = request->rank; axis-- > 0; index /= job->length[axis]) {
        int64_t k = index % job->length[axis];
        if (axis == job->sampled) {
            *bin = job->bins[k];
            k = side == SIDE_INPUT ? 0 : *bin;
        }
        elements += k * request_layout(request, side)->stride[axis];
    }
    return lattice_address(&job->starts[side], job->items[index]) +
           elements * kind_element_numbers(request->kind, request->planar, side);
}

typedef struct {
    const Job *job;
    int64_t start, stride;
} Line;

static void read_line(const void *context, int64_t first, int64_t count, double *pairs) {
    const Line *line = context;
    const Request *request = line->job->request;
    HostSide input = line->job->input;
    bool real = kind_is_real(request->kind, SIDE_INPUT);
    int64_t imaginary = request->planar ? input.plane : 1;
    for (int64_t j = 0, at = line->start + first * line->stride; j < count;
         j++, at += line->stride) {
        pairs[2 * j] = number_load(input.numbers, request->precision, at);
        pairs[2 * j + 1] =
            real ? 0 : number_load(input.numbers, request->precision, at + imaginary);
    }
}

static void gather(void *context, int64_t first, int64_t end) {
    Job *job = context;
    const Request *request = job->request;
    for (int64_t i = first; i < end; i++) {
        int64_t bin = 0;
        Line line = {job, address_of(job, SIDE_INPUT, i, &bin), 0};
        if (job->sampled >= 0)
            line.stride = request->input.stride[job->sampled] *
                          kind_element_numbers(request->kind, request->planar, SIDE_INPUT);
        job->data[i] = job->sampled < 0 ? expected_load(request, SIDE_INPUT, job->input, line.start)
                                        : reference_bin(&job->reference, bin, read_line, &line);
    }
}

static void convolve(void *context, int64_t first, int64_t end) {
    Job *job = context;
    for (int64_t i = first; i < end; i++) {
        int64_t index[HONE_MAX_RANK];
        int64_t rest = i;
        for (int axis = job->request->rank; axis-- > 0; rest /= job->length[axis])
            index[axis] = axis == job->sampled ? job->bins[rest % job->length[axis]]
                                               : rest % job->length[axis];
        job->data[i] = echo_convolve(
            job->request, job->input, lattice_address(&job->starts[SIDE_INPUT], job->items[rest]),
            lattice_address(&job->starts[SIDE_SPECTRUM], job->items[rest]), index);
    }
}

static void transform_lines(void *context, int64_t first, int64_t end) {
    Job *job = context;
    const Reference *reference = &job->reference;
    Exact *line = calloc((size_t)reference->span, sizeof *line);
    if (!line)
        job->failed = true;
    for (int64_t i = first; line && i < end; i++) {
        int64_t outer = i / job->inner;
        for (int64_t j = 0; j < reference->inputs; j++)
            line[j] = job->data[(outer * reference->inputs + j) * job->inner + i % job->inner];
        reference_line(reference, line);
        for (int64_t k = 0; k < reference->outputs; k++)
            job->next[(outer * reference->outputs + k) * job->inner + i % job->inner] = line[k];
    }
    free(line);
}

static bool transform_axis(Job *job, int axis, int threads, Error *error) {
    int64_t lines = size_of(job) / job->length[axis];
    job->length[axis] = request_length(job->request, SIDE_OUTPUT, axis);
    job->next = calloc((size_t)size_of(job), sizeof(Exact));
    bool ok = (job->next || FAIL_MEMORY(error)) &&
              reference_start(&job->reference, job->request, axis, error) &&
              reference_prepare(&job->reference, error);
    if (ok)
        parallel_for(threads, lines, transform_lines, job);
    reference_free(&job->reference);
    free(job->data);
    job->data = job->next;
    return ok && (!job->failed || FAIL_MEMORY(error));
}

static bool transform(Job *job, int threads, Error *error) {
    const Request *request = job->request;
    threads = size_of(job) < 1 << 15 && job->sampled < 0 ? 1 : threads;
    job->data = calloc((size_t)size_of(job) + 1, sizeof(Exact));
    if (!job->data)
        return FAIL_MEMORY(error);
    if (kind_convolves(request->kind)) {
        parallel_for(threads, size_of(job), convolve, job);
        return true;
    }
    bool ok = job->sampled < 0 || reference_start(&job->reference, request, job->sampled, error);
    if (ok)
        parallel_for(threads, size_of(job), gather, job);
    reference_free(&job->reference);
    job->inner = 1;
    for (int axis = request->rank; ok && axis-- > 0; job->inner *= job->length[axis])
        if (request_transforms(request, axis) && axis != job->sampled)
            ok = transform_axis(job, axis, threads, error);
    return ok;
}

static void choose_bins(Job *job, Random *random) {
    const Request *request = job->request;
    int64_t points = request_points(request);
    Side side = kind_convolves(request->kind) ? SIDE_OUTPUT : SIDE_INPUT;
    job->sampled = -1;
    for (int axis = 0; axis < request->rank; axis++) {
        job->length[axis] =
            request_transforms(request, axis) ? request_length(request, side, axis) : 1;
        if (points > whole_points[job->effort] && request_transforms(request, axis) &&
            (job->sampled < 0 || request->length[axis] >= request->length[job->sampled]))
            job->sampled = axis;
    }
    if (job->sampled < 0)
        return;
    /* Each bin costs a pass over the item, and gives as many values as the other axes have. */
    int64_t others = points / request->length[job->sampled];
    int64_t bins =
        integer_min(integer_max(MAX_BINS / others, 2), points > INT64_C(1) << 27 ? 16 : MAX_BINS);
    job->length[job->sampled] = bins;
    for (int i = 0; i < bins; i++)
        job->bins[i] = random_below(random, request_length(request, SIDE_OUTPUT, job->sampled));
}

static int64_t most_items(const Request *request, Effort effort) {
    int64_t points = request_points(request);
    return integer_max(sampled_points[effort] / points, points > 1 << 22 ? 2 : 3);
}

bool expected_is_whole(const Request *request) {
    Lattice items = expected_items(request, SIDE_INPUT);
    return request_points(request) <= whole_points[EFFORT_THOROUGH] &&
           lattice_size(&items) <= most_items(request, EFFORT_THOROUGH);
}

static bool choose_items(Job *job, int64_t available, Random *random, Error *error) {
    job->item_count = integer_min(available, most_items(job->request, job->effort));
    job->items = calloc((size_t)job->item_count, sizeof *job->items);
    if (!job->items)
        return FAIL_MEMORY(error);
    /* One from each of as many equal ranges. */
    for (int64_t i = 1, range = available / job->item_count; i < job->item_count; i++)
        job->items[i] =
            i + 1 == job->item_count ? available - 1 : i * range + random_below(random, range);
    return true;
}

bool expected_compute(Expected *expected, const Request *request, HostSide input, Scope scope,
                      Random *random, Error *error) {
    Job job = {.request = request,
               .effort = scope.effort,
               .input = input,
               .starts = {expected_items(request, SIDE_INPUT), expected_items(request, SIDE_OUTPUT),
                          expected_items(request, SIDE_SPECTRUM)}};
    *expected = (Expected){0};
    choose_bins(&job, random);
    bool ok =
        choose_items(&job,
                     integer_min(scope.items ? scope.items : INT64_MAX, lattice_size(job.starts)),
                     random, error) &&
        transform(&job, scope.threads, error);
    expected->items = ok ? calloc((size_t)size_of(&job), sizeof *expected->items) : NULL;
    ok = ok && (expected->items || FAIL_MEMORY(error));
    if (ok) {
        expected->count = size_of(&job);
        expected->whole = job.sampled < 0 && job.item_count == lattice_size(job.starts);
    }
    for (int64_t i = 0, bin = 0; ok && i < expected->count; i++) {
        expected->items[i] = (ExpectedValue){address_of(&job, SIDE_OUTPUT, i, &bin), job.data[i]};
        if (request->kind == HONE_C2R)
            expected->items[i].value.im = 0;
    }
    free(job.items);
    free(job.data);
    return ok;
}

void expected_free(Expected *expected) {
    free(expected->items);
    *expected = (Expected){0};
}

void expected_compare(const Expected *expected, const Request *request, HostSide output,
                      Tally *tally) {
    for (int64_t i = 0; i < expected->count; i++) {
        Exact want = expected->items[i].value;
        Exact got = expected_load(request, SIDE_OUTPUT, output, expected->items[i].at);
        long double error =
            (got.re - want.re) * (got.re - want.re) + (got.im - want.im) * (got.im - want.im);
        long double value = want.re * want.re + want.im * want.im;
        tally->error_squares += error; /* a NaN shows here */
        tally->value_squares += value;
        tally->largest_error = fmax(tally->largest_error, sqrt((double)error));
        tally->largest_value = fmax(tally->largest_value, sqrt((double)value));
    }
    tally->numbers += expected->count;
}

Accuracy accuracy_of(const Tally *tally) {
    return (Accuracy){(double)sqrtl(tally->error_squares / tally->value_squares),
                      tally->largest_error / tally->largest_value};
}

Accuracy accuracy_limit(const Request *request) {
    double points = (double)request_points(request);
    const double max[] = {[HONE_F32] = 2e-6 + 5e-7 * log10(points),
                          [HONE_F64] = 5e-15 + 5e-16 * log10(points),
                          [HONE_F16] = 2e-3};
    double transforms = kind_convolves(request->kind) ? 2 : 1;
    return (Accuracy){transforms * 2.5 * number_roundoff(request->precision) *
                          sqrt(log2(2 * points)),
                      transforms * max[request->precision]};
}

bool accuracy_check(Accuracy accuracy, const Request *request, Error *error) {
    Accuracy limit = accuracy_limit(request);
    return (accuracy.l2 <= limit.l2 && accuracy.max <= limit.max) ||
           FAIL(error, HONE_WRONG_RESULT,
                "wrong values: L2 error %.3g (limit %.3g), largest error %.3g (limit %.3g)",
                accuracy.l2, limit.l2, accuracy.max, limit.max);
}
