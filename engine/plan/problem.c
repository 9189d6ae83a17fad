#include "engine/plan/problem.h"

#include "base/array.h"

#include <math.h>
#include <string.h>

/* Inserts by falling output stride. A halved axis arrives last, and stays there. */
static void insert(Axis *axes, int *count, Axis axis) {
    int at = (*count)++;
    for (; at && !kind_is_halved(axis.kind) &&
           axes[at - 1].stride[SIDE_OUTPUT] < axis.stride[SIDE_OUTPUT];
         at--)
        axes[at] = axes[at - 1];
    axes[at] = axis;
}

static bool continues(const Axis *outer, const Axis *inner) {
    for (Side side = SIDE_INPUT; side < SIDES; side++)
        if (outer->stride[side] != inner->length * inner->stride[side])
            return false;
    return true;
}

static void join_loops(Problem *problem) {
    int kept = 0;
    for (int i = 0; i < problem->loop_rank; i++) {
        Axis inner = problem->loops[i];
        int64_t length = inner.length;
        if (kept && continues(&problem->loops[kept - 1], &inner))
            inner.length *= problem->loops[--kept].length;
        for (Coordinate *other = problem->coordinates; other <= problem->coordinates + ORIGIN_BATCH;
             other++)
            other->unit *= other->dimension == problem->rank + kept ? length : 1;
        problem->coordinates[inner.origin] = (Coordinate){problem->rank + kept, 1, length};
        problem->loops[kept++] = inner;
    }
    problem->loop_rank = kept;
}

/* What a transform of length 1 multiplies by. */
static long double single_point_gain(hone_kind kind) {
    if (kind == HONE_DCT4 || kind == HONE_DST4)
        return sqrtl(2);
    return kind == HONE_DCT2 || kind == HONE_DST1 || kind == HONE_DST2 ? 2 : 1;
}

static double scale_of(const Request *request) {
    long double scale = 1;
    for (int i = 0; i < request->rank; i++) {
        if (!request_transforms(request, i))
            continue;
        long double gain = (long double)kind_round_trip(request->axis_kind[i], request->length[i]);
        if (kind_convolves(request->kind)) {
            scale /= request->norm ? gain : 1;
            continue;
        }
        if (request->norm == HONE_NORM_ORTHO)
            scale /= request->length[i] > 1 ? sqrtl(gain) : 1;
        else if (request->length[i] == 1)
            scale *= single_point_gain(request->axis_kind[i]);
        if (request->norm == HONE_NORM_N)
            scale /= gain;
    }
    return (double)scale;
}

static Axis axis_of(const Request *request, int i) {
    Axis axis = {.kind = request->axis_kind[i], .length = request->length[i], .origin = i};
    for (Side side = SIDE_INPUT; side <= request_last_side(request); side++) {
        int64_t length = request_length(request, side, i);
        axis.stride[side] = axis.length == 1 ? 1 : request_layout(request, side)->stride[i];
        axis.kept[side] = length < kind_length(axis.kind, side, axis.length) ? length : 0;
    }
    return axis;
}

Problem problem_normalise(const Request *request) {
    Problem problem = {
        .kind = request->kind,
        .precision = request->precision,
        .inverse = request->inverse,
        .correlate = request->correlate,
        .inplace = request->inplace,
        .planar = request->planar,
        .unaligned = request->unaligned,
        .destroy_input = request->destroy_input,
        .shifted = request->inplace &&
                   request_start(request, SIDE_INPUT) != request_start(request, SIDE_OUTPUT),
        .orthogonal = request->norm == HONE_NORM_ORTHO,
        .scale = scale_of(request),
        .request_rank = request->rank,
    };
    Axis batch = {
        .length = request->batch,
        .stride = {request->input.distance, request->output.distance, request->spectrum.distance},
        .origin = ORIGIN_BATCH};
    if (batch.length > 1)
        insert(problem.loops, &problem.loop_rank, batch);
    for (int i = 0; i < request->rank; i++) {
        Axis axis = axis_of(request, i);
        if (request_transforms(request, i) && (axis.length > 1 || kind_is_halved(axis.kind)))
            insert(problem.axes, &problem.rank, axis);
        else if (axis.length > 1)
            insert(problem.loops, &problem.loop_rank, axis);
    }
    for (int i = 0; i < problem.rank; i++)
        problem.coordinates[problem.axes[i].origin] = (Coordinate){i, 1, problem.axes[i].length};
    if (!problem.rank) /* only a scale is left; a dct3 of one point is the identity */
        problem.axes[problem.rank++] =
            (Axis){.kind = request->kind == HONE_PER_AXIS ? HONE_DCT3 : HONE_C2C,
                   .length = 1,
                   .stride = {1, 1, request->kind == HONE_CONV}};
    join_loops(&problem);
    return problem;
}

bool problem_attach(Problem *problem, const Request *request, const hone_options *options,
                    Error *error) {
    static const char *const names[] = {"load", "store"};
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
        hone_callback callback = problem->callbacks[side] =
            side == SIDE_INPUT ? options->load : options->store;
        if (callback.source && strnlen(callback.source, HONE_MAX_CALLBACK + 1) > HONE_MAX_CALLBACK)
            return FAIL(error, HONE_INVALID, "the %s callback has more than %d characters",
                        names[side], HONE_MAX_CALLBACK);
        if (callback.raw && (!callback.source || request->inplace || request_start(request, side)))
            return FAIL(error, HONE_INVALID,
                        "a raw %s callback needs a source, a problem that is out of place, and no "
                        "offset on its side",
                        names[side]);
    }
    return true;
}

bool problem_has_callbacks(const Problem *problem) {
    return problem->callbacks[SIDE_INPUT].source || problem->callbacks[SIDE_OUTPUT].source;
}

bool problem_is_cut(const Problem *problem) {
    for (int i = 0; i < problem->rank; i++)
        if (problem->axes[i].kept[SIDE_INPUT] || problem->axes[i].kept[SIDE_OUTPUT])
            return true;
    return false;
}

Request problem_request(const Problem *problem) {
    Request request = {
        .kind = problem->kind,
        .precision = problem->precision,
        .batch = problem->loop_rank ? problem->loops[0].length : 1,
        .input.distance = problem->loops[0].stride[SIDE_INPUT],
        .output.distance = problem->loops[0].stride[SIDE_OUTPUT],
        .spectrum.distance = problem->loops[0].stride[SIDE_SPECTRUM],
        .inverse = problem->inverse,
        .correlate = problem->correlate,
        .inplace = problem->inplace,
        .planar = problem->planar,
        .unaligned = problem->unaligned,
        .destroy_input = problem->destroy_input,
    };
    /* The slowest loop is the batch. The others go between the axes, in order of stride. */
    for (int next = 0, loop = 1; next < problem->rank || loop < problem->loop_rank;) {
        bool transformed = loop >= problem->loop_rank ||
                           (next < problem->rank && problem->axes[next].stride[SIDE_OUTPUT] >
                                                        problem->loops[loop].stride[SIDE_OUTPUT]);
        const Axis *axis = transformed ? &problem->axes[next++] : &problem->loops[loop++];
        int i = request.rank++;
        request.axes |= (unsigned)transformed << i;
        request.axis_kind[i] = axis->kind;
        request.length[i] = axis->length;
        request.input.stride[i] = axis->stride[SIDE_INPUT];
        request.output.stride[i] = axis->stride[SIDE_OUTPUT];
        request.spectrum.stride[i] = axis->stride[SIDE_SPECTRUM];
        request.input.length[i] = axis->kept[SIDE_INPUT];
        request.output.length[i] = axis->kept[SIDE_OUTPUT];
    }
    return request;
}

Problem problem_opposite(const Problem *problem) {
    Problem opposite = *problem;
    opposite.kind = kind_inverse(problem->kind);
    opposite.inverse = problem->kind == HONE_C2C && !problem->inverse;
    for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
        Axis *axis = i < problem->rank ? &opposite.axes[i] : &opposite.loops[i - problem->rank];
        axis->kind = kind_inverse(axis->kind);
        array_reverse(axis->stride, 2, sizeof *axis->stride);
        array_reverse(axis->kept, 2, sizeof *axis->kept);
    }
    return opposite;
}

Spelling problem_key(const Problem *problem) {
    Request request = problem_request(problem);
    return spelling_format(&request);
}

int64_t problem_stride(const Problem *problem, const Axis *axis, Side side) {
    return axis->stride[side] * kind_element_numbers(problem->kind, problem->planar, side);
}

int64_t problem_advance(const Problem *piece, Side side) {
    return piece->loops->length * problem_stride(piece, piece->loops, side);
}

int64_t problem_length(const Axis *axis, Side side) {
    return axis->kept[side] ? axis->kept[side] : kind_length(axis->kind, side, axis->length);
}

int64_t problem_bytes(const Problem *problem, Side side) {
    int64_t bytes = precision_bytes(problem->precision);
    for (int i = 0; i < problem->rank; i++)
        bytes *= problem_length(&problem->axes[i], side);
    for (int i = 0; i < problem->loop_rank; i++)
        bytes *= problem->loops[i].stride[side] ? problem->loops[i].length : 1;
    return kind_is_real(problem->kind, side) ? bytes : 2 * bytes;
}

int problem_real_bytes(const Problem *problem) {
    return problem->precision == HONE_F64 ? 8 : 4;
}

bool problem_owns_input(const Problem *problem) {
    if (!problem->inplace || problem->kind != HONE_C2R || problem->shifted ||
        problem_is_cut(problem))
        return problem->destroy_input;
    for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
        const Axis *axis = problem_dimension(problem, i);
        if (kind_is_halved(axis->kind)
                ? axis->stride[SIDE_INPUT] != 1 || axis->stride[SIDE_OUTPUT] != 1
                : 2 * axis->stride[SIDE_INPUT] != axis->stride[SIDE_OUTPUT])
            return false;
    }
    return true;
}

const Axis *problem_dimension(const Problem *problem, int i) {
    return i < problem->rank ? &problem->axes[i] : &problem->loops[i - problem->rank];
}
