#include "engine/plan/propose.h"

#include "base/array.h"
#include "engine/plan/axis.h"
#include "engine/plan/cost.h"
#include "engine/plan/draft.h"

#include <math.h>

/* The search for one upload's lines, threads and staging. */
typedef struct {
    double cost;
    Random random;
    double noise; /* by which a seed disturbs the cost model */
    UploadRecipe best;
    bool stages[2]; /* by Side: staging could help */
} Geometry;

static void try_geometry(Geometry *geometry, const CostModel *model, const Upload *upload,
                         const uint32_t *choice) {
    if (!tile_fits(model->program, upload, model->limits, NULL))
        return;
    double cost = cost_upload(model, upload);
    if (geometry->noise > 0)
        cost *= exp(geometry->noise * random_unit(&geometry->random));
    if (cost >= geometry->cost)
        return;
    geometry->cost = cost;
    geometry->best = upload->recipe;
    if (choice[CHOICE_RESIDENT] % 4) {
        int64_t most = integer_min(2048 / upload->recipe.threads, 32);
        int blocks = cost_resident_blocks(model, upload) + (int)(choice[CHOICE_RESIDENT] % 4) - 2;
        geometry->best.resident = (int)integer_max(1, integer_min(blocks, most));
    }
}

/* Threads that get through some pass in a whole number of turns. */
static void try_threads(Geometry *geometry, const CostModel *model, Upload *upload,
                        const uint32_t *choice, bool wild) {
    static const int turns[] = {1, 2, 3, 4, 6, 8, 16, 32};
    const Limits *limits = model->limits;
    bool tried[1025] = {false};
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        for (int i = 0; i < COUNT(turns); i++) {
            int64_t work = model->program->passes[p].line_work * upload->recipe.lines;
            int64_t threads =
                integer_round_up(integer_cover(work, turns[i]), wild ? 1 : limits->warp);
            upload->recipe.threads = (int)integer_min(threads, limits->threads);
            if (!tried[upload->recipe.threads])
                try_geometry(geometry, model, upload, choice);
            tried[upload->recipe.threads] = true;
        }
}

static void try_lines(Geometry *geometry, const CostModel *model, Upload upload,
                      const uint32_t *choice, bool wild) {
    /* 1 to 8, and then four steps to each doubling. */
    for (int lines = 1; lines <= 8192;
         lines += lines < 8 ? 1 : 1 << (29 - __builtin_clz((unsigned)lines))) {
        upload.recipe.lines = (int)integer_min(lines, upload.line_count);
        if (tile_shared_bytes(model->program, &upload) > model->limits->shared)
            return;
        try_threads(geometry, model, &upload, choice, wild);
        if (lines >= upload.line_count)
            return;
    }
}

static bool staging_helps(const Access *access) {
    int64_t thread_run = access->thread_run * integer_min(access->thread_lines, 32);
    return thread_run < 128 && access->tile_run * access->tile_lines >= 2 * thread_run;
}

/* Bit `side` of `staging` stages that side of each upload where it could help. */
static void try_staging(Geometry *geometries, int staging, const Problem *problem,
                        const Limits *limits, const Choices *choices, Recipe *recipe,
                        Program *program) {
    bool wanted[MAX_UPLOADS];
    bool any = false;
    for (int u = 0; u < recipe->upload_count; u++) {
        UploadRecipe *upload = &recipe->uploads[u];
        upload->stage_input = geometries[u].stages[SIDE_INPUT] && staging & 1;
        upload->stage_output = geometries[u].stages[SIDE_OUTPUT] && staging & 2;
        wanted[u] = upload->stage_input + 2 * upload->stage_output == staging;
        any |= wanted[u];
    }
    if (!any || (staging && !program_build(program, problem, recipe, NULL)))
        return;
    CostModel model;
    cost_prepare(&model, program, limits);
    for (int u = 0; u < recipe->upload_count; u++)
        if (wanted[u])
            try_lines(&geometries[u], &model, program->uploads[u],
                      choices->upload[draft_slot(problem, recipe, u)], choices->wild);
}

static bool complete_draft(const Problem *problem, const Limits *limits, const Choices *choices,
                           Recipe *recipe, Lowered *lowered, Error *error) {
    Program *program = &lowered->parts->program;
    /* Where one upload cannot work in place, it writes the workspace and a copy follows. */
    bool built = program_build(program, problem, recipe, NULL);
    recipe->upload_count += !built;
    for (int u = 0; u < recipe->upload_count; u++)
        recipe->uploads[u].twiddles =
            (int)(choices->upload[draft_slot(problem, recipe, u)][CHOICE_TWIDDLES] % 2);
    if (!program_build(program, problem, recipe, error))
        return false;
    Geometry geometries[MAX_UPLOADS];
    for (int u = 0; u < recipe->upload_count; u++) {
        uint32_t seed = choices->upload[draft_slot(problem, recipe, u)][CHOICE_GEOMETRY];
        double noise = choices->wild ? 20 : 0.15 * (1 + seed % 6);
        geometries[u] = (Geometry){.cost = HUGE_VAL, .random = {seed}, .noise = seed ? noise : 0};
        for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
            geometries[u].stages[side] =
                choices->wild || staging_helps(&program->uploads[u].access[side]);
    }
    for (int staging = 0; staging < 4; staging++)
        try_staging(geometries, staging, problem, limits, choices, recipe, program);
    for (int u = 0; u < recipe->upload_count; u++) {
        if (geometries[u].cost == HUGE_VAL)
            return FAIL(error, HONE_UNSUPPORTED, "no tile fits the device's limits");
        recipe->uploads[u] = geometries[u].best;
    }
    if (!program->workspace_numbers)
        recipe->chunk_mib = 0;
    return lower_recipe(lowered, problem, recipe, limits, error);
}

bool propose_recipe(const Problem *problem, const Limits *limits, const Choices *choices,
                    Recipe *recipe, Lowered *lowered, Error *error) {
    if (!draft_recipe(problem, limits, choices, recipe))
        return FAIL(error, HONE_UNSUPPORTED, "the problem needs too many uploads");
    return complete_draft(problem, limits, choices, recipe, lowered, error);
}

/* By how much a line grows while this axis is transformed: by extension, by padding, and by the
 * imaginary parts of an odd real length. */
static double axis_growth(const Axis *axis) {
    Core core = axis_core(axis);
    double growth = core.length > axis->length ? (double)core.length / (double)axis->length : 1;
    bool awkward = integer_greatest_prime(core.length) > 13;
    return growth * (awkward ? 2.5 : 1) * (core.real && core.length % 2 ? awkward ? 2 : 1.4 : 1);
}

int64_t propose_workspace_bound(const Problem *problem, const Limits *limits) {
    int real_bytes = problem_real_bytes(problem);
    double room = fmin((double)limits->shared / real_bytes, limits->threads * 64.0);
    double unit = problem->kind == HONE_PER_AXIS ? 1 : 2;
    double numbers = unit;
    double growth = 1;
    bool smooth = true;
    bool axes_fit = true;
    for (int i = 0; i < problem->rank; i++) {
        const Axis *axis = &problem->axes[i];
        double length =
            (double)problem_length(axis, problem->kind == HONE_C2R ? SIDE_INPUT : SIDE_OUTPUT);
        smooth &= integer_greatest_prime(axis_core(axis).length) <= 13;
        numbers *= length;
        growth = fmax(growth, axis_growth(axis));
        axes_fit &= length * axis_growth(axis) * unit <= room;
    }
    bool in_output = problem->inplace ? axes_fit : problem->kind == HONE_C2C && smooth;
    if (numbers * growth <= room || (in_output && problem->precision != HONE_F16))
        return 0;
    int64_t data =
        integer_max(problem_bytes(problem, SIDE_INPUT), problem_bytes(problem, SIDE_OUTPUT));
    data *= problem->precision == HONE_F16 ? 2 : 1;
    return smooth ? data + data / 128 + 4096 : 4 * data + data / 2;
}

/* The heuristic's choices, numbered from 0. False after the last. */
static bool default_choices(const Problem *problem, int number, Choices *choices) {
    static const uint32_t tiles[] = {0, 1, 3, 5, 7};
    bool awkward = false;
    for (int i = 0; i < problem->rank; i++)
        awkward |= integer_greatest_prime(axis_core(&problem->axes[i]).length) > 13;
    const int options[] = {COUNT(tiles), 4, 2, problem->rank > 1 ? 2 : 1, awkward ? 3 : 1};
    uint32_t picked[COUNT(options)];
    for (int i = 0; i < COUNT(options); i++) {
        picked[i] = (uint32_t)(number % options[i]);
        number /= options[i];
    }
    *choices = (Choices){.whole = {[CHOICE_TILE] = tiles[picked[0]],
                                   [CHOICE_RUN] = picked[1],
                                   [CHOICE_RADIX] = picked[2],
                                   [CHOICE_TOP_UP] = picked[3],
                                   [CHOICE_PRIME] = picked[4] == 1}};
    for (int i = 0; i < problem->rank; i++)
        choices->axis[i][CHOICE_CONVOLUTION] = picked[4] & 2;
    return !number;
}

/* Most sets of choices repeat an earlier draft. */
static bool is_new(const Recipe *draft, uint64_t *seen, int *count) {
    uint64_t hash = recipe_hash(draft);
    for (int i = 0; i < *count; i++)
        if (seen[i] == hash)
            return false;
    seen[(*count)++] = hash;
    return true;
}

bool propose_default(const Problem *problem, const Limits *limits, Choices *choices, Recipe *recipe,
                     Lowered *lowered, Error *error) {
    int64_t bound = propose_workspace_bound(problem, limits);
    uint64_t seen[256];
    int seen_count = 0;
    double best_cost = HUGE_VAL;
    Error cause = {HONE_UNSUPPORTED, "the problem needs too many uploads on this device"};
    Choices trial;
    Recipe candidate;
    for (int number = 0; default_choices(problem, number, &trial); number++) {
        if (!draft_recipe(problem, limits, &trial, &candidate) ||
            !is_new(&candidate, seen, &seen_count))
            continue;
        /* The first draft has the fewest uploads, and so the most telling reason to fail. */
        if (!complete_draft(problem, limits, &trial, &candidate, lowered,
                            seen_count == 1 ? &cause : NULL))
            continue;
        double cost = cost_lowered(lowered, limits);
        if (lowered->workspace_bytes > bound) /* a last resort */
            cost *= 1e3 * (double)lowered->workspace_bytes;
        if (cost >= best_cost)
            continue;
        best_cost = cost;
        *recipe = candidate;
        if (choices)
            *choices = trial;
    }
    if (best_cost == HUGE_VAL)
        return FAIL(error, HONE_UNSUPPORTED, "%s", cause.message);
    return lower_recipe(lowered, problem, recipe, limits, error);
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
        if (propose_recipe(problem, limits, &choices, recipe, lowered, NULL))
            return true;
    }
    return propose_default(problem, limits, NULL, recipe, lowered, error);
}
