#include "engine/verify/reference.h"

#include "base/integer.h"

#include <math.h>
#include <stdlib.h>

static Exact times(Exact x, Exact y) {
    return (Exact){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

static Exact plus(Exact x, Exact y) {
    return (Exact){x.re + y.re, x.im + y.im};
}

static Exact scaled(Exact x, long double factor) {
    return (Exact){x.re * factor, x.im * factor};
}

static Exact unit(int64_t k, int64_t n) {
    long double angle = 2 * M_PIl * (long double)k / (long double)n;
    return (Exact){cosl(angle), sinl(angle)};
}

/* exp(sign 2 pi i x y / 4P). */
static Exact root(const Reference *reference, int64_t x, int64_t y) {
    int64_t e = integer_multiply_mod(reference->sign * x, y, 4 * reference->period);
    return times(reference->coarse[e / reference->step], reference->fine[e % reference->step]);
}

Exact reference_turn(const Reference *reference, Exact x, int64_t j, int64_t k) {
    return times(x, root(reference, 2 * j, 2 * k));
}

static bool is_sine(hone_kind kind) {
    return kind >= HONE_DST1;
}

/* Whether the first or the last index lies on an axis of symmetry, given its shift a or b. */
static bool is_mirror(const Reference *reference, int shift, int64_t index) {
    hone_kind kind = reference->kind;
    bool last = kind == HONE_DCT1 || (shift == 2 && kind != HONE_DST1);
    return kind_is_trigonometric(kind) &&
           ((!shift && !index) || (last && index == reference->n - 1));
}

static long double input_weight(const Reference *reference, int64_t j) {
    if (reference->kind == HONE_C2R)
        return !j || 2 * j == reference->n ? 1 : 2;
    if (is_mirror(reference, reference->a, j))
        return reference->orthogonal ? sqrtl(2) : 1;
    return kind_is_trigonometric(reference->kind) ? 2 : 1;
}

static long double output_weight(const Reference *reference, int64_t k) {
    bool mirror = reference->orthogonal && is_mirror(reference, reference->b, k);
    return reference->scale / (mirror ? sqrtl(2) : 1);
}

static Exact wanted_part(const Reference *reference, Exact sum) {
    if (!kind_is_trigonometric(reference->kind))
        return sum;
    return (Exact){is_sine(reference->kind) ? sum.im : sum.re, 0};
}

bool reference_start(Reference *reference, const Request *request, int axis, Error *error) {
    static const int shifts[HONE_RCONV + 1][2] = {
        [HONE_DCT2] = {1, 0}, [HONE_DCT3] = {0, 1}, [HONE_DCT4] = {1, 1}, [HONE_DST1] = {2, 2},
        [HONE_DST2] = {1, 2}, [HONE_DST3] = {2, 1}, [HONE_DST4] = {1, 1}};
    hone_kind kind = request->axis_kind[axis];
    int64_t n = request->length[axis];
    int64_t period = !kind_is_trigonometric(kind) ? n
                     : kind == HONE_DCT1          ? 2 * n - 2
                     : kind == HONE_DST1          ? 2 * n + 2
                                                  : 2 * n;
    const long double scales[] = {1, 1 / (long double)period, 1 / sqrtl((long double)period)};
    *reference = (Reference){
        .kind = kind,
        .orthogonal = request->norm == HONE_NORM_ORTHO,
        .coarse_input = request->precision != HONE_F64,
        .sign = request->inverse || request->kind == HONE_C2R || request->kind == HONE_PER_AXIS
                    ? 1
                    : -1,
        .a = shifts[kind][0],
        .b = shifts[kind][1],
        .n = n,
        .period = period,
        .inputs = request_length(request, SIDE_INPUT, axis),
        .outputs = request_length(request, SIDE_OUTPUT, axis),
        .scale = scales[request->norm],
        .step = (int64_t)sqrt(4 * (double)period) + 1,
    };
    reference->coarse = calloc(2 * (size_t)reference->step, sizeof(Exact));
    if (!reference->coarse)
        return FAIL_MEMORY(error);
    reference->fine = reference->coarse + reference->step;
    for (int64_t i = 0; i < reference->step; i++) {
        reference->coarse[i] = unit(i * reference->step, 4 * period);
        reference->fine[i] = unit(i, 4 * period);
    }
    return true;
}

void reference_free(Reference *reference) {
    free(reference->coarse);
    free(reference->roots);
    *reference = (Reference){0};
}

/* From natural to bit-reversed order. `roots` holds each size's roots from index size / 2 on. */
static void decimate_frequency(Exact *x, int64_t size, const Exact *roots) {
    int64_t half = size / 2;
    for (int64_t i = 0; i < half; i++) {
        Exact difference = {x[i].re - x[i + half].re, x[i].im - x[i + half].im};
        x[i] = plus(x[i], x[i + half]);
        x[i + half] = times(difference, roots[half + i]);
    }
    if (half > 1) {
        decimate_frequency(x, half, roots);
        decimate_frequency(x + half, half, roots);
    }
}

/* The inverse, times `size`. */
static void decimate_time(Exact *x, int64_t size, const Exact *roots) {
    int64_t half = size / 2;
    if (half > 1) {
        decimate_time(x, half, roots);
        decimate_time(x + half, half, roots);
    }
    for (int64_t i = 0; i < half; i++) {
        Exact odd = times(x[i + half], (Exact){roots[half + i].re, -roots[half + i].im});
        x[i + half] = (Exact){x[i].re - odd.re, x[i].im - odd.im};
        x[i] = plus(x[i], odd);
    }
}

static void fill_roots(Exact *roots, int64_t span) {
    enum { FINE = 512 };
    Exact *top = roots + span / 2;
    for (int64_t i = 0; i < span / 2; i++)
        top[i] =
            i < FINE || i % FINE == 0 ? unit(i, span) : times(top[i - i % FINE], top[i % FINE]);
    for (int64_t i = span / 2; i-- > 1;)
        roots[i] = roots[2 * i];
}

/* (2j + a)(2k + b) = 2j (j + b) + (2k^2 + a (2k + b)) - 2 (k - j)^2, so the sum
 * is a convolution. */
bool reference_prepare(Reference *reference, Error *error) {
    int64_t span = 1;
    while (span < reference->inputs + reference->outputs - 1)
        span *= 2;
    reference->span = span;
    reference->roots =
        calloc((size_t)(2 * span + reference->inputs + reference->outputs), sizeof(Exact));
    if (!reference->roots)
        return FAIL_MEMORY(error);
    reference->chirp = reference->roots + span;
    reference->before = reference->chirp + span;
    reference->after = reference->before + reference->inputs;
    fill_roots(reference->roots, span);
    for (int64_t j = 0; j < reference->inputs; j++)
        reference->before[j] =
            scaled(root(reference, 2 * j, j + reference->b), input_weight(reference, j));
    for (int64_t k = 0; k < reference->outputs; k++) {
        Exact w = times(root(reference, 2 * k, k + reference->a),
                        root(reference, reference->a, reference->b));
        reference->after[k] = scaled(w, output_weight(reference, k) / (long double)span);
    }
    for (int64_t d = 1 - reference->inputs; d < reference->outputs; d++)
        reference->chirp[(d + span) % span] = root(reference, -2 * d, d);
    decimate_frequency(reference->chirp, span, reference->roots);
    return true;
}

void reference_line(const Reference *reference, Exact *line) {
    for (int64_t j = 0; j < reference->span; j++)
        line[j] = j < reference->inputs ? times(line[j], reference->before[j]) : (Exact){0, 0};
    decimate_frequency(line, reference->span, reference->roots);
    for (int64_t i = 0; i < reference->span; i++)
        line[i] = times(line[i], reference->chirp[i]);
    decimate_time(line, reference->span, reference->roots);
    for (int64_t k = 0; k < reference->outputs; k++)
        line[k] = wanted_part(reference, times(line[k], reference->after[k]));
}

enum { BLOCK = 1024 };

/* The roots within one block of a direct sum. */
typedef struct {
    Exact exact[BLOCK];
    double pairs[2 * BLOCK];
} Within;

static Exact sum_block(const Reference *reference, const Within *within, const double *x,
                       int64_t count) {
    Exact sum = {0, 0};
    double re = 0;
    double im = 0;
    for (int64_t j = 0; j < 2 * count && reference->coarse_input; j += 2) {
        re += x[j] * within->pairs[j] - x[j + 1] * within->pairs[j + 1];
        im += x[j] * within->pairs[j + 1] + x[j + 1] * within->pairs[j];
    }
    for (int64_t j = 0; j < count && !reference->coarse_input; j++)
        sum = plus(sum, times((Exact){(long double)x[2 * j], (long double)x[2 * j + 1]},
                              within->exact[j]));
    return plus(sum, (Exact){(long double)re, (long double)im});
}

Exact reference_bin(const Reference *reference, int64_t k, Read *read, const void *context) {
    int64_t last = reference->inputs - 1;
    int64_t block = integer_min(BLOCK, (int64_t)sqrt((double)reference->inputs));
    int64_t frequency = 2 * k + reference->b;
    double x[2 * BLOCK];
    Within within = {0};
    for (int64_t j = 0; j < block; j++) {
        within.exact[j] = root(reference, 2 * j, frequency);
        within.pairs[2 * j] = (double)within.exact[j].re;
        within.pairs[2 * j + 1] = (double)within.exact[j].im;
    }
    /* Only the two ends have weights of their own. Sums of sums keep the rounding error small. */
    Exact total = {0, 0};
    for (int64_t start = 1; start < last; start += BLOCK * block) {
        Exact part = {0, 0};
        for (int64_t first = start; first < integer_min(start + BLOCK * block, last);
             first += block) {
            int64_t count = integer_min(block, last - first);
            read(context, first, count, x);
            part = plus(part, times(sum_block(reference, &within, x, count),
                                    root(reference, 2 * first + reference->a, frequency)));
        }
        total = plus(total, scaled(part, input_weight(reference, 1)));
    }
    for (int64_t j = 0; j <= last; j += integer_max(last, 1)) {
        read(context, j, 1, x);
        Exact end =
            scaled((Exact){(long double)x[0], (long double)x[1]}, input_weight(reference, j));
        total = plus(total, times(end, root(reference, 2 * j + reference->a, frequency)));
    }
    return wanted_part(reference, scaled(total, output_weight(reference, k)));
}
