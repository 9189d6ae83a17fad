#include "engine/plan/problem.h"

#include <math.h>

static bool is_halved(const Axis *axis) {
    return axis->kind == HONE_R2C || axis->kind == HONE_C2R;
}

/* Inserts by falling output stride. A halved axis arrives last, and stays there. */
static void insert(Axis *axes, int *count, Axis axis) {
    int at = (*count)++;
    for (; at && !is_halved(&axis) && axes[at - 1].stride[SIDE_OUTPUT] < axis.stride[SIDE_OUTPUT];
         at--)
        axes[at] = axes[at - 1];
    axes[at] = axis;
}

static void join_loops(Problem *problem) {
    int kept = 0;
    for (int i = 0; i < problem->loop_rank; i++) {
        Axis inner = problem->loops[i];
        Axis *outer = &problem->loops[kept ? kept - 1 : 0];
        if (kept && outer->stride[SIDE_INPUT] == inner.length * inner.stride[SIDE_INPUT] &&
            outer->stride[SIDE_OUTPUT] == inner.length * inner.stride[SIDE_OUTPUT]) {
            inner.length *= outer->length;
            kept--;
        }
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
        if (request->norm == HONE_NORM_ORTHO)
            scale /= request->length[i] > 1 ? sqrtl(gain) : 1;
        else if (request->length[i] == 1)
            scale *= single_point_gain(request->axis_kind[i]);
        if (request->norm == HONE_NORM_N)
            scale /= gain;
    }
    return (double)scale;
}

Problem problem_normalise(const Request *request) {
    Problem problem = {
        .kind = request->kind,
        .precision = request->precision,
        .inverse = request->inverse,
        .inplace = request->inplace,
        .planar = request->planar,
        .unaligned = request->unaligned,
        .destroy_input = request->destroy_input,
        .shifted = request->inplace &&
                   request_start(request, SIDE_INPUT) != request_start(request, SIDE_OUTPUT),
        .orthogonal = request->norm == HONE_NORM_ORTHO,
        .scale = scale_of(request),
    };
    Axis batch = {HONE_C2C, request->batch, {request->input.distance, request->output.distance}};
    if (batch.length > 1)
        insert(problem.loops, &problem.loop_rank, batch);
    for (int i = 0; i < request->rank; i++) {
        Axis axis = {request->axis_kind[i],
                     request->length[i],
                     {request->input.stride[i], request->output.stride[i]}};
        if (axis.length == 1)
            axis.stride[SIDE_INPUT] = axis.stride[SIDE_OUTPUT] = 1;
        if (request_transforms(request, i) && (axis.length > 1 || is_halved(&axis)))
            insert(problem.axes, &problem.rank, axis);
        else if (axis.length > 1)
            insert(problem.loops, &problem.loop_rank, axis);
    }
    if (!problem.rank) { /* only a scale is left; a dct3 of one point is the identity */
        hone_kind identity = request->kind == HONE_C2C ? HONE_C2C : HONE_DCT3;
        problem.axes[problem.rank++] = (Axis){identity, 1, {1, 1}};
    }
    join_loops(&problem);
    return problem;
}

Request problem_request(const Problem *problem) {
    Request request = {
        .kind = problem->kind,
        .precision = problem->precision,
        .batch = problem->loop_rank ? problem->loops[0].length : 1,
        .input.distance = problem->loops[0].stride[SIDE_INPUT],
        .output.distance = problem->loops[0].stride[SIDE_OUTPUT],
        .inverse = problem->inverse,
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
    }
    return request;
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
    return is_halved(axis) && !kind_is_real(axis->kind, side) ? axis->length / 2 + 1 : axis->length;
}

int64_t problem_bytes(const Problem *problem, Side side) {
    int64_t bytes = precision_bytes(problem->precision);
    for (int i = 0; i < problem->rank; i++)
        bytes *= problem_length(&problem->axes[i], side);
    for (int i = 0; i < problem->loop_rank; i++)
        bytes *= problem->loops[i].length;
    return kind_is_real(problem->kind, side) ? bytes : 2 * bytes;
}

int problem_real_bytes(const Problem *problem) {
    return problem->precision == HONE_F64 ? 8 : 4;
}

bool problem_owns_input(const Problem *problem) {
    if (!problem->inplace || problem->kind != HONE_C2R || problem->shifted)
        return problem->destroy_input;
    for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
        const Axis *axis = problem_dimension(problem, i);
        if (is_halved(axis) ? axis->stride[SIDE_INPUT] != 1 || axis->stride[SIDE_OUTPUT] != 1
                            : 2 * axis->stride[SIDE_INPUT] != axis->stride[SIDE_OUTPUT])
            return false;
    }
    return true;
}

const Axis *problem_dimension(const Problem *problem, int i) {
    return i < problem->rank ? &problem->axes[i] : &problem->loops[i - problem->rank];
}
