#include "engine/plan/spelling.h"

#include "base/array.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const kinds[] = {"c2c",  "r2c",      "c2r",  "dct1",  "dct2",
                                    "dct3", "dct4",     "dst1", "dst2",  "dst3",
                                    "dst4", "per-axis", "conv", "rconv", NULL};
static const char *const precisions[] = {"f32", "f64", "f16", NULL};
static const char *const norms[] = {"none", "n", "ortho", NULL};

typedef enum {
    FIELD_FLAG,
    FIELD_COUNT,
    FIELD_OFFSET,
    FIELD_STRIDES,
    FIELD_SHARING_STRIDES,
    FIELD_LENGTHS,
    FIELD_AXES,
    FIELD_NORM
} Form;

/* In canonical order. */
static const struct {
    const char *name;
    Form form;
    size_t at;
} fields[] = {
    {"batch", FIELD_COUNT, offsetof(Request, batch)},
    {"inverse", FIELD_FLAG, offsetof(Request, inverse)},
    {"correlate", FIELD_FLAG, offsetof(Request, correlate)},
    {"spectra", FIELD_FLAG, offsetof(Request, spectra)},
    {"inplace", FIELD_FLAG, offsetof(Request, inplace)},
    {"axes", FIELD_AXES, offsetof(Request, axes)},
    {"ilength", FIELD_LENGTHS, offsetof(Request, input.length)},
    {"olength", FIELD_LENGTHS, offsetof(Request, output.length)},
    {"istride", FIELD_STRIDES, offsetof(Request, input.stride)},
    {"ostride", FIELD_STRIDES, offsetof(Request, output.stride)},
    {"sstride", FIELD_SHARING_STRIDES, offsetof(Request, spectrum.stride)},
    {"idist", FIELD_COUNT, offsetof(Request, input.distance)},
    {"odist", FIELD_COUNT, offsetof(Request, output.distance)},
    {"sdist", FIELD_OFFSET, offsetof(Request, spectrum.distance)},
    {"ioffset", FIELD_OFFSET, offsetof(Request, input.offset)},
    {"ooffset", FIELD_OFFSET, offsetof(Request, output.offset)},
    {"soffset", FIELD_OFFSET, offsetof(Request, spectrum.offset)},
    {"unaligned", FIELD_FLAG, offsetof(Request, unaligned)},
    {"destroyinput", FIELD_FLAG, offsetof(Request, destroy_input)},
    {"planar", FIELD_FLAG, offsetof(Request, planar)},
    {"norm", FIELD_NORM, offsetof(Request, norm)},
};

const char *spelling_kind(hone_kind kind) {
    return kinds[kind];
}

static bool parse_number(const char *what, const char *word, int least, int64_t *value,
                         Error *error) {
    if (text_to_integer(word, value))
        return *value >= least || FAIL(error, HONE_INVALID, "%s must be at least %d", what, least);
    if (*word && !word[strspn(word, "0123456789")])
        return FAIL(error, HONE_INVALID, "%s is too large: %s", what, word);
    return FAIL(error, HONE_INVALID, "%s must be a whole number, not '%s'", what, word);
}

/* Reads up to HONE_MAX_RANK numbers. Returns their count, or 0. */
static int parse_list(const char *what, char *text, const char *separator, int least,
                      int64_t *values, Error *error) {
    int count = 0;
    while (text) {
        if (count == HONE_MAX_RANK)
            return FAIL(error, HONE_INVALID, "at most %d axes are allowed", HONE_MAX_RANK);
        if (!parse_number(what, text_trim(strsep(&text, separator)), least, &values[count++],
                          error))
            return 0;
    }
    return count;
}

static bool parse_axes(char *text, Request *request, Error *error) {
    int64_t axes[HONE_MAX_RANK];
    int count = parse_list("an axis", text, "+", 0, axes, error);
    for (int i = 0; i < count; i++) {
        if (axes[i] >= request->rank)
            return FAIL(error, HONE_INVALID, "there is no axis %" PRId64 ": they are 0 to %d",
                        axes[i], request->rank - 1);
        if (request->axes >> axes[i])
            return FAIL(error, HONE_INVALID, "axes must be listed once each, in rising order");
        request->axes |= 1U << axes[i];
    }
    return count;
}

static bool parse_value(int field, char *text, Request *request, Error *error) {
    const char *name = fields[field].name;
    void *target = (char *)request + fields[field].at;
    if ((fields[field].form == FIELD_FLAG) != !text)
        return FAIL(error, HONE_INVALID, text ? "%s takes no value" : "%s needs a value after '='",
                    name);
    switch (fields[field].form) {
    case FIELD_FLAG: *(bool *)target = true; return true;
    case FIELD_COUNT: return parse_number(name, text_trim(text), 1, target, error);
    case FIELD_OFFSET: return parse_number(name, text_trim(text), 0, target, error);
    case FIELD_AXES: return parse_axes(text, request, error);
    case FIELD_STRIDES:
    case FIELD_SHARING_STRIDES:
    case FIELD_LENGTHS: {
        Form form = fields[field].form;
        int count = parse_list(form == FIELD_LENGTHS ? "a length" : "a stride", text, "x",
                               form != FIELD_SHARING_STRIDES, target, error);
        return count && (count == request->rank ||
                         FAIL(error, HONE_INVALID, "%s needs %d %s, one for each axis", name,
                              request->rank, form == FIELD_LENGTHS ? "lengths" : "strides"));
    }
    default: {
        int norm = text_find(text_trim(text), norms);
        request->norm = (hone_norm)norm;
        return norm >= 0 || FAIL(error, HONE_INVALID, "norm is none, n or ortho, not '%s'", text);
    }
    }
}

static bool parse_fields(char *rest, Request *request, Error *error) {
    bool seen[COUNT(fields) + 1] = {false};
    while (rest) {
        char *value = strsep(&rest, ":");
        char *name = text_trim(strsep(&value, "="));
        int field = 0;
        while (field < COUNT(fields) && strcmp(name, fields[field].name) != 0)
            field++;
        int precision = value ? -1 : text_find(name, precisions);
        if (field == COUNT(fields) && precision < 0)
            return FAIL(error, HONE_INVALID, "unknown field '%s'", name);
        if (seen[field])
            return FAIL(error, HONE_INVALID, "%s is given twice",
                        precision < 0 ? name : "the precision");
        seen[field] = true;
        if (precision >= 0)
            request->precision = (hone_precision)precision;
        else if (!parse_value(field, value, request, error))
            return false;
    }
    return true;
}

/* One kind for all axes, or one for each axis, or one for each transformed axis. */
static bool parse_kinds(char *text, Request *request, Error *error) {
    hone_kind listed[HONE_MAX_RANK] = {HONE_C2C};
    char inverse[8 * HONE_MAX_RANK] = "";
    int count = 0;
    for (; text && count < HONE_MAX_RANK; count++) {
        char *word = text_trim(strsep(&text, "x"));
        int kind = text_find(word, kinds);
        if (kind < 0 || kind == HONE_PER_AXIS)
            return FAIL(
                error, HONE_INVALID,
                "unknown kind '%s': use c2c, r2c, c2r, dct1 to dct4, dst1 to dst4, conv or rconv",
                word);
        listed[count] = (hone_kind)kind;
        text_extend(inverse, sizeof inverse, "%s%s", count ? "x" : "",
                    kinds[kind_inverse(listed[count])]);
    }
    if (request->inverse && kind_convolves(listed[0]))
        return FAIL(error, HONE_INVALID,
                    "inverse applies to c2c alone; a convolution's transpose is correlate");
    if (request->inverse && listed[0] != HONE_C2C)
        return FAIL(error, HONE_INVALID, "inverse applies to c2c alone; this kind's inverse is %s",
                    inverse);
    request->kind = count == 1 ? listed[0] : HONE_PER_AXIS;
    if (count == 1)
        return true;
    if (text || (count != request->rank && count != __builtin_popcount(request->axes)))
        return FAIL(error, HONE_INVALID, "give one kind, or one for each axis");
    for (int axis = 0, next = 0; axis < request->rank; axis++)
        if (count == request->rank || request_transforms(request, axis))
            request->axis_kind[axis] = listed[next++];
    return true;
}

static bool parse_parts(char *rest, Request *request, Error *error) {
    char *kind = strsep(&rest, ":");
    char *shape = strsep(&rest, ":");
    if (!shape)
        return FAIL(error, HONE_INVALID,
                    "expected KIND:SHAPE[:FIELD]..., such as c2c:64x64:batch=8");
    *request = (Request){0};
    request->rank = parse_list("a length", shape, "x", 1, request->length, error);
    Request complete;
    return request->rank && parse_fields(rest, request, error) &&
           parse_kinds(kind, request, error) && request_complete(request, &complete, error);
}

bool spelling_parse_given(const char *text, Request *request, Error *error) {
    char copy[HONE_PROBLEM_TEXT];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return FAIL(error, HONE_INVALID, "a problem may have at most %d characters",
                    HONE_PROBLEM_TEXT - 1);
    text_lower(copy);
    return parse_parts(copy, request, error) || FAIL_IN(error, "problem '%s'", text);
}

bool spelling_parse(const char *text, Request *request, Error *error) {
    Request given;
    return spelling_parse_given(text, &given, error) && request_complete(&given, request, error);
}

#define EXTEND(spelling, ...) text_extend((spelling)->text, HONE_PROBLEM_TEXT, __VA_ARGS__)

static void format_list(Spelling *spelling, const int64_t *values, int count) {
    for (int i = 0; i < count; i++)
        EXTEND(spelling, "%s%" PRId64, i ? "x" : "", values[i]);
}

static void format_kinds(Spelling *spelling, const Request *request) {
    hone_kind first = request->axis_kind[__builtin_ctz(request->axes)];
    bool mixed = false;
    for (int axis = 0; request->kind == HONE_PER_AXIS && axis < request->rank; axis++)
        mixed |= request_transforms(request, axis) && request->axis_kind[axis] != first;
    if (!mixed)
        EXTEND(spelling, "%s", kinds[request->kind == HONE_PER_AXIS ? first : request->kind]);
    for (int axis = 0; mixed && axis < request->rank; axis++)
        if (request_transforms(request, axis))
            EXTEND(spelling, "%s%s", *spelling->text ? "x" : "", kinds[request->axis_kind[axis]]);
}

/* The request with zeros wherever a field has its default. */
static Request without_defaults(const Request *request) {
    Request bare = *request;
    bare.batch = request->batch > 1 ? request->batch : 0;
    bare.axes = request->axes == (1U << request->rank) - 1 ? 0 : request->axes;
    for (Side side = SIDE_INPUT; side < SIDES && side <= request_last_side(request); side++) {
        hone_layout *layout = (hone_layout *[]){&bare.input, &bare.output, &bare.spectrum}[side];
        int64_t dense[HONE_MAX_RANK];
        request_dense_strides(request, side, dense);
        if (memcmp(dense, layout->stride, (size_t)request->rank * sizeof *dense) == 0)
            memset(layout->stride, 0, sizeof layout->stride);
        for (int axis = 0; axis < request->rank; axis++)
            layout->length[axis] =
                request_is_cut(request, side) ? request_length(request, side, axis) : 0;
        if (!bare.batch || layout->distance == request_dense_distance(request, side)) {
            layout->distance = 0;
            bare.spectra = side == SIDE_SPECTRUM && bare.batch;
        }
        if (kind_is_real(request->kind, side) && layout->offset % 2)
            bare.unaligned = false;
    }
    return bare;
}

static void format_field(Spelling *spelling, const Request *bare, int field) {
    const char *name = fields[field].name;
    const void *value = (const char *)bare + fields[field].at;
    Form form = fields[field].form;
    if (form == FIELD_FLAG) {
        if (*(const bool *)value)
            EXTEND(spelling, ":%s", name);
    } else if (form == FIELD_NORM) {
        if (bare->norm)
            EXTEND(spelling, ":norm=%s", norms[bare->norm]);
    } else if (form == FIELD_AXES) {
        for (int axis = 0, count = 0; axis < bare->rank; axis++)
            if (request_transforms(bare, axis))
                EXTEND(spelling, "%s%d", count++ ? "+" : ":axes=", axis);
    } else {
        static const int64_t zeros[HONE_MAX_RANK];
        int count = form >= FIELD_STRIDES ? bare->rank : 1;
        if (memcmp(value, zeros, (size_t)count * sizeof *zeros) == 0)
            return;
        EXTEND(spelling, ":%s=", name);
        format_list(spelling, value, count);
    }
}

Spelling spelling_format(const Request *request) {
    Spelling spelling = {""};
    format_kinds(&spelling, request);
    EXTEND(&spelling, ":");
    format_list(&spelling, request->length, request->rank);
    if (request->precision != HONE_F32)
        EXTEND(&spelling, ":%s", precisions[request->precision]);
    Request bare = without_defaults(request);
    for (int field = 0; field < COUNT(fields); field++)
        format_field(&spelling, &bare, field);
    return spelling;
}
