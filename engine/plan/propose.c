#include "engine/plan/propose.h"

#include "base/array.h"
#include "engine/plan/axis.h"
#include "engine/plan/draft.h"
#include "engine/plan/geometry.h"
#include "engine/plan/nudge.h"

#include <math.h>

bool propose_may_pipeline(const Problem *problem, const Limits *limits) {
    int64_t bytes = problem_bytes(problem, SIDE_OUTPUT);
    return limits->orders_blocks && problem->loop_rank && bytes >= limits->cache / 2 &&
           bytes / problem->loops->length <= limits->cache / 2;
}

/* The lag that the choices ask for, in KiB. */
static int choose_lag(const Problem *problem, const Limits *limits, const Choices *choices) {
    static const int cache_percent[] = {0, 22, 13, 32, 0, 7, 24, 10, 16, 19};
    static const int tiny_kib[] = {0, 1, 0, 4, 0, 32};
    uint32_t choice = choices->whole[CHOICE_LAG];
    if (!limits->orders_blocks || !problem->loop_rank || choices_large_tiles(choices, limits))
        return 0;
    if (choices->wild)
        return tiny_kib[choice % COUNT(tiny_kib)];
    if (!propose_may_pipeline(problem, limits))
        return 0;
    return (int)(limits->cache * cache_percent[choice % COUNT(cache_percent)] / 100 >> 10);
}

/* Sets the knobs of the whole recipe, and builds its program. */
static bool choose_launches(const Problem *problem, const Limits *limits, const Choices *choices,
                            Recipe *recipe, Program *program, Error *error) {
    static const int chunks_mib[] = {256, 64, 16, 1};
    const uint32_t *whole = choices->whole;
    bool several = recipe->upload_count > 1;
    recipe->lag_kib = several ? choose_lag(problem, limits, choices) : 0;
    if (recipe->lag_kib && lower_program(program, problem, recipe, NULL)) {
        recipe->streaming = whole[CHOICE_STREAMING] % 2 == 0;
        return true;
    }
    recipe->lag_kib = 0;
    if (!lower_program(program, problem, recipe, error))
        return false;
    if (program->workspace_numbers)
        recipe->chunk_mib = chunks_mib[whole[CHOICE_CHUNK] % (3 + choices->wild)];
    /* Beyond a few times the cache, neither a launch nor a cached part of the data counts. */
    if (!limits->overlaps_launches || problem_bytes(problem, SIDE_OUTPUT) > 3 * limits->cache)
        return true;
    recipe->streaming = several && whole[CHOICE_STREAMING] % 2;
    recipe->overlap = whole[CHOICE_OVERLAP] % 2 == 0;
    return true;
}

/* Tables are far away in a short launch, and in a cluster, each of whose meetings empties the
 * first-level cache. Many GPUs are too slow at double precision to do without them. */
static void choose_twiddles(const Problem *problem, const Choices *choices, Recipe *recipe, int u) {
    UploadRecipe *upload = &recipe->uploads[u];
    bool far = (upload->cluster || recipe->overlap) && problem->precision != HONE_F64;
    uint32_t choice = choices->upload[draft_slot(problem, recipe, u)][CHOICE_TWIDDLES];
    upload->twiddles =
        ((far ? TWIDDLES_COMPUTED : TWIDDLES_PARTIAL) + (int)(choice % TWIDDLE_KINDS)) %
        TWIDDLE_KINDS;
}

bool propose_from_draft(const Problem *problem, const Limits *limits, const Choices *choices,
                        Recipe *recipe, Lowered *lowered, Error *error) {
    Program *program = &lowered->parts->program;
    /* Where one upload cannot work in place, it writes the workspace and a copy follows. */
    bool built = program_build(program, problem, recipe, NULL);
    recipe->upload_count += !built;
    if (!choose_launches(problem, limits, choices, recipe, program, error) ||
        !geometry_choose(problem, limits, choices, recipe, program, error))
        return false;
    for (int u = 0; u < recipe->upload_count; u++)
        choose_twiddles(problem, choices, recipe, u);
    return lower_recipe(lowered, problem, recipe, limits, error);
}

bool propose_recipe(const Problem *problem, const Limits *limits, const Choices *choices,
                    Recipe *recipe, Lowered *lowered, Error *error) {
    if (!draft_recipe(problem, limits, choices, recipe))
        return FAIL(error, HONE_UNSUPPORTED, "the problem needs too many uploads");
    return propose_from_draft(problem, limits, choices, recipe, lowered, error);
}

/* By how much a line grows while this axis is transformed: by extension, by padding, and by the
 * imaginary parts of an odd real length. */
static double axis_growth(const Axis *axis) {
    Core core = axis_core(axis);
    double growth = core.length > axis->length ? (double)core.length / (double)axis->length : 1;
    bool awkward = integer_greatest_prime(core.length) > 13;
    return growth * (awkward ? 2.5 : 1) * (core.real && core.length % 2 ? awkward ? 2 : 1.4 : 1);
}

/* The most workspace that the manual promises for a problem, in bytes. */
static int64_t workspace_bound(const Problem *problem, const Limits *limits) {
    int real_bytes = problem_real_bytes(problem);
    double room = fmin((double)limits->shared / real_bytes, limits->threads * 64.0);
    double unit = problem->kind == HONE_PER_AXIS ? 1 : 2;
    double numbers = unit;
    double growth = 1;
    bool smooth = true;
    bool axes_fit = true;
    for (int i = 0; i < problem->rank; i++) {
        const Axis *axis = &problem->axes[i];
        double length = (double)kind_length(
            axis->kind, kind_is_halved(axis->kind) ? SIDE_SPECTRUM : SIDE_OUTPUT, axis->length);
        smooth &= integer_greatest_prime(axis_core(axis).length) <= 13;
        numbers *= length;
        growth = fmax(growth, axis_growth(axis));
        axes_fit &= length * axis_growth(axis) * unit <= room;
    }
    bool in_output =
        problem->inplace && !kind_convolves(problem->kind)
            ? axes_fit
            : !kind_is_real(problem->kind, SIDE_INPUT) && problem->kind != HONE_C2R && smooth;
    in_output &= problem->precision != HONE_F16 && !problem->callbacks[SIDE_OUTPUT].raw &&
                 !problem_is_cut(problem);
    if (numbers * growth <= room || in_output)
        return 0;
    int64_t data = (int64_t)numbers * real_bytes;
    for (int i = 0; i < problem->loop_rank; i++)
        data *= problem->loops[i].length;
    data += problem->kind == HONE_RCONV ? data / 8 : 0; /* a tail's half spectra are not squeezed */
    return smooth ? data + data / 128 + 4096 : 4 * data + data / 2;
}

bool propose_is_frugal(const Lowered *lowered) {
    return lowered->workspace_bytes - lowered->counter_bytes <=
           workspace_bound(&lowered->problem, &lowered->limits);
}

static void fill_randomly(uint32_t *choices, int count, Random *random) {
    for (int i = 0; i < count; i++)
        choices[i] = random_chance(random, 0.75) ? (uint32_t)random_next(random) : 0;
}

bool propose_random(const Problem *problem, const Limits *limits, Random *random, Recipe *recipe,
                    Lowered *lowered, Error *error) {
    for (int attempt = 0; attempt < 100; attempt++) {
        Choices choices = {.wild = random_chance(random, 0.7)};
        fill_randomly(choices.whole, WHOLE_CHOICES, random);
        for (int i = 0; i < problem->rank; i++)
            fill_randomly(choices.axis[i], AXIS_CHOICES, random);
        for (int u = 0; u < MAX_UPLOADS; u++)
            fill_randomly(choices.upload[u], UPLOAD_CHOICES, random);
        if (!propose_recipe(problem, limits, &choices, recipe, lowered, NULL))
            continue;
        for (int64_t nudges = random_below(random, 8) - 3; nudges > 0; nudges--) {
            Recipe nudged = *recipe;
            nudge_recipe(&nudged, limits, random);
            if (lower_recipe(lowered, problem, &nudged, limits, NULL))
                *recipe = nudged;
        }
        return lower_recipe(lowered, problem, recipe, limits, error);
    }
    return propose_default(problem, limits, NULL, recipe, lowered, error);
}
