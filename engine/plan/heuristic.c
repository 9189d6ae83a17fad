/* The heuristic: for each way to launch, a grid of choices, and then single changes to the best of
 * those. The cost model is the judge. */
#include "engine/plan/propose.h"

#include "base/array.h"
#include "engine/plan/axis.h"
#include "engine/plan/cost.h"
#include "engine/plan/draft.h"

#include <math.h>

/* Most sets of choices repeat an earlier draft, so so many are remembered. */
enum { MEMORY = 1024 };

typedef struct {
    Choices choices;
    double cost;
} Best;

typedef struct {
    const Problem *problem;
    const Limits *limits;
    Lowered *lowered;
    Error cause;
    Best of_all, of_launch;
    Recipe *recipe; /* the best of all */
    int count;
    struct {
        uint64_t hash;
        double cost;
    } seen[MEMORY];
} Heuristic;

static double cost_of_draft(Heuristic *heuristic, const Choices *choices, Recipe *draft) {
    Lowered *lowered = heuristic->lowered;
    /* The first draft has the fewest uploads, and so the most telling reason to fail. */
    if (!propose_from_draft(heuristic->problem, heuristic->limits, choices, draft, lowered,
                            heuristic->count ? NULL : &heuristic->cause))
        return HUGE_VAL;
    double cost = cost_lowered(lowered, heuristic->limits);
    /* Too much workspace is a last resort. */
    return propose_is_frugal(lowered) ? cost : cost * 1e3 * (double)lowered->workspace_bytes;
}

static void try_choices(Heuristic *heuristic, const Choices *choices) {
    Recipe draft;
    if (!draft_recipe(heuristic->problem, heuristic->limits, choices, &draft))
        return;
    uint64_t hash = recipe_hash(&draft) + (choices->whole[CHOICE_LARGE] ? 3
                                           : draft.upload_count > 1     ? choices->whole[CHOICE_LAG]
                                                                        : 0);
    int at = 0;
    while (at < heuristic->count && heuristic->seen[at].hash != hash)
        at++;
    if (at == heuristic->count) {
        heuristic->seen[at].hash = hash;
        heuristic->seen[at].cost = cost_of_draft(heuristic, choices, &draft);
        heuristic->count += at + 1 < MEMORY;
    }
    Best tried = {*choices, heuristic->seen[at].cost};
    if (tried.cost < heuristic->of_launch.cost)
        heuristic->of_launch = tried;
    if (tried.cost < heuristic->of_all.cost) { /* so it is new, and its draft is completed */
        heuristic->of_all = tried;
        *heuristic->recipe = draft;
    }
}

static bool is_awkward(const Axis *axis) {
    return integer_greatest_prime(axis_core(axis).length) > 13;
}

static void try_grid(Heuristic *heuristic, Choices choices) {
    static const uint32_t tiles[] = {0, 1, 3, 5, 7};
    const Problem *problem = heuristic->problem;
    bool awkward = false;
    for (int i = 0; i < problem->rank; i++)
        awkward |= is_awkward(&problem->axes[i]);
    const int options[] = {COUNT(tiles), 4, 2, problem->rank > 1 ? 2 : 1, awkward ? 4 : 1};
    for (int number = 0;; number++) {
        uint32_t picked[COUNT(options)];
        int rest = number;
        for (int i = 0; i < COUNT(options); rest /= options[i++])
            picked[i] = (uint32_t)(rest % options[i]);
        if (rest)
            return;
        choices.whole[CHOICE_TILE] = tiles[picked[0]];
        choices.whole[CHOICE_RUN] = picked[1];
        choices.whole[CHOICE_RADIX] = picked[2];
        choices.whole[CHOICE_TOP_UP] = picked[3];
        choices.whole[CHOICE_PRIME] = picked[4] == 3;
        for (int i = 0; i < problem->rank; i++)
            choices.axis[i][CHOICE_CONVOLUTION] = picked[4] % 3;
        try_choices(heuristic, &choices);
    }
}

/* Tries each option of one choice among `*choices`, which start from the best so far. */
static void try_options(Heuristic *heuristic, Choices *choices, uint32_t *choice, int options) {
    *choices = heuristic->of_launch.choices;
    for (*choice = 0; *choice < (uint32_t)options; ++*choice)
        try_choices(heuristic, choices);
}

static void try_changes(Heuristic *heuristic) {
    const Problem *problem = heuristic->problem;
    Choices choices;
    try_options(heuristic, &choices, &choices.whole[CHOICE_PRIME], PRIME_OPTIONS);
    for (int i = problem->rank; i-- > 0;) {
        if (axis_core(&problem->axes[i]).real)
            try_options(heuristic, &choices, &choices.axis[i][CHOICE_REAL], REAL_OPTIONS);
        if (is_awkward(&problem->axes[i])) {
            try_options(heuristic, &choices, &choices.axis[i][CHOICE_CONVOLUTION], 4);
            try_options(heuristic, &choices, &choices.axis[i][CHOICE_PADDING], 3);
            try_options(heuristic, &choices, &choices.axis[i][CHOICE_HALVED], HALVED_OPTIONS);
        }
    }
    /* The model cannot be trusted with the last option, the largest radices. */
    try_options(heuristic, &choices, &choices.whole[CHOICE_RADIX], RADIX_OPTIONS - 1);
    try_options(heuristic, &choices, &choices.whole[CHOICE_TILE], 2);
}

static void try_launch(Heuristic *heuristic, Choices choices) {
    heuristic->of_launch = (Best){choices, HUGE_VAL};
    try_grid(heuristic, choices);
    try_changes(heuristic);
}

bool propose_default(const Problem *problem, const Limits *limits, Choices *choices, Recipe *recipe,
                     Lowered *lowered, Error *error) {
    Heuristic heuristic = {
        .problem = problem,
        .limits = limits,
        .lowered = lowered,
        .recipe = recipe,
        .cause = {HONE_UNSUPPORTED, "the problem needs too many uploads on this device"},
        .of_all.cost = HUGE_VAL};
    try_launch(&heuristic, (Choices){0});
    for (uint32_t lag = 1; lag <= 2 && propose_may_pipeline(problem, limits); lag++)
        try_launch(&heuristic, (Choices){.whole[CHOICE_LAG] = lag});
    /* Rounds are left to the tuner, since the model is not fitted to them. */
    if (limits->cluster)
        try_launch(&heuristic, (Choices){.whole[CHOICE_LARGE] = 1});
    if (heuristic.of_all.cost == HUGE_VAL)
        return FAIL(error, HONE_UNSUPPORTED, "%s", heuristic.cause.message);
    if (choices)
        *choices = heuristic.of_all.choices;
    return lower_recipe(lowered, problem, recipe, limits, error);
}
