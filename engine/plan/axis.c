/* A real transform of length n = n1 n2 starts with n2 real transforms of length n1. Their results
 * come in conjugate pairs, so only n1 / 2 + 1 complex transforms of length n2 (the tail) remain,
 * and each value they give belongs to the half spectrum as it is or conjugated. That serves odd
 * lengths and lengths beyond one tile at the cost of a complex transform of half the length. */
#include "engine/plan/axis.h"

#include "base/array.h"
#include "base/integer.h"

#include <inttypes.h>
#include <math.h>

Core axis_core(const Axis *axis) {
    int64_t n = axis->length;
    switch (axis->kind) {
    case HONE_C2C: return (Core){n, false, false};
    case HONE_C2R:
    case HONE_DCT3:
    case HONE_DST3: return (Core){n, true, true};
    case HONE_DCT1:
    case HONE_DST1: return (Core){kind_round_trip(axis->kind, n), true, false};
    case HONE_DCT4:
    case HONE_DST4: return (Core){n % 2 ? n : n / 2, n % 2, false};
    default: return (Core){n, true, false};
    }
}

int axis_partner(const Problem *problem, int axis) {
    int partner = problem->rank - 1;
    return partner == axis ? partner - 1 : partner;
}

bool axis_untangles(const Axis *axis, const AxisRecipe *recipe) {
    return !axis_core(axis).backward &&
           (recipe->real == REAL_PACKED || recipe->real == REAL_PAIRED);
}

int axis_head_stages(const AxisRecipe *recipe) {
    int stages = 0;
    for (int i = 0; i < recipe->count - recipe->tail; i++)
        stages += factor_stages(&recipe->factors[i]);
    return stages;
}

int axis_uploads(const Recipe *recipe, int axis, int stages[MAX_UPLOADS]) {
    int count = 0;
    for (const UploadRecipe *upload = recipe->uploads;
         upload < recipe->uploads + recipe->upload_count; upload++) {
        stages[count] = 0;
        for (int i = 0; i < upload->stage_count; i++)
            stages[count] += upload->stages[i] == axis;
        count += stages[count] > 0;
    }
    return count;
}

void axis_reverse_recipe(const Problem *problem, Recipe *recipe) {
    array_reverse(recipe->uploads, recipe->upload_count, sizeof(UploadRecipe));
    for (UploadRecipe *upload = recipe->uploads; upload < recipe->uploads + recipe->upload_count;
         upload++) {
        int stage_input = upload->stage_input;
        upload->stage_input = upload->stage_output;
        upload->stage_output = stage_input;
        array_reverse(upload->stages, upload->stage_count, 1);
    }
    /* A real axis whose kind has an opposite runs its factors backwards by itself. */
    for (int axis = 0; axis < recipe->rank; axis++)
        if (!axis_core(&problem->axes[axis]).real)
            array_reverse(recipe->axes[axis].factors, recipe->axes[axis].count, sizeof(Factor));
}

static bool check_factor(const Factor *factor, bool alone, Error *error) {
    int64_t n = factor->length;
    if (factor->algorithm == ALGORITHM_RADIX)
        return (n <= MAX_RADIX && n > !alone) ||
               FAIL(error, HONE_INVALID, "%" PRId64 " is no radix", n);
    int64_t span = factor_span(factor);
    bool ok = n > 2 &&
              (factor->algorithm == ALGORITHM_RADER ? span == n - 1 && integer_least_prime(n) == n
                                                    : span >= 2 * n - 2 && span <= 8 * n);
    for (int i = 0; i < factor->count; i++)
        ok &= factor->radices[i] > 1;
    return ok || FAIL(error, HONE_INVALID, "%s of %" PRId64 " cannot have the length %" PRId64,
                      algorithm_name(factor->algorithm), n, span);
}

static int64_t product_of(const Factor *factors, int count) {
    int64_t product = 1;
    for (int i = 0; i < count; i++)
        product = integer_capped_product(product, factors[i].length);
    return product;
}

bool axis_check(const Problem *problem, int axis, const AxisRecipe *recipe, Error *error) {
    Core core = axis_core(&problem->axes[axis]);
    int head = recipe->count - recipe->tail;
    if (head < 1 || core.real != (recipe->real != REAL_NONE) || (recipe->tail && !core.real))
        return FAIL(error, HONE_INVALID, "axis %d has the wrong real algorithm or tail", axis);
    int packing = recipe->real == REAL_PACKED ? 2 : 1;
    if (integer_capped_product(product_of(recipe->factors, recipe->count), packing) != core.length)
        return FAIL(error, HONE_INVALID, "the factors of axis %d do not give its length", axis);
    if (recipe->real == REAL_PAIRED && !recipe->tail && axis_partner(problem, axis) < 0)
        return FAIL(error, HONE_INVALID, "axis %d has no lines to pair", axis);
    for (int i = 0; i < recipe->count; i++)
        if (!check_factor(&recipe->factors[i], !i && head == 1 && (!recipe->tail || packing == 2),
                          error))
            return false;
    return true;
}

/* The real transforms of length n1, between the dims `reals` and `half`. */
typedef struct {
    Chain chain;
    RealAlgorithm algorithm;
    Dim reals, half;
    Dim partner;
    bool squeezed; /* its half spectra are stored as reals, in no more room than the data */
} Head;

static const Step pair = {.kind = STEP_PAIR, .yields = YIELDS_COMPLEX, .weight = {2}};
static const Step unpair = {.kind = STEP_UNPAIR, .yields = YIELDS_REAL, .weight = {2}};

static Dim pairs_of(Steps *steps, Dim dim) {
    return steps_dim(steps, (steps->size[dim] + 1) / 2);
}

static void add_forward_head(Builder *builder, const Head *head) {
    Steps *steps = builder->steps;
    int64_t n = steps->size[head->reals];
    if (head->algorithm == REAL_CALLBACK) {
        chain_add(builder, &head->chain, head->reals, head->reals);
        builder_map(builder, ROLE_PUSH, (Step){.kind = STEP_FOLD, .n = 1}, head->reals, head->half);
        return;
    }
    steps->scale /= 2;
    if (head->algorithm == REAL_PACKED) {
        Dim packed =
            builder_map(builder, ROLE_PULL, pair, head->reals, pairs_of(steps, head->reals));
        chain_add(builder, &head->chain, packed, packed);
        builder_map(builder, ROLE_PULL, (Step){.kind = STEP_UNTANGLE, .n = n}, packed, head->half);
        builder_add(builder, ROLE_CORE, (Step){.kind = STEP_COPY});
        return;
    }
    Dim pairs =
        builder_map(builder, ROLE_PULL, pair, head->partner, pairs_of(steps, head->partner));
    Dim two = steps_dim(steps, 2);
    chain_add(builder, &head->chain, head->reals, head->reals);
    Step separate = {
        .kind = STEP_SEPARATE, .takes = DIMS(head->reals), .gives = DIMS(head->half, two)};
    Step zip = {.kind = STEP_ZIP,
                .takes = DIMS(pairs, two),
                .gives = DIMS(head->partner),
                .weight = {2, 1}};
    builder_add(builder, ROLE_PULL, separate);
    builder_add(builder, ROLE_CORE, (Step){.kind = STEP_COPY, .dim = two});
    builder_add(builder, ROLE_PUSH, zip);
}

static void add_backward_head(Builder *builder, const Head *head) {
    Steps *steps = builder->steps;
    if (head->algorithm == REAL_PACKED) {
        Step tangle = {.kind = STEP_TANGLE, .n = steps->size[head->reals]};
        Dim packed =
            builder_map(builder, ROLE_PULL, tangle, head->half, pairs_of(steps, head->reals));
        chain_add(builder, &head->chain, packed, packed);
        builder_map(builder, ROLE_PUSH, unpair, packed, head->reals);
        return;
    }
    builder_map(builder, ROLE_PULL, (Step){.kind = STEP_HERMITIAN}, head->half, head->reals);
    if (head->algorithm == REAL_CALLBACK) {
        chain_add(builder, &head->chain, head->reals, head->reals);
        builder_add(builder, ROLE_PUSH, (Step){.kind = STEP_REAL, .yields = YIELDS_REAL});
        return;
    }
    Dim pairs =
        builder_map(builder, ROLE_PULL, pair, head->partner, pairs_of(steps, head->partner));
    chain_add(builder, &head->chain, head->reals, head->reals);
    builder_map(builder, ROLE_PUSH, unpair, pairs, head->partner);
}

static void add_squeeze(Builder *builder, const Head *head) {
    Step squeeze = {.kind = STEP_SQUEEZE, .yields = YIELDS_REAL, .weight = {2}};
    Step spread = {.kind = STEP_SPREAD, .yields = YIELDS_COMPLEX, .weight = {2}};
    if (!head->squeezed)
        return;
    builder_map(builder, ROLE_PUSH, squeeze, head->half, head->reals);
    builder_map(builder, ROLE_PULL, spread, head->reals, head->half);
}

/* A real transform between the dims `reals` and `half`. A `symmetry` of 1 or -1 says that the reals
 * are an even or an odd sequence; then half of the transforms of length n1 give the others. */
static void add_real(Builder *builder, const AxisRecipe *recipe, Head whole, int symmetry) {
    Steps *steps = builder->steps;
    bool backward = whole.chain.transposed;
    Head head = whole;
    head.chain.count -= recipe->tail;
    if (!recipe->tail) {
        (backward ? add_backward_head : add_forward_head)(builder, &head);
        return;
    }
    Chain tail = whole.chain;
    tail.factors += head.chain.count;
    tail.count = recipe->tail;
    int64_t n = steps->size[whole.reals];
    int64_t n2 = product_of(tail.factors, tail.count);
    tail.before = n / n2;
    Dim columns = head.partner = steps_dim(steps, n2);
    Dim spectrum = steps_dim(steps, n);
    head.reals = steps_dim(steps, tail.before);
    head.half = tail.lead = steps_dim(steps, tail.before / 2 + 1);
    Dims one = DIMS(whole.reals);
    Dims two = DIMS(head.reals, columns);
    if (backward) {
        builder_map(builder, ROLE_PULL, (Step){.kind = STEP_HERMITIAN}, whole.half, spectrum);
        chain_add(builder, &tail, columns, spectrum);
        add_squeeze(builder, &head);
        add_backward_head(builder, &head);
        builder_add(builder, ROLE_PUSH,
                    (Step){.kind = STEP_MERGE, .takes = two, .gives = one, .weight = {n2, 1}});
        return;
    }
    builder_add(builder, ROLE_PULL,
                (Step){.kind = STEP_SPLIT, .takes = one, .gives = two, .weight = {n2, 1}});
    if (symmetry)
        head.partner = builder_map(builder, ROLE_PULL, (Step){.kind = STEP_RESTRICT}, columns,
                                   steps_dim(steps, n2 / 2 + 1));
    add_forward_head(builder, &head);
    add_squeeze(builder, &head);
    Step reflect = {
        .kind = STEP_REFLECT, .reads = DIMS(head.half), .n = tail.before, .sign = symmetry};
    if (symmetry)
        builder_map(builder, ROLE_PULL, reflect, head.partner, columns);
    chain_add(builder, &tail, columns, spectrum);
    builder_map(builder, ROLE_PUSH, (Step){.kind = STEP_FOLD, .n = tail.before}, spectrum,
                whole.half);
}

static void add_trigonometric(Builder *builder, const Axis *axis, const AxisRecipe *recipe,
                              Head head, Dim dim) {
    Steps *steps = builder->steps;
    Core core = axis_core(axis);
    Step in = {.kind = STEP_TRIG_IN, .n = axis->length, .variant = (int)axis->kind};
    Step out = in;
    out.kind = STEP_TRIG_OUT;
    in.yields = core.real && !core.backward ? YIELDS_REAL : YIELDS_COMPLEX;
    out.yields = YIELDS_REAL;
    head.reals = steps_dim(steps, core.length);
    head.half = core.real ? steps_dim(steps, core.length / 2 + 1) : head.reals;
    int symmetry = (axis->kind == HONE_DCT1) - (axis->kind == HONE_DST1);
    builder_map(builder, ROLE_PULL, in, dim, core.backward ? head.half : head.reals);
    if (core.real)
        add_real(builder, recipe, head, symmetry);
    else
        chain_add(builder, &head.chain, head.reals, head.reals);
    builder_map(builder, ROLE_PUSH, out, core.backward ? head.reals : head.half, dim);
    /* The steps leave constant factors out. */
    if (!symmetry && !core.backward)
        steps->scale *=
            core.real && (axis->kind == HONE_DCT4 || axis->kind == HONE_DST4) ? M_SQRT2 : 2;
}

/* Whether the real algorithm has one upload and the tail another. */
static bool is_cut_at_tail(const Problem *problem, int axis, const Recipe *recipe) {
    const Axis *shape = &problem->axes[axis];
    int stages[MAX_UPLOADS] = {0};
    int head = axis_head_stages(&recipe->axes[axis]) + axis_untangles(shape, &recipe->axes[axis]);
    return axis_uploads(recipe, axis, stages) == 2 && stages[axis_core(shape).backward] == head;
}

int axis_add(Steps *steps, const Problem *problem, int axis, const Recipe *whole,
             Dim dims[2][HONE_MAX_RANK]) {
    const AxisRecipe *recipe = &whole->axes[axis];
    const Axis *shape = &problem->axes[axis];
    bool backward = axis_core(shape).backward;
    Builder builder = {.steps = steps, .axis = axis, .plain = shape->kind == HONE_C2C};
    int partner = axis_partner(problem, axis);
    Head head = {
        .chain = {.factors = recipe->factors,
                  .count = recipe->count,
                  .sign = backward || problem->inverse || problem->kind == HONE_C2R ? 1 : -1,
                  .transposed = backward},
        .algorithm = (RealAlgorithm)recipe->real,
        .reals = dims[backward][axis],
        .half = dims[!backward][axis],
        .partner = partner < 0 ? DIM_LINE : dims[SIDE_INPUT][partner],
        .squeezed = is_cut_at_tail(problem, axis, whole),
    };
    if (shape->kind == HONE_C2C)
        chain_add(&builder, &head.chain, head.reals, head.reals);
    else if (kind_is_trigonometric(shape->kind))
        add_trigonometric(&builder, shape, recipe, head, head.reals);
    else
        add_real(&builder, recipe, head, 0);
    return builder.stage + 1;
}
