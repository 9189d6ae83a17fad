/* A real transform of length n = n1 n2 starts with n2 real transforms of length n1. Their results
 * come in conjugate pairs, so only n1 / 2 + 1 complex transforms of length n2 (the tail) remain,
 * and each value they give belongs to the half spectrum as it is or conjugated. That serves odd
 * lengths and lengths beyond one tile at the cost of a complex transform of half the length. */
#include "engine/plan/axis.h"

#include "base/array.h"
#include "base/integer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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

int axis_stages(const Axis *axis, const AxisRecipe *recipe) {
    int stages = axis_untangles(axis, recipe);
    for (int i = 0; i < recipe->count; i++)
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

int64_t axis_least_span(int64_t n, bool one_sided) {
    return one_sided ? n + n / 2 : 2 * n - 2;
}

/* Whether the real algorithm is a callback around one convolution, which can then use that the data
 * is real. */
static bool is_lone_callback(const Problem *problem, const AxisRecipe *recipe,
                             Algorithm algorithm) {
    return recipe->real == REAL_CALLBACK && recipe->count - recipe->tail == 1 &&
           recipe->factors->algorithm == algorithm && !kind_convolves(problem->kind);
}

bool axis_may_halve(const Problem *problem, const AxisRecipe *recipe) {
    return is_lone_callback(problem, recipe, ALGORITHM_RADER) && recipe->factors->count > 1 &&
           *recipe->factors->radices % 2 == 0;
}

static bool check_factor(const Factor *factor, bool alone, bool one_sided, Error *error) {
    int64_t n = factor->length;
    if (factor->algorithm == ALGORITHM_RADIX)
        return (n <= MAX_RADIX && n > !alone) ||
               FAIL(error, HONE_INVALID, "%" PRId64 " is no radix", n);
    int64_t span = factor_span(factor);
    bool ok = n > 2 && (factor->algorithm == ALGORITHM_RADER
                            ? span == n - 1 && integer_least_prime(n) == n
                            : span >= axis_least_span(n, one_sided) && span <= 8 * n);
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
    if (recipe->halved && !axis_may_halve(problem, recipe))
        return FAIL(error, HONE_INVALID,
                    "axis %d is halved, but is no callback around Rader's algorithm with an even "
                    "first radix",
                    axis);
    for (int i = 0; i < recipe->count; i++)
        if (!check_factor(&recipe->factors[i], !i && head == 1 && (!recipe->tail || packing == 2),
                          !i && is_lone_callback(problem, recipe, ALGORITHM_BLUESTEIN), error))
            return false;
    return true;
}

/* The real transforms of length n1, between the dims `reals` and `half`. */
typedef struct {
    Chain chain;
    RealAlgorithm algorithm;
    Dim reals, half;
    Dim partner;
    bool one_sided; /* its convolution has room for only half of the spectrum */
    bool squeezed;  /* its half spectra are stored as reals, in no more room than the data */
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
        if (!head->chain.open)
            builder_map(builder, ROLE_PUSH,
                        (Step){.kind = STEP_FOLD, .n = 1, .halved = head->chain.halved},
                        head->reals, head->half);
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
    Step completion = {.kind = head->one_sided ? STEP_ONE_SIDED : STEP_HERMITIAN};
    steps->scale *= head->one_sided ? 2 : 1;
    if (!head->chain.open)
        builder_map(builder, ROLE_PULL, completion, head->half, head->reals);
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
    head.chain.halved = recipe->halved;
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
    const Dims *kept = backward && tail.open ? &tail.open->dims : NULL;
    head.chain.open = NULL;
    Dim columns = head.partner = kept && tail.count == 1 ? kept->item[1] : steps_dim(steps, n2);
    Dim spectrum = steps_dim(steps, n);
    head.reals = steps_dim(steps, tail.before);
    head.half = tail.lead = kept ? kept->item[0] : steps_dim(steps, tail.before / 2 + 1);
    Dims one = DIMS(whole.reals);
    Dims two = DIMS(head.reals, columns);
    if (backward) {
        if (!tail.open)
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
    if (!tail.open)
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
    return !kind_convolves(problem->kind) && axis_uploads(recipe, axis, stages) == 2 &&
           stages[axis_core(shape).backward] == head;
}

/* Whether an axis's first stage comes before another's. */
static bool precedes(const Recipe *recipe, int axis, int other) {
    for (const UploadRecipe *upload = recipe->uploads;
         upload < recipe->uploads + recipe->upload_count; upload++)
        for (int i = 0; i < upload->stage_count; i++)
            if (upload->stages[i] == axis || upload->stages[i] == other)
                return upload->stages[i] == axis;
    return false;
}

/* Whether an axis advances in the phase in which a convolution reaches its spectrum. */
static bool is_at_turn(const Problem *problem, int axis, const Recipe *recipe) {
    int left = 0;
    for (int i = 0; i < problem->rank; i++)
        left += axis_stages(&problem->axes[i], &recipe->axes[i]);
    bool advances = false;
    for (const UploadRecipe *upload = recipe->uploads;
         upload < recipe->uploads + recipe->upload_count; upload++)
        for (int i = 0; left && i < upload->stage_count; i++) {
            advances =
                upload->stages[i] == axis || (advances && i && upload->stages[i] != STAGE_EXCHANGE);
            left -= upload->stages[i] != STAGE_EXCHANGE;
        }
    return advances;
}

/* There and back. An axis that advances at the turn leaves its frequencies in digits, so that the
 * two innermost butterflies are one pass; a real one then has both halves of its spectrum, in part.
 * The others are in order, as the spectrum is. */
static void add_round_trip(Program *program, Builder *builder, const Recipe *whole, Head head,
                           Dim returning_partner) {
    const Problem *problem = &program->problem;
    const AxisRecipe *recipe = &whole->axes[builder->axis];
    bool real = recipe->real != REAL_NONE;
    bool open = real ? problem->rank == 1 && (recipe->tail || recipe->real == REAL_CALLBACK)
                     : is_at_turn(problem, builder->axis, whole);
    Digits digits = {.dims = DIMS(real ? head.half : head.reals), .in_k = {1}};
    head.chain.open = open ? &digits : NULL;
    for (int turn = 0; turn < 2; turn++) {
        if (turn) {
            *builder = (Builder){
                .steps = builder->steps, .axis = builder->axis, .returning = true, .plain = !real};
            head.chain.transposed = true;
            head.chain.sign = 1;
            head.partner = returning_partner;
        }
        if (real)
            add_real(builder, recipe, head, 0);
        else
            chain_add(builder, &head.chain, head.reals, head.reals);
    }
    Step *frequency = &program->frequencies[builder->axis];
    *frequency = (Step){.kind = STEP_MERGE,
                        .role = ROLE_PUSH,
                        .takes = digits.dims,
                        .gives = DIMS(program->spectrum.dims.item[builder->axis])};
    frequency->n = real && open ? problem->axes[builder->axis].length : 0;
    memcpy(frequency->weight, digits.in_k, sizeof digits.in_k);
}

/* The dims on which an axis's transform begins and ends, where padding or cropping parts them from
 * the sides'. */
static void find_ends(Steps *steps, const Axis *axis, Dim input, Dim output, Dim ends[2]) {
    bool alike = axis->kind != HONE_R2C && axis->kind != HONE_C2R;
    ends[SIDE_INPUT] = input;
    ends[SIDE_OUTPUT] = output;
    if (axis->kept[SIDE_INPUT])
        ends[SIDE_INPUT] =
            alike && !axis->kept[SIDE_OUTPUT]
                ? output
                : steps_dim(steps, kind_length(axis->kind, SIDE_INPUT, axis->length));
    if (axis->kept[SIDE_OUTPUT])
        ends[SIDE_OUTPUT] =
            alike ? ends[SIDE_INPUT]
                  : steps_dim(steps, kind_length(axis->kind, SIDE_OUTPUT, axis->length));
}

void axis_add(Program *program, int axis, const Recipe *whole, Dim dims[SIDES][HONE_MAX_RANK]) {
    const Problem *problem = &program->problem;
    const AxisRecipe *recipe = &whole->axes[axis];
    const Axis *shape = &problem->axes[axis];
    bool backward = axis_core(shape).backward;
    Builder builder = {.steps = &program->steps, .axis = axis, .plain = shape->kind == HONE_C2C};
    int partner = (int)integer_max(axis_partner(problem, axis), 0);
    Dim ends[2];
    find_ends(builder.steps, shape, dims[SIDE_INPUT][axis], dims[SIDE_OUTPUT][axis], ends);
    Head head = {
        .chain = {.factors = recipe->factors,
                  .count = recipe->count,
                  .sign = backward || problem->inverse || problem->kind == HONE_C2R ? 1 : -1,
                  .transposed = backward},
        .algorithm = (RealAlgorithm)recipe->real,
        .reals = ends[backward],
        .half = shape->kind == HONE_RCONV ? dims[SIDE_SPECTRUM][axis] : ends[!backward],
        .partner = dims[precedes(whole, partner, axis) ? SIDE_OUTPUT : SIDE_INPUT][partner],
        .one_sided = is_lone_callback(problem, recipe, ALGORITHM_BLUESTEIN),
        .squeezed = is_cut_at_tail(problem, axis, whole),
    };
    if (shape->kept[SIDE_INPUT])
        builder_map(&builder, ROLE_PULL, (Step){.kind = STEP_PAD}, dims[SIDE_INPUT][axis],
                    ends[SIDE_INPUT]);
    if (kind_convolves(problem->kind))
        add_round_trip(program, &builder, whole, head, dims[SIDE_OUTPUT][partner]);
    else if (shape->kind == HONE_C2C)
        chain_add(&builder, &head.chain, head.reals, head.reals);
    else if (kind_is_trigonometric(shape->kind))
        add_trigonometric(&builder, shape, recipe, head, head.reals);
    else
        add_real(&builder, recipe, head, 0);
    if (shape->kept[SIDE_OUTPUT])
        builder_map(&builder, ROLE_PUSH, (Step){.kind = STEP_CROP}, ends[SIDE_OUTPUT],
                    dims[SIDE_OUTPUT][axis]);
}
