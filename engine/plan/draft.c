/* Axes fill tiles from the fastest on. An upload that lacks the contiguous axis must leave room for
 * enough lines to coalesce. A c2r is drafted as the r2c that it undoes, and then reversed. */
#include "engine/plan/draft.h"

#include "base/array.h"
#include "engine/plan/axis.h"
#include "engine/plan/forms.h"

#include <math.h>
#include <string.h>

static bool is_contiguous(const Problem *problem, int axis) {
    for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
        for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
            const Axis *other = problem_dimension(problem, i);
            if (other->length > 1 && other->stride[side] < problem->axes[axis].stride[side])
                return false;
        }
    return true;
}

static bool add_whole_complex(Draft *draft, const Length *length, int64_t n, bool contiguous) {
    bool tops_up =
        draft->choices->whole[CHOICE_TOP_UP] % 2 && draft->unit == 2 && !filling_is_empty(draft);
    double scale = 2.0 / draft->unit;
    if (!filling_take_room(draft, scale * (double)n, scale * (double)length->span, contiguous,
                           !tops_up))
        return false;
    filling_add_whole(draft, length);
    return true;
}

/* An axis that is not complex and does not fit a tile has its uploads to itself. */
static void add_long_axis(Draft *draft, Core core, bool contiguous) {
    Recipe *recipe = draft->recipe;
    int unit = draft->unit;
    draft->unit = 2;
    filling_open(draft);
    int first = recipe->upload_count - 1;
    if (core.real) {
        forms_add_long(draft, core.length, contiguous);
    } else {
        Length length = filling_divide(draft, core.length, false);
        filling_add_pieces(draft, &length, contiguous);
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
    draft->random.state = filling_choice(draft, CHOICE_PIECES);
    if (core.real) {
        if (!forms_add_whole(draft, core.length, contiguous))
            add_long_axis(draft, core, contiguous);
        recipe->tail += recipe->count;
        recipe->halved =
            !draft->failed && filling_halves(draft) && axis_may_halve(draft->problem, recipe);
        return;
    }
    Length length = filling_divide(draft, core.length, false);
    if (add_whole_complex(draft, &length, core.length, contiguous))
        return;
    if (shape->kind != HONE_C2C) {
        add_long_axis(draft, core, contiguous);
        return;
    }
    if (draft->choices->whole[CHOICE_TOP_UP] % 2 == 0)
        filling_open(draft);
    filling_add_pieces(draft, &length, contiguous);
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
    static const int radices[] = {32, 16, 10, 40, 64, 5, 3};
    static const int primes[] = {31, 13, 61, 7, 3};
    const uint32_t *whole = choices->whole;
    bool wild = choices->wild;
    double bytes = problem_real_bytes(problem);
    bool large = choices_large_tiles(choices, limits);
    double room = large && !limits->cluster ? fmin(limits->shared * MAX_ROUNDS, REGISTER_TILE_BYTES)
                                            : limits->shared;
    double shared = fmin(room, 2 * bytes * limits->threads * (MAX_HELD - 8));
    double block = shared / bytes;
    /* A cluster needs several blocks on each compute unit to hide its waits. */
    shared *= large && limits->cluster ? limits->cluster / 3.0 : 1;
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
    filling_open(&draft);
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
