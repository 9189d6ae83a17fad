#include "engine/plan/geometry.h"

#include "base/array.h"
#include "engine/plan/cost.h"
#include "engine/plan/draft.h"

#include <limits.h>
#include <math.h>

/* The search for one upload. */
typedef struct {
    const uint32_t *choice; /* its row of Choices.upload */
    double cost;
    double noise; /* by which a seed disturbs the cost model */
    Random random;
    int64_t shared; /* of the best */
    int blocks;     /* on a compute unit, of the best */
    UploadRecipe best;
    bool stages[2]; /* by Side: staging could help */
} Geometry;

typedef struct {
    const Problem *problem;
    Recipe *recipe;
    Program *program;
    Limits limits;
    CostModel model;
    bool wild;
    const Geometry *leader; /* whose threads the others must have, once it is known */
    Geometry uploads[MAX_UPLOADS];
} Search;

static void try_geometry(const Search *search, Geometry *geometry, const Upload *upload) {
    if (!tile_fits(search->program, upload, &search->limits, NULL))
        return;
    double cost = cost_upload(&search->model, upload);
    int blocks = cost_resident_blocks(&search->model, upload);
    if (search->leader) /* which loses the blocks that this one has no room for */
        cost *= sqrt((double)search->leader->blocks / blocks);
    if (geometry->noise > 0)
        cost *= exp(geometry->noise * random_unit(&geometry->random));
    if (cost >= geometry->cost)
        return;
    geometry->cost = cost;
    geometry->best = upload->recipe;
    geometry->blocks = blocks;
    geometry->shared = tile_shared_bytes(search->program, upload);
}

/* Threads that get through some pass in a whole number of turns. */
static void try_threads(const Search *search, Geometry *geometry, Upload *upload) {
    static const int turns[] = {1, 2, 3, 4, 6, 8, 16, 32};
    const Limits *limits = &search->limits;
    bool tried[1025] = {false};
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        for (int i = 0; i < COUNT(turns); i++) {
            int64_t work = search->program->passes[p].line_work * upload->recipe.lines;
            int64_t threads =
                integer_round_up(integer_cover(work, turns[i]), search->wild ? 1 : limits->warp);
            upload->recipe.threads = search->leader ? search->leader->best.threads
                                                    : (int)integer_min(threads, limits->threads);
            if (!tried[upload->recipe.threads])
                try_geometry(search, geometry, upload);
            tried[upload->recipe.threads] = true;
        }
}

static void try_lines(const Search *search, Geometry *geometry, Upload upload) {
    /* 1 to 8, and then four steps to each doubling. */
    for (int lines = 1; lines <= 8192;
         lines += lines < 8 ? 1 : 1 << (29 - __builtin_clz((unsigned)lines))) {
        upload.recipe.lines = (int)integer_min(lines, upload.line_count);
        if (tile_shared_bytes(search->program, &upload) > search->limits.shared)
            return;
        try_threads(search, geometry, &upload);
        if (lines >= upload.line_count)
            return;
    }
}

static bool staging_helps(const Access *access) {
    int64_t thread_run = access->thread_run * integer_min(access->thread_lines, 32);
    return access->shuffled ||
           (thread_run < 128 && access->tile_run * access->tile_lines >= 2 * thread_run);
}

/* Bit `side` of `staging` stages that side of each upload where it could help. */
static void try_staging(Search *search, int staging) {
    Recipe *recipe = search->recipe;
    bool wanted[MAX_UPLOADS];
    bool any = false;
    for (int u = 0; u < recipe->upload_count; u++) {
        UploadRecipe *upload = &recipe->uploads[u];
        upload->stage_input = search->uploads[u].stages[SIDE_INPUT] && staging & 1;
        upload->stage_output = search->uploads[u].stages[SIDE_OUTPUT] && staging & 2;
        wanted[u] = upload->stage_input + 2 * upload->stage_output == staging &&
                    &search->uploads[u] != search->leader;
        any |= wanted[u];
    }
    if (!any || ((staging || search->leader) &&
                 !lower_program(search->program, search->problem, recipe, NULL)))
        return;
    int64_t pieces = recipe->lag_kib
                         ? search->problem->loops->length / search->program->problem.loops->length
                         : 0;
    cost_prepare(&search->model, search->program, &search->limits, pieces);
    if (search->leader)
        search->model.most_blocks = search->leader->blocks;
    for (int u = 0; u < recipe->upload_count; u++)
        if (wanted[u])
            try_lines(search, &search->uploads[u], search->program->uploads[u]);
}

static bool try_all(Search *search, Error *error) {
    for (int u = 0; u < search->recipe->upload_count; u++)
        if (&search->uploads[u] != search->leader)
            search->uploads[u].cost = HUGE_VAL;
    for (int staging = 0; staging < 4; staging++)
        try_staging(search, staging);
    for (int u = 0; u < search->recipe->upload_count; u++)
        if (search->uploads[u].cost == HUGE_VAL)
            return FAIL(error, HONE_UNSUPPORTED, "no tile fits the device's limits");
    return true;
}

/* Compilers spend registers freely, which matters where few blocks share a unit. */
static int choose_resident(const Geometry *geometry, int blocks) {
    enum { GUESS, OPPOSITE, ONE_MORE, ONE_FEWER, OPTIONS };
    uint32_t choice = geometry->choice[CHOICE_RESIDENT] % OPTIONS;
    bool few = blocks > 1 && blocks <= 4;
    if (choice == (few ? OPPOSITE : GUESS))
        return 0;
    int wanted = blocks + (choice == ONE_MORE) - (choice == ONE_FEWER);
    int64_t most = integer_min(2048 / geometry->best.threads, 32);
    return (int)integer_max(1, integer_min(wanted, most));
}

bool geometry_choose(const Problem *problem, const Limits *limits, const Choices *choices,
                     Recipe *recipe, Program *program, Error *error) {
    Search search = {.problem = problem,
                     .recipe = recipe,
                     .program = program,
                     .limits = lower_tile_limits(recipe, limits),
                     .wild = choices->wild};
    Geometry *end = search.uploads + recipe->upload_count;
    for (int u = 0; u < recipe->upload_count; u++) {
        const uint32_t *choice = choices->upload[draft_slot(problem, recipe, u)];
        uint32_t seed = choice[CHOICE_GEOMETRY];
        double noise = choices->wild ? 20 : 0.15 * (1 + seed % 6);
        search.uploads[u] =
            (Geometry){.choice = choice, .random = {seed}, .noise = seed ? noise : 0};
        for (Side side = SIDE_INPUT; side <= SIDE_OUTPUT; side++)
            search.uploads[u].stages[side] =
                choices->wild || staging_helps(&program->uploads[u].access[side]);
    }
    if (!try_all(&search, error))
        return false;
    /* A pipeline's uploads share one kernel, so they follow the one with the largest tile. */
    for (const Geometry *other = search.uploads; recipe->lag_kib && other < end; other++)
        if (!search.leader || other->shared > search.leader->shared)
            search.leader = other;
    if (search.leader && !try_all(&search, error))
        return false;
    int fewest = INT_MAX;
    for (const Geometry *other = search.uploads; other < end; other++)
        fewest = (int)integer_min(fewest, other->blocks);
    for (int u = 0; u < recipe->upload_count; u++) {
        const Geometry *own = &search.uploads[u];
        recipe->uploads[u] = own->best;
        if (limits->caps_registers && (!search.leader || own == search.leader))
            recipe->uploads[u].resident =
                choose_resident(own, search.leader ? fewest : own->blocks);
    }
    return true;
}
