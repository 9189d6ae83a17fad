/* The candidates are the length itself, and those up to the next power of two that have small
 * factors. Wisdom gives the time of some. The cost model estimates the few that look best among the
 * rest, and is scaled by how it does on those that wisdom knows. */
#include "engine/length.h"

#include "base/array.h"
#include "engine/decision.h"
#include "engine/plan/cost.h"
#include "engine/plan/propose.h"
#include "engine/plan/radices.h"

#include <math.h>
#include <stdlib.h>

enum { ESTIMATED = 8, CALIBRATING = 3 };

typedef struct {
    int64_t length;
    double rough;               /* instructions */
    double stored_us, model_us; /* 0 if unknown */
} Option;

typedef struct {
    const Request *given;
    int axis;
    int64_t least, most; /* of the Fourier transform */
    int shift;           /* from that to the length: type I has one point more or less */
    struct {
        Option *items;
        size_t count, capacity;
    } options;
} Field;

static bool add_option(Field *field, int64_t n) {
    if (!ARRAY_GROW(&field->options))
        return false;
    double rough = (double)n * radices_transform_cost(n, &(RadixRules){.radix = 32, .prime = 31});
    field->options.items[field->options.count++] =
        (Option){.length = n + field->shift, .rough = n == field->least ? 0 : rough};
    return true;
}

/* Adds n times each product of the primes from this one on. */
static bool add_multiples(Field *field, int64_t n, int prime) {
    static const int primes[] = {13, 11, 7, 5, 3, 2};
    if (prime == COUNT(primes))
        return n <= field->least || add_option(field, n);
    for (; n <= field->most; n *= primes[prime])
        if (!add_multiples(field, n, prime + 1))
            return false;
    return true;
}

static int by_rough_cost(const void *left, const void *right) {
    const Option *a = left;
    const Option *b = right;
    return a->rough != b->rough ? array_order(a->rough, b->rough)
                                : array_order((double)a->length, (double)b->length);
}

static bool list_options(Field *field, Error *error) {
    Request request;
    if (!request_complete(field->given, &request, error))
        return false;
    if (field->axis < 0 || field->axis >= request.rank ||
        !request_transforms(&request, field->axis))
        return FAIL(error, HONE_INVALID, "axis %d is not one that the problem transforms",
                    field->axis);
    for (Side side = SIDE_INPUT; side < SIDES; side++) {
        const hone_layout *layout = request_layout(field->given, side);
        if (layout->distance || layout->stride[field->axis])
            return FAIL(
                error, HONE_INVALID,
                "the problem must have no strides or distances, since they follow the length");
    }
    hone_kind kind = request.axis_kind[field->axis];
    field->shift = (kind == HONE_DCT1) - (kind == HONE_DST1);
    field->least = request.length[field->axis] - field->shift;
    for (field->most = 1; field->most < field->least;)
        field->most *= 2;
    if (!add_option(field, field->least) || !add_multiples(field, 1, 0))
        return FAIL_MEMORY(error);
    qsort(field->options.items, field->options.count, sizeof(Option), by_rough_cost);
    return true;
}

/* Times the options that the device can do. `scale` is the stored time for each unit of the
 * model's. */
static bool time_options(Field *field, const Device *device, const Limits *limits,
                         const Folders *folders, Lowered *lowered, double *scale, Error *error) {
    double logs = 0;
    int known = 0;
    for (size_t i = 0; i < field->options.count; i++) {
        Option *option = &field->options.items[i];
        Request given = *field->given;
        Request request;
        Recipe recipe;
        given.length[field->axis] = option->length;
        if (!request_complete(&given, &request, NULL))
            continue;
        Problem problem = problem_normalise(&request);
        Stored times = {0};
        if (folders && !decision_stored(&problem, device, limits, folders, &times, error))
            return false;
        option->stored_us = (double)times.time_ns / 1000;
        bool stored = option->stored_us > 0;
        if ((stored ? known >= CALIBRATING : i > ESTIMATED) ||
            !propose_default(&problem, limits, NULL, &recipe, lowered, NULL))
            continue;
        option->model_us = cost_lowered(lowered, limits);
        logs += stored ? log(option->stored_us / option->model_us) : 0;
        known += stored;
    }
    *scale = known ? exp(logs / known) : 1;
    return true;
}

bool length_choose(const Device *device, const Request *given, int axis,
                   const hone_options *options, int64_t *length, Error *error) {
    Field field = {.given = given, .axis = axis};
    Lowered *lowered = malloc(sizeof *lowered);
    Folders folders;
    Limits limits;
    double scale = 0;
    bool ok = folders_list(&folders, options->wisdom, error) && (lowered || FAIL_MEMORY(error)) &&
              decision_limits(device, options, &limits, error) && list_options(&field, error) &&
              time_options(&field, device, &limits, options->no_wisdom ? NULL : &folders, lowered,
                           &scale, error);
    double best = HUGE_VAL;
    for (const Option *option = field.options.items;
         ok && option < field.options.items + field.options.count; option++) {
        double time = option->stored_us > 0 ? option->stored_us : scale * option->model_us;
        /* Near a tie, the shorter one saves the caller memory and work. */
        time *= pow((double)option->length, 0.1);
        if (time > 0 && time < best) {
            best = time;
            *length = option->length;
        }
    }
    folders_free(&folders);
    free(field.options.items);
    free(lowered);
    return ok && (best < HUGE_VAL || FAIL(error, HONE_UNSUPPORTED,
                                          "the device can do this problem at no such length"));
}
