#include "engine/plan/request.h"

#include "base/integer.h"

#include <inttypes.h>
#include <string.h>

static const char *const side_names[] = {"input", "output", "spectrum"};

bool kind_is_trigonometric(hone_kind kind) {
    return kind >= HONE_DCT1 && kind <= HONE_PER_AXIS;
}

bool kind_convolves(hone_kind kind) {
    return kind == HONE_CONV || kind == HONE_RCONV;
}

bool kind_is_halved(hone_kind kind) {
    return kind == HONE_R2C || kind == HONE_C2R || kind == HONE_RCONV;
}

int64_t kind_length(hone_kind kind, Side side, int64_t n) {
    return kind_is_halved(kind) && !kind_is_real(kind, side) ? n / 2 + 1 : n;
}

hone_kind kind_inverse(hone_kind kind) {
    if (kind == HONE_R2C || kind == HONE_DCT2 || kind == HONE_DST2)
        return kind + 1;
    return kind == HONE_C2R || kind == HONE_DCT3 || kind == HONE_DST3 ? kind - 1 : kind;
}

bool kind_is_real(hone_kind kind, Side side) {
    return side != SIDE_SPECTRUM && (kind_is_trigonometric(kind) || kind == HONE_RCONV ||
                                     kind == (side == SIDE_INPUT ? HONE_R2C : HONE_C2R));
}

int kind_element_numbers(hone_kind kind, bool planar, Side side) {
    return kind_is_real(kind, side) || planar ? 1 : 2;
}

int64_t kind_round_trip(hone_kind kind, int64_t n) {
    if (!kind_is_trigonometric(kind))
        return n;
    return 2 * (n + (kind == HONE_DST1) - (kind == HONE_DCT1));
}

int precision_bytes(hone_precision precision) {
    static const int bytes[] = {[HONE_F32] = 4, [HONE_F64] = 8, [HONE_F16] = 2};
    return bytes[precision];
}

bool request_transforms(const Request *request, int axis) {
    return request->axes >> axis & 1;
}

int request_halved_axis(const Request *request) {
    if (!kind_is_halved(request->kind))
        return -1;
    return 31 - __builtin_clz(request->axes);
}

static int64_t full_length(const Request *request, Side side, int axis) {
    return kind_length(request->axis_kind[axis], side, request->length[axis]);
}

int64_t request_length(const Request *request, Side side, int axis) {
    int64_t kept = request_layout(request, side)->length[axis];
    return integer_min(full_length(request, side, axis), kept ? kept : INT64_MAX);
}

bool request_is_cut(const Request *request, Side side) {
    for (int axis = 0; axis < request->rank; axis++)
        if (request_length(request, side, axis) < full_length(request, side, axis))
            return true;
    return false;
}

Side request_last_side(const Request *request) {
    return kind_convolves(request->kind) ? SIDE_SPECTRUM : SIDE_OUTPUT;
}

int64_t request_points(const Request *request) {
    int64_t points = 1;
    for (int axis = 0; axis < request->rank; axis++)
        points *= request_transforms(request, axis) ? request->length[axis] : 1;
    return points;
}

const hone_layout *request_layout(const Request *request, Side side) {
    const hone_layout *layouts[] = {&request->input, &request->output, &request->spectrum};
    return layouts[side];
}

/* The length that dense data makes room for: in place that of both sides, and a real row must hold
 * its spectrum. */
static int64_t room(const Request *request, Side side, int axis) {
    if (!request->inplace || side == SIDE_SPECTRUM)
        return request_length(request, side, axis);
    bool halved = axis == request_halved_axis(request);
    int64_t most = 1;
    for (Side either = SIDE_INPUT; either <= SIDE_OUTPUT; either++) {
        int64_t length = request_length(request, either, axis);
        most = integer_max(most,
                           halved && kind_is_real(request->kind, either) ? length / 2 + 1 : length);
    }
    return halved && kind_is_real(request->kind, side) ? 2 * most : most;
}

void request_dense_strides(const Request *request, Side side, int64_t *stride) {
    int64_t inner = 1;
    for (int axis = request->rank; axis-- > 0;) {
        bool shared = side == SIDE_SPECTRUM && !request_transforms(request, axis);
        stride[axis] = shared ? 0 : inner;
        inner = integer_capped_product(inner, shared ? 1 : room(request, side, axis));
    }
}

int64_t request_dense_distance(const Request *request, Side side) {
    int64_t distance = 1;
    for (int axis = 0; axis < request->rank; axis++)
        distance = integer_max(distance,
                               integer_capped_product(room(request, side, axis),
                                                      request_layout(request, side)->stride[axis]));
    return distance;
}

Lattice request_lattice(const Request *request, Side side) {
    const hone_layout *layout = request_layout(request, side);
    Lattice lattice = {0};
    for (int axis = request->rank; axis-- > 0;)
        if (layout->stride[axis])
            lattice_add(&lattice, request_length(request, side, axis), layout->stride[axis]);
    if (layout->distance)
        lattice_add(&lattice, request->batch, layout->distance);
    return lattice;
}

int64_t request_start(const Request *request, Side side) {
    return request_layout(request, side)->offset *
           kind_element_numbers(request->kind, request->planar, side);
}

int request_planes(const Request *request, Side side) {
    return request->planar && !kind_is_real(request->kind, side) ? 2 : 1;
}

static int64_t side_numbers(const Request *request, Side side, bool rounded) {
    Lattice lattice = request_lattice(request, side);
    int64_t elements = lattice_span(&lattice);
    for (int i = 0; rounded && i < lattice.count; i++)
        elements = integer_max(elements, lattice.extents[i].size * lattice.extents[i].stride);
    return request_start(request, side) +
           elements * kind_element_numbers(request->kind, request->planar, side);
}

int64_t request_numbers(const Request *request, Side side, bool rounded) {
    if (!request->inplace || side == SIDE_SPECTRUM)
        return side_numbers(request, side, rounded);
    return integer_max(side_numbers(request, SIDE_INPUT, rounded),
                       side_numbers(request, SIDE_OUTPUT, rounded));
}

static bool complete_shape(Request *request, Error *error) {
    if (request->rank < 1 || request->rank > HONE_MAX_RANK)
        return FAIL(error, HONE_INVALID, "the rank must be 1 to %d, not %d", HONE_MAX_RANK,
                    request->rank);
    if (request->axes >> request->rank)
        return FAIL(error, HONE_INVALID, "axes names an axis above %d", request->rank - 1);
    if (request->batch < 0)
        return FAIL(error, HONE_INVALID, "the batch must be at least 1");
    request->axes = request->axes ? request->axes : (1U << request->rank) - 1;
    request->batch = request->batch ? request->batch : 1;
    int64_t elements = request->batch;
    for (int axis = 0; axis < request->rank; axis++) {
        if (request->length[axis] < 1)
            return FAIL(error, HONE_INVALID,
                        "a length must be at least 1, but axis %d has %" PRId64, axis,
                        request->length[axis]);
        elements = integer_capped_product(elements, request->length[axis]);
    }
    if (elements > REQUEST_MAX_ELEMENTS)
        return FAIL(error, HONE_INVALID, "too large: the limit is 2^40 elements");
    return true;
}

static bool complete_kinds(Request *request, Error *error) {
    if ((unsigned)request->kind > HONE_RCONV || (unsigned)request->precision > HONE_F16 ||
        (unsigned)request->norm > HONE_NORM_ORTHO)
        return FAIL(error, HONE_INVALID,
                    "the kind, precision or norm is none of its enum's values");
    for (int axis = 0; axis < request->rank; axis++) {
        hone_kind *kind = &request->axis_kind[axis];
        if (!request_transforms(request, axis))
            *kind = HONE_C2C;
        else if (request->kind == HONE_PER_AXIS && (*kind < HONE_DCT1 || *kind > HONE_DST4))
            return FAIL(error, HONE_INVALID, "axis %d needs a cosine or sine kind", axis);
        else if (request->kind != HONE_PER_AXIS)
            *kind = kind_is_trigonometric(request->kind) || axis == request_halved_axis(request)
                        ? request->kind
                        : HONE_C2C;
        if (*kind == HONE_DCT1 && request->length[axis] < 2)
            return FAIL(error, HONE_INVALID, "dct1 needs a length of at least 2");
    }
    if (kind_is_trigonometric(request->kind))
        request->kind = HONE_PER_AXIS;
    return true;
}

static bool check_lengths(const Request *request, Side side, Error *error) {
    for (int axis = 0; axis < request->rank; axis++) {
        int64_t kept = request_layout(request, side)->length[axis];
        int64_t full = full_length(request, side, axis);
        bool may_cut = side != SIDE_SPECTRUM && request_transforms(request, axis);
        if (kept && (kept > full || kept < (may_cut ? 1 : full)))
            return FAIL(error, HONE_INVALID,
                        "the %s's length on axis %d must be %s%" PRId64 ", not %" PRId64,
                        side_names[side], axis, may_cut ? "1 to " : "", full, kept);
    }
    return true;
}

static bool complete_layout(Request *request, Side side, Error *error) {
    hone_layout *layout =
        (hone_layout *[]){&request->input, &request->output, &request->spectrum}[side];
    bool given = false;
    bool missing = false;
    bool negative = layout->distance < 0 || layout->offset < 0;
    for (int axis = 0; axis < request->rank; axis++) {
        given |= layout->stride[axis] != 0;
        missing |=
            !layout->stride[axis] && (side != SIDE_SPECTRUM || request_transforms(request, axis));
        negative |= layout->stride[axis] < 0;
    }
    if (negative || (given && missing))
        return FAIL(error, HONE_INVALID,
                    "the %s needs a positive stride for every %saxis or for none, and no negative "
                    "distance or offset",
                    side_names[side], side == SIDE_SPECTRUM ? "transformed " : "");
    if (!given)
        request_dense_strides(request, side, layout->stride);
    if (side == SIDE_SPECTRUM && (request->batch == 1 || !(request->spectra || layout->distance)))
        layout->distance = 0;
    else if (!layout->distance || request->batch == 1)
        layout->distance = request_dense_distance(request, side);
    Lattice lattice = request_lattice(request, side);
    if (lattice_span(&lattice) > 2 * REQUEST_MAX_ELEMENTS || layout->offset > REQUEST_MAX_ELEMENTS)
        return FAIL(error, HONE_INVALID, "too large: the %s spans more than 2^40 elements",
                    side_names[side]);
    if (kind_is_real(request->kind, side) && layout->offset % 2)
        request->unaligned = true;
    if (lattice_distinct(&lattice))
        return true;
    if (side == SIDE_OUTPUT)
        return FAIL(error, HONE_INVALID,
                    "output elements overlap: ostride and odist must give each its own place");
    if (side == SIDE_SPECTRUM)
        return FAIL(
            error, HONE_INVALID,
            "the spectrum's elements overlap: only a stride or distance of 0 may share them");
    if (request->inplace)
        return FAIL(error, HONE_INVALID, "input elements overlap, which only works out of place");
    request->destroy_input = false;
    return true;
}

static bool complete_flags(Request *request, Error *error) {
    if (request->inverse && request->kind != HONE_C2C)
        return FAIL(error, HONE_INVALID, "inverse applies to c2c alone");
    request->planar &= request->kind != HONE_PER_AXIS;
    request->unaligned &= request->kind != HONE_C2C && request->kind != HONE_CONV;
    if (!kind_convolves(request->kind) &&
        (request->spectra || request->correlate ||
         memcmp(&request->spectrum, &(hone_layout){0}, sizeof(hone_layout)) != 0))
        return FAIL(error, HONE_INVALID,
                    "correlate and a spectrum's layout apply to conv and rconv alone");
    request->destroy_input &= !request->inplace;
    if (request->planar && request->inplace &&
        (request->kind == HONE_R2C || request->kind == HONE_C2R))
        return FAIL(error, HONE_INVALID,
                    "a planar real transform cannot be in place: one side has two arrays");
    return true;
}

bool request_complete(const Request *given, Request *complete, Error *error) {
    *complete = *given;
    bool ok = complete_shape(complete, error) && complete_kinds(complete, error) &&
              complete_flags(complete, error);
    for (Side side = SIDE_INPUT; ok && side <= request_last_side(complete); side++)
        ok = check_lengths(complete, side, error);
    for (Side side = SIDE_INPUT; ok && side <= request_last_side(complete); side++)
        ok = complete_layout(complete, side, error);
    complete->spectra = false; /* its distance now says so */
    return ok;
}
