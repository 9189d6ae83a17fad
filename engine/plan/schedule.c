/* Steps on different axes act on different dims, so their order is free where both are linear over
 * the complex numbers. Within its upload, a split moves as early and a merge as late as it can: a
 * tile then holds only the digits that it transforms, and passes stay in place. The split of an
 * axis with several uploads moves into the first upload of all, which can permute its digits on the
 * way. */
#include "engine/plan/axis.h"
#include "engine/plan/program.h"

typedef struct {
    Steps *steps;
    const Problem *problem;
    const Step *frequencies;
    bool returning; /* a convolution is past its spectrum */
    int stage_count[HONE_MAX_RANK], next_stage[HONE_MAX_RANK];
    bool yielding[HONE_MAX_RANK];
    int placed; /* steps before this one are in their final order */
    int pass;   /* the number of the next pass */
} Schedule;

static bool unfinished(const Schedule *schedule, int axis) {
    return schedule->next_stage[axis] < schedule->stage_count[axis];
}

static bool is_due(const Schedule *schedule, const Step *step, int axis) {
    return step->axis == axis && step->returning == schedule->returning &&
           step->stage == schedule->next_stage[axis];
}

static void count_stages(Schedule *schedule) {
    for (int axis = 0; axis < schedule->problem->rank; axis++)
        schedule->stage_count[axis] = schedule->next_stage[axis] = 0;
    for (const Step *step = &schedule->steps->item[schedule->placed];
         step < &schedule->steps->item[schedule->steps->count]; step++)
        if (step->returning == schedule->returning)
            schedule->stage_count[step->axis] = step->stage + 1;
}

static bool may_advance(const Schedule *schedule, int axis) {
    const Problem *problem = schedule->problem;
    int halved = kind_is_halved(problem->kind) ? problem->rank - 1 : -1;
    bool halved_last = problem->kind == HONE_C2R || schedule->returning;
    if (axis >= problem->rank || !unfinished(schedule, axis))
        return false;
    for (int other = 0; other < problem->rank; other++) {
        if (other == axis || !unfinished(schedule, other))
            continue;
        if ((halved_last ? axis : other) == halved ||
            (schedule->next_stage[other] && !schedule->yielding[other]))
            return false;
    }
    return true;
}

static bool is_at_spectrum(const Schedule *schedule) {
    bool arrived = kind_convolves(schedule->problem->kind) && !schedule->returning;
    for (int axis = 0; arrived && axis < schedule->problem->rank; axis++)
        arrived = !unfinished(schedule, axis);
    return arrived;
}

/* Turns back at the spectrum. The product joins the butterflies around it if they `adjoin` and take
 * the same digit. */
static void place_product(Schedule *schedule, int axis, bool adjoin) {
    Steps *steps = schedule->steps;
    schedule->returning = true;
    count_stages(schedule);
    const Step *last = &steps->item[schedule->placed - 1];
    const Step *next = last + 1;
    while (next + 1 < steps->item + steps->count &&
           !(axis < schedule->problem->rank && is_due(schedule, next, axis)))
        next++;
    bool fuses = adjoin && last->kind == STEP_BUTTERFLY && next->kind == STEP_BUTTERFLY &&
                 last->dim == next->dim;
    schedule->pass -= fuses;
    Step product = {.kind = STEP_PRODUCT,
                    .role = fuses ? ROLE_CORE : ROLE_PULL,
                    .dim = fuses ? last->dim : DIM_LINE,
                    .axis = -1,
                    .stage = schedule->pass};
    for (int i = 0; i < schedule->problem->rank; i++)
        if (schedule->frequencies[i].takes.count == 1) /* no split or merge may pass it */
            dims_add(&product.reads, *schedule->frequencies[i].takes.item);
    steps_insert(steps, schedule->placed, product);
    schedule->placed += !steps->overflowed;
}

static void place_copy(Schedule *schedule) {
    Step copy = {.kind = STEP_COPY, .role = ROLE_CORE, .axis = -1, .stage = schedule->pass++};
    steps_insert(schedule->steps, schedule->placed, copy);
    schedule->placed += !schedule->steps->overflowed;
}

/* Places an axis's next stage. A bare copy is dropped if its pulls can join the next stage. */
static void place_stage(Schedule *schedule, int axis, bool followed) {
    Steps *steps = schedule->steps;

    for (int i = schedule->placed; i < steps->count; i++) {
        if (!is_due(schedule, &steps->item[i], axis))
            continue;
        steps->item[i].stage = schedule->pass;
        schedule->yielding[axis] = steps->item[i].yielding;
        steps_move(steps, i, schedule->placed++);
    }
    schedule->next_stage[axis]++;
    if (followed && steps->item[schedule->placed - 1].kind == STEP_COPY)
        steps_remove(steps, --schedule->placed);
    else
        schedule->pass++;
}

static bool close_phase(const Schedule *schedule, Upload *upload, Error *error) {
    int first = upload->first_pass + upload->pass_count;
    if (schedule->pass == first || upload->phase_count == MAX_PHASES)
        return FAIL(error, HONE_INVALID, "an upload may have %d exchanges, each between two passes",
                    MAX_PHASES - 1);
    upload->phases[upload->phase_count++] =
        (Phase){.first_pass = first, .pass_count = schedule->pass - first};
    upload->pass_count = schedule->pass - upload->first_pass;
    return true;
}

static bool place_upload(Schedule *schedule, Upload *upload, Error *error) {
    const UploadRecipe *recipe = &upload->recipe;
    if (recipe->stage_input || !recipe->stage_count)
        place_copy(schedule);
    for (int i = 0; i < recipe->stage_count; i++) {
        if (recipe->stages[i] == STAGE_EXCHANGE) {
            if (!close_phase(schedule, upload, error))
                return false;
            continue;
        }
        if (is_at_spectrum(schedule))
            place_product(schedule, recipe->stages[i],
                          i && recipe->stages[i - 1] != STAGE_EXCHANGE);
        if (!may_advance(schedule, recipe->stages[i]))
            return FAIL(error, HONE_INVALID, "a stage of axis %d is out of order",
                        recipe->stages[i]);
        place_stage(schedule, recipe->stages[i],
                    i + 1 < recipe->stage_count ? recipe->stages[i + 1] != STAGE_EXCHANGE
                                                : recipe->stage_output);
    }
    if (recipe->stage_output)
        place_copy(schedule);
    return close_phase(schedule, upload, error);
}

/* Whether step `at` is a pull or begins the core, so that a pull can stand before it. Likewise for
 * a push after it, with `direction` 1. */
static bool has_room(const Steps *steps, int at, int direction) {
    const Step *step = &steps->item[at];
    int next = at + direction;
    if (step->role != ROLE_CORE)
        return step->role == (direction < 0 ? ROLE_PULL : ROLE_PUSH);
    return next < 0 || next == steps->count || steps->item[next].role != ROLE_CORE ||
           steps->item[next].stage != step->stage;
}

/* The nearest pass that a step may not move into, or -1. What puts frequencies in order for a
 * convolution's spectrum, and takes them apart again, keeps to its own phase. */
static int fence_of(const Program *program, const Recipe *recipe, const Step *step, int direction) {
    const Upload *upload = program->uploads;
    while (step->stage >= upload->first_pass + upload->pass_count)
        upload++;
    const Phase *phase = upload->phases;
    while (step->stage >= phase->first_pass + phase->pass_count)
        phase++;
    bool convolves = kind_convolves(program->problem.kind);
    if (convolves && step->returning == (direction < 0))
        return direction < 0 ? phase->first_pass - 1 : phase->first_pass + phase->pass_count;
    int stages[MAX_UPLOADS];
    if (direction < 0 && axis_uploads(recipe, step->axis, stages) > 1 + convolves)
        return -1;
    return direction < 0 ? upload->first_pass - 1 : upload->first_pass + upload->pass_count;
}

static void drift(Program *program, const Recipe *recipe, int from, int direction) {
    Steps *steps = &program->steps;
    Step *step = &steps->item[from];
    int outside = fence_of(program, recipe, step, direction);
    Dim whole = direction < 0 ? step->takes.item[0] : step->gives.item[0];
    int to = from;
    for (int at = from + direction;
         at >= 0 && at < steps->count && steps->item[at].stage != outside &&
         !step_touches(&steps->item[at], whole);
         at += direction)
        if (has_room(steps, at, direction))
            to = at;
    step->stage = steps->item[to].stage;
    steps_move(steps, from, to);
}

bool schedule_steps(Program *program, const Recipe *recipe, Dim dims[SIDES][HONE_MAX_RANK],
                    Error *error) {
    Steps *steps = &program->steps;
    const Problem *problem = &program->problem;
    Schedule schedule = {.steps = steps, .problem = problem, .frequencies = program->frequencies};
    for (int axis = 0; axis < problem->rank; axis++)
        axis_add(program, axis, recipe, dims);
    count_stages(&schedule);
    for (int u = 0; u < recipe->upload_count && !steps->overflowed; u++) {
        program->uploads[u] = (Upload){.recipe = recipe->uploads[u], .first_pass = schedule.pass};
        if (!place_upload(&schedule, &program->uploads[u], error))
            return false;
    }
    if (steps->overflowed || schedule.pass > MAX_PASSES || steps->aside_count > MAX_ASIDES)
        return FAIL(error, HONE_INVALID, "the recipe has too many steps");
    if (schedule.placed < steps->count)
        return FAIL(error, HONE_INVALID, "the uploads leave stages out");
    program->pass_count = schedule.pass;
    for (int i = 0; i < steps->count; i++)
        if (steps->item[i].kind == STEP_SPLIT)
            drift(program, recipe, i, -1);
    for (int i = steps->count; i-- > 0;)
        if (steps->item[i].kind == STEP_MERGE)
            drift(program, recipe, i, 1);
    return true;
}
