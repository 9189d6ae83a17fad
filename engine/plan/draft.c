/* Axes fill tiles from the fastest on. An upload that lacks the contiguous axis must leave room for
 * enough lines to coalesce. A c2r is drafted as the r2c that it undoes, and then reversed. */
#include "engine/plan/draft.h"

#include "base/array.h"
#include "engine/plan/axis.h"
#include "engine/plan/radices.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Problem *problem;
    const Choices *choices;
    Recipe *recipe;
    RadixRules rules;
    double capacity; /* real numbers in a tile */
    double block;    /* and in a block */
    double run;      /* real numbers in the contiguous run of a strided upload */
    bool failed;
    /* The axis being placed. */
    int axis;
    Random random; /* for its pieces */
    /* The open upload. */
    int unit;      /* real numbers in an element */
    double size;   /* elements in a line */
    double growth; /* by which some axis inflates the line while it is transformed */
    bool strided;
} Draft;

/* A complex length, as factors for Rader or Bluestein and a smooth rest. */
typedef struct {
    int count;
    struct {
        int64_t length, span;
    } awkward[MAX_FACTORS];
    int64_t smooth;
    int64_t span; /* the most values that a line holds on the way */
} Length;

static uint32_t axis_choice(const Draft *draft, AxisChoice choice) {
    return draft->choices->axis[draft->axis][choice];
}

static void add_awkward(const Draft *draft, Length *length, int64_t n, bool one_sided) {
    const RadixRules *rules = &draft->rules;
    int64_t span =
        radices_padding(axis_least_span(n, one_sided), rules, axis_choice(draft, CHOICE_PADDING));
    if (integer_least_prime(n) == n && integer_greatest_prime(n - 1) <= rules->prime) {
        /* Rader's two permutations cost about as much as two more exchanges. */
        bool cheaper = (double)n * (radices_transform_cost(n - 1, rules) + 25) <
                       (double)span * radices_transform_cost(span, rules);
        span = cheaper != (axis_choice(draft, CHOICE_CONVOLUTION) & 1) ? n - 1 : span;
    }
    length->awkward[length->count].length = n;
    length->awkward[length->count++].span = span;
}

static Length divide_length(const Draft *draft, int64_t n, bool one_sided) {
    uint32_t choice = axis_choice(draft, CHOICE_CONVOLUTION);
    Length length = {.smooth = 1, .span = n};
    int64_t rest = n;
    while (rest > 1 && integer_least_prime(rest) <= draft->rules.prime) {
        length.smooth *= integer_least_prime(rest);
        rest = n / length.smooth;
    }
    if (rest > 1 && choice & 2) {
        rest = n;
        length.smooth = 1;
    }
    for (int64_t part = 1; rest > 1; rest /= part) {
        bool apart = (choice & 6) == 4 && length.count < 3;
        part = apart ? integer_least_prime(rest) : rest;
        add_awkward(draft, &length, part, one_sided && part == n);
        length.span = integer_max(length.span, n / part * length.awkward[length.count - 1].span);
    }
    return length;
}

static bool is_empty(const Draft *draft) {
    return !draft->recipe->uploads[draft->recipe->upload_count - 1].stage_count;
}

static void open_upload(Draft *draft) {
    if (!draft->recipe->upload_count || !is_empty(draft)) {
        draft->failed |= draft->recipe->upload_count == MAX_UPLOADS - 1;
        draft->recipe->upload_count += !draft->failed;
    }
    draft->size = draft->growth = 1;
    draft->strided = true;
}

/* The elements of one line that an empty tile has room for. */
static double fresh_room(const Draft *draft, bool strided) {
    return draft->capacity / (strided ? fmax(draft->run, draft->unit) : draft->unit);
}

/* Finds room for `size` more elements in each line, which grow to `peak` on the way: in the open
 * upload, or if `may_open` in a new one. */
static bool take_room(Draft *draft, double size, double peak, bool contiguous, bool may_open) {
    double growth = fmax(draft->growth, peak / size);
    if (draft->size * size * growth > fresh_room(draft, draft->strided && !contiguous)) {
        if (!may_open || peak > fresh_room(draft, !contiguous))
            return false;
        open_upload(draft);
    }
    draft->size *= size;
    draft->growth = fmax(draft->growth, peak / size);
    draft->strided &= !contiguous;
    return true;
}

static void add_stages(Draft *draft, int count) {
    UploadRecipe *upload = &draft->recipe->uploads[draft->recipe->upload_count - 1];
    draft->failed |= upload->stage_count + count > MAX_STAGES;
    while (!draft->failed && count--)
        upload->stages[upload->stage_count++] = (unsigned char)draft->axis;
}

static Factor *add_factor(Draft *draft, int64_t length) {
    AxisRecipe *axis = &draft->recipe->axes[draft->axis];
    draft->failed |= axis->count == MAX_FACTORS;
    axis->count += !draft->failed || !axis->count;
    axis->factors[axis->count - 1].length = length;
    return &axis->factors[axis->count - 1];
}

/* Appends the radices of n to a factor's, and returns how many they are. */
static int split_into(Draft *draft, int64_t n, Factor *factor) {
    uint32_t seed = draft->choices->upload[draft->recipe->upload_count - 1][CHOICE_RADICES];
    RadixRules rules = draft->rules;
    rules.coprime = factor->algorithm == ALGORITHM_RADER;
    int added = radices_split(n, rules, seed * (uint32_t)(2 * draft->axis + 1),
                              factor->radices + factor->count, MAX_RADICES - factor->count);
    draft->failed |= !added;
    factor->count += added;
    return added;
}

static void add_smooth(Draft *draft, int64_t n) {
    Factor whole = {0};
    add_stages(draft, split_into(draft, n, &whole));
    for (int i = 0; i < whole.count; i++)
        add_factor(draft, whole.radices[i]);
}

static int64_t choose_piece(Draft *draft, int64_t n, int64_t extra, double room, double later) {
    Random *random = axis_choice(draft, CHOICE_PIECES) ? &draft->random : NULL;
    return radices_piece(n, extra, (int64_t)room, (int64_t)later, random, draft->choices->wild);
}

/* A convolution of `span` points, whose middle has `room`. Each outer piece is an upload on the way
 * in and another on the way out. */
static void add_convolution(Draft *draft, Factor *factor, int64_t span, double room) {
    if ((double)span <= room) {
        add_stages(draft, 2 * split_into(draft, span, factor) - 1);
        return;
    }
    open_upload(draft);
    int64_t piece = choose_piece(draft, span, 1, fresh_room(draft, true), room);
    draft->failed |= piece == 1 || piece == span;
    if (draft->failed)
        return;
    int stages = split_into(draft, piece, factor);
    add_stages(draft, stages);
    open_upload(draft);
    add_convolution(draft, factor, span / piece, room);
    open_upload(draft);
    add_stages(draft, stages);
    draft->size = HUGE_VAL;
}

static void add_awkward_factor(Draft *draft, const Length *length, int i, double room) {
    Factor *factor = add_factor(draft, length->awkward[i].length);
    int64_t span = length->awkward[i].span;
    factor->algorithm = span < factor->length ? ALGORITHM_RADER : ALGORITHM_BLUESTEIN;
    if (!draft->failed)
        add_convolution(draft, factor, span, room);
}

/* All of a length in the open upload, which has room for it. */
static void add_whole(Draft *draft, const Length *length) {
    for (int i = 0; i < length->count; i++)
        add_awkward_factor(draft, length, i, HUGE_VAL);
    if (length->smooth > 1 || !length->count)
        add_smooth(draft, length->smooth);
}

/* The points of the axes still to come, if they may share tiles with this one's pieces. */
static int64_t later_points(const Draft *draft) {
    int64_t points = 1;
    for (int axis = 0; axis < draft->axis && draft->choices->whole[CHOICE_TOP_UP] % 2; axis++)
        points *=
            draft->problem->axes[axis].kind == HONE_C2C ? draft->problem->axes[axis].length : 1;
    return points;
}

/* A length over as many uploads as it takes, starting in the open one. */
static void add_pieces(Draft *draft, const Length *length, bool contiguous) {
    for (int i = 0; i < length->count; i++) {
        double span = (double)length->awkward[i].span;
        bool fits = take_room(draft, (double)length->awkward[i].length, span, false, true);
        double middle = fmin(fresh_room(draft, !contiguous || i), span / 2);
        add_awkward_factor(draft, length, i, fits ? HUGE_VAL : middle);
    }
    for (int64_t rest = length->smooth; rest > 1 && !draft->failed;) {
        double room = fresh_room(draft, draft->strided) / (draft->size * draft->growth);
        int64_t piece =
            choose_piece(draft, rest, later_points(draft), room, fresh_room(draft, true));
        if (piece == 1 && is_empty(draft))
            piece = integer_least_prime(rest);
        if (piece > 1)
            add_smooth(draft, piece);
        draft->size *= (double)piece;
        rest /= piece;
        if (rest > 1)
            open_upload(draft);
    }
}

static bool is_contiguous(const Problem *problem, int axis) {
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
        for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
            const Axis *other = problem_dimension(problem, i);
            if (other->length > 1 && other->stride[side] < problem->axes[axis].stride[side])
                return false;
        }
    return true;
}

/* A real algorithm on the first `head` points of a real length. */
typedef struct {
    RealAlgorithm algorithm;
    int64_t head;
} RealForm;

enum { MAX_FORMS = 7 };

/* The ways to do a real length in one tile, the best guess first. */
static int list_whole_forms(Draft *draft, int64_t n, bool contiguous, RealForm *forms) {
    bool partner = axis_partner(draft->problem, draft->axis) >= 0;
    int64_t radix = integer_min(n / 2, draft->rules.radix);
    while (radix > 2 && (n % radix || integer_greatest_prime(radix) > draft->rules.prime))
        radix--;
    int count = 0;
    /* Untangling a whole line needs it in one block. A tail has no such step. */
    int64_t head = (double)n > draft->block / 2 && draft->capacity > draft->block
                       ? choose_piece(draft, divide_length(draft, n, false).smooth, 1,
                                      draft->block / 32, draft->block / 32)
                       : 1;
    if (head > 2 && head < n) {
        forms[count++] = (RealForm){REAL_PAIRED, head};
        forms[count++] = (RealForm){REAL_CALLBACK, radix > 2 ? radix : head};
    }
    if (n <= (n % 2 ? draft->rules.radix : integer_min(draft->rules.radix, 16)))
        forms[count++] = (RealForm){REAL_CALLBACK, n};
    /* Pairing lines that lie side by side reads memory best, but leaves no room
     * for another axis. */
    bool pairs =
        partner && !contiguous && !draft->axis && (is_empty(draft) || !draft->strided || n > 64);
    if (n % 2 == 0 && !pairs)
        forms[count++] = (RealForm){REAL_PACKED, n};
    if (partner)
        forms[count++] = (RealForm){REAL_PAIRED, n};
    if (n % 2 == 0 && pairs)
        forms[count++] = (RealForm){REAL_PACKED, n};
    if (radix > 2)
        forms[count++] = (RealForm){REAL_CALLBACK, radix};
    forms[count++] = (RealForm){REAL_CALLBACK, n};
    return count;
}

static Length head_length(const Draft *draft, RealForm form) {
    return divide_length(draft, form.algorithm == REAL_PACKED ? form.head / 2 : form.head,
                         form.algorithm == REAL_CALLBACK && !kind_convolves(draft->problem->kind));
}

static void finish_head(Draft *draft, RealForm form, bool apart) {
    AxisRecipe *recipe = &draft->recipe->axes[draft->axis];
    recipe->real = (int)form.algorithm;
    recipe->tail = -recipe->count; /* the axis's final count is added later */
    if (!axis_untangles(&draft->problem->axes[draft->axis], recipe))
        return;
    if (apart)
        open_upload(draft);
    add_stages(draft, 1);
}

static bool add_whole_form(Draft *draft, int64_t n, RealForm form, bool contiguous) {
    const Axis *axis = &draft->problem->axes[draft->axis];
    Length head = head_length(draft, form);
    Length tail = divide_length(draft, n / form.head, false);
    int64_t half = form.head / 2 + 1;
    double numbers = 2 * (double)head.span;
    if (form.head < n)
        numbers = 2 * (double)half * (double)tail.span;
    else if (form.algorithm == REAL_CALLBACK && !head.count && n <= draft->rules.radix)
        numbers = 0; /* it all happens in registers */
    else if (form.algorithm == REAL_PAIRED && numbers <= draft->capacity)
        numbers /= 2;
    /* Unpaired lines can only go on in the same tile if that holds the whole of their axis. */
    bool alone = form.algorithm == REAL_PAIRED && !contiguous;
    if (alone && draft->strided)
        open_upload(draft);
    double size = (double)(draft->unit == 1 ? axis->length : half * (n / form.head));
    if (!take_room(draft, size, fmax(size, numbers / draft->unit), contiguous, true))
        return false;
    add_whole(draft, &head);
    finish_head(draft, form, false);
    if (form.head < n)
        add_whole(draft, &tail);
    if (alone && draft->strided)
        draft->size = HUGE_VAL;
    return true;
}

static bool add_whole_real(Draft *draft, int64_t n, bool contiguous) {
    RealForm forms[MAX_FORMS];
    uint32_t count = (uint32_t)list_whole_forms(draft, n, contiguous, forms);
    for (uint32_t i = 0; i < count; i++)
        if (add_whole_form(draft, n, forms[(axis_choice(draft, CHOICE_REAL) % count + i) % count],
                           contiguous))
            return true;
    return false;
}

static void add_long_real(Draft *draft, int64_t n, bool contiguous) {
    uint32_t choice = axis_choice(draft, CHOICE_REAL);
    Length all = divide_length(draft, n, false);
    double room = fresh_room(draft, true);
    RealForm form = {REAL_PAIRED,
                     choose_piece(draft, all.smooth, all.span / all.smooth, room, room)};
    if (form.head < (draft->choices->wild ? 2 : 8) || form.head == n || choice % 8 >= 6) {
        form = (RealForm){n % 2 || choice % 2 ? REAL_CALLBACK : REAL_PACKED, n};
        Length length = head_length(draft, form);
        add_pieces(draft, &length, contiguous);
        finish_head(draft, form, true);
        draft->size = HUGE_VAL;
        return;
    }
    if (choice % 3)
        form.algorithm = choice % 3 == 1 && form.head % 2 == 0 ? REAL_PACKED : REAL_CALLBACK;
    Length head = head_length(draft, form);
    Length tail = divide_length(draft, n / form.head, false);
    add_whole(draft, &head);
    finish_head(draft, form, false);
    open_upload(draft);
    add_pieces(draft, &tail, false);
    draft->size = HUGE_VAL;
}

static bool add_whole_complex(Draft *draft, const Length *length, int64_t n, bool contiguous) {
    bool tops_up = draft->choices->whole[CHOICE_TOP_UP] % 2 && draft->unit == 2 && !is_empty(draft);
    double scale = 2.0 / draft->unit;
    if (!take_room(draft, scale * (double)n, scale * (double)length->span, contiguous, !tops_up))
        return false;
    add_whole(draft, length);
    return true;
}

/* An axis that is not complex and does not fit a tile has its uploads to itself. */
static void add_long_axis(Draft *draft, Core core, bool contiguous) {
    Recipe *recipe = draft->recipe;
    int unit = draft->unit;
    draft->unit = 2;
    open_upload(draft);
    int first = recipe->upload_count - 1;
    if (core.real) {
        add_long_real(draft, core.length, contiguous);
    } else {
        Length length = divide_length(draft, core.length, false);
        add_pieces(draft, &length, contiguous);
    }
    if (core.backward && unit == 1)
        array_reverse(recipe->uploads + first, recipe->upload_count - first, sizeof(UploadRecipe));
    draft->size = HUGE_VAL;
    draft->unit = unit;
}

static void add_axis(Draft *draft, int axis) {
    const Axis *shape = &draft->problem->axes[axis];
    AxisRecipe *recipe = &draft->recipe->axes[axis];
    Core core = axis_core(shape);
    bool contiguous = is_contiguous(draft->problem, axis);
    draft->axis = axis;
    draft->random.state = axis_choice(draft, CHOICE_PIECES);
    if (core.real) {
        if (!add_whole_real(draft, core.length, contiguous))
            add_long_axis(draft, core, contiguous);
        recipe->tail += recipe->count;
        if (axis_choice(draft, CHOICE_HALVED))
            axis_halve(draft->problem, recipe);
        return;
    }
    Length length = divide_length(draft, core.length, false);
    if (add_whole_complex(draft, &length, core.length, contiguous))
        return;
    if (shape->kind != HONE_C2C) {
        add_long_axis(draft, core, contiguous);
        return;
    }
    if (draft->choices->whole[CHOICE_TOP_UP] % 2 == 0)
        open_upload(draft);
    add_pieces(draft, &length, contiguous);
}

static bool is_plain(const AxisRecipe *axis) {
    for (int i = 0; i < axis->count; i++)
        if (axis->factors[i].algorithm != ALGORITHM_RADIX)
            return false;
    return true;
}

/* Begins and ends on the slowest axis, so that threads run along the fastest at both ends. Padding
 * that axis first would make more lines of the others. */
static void order_stages(const Problem *problem, const Recipe *recipe, UploadRecipe *upload,
                         uint32_t seed) {
    Random random = {seed};
    int count = upload->stage_count;
    unsigned char *stages = upload->stages;
    if (!seed && count > 2 && stages[count - 2] == stages[count - 1] &&
        is_plain(&recipe->axes[stages[count - 1]]) &&
        !problem->axes[stages[count - 1]].kept[SIDE_INPUT]) {
        memmove(stages + 1, stages, (size_t)count - 1);
        stages[0] = stages[count - 1];
    }
    for (int i = 0; seed && i < count; i++)
        if (!is_plain(&recipe->axes[stages[i]]))
            return;
    for (int i = count; seed && i > 1; i--) {
        int64_t other = random_below(&random, i);
        unsigned char stage = stages[other];
        stages[other] = stages[i - 1];
        stages[i - 1] = stage;
    }
}

/* Such an upload gives its results in an order of its own, and no tile can go on from there. */
static bool ends_in_long_convolution(const Problem *problem, const Recipe *recipe) {
    const UploadRecipe *upload = &recipe->uploads[recipe->upload_count - 1];
    int axis = upload->stages[upload->stage_count - 1];
    const AxisRecipe *factors = &recipe->axes[axis];
    int stages[MAX_UPLOADS];
    int uploads = axis_uploads(recipe, axis, stages);
    return (factors->tail || !axis_untangles(&problem->axes[axis], factors)) &&
           stages[uploads - 1] < factor_stages(&factors->factors[factors->count - 1]);
}

/* Mirrors a convolution's way to its spectrum. A real axis returns without the stage that
 * untangles. */
static bool add_way_back(const Problem *problem, Recipe *recipe) {
    int last = problem->rank - 1;
    const AxisRecipe *real = &recipe->axes[last];
    int to_untangling = axis_untangles(&problem->axes[last], real)
                            ? axis_stages(&problem->axes[last], real) - axis_head_stages(real)
                            : 0;
    for (int u = recipe->upload_count, turn = u - !ends_in_long_convolution(problem, recipe);
         u-- > 0;) {
        const UploadRecipe there = recipe->uploads[u];
        bool opens = u < turn;
        for (int i = there.stage_count; i-- > 0;) {
            if (there.stages[i] == last && --to_untangling == 0)
                continue;
            recipe->upload_count += opens;
            opens = false;
            UploadRecipe *back = &recipe->uploads[recipe->upload_count - 1];
            if (recipe->upload_count == MAX_UPLOADS || back->stage_count == MAX_STAGES)
                return false;
            back->stages[back->stage_count++] = there.stages[i];
        }
    }
    return true;
}

int draft_slot(const Problem *problem, const Recipe *recipe, int upload) {
    return problem->kind == HONE_C2R ? recipe->upload_count - 1 - upload : upload;
}

static Draft start_draft(const Problem *problem, const Limits *limits, const Choices *choices) {
    static const int shares[] = {1, 2, 3, 4, 6, 8, 12, 24, 48, 128, 256, 1024};
    static const int runs[RUN_OPTIONS] = {128, 64, 32, 8, 256};
    static const int radices[] = {32, 16, 10, 64, 5, 3};
    static const int primes[] = {31, 13, 61, 7, 3};
    const uint32_t *whole = choices->whole;
    bool wild = choices->wild;
    double bytes = problem_real_bytes(problem);
    double shared = fmin(limits->shared, 2 * bytes * limits->threads * (MAX_HELD - 8));
    double block = shared / bytes;
    /* A cluster needs several blocks on each compute unit to hide its waits. */
    shared *= choices_clusters(choices, limits) ? limits->cluster / 3.0 : 1;
    return (Draft){
        .problem = problem,
        .block = block,
        .choices = choices,
        .rules = {.radix = radices[whole[CHOICE_RADIX] % (wild ? COUNT(radices) : RADIX_OPTIONS)],
                  .prime = primes[whole[CHOICE_PRIME] % (wild ? COUNT(primes) : PRIME_OPTIONS)],
                  .wild = wild},
        .capacity =
            shared / shares[whole[CHOICE_TILE] % (wild ? COUNT(shares) : TILE_OPTIONS)] / bytes,
        .run = runs[whole[CHOICE_RUN] % RUN_OPTIONS] / bytes / (wild ? 8 : 1),
        .unit = problem->kind == HONE_PER_AXIS ? 1 : 2,
    };
}

bool draft_recipe(const Problem *problem, const Limits *limits, const Choices *choices,
                  Recipe *recipe) {
    memset(recipe, 0, sizeof *recipe);
    recipe->rank = problem->rank;
    Draft draft = start_draft(problem, limits, choices);
    draft.recipe = recipe;
    open_upload(&draft);
    for (int axis = problem->rank; axis-- > 0 && !draft.failed;)
        add_axis(&draft, axis);
    if (draft.failed)
        return false;
    if (problem->kind == HONE_C2R)
        axis_reverse_recipe(problem, recipe);
    for (int u = 0;
         (problem->kind == HONE_C2C || problem->kind == HONE_CONV) && u < recipe->upload_count; u++)
        order_stages(problem, recipe, &recipe->uploads[u], choices->upload[u][CHOICE_ORDER]);
    return !kind_convolves(problem->kind) || add_way_back(problem, recipe);
}
