#include "engine/plan/geometry.h"

#include "base/array.h"
#include "engine/plan/cost.h"
#include "engine/plan/draft.h"

#include <math.h>
#include <string.h>

/* The search for one upload. */
typedef struct {
    const uint32_t *choice; /* its row of Choices.upload */
    double cost;
    double noise; /* by which a seed disturbs the cost model */
    Random random;
    int64_t shared; /* of the best */
    int blocks;     /* on a compute unit, of the best */
    UploadRecipe best;
    UploadRecipe draft;
    bool open;      /* to the variants that come next */
    bool stages[2]; /* by Side: staging could help */
} Geometry;

typedef struct {
    const Problem *problem;
    Recipe *recipe;
    Program *program;
    Limits limits;
    CostModel model;
    bool wild;
    bool more_cuts; /* try two even where one would do */
    bool fresh;     /* the program is still the draft's */
    LargeTiles large;
    const Geometry *leader; /* whose threads the others must have, once it is known */
    Geometry uploads[MAX_UPLOADS];
} Search;

/* Reading ahead pays where a unit has too few blocks to fill each other's waits for memory. */
static int choose_ahead(const Search *search, const Geometry *geometry, const Upload *upload) {
    uint32_t choice = geometry->choice[CHOICE_AHEAD];
    if (search->wild)
        return search->limits.reads_ahead && upload->access[SIDE_INPUT].sequential
                   ? (int)(choice % 3)
                   : 0;
    bool pays = geometry->blocks <= 2 && !upload->recipe.cluster;
    return pays != choice % 2 ? tile_ahead_kib(upload, &search->limits) : 0;
}

/* A compiler with no cap saves registers by putting loads off, so that threads wait for memory
 * twice. A large butterfly does better to start on the first values that arrive. */
static bool choose_loads_first(const Search *search, const Geometry *geometry,
                               const Upload *upload) {
    int radix = search->program->passes[upload->first_pass].radix;
    bool pays = !upload->recipe.resident && radix > 1 && radix <= 16;
    return search->limits.caps_registers && pays != geometry->choice[CHOICE_LOADS_FIRST] % 2;
}

static void try_geometry(const Search *search, Geometry *geometry, const Upload *upload) {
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
    geometry->best.ahead_kib = choose_ahead(search, geometry, upload);
    geometry->best.loads_first = choose_loads_first(search, geometry, upload);
    geometry->shared = tile_shared_bytes(search->program, upload);
}

/* The blocks that the compiler would leave room for, and a few more that a cap on registers could.
 */
static void try_caps(const Search *search, Geometry *geometry, Upload *upload) {
    const CostModel *model = &search->model;
    upload->recipe.resident = search->leader ? search->leader->best.resident : 0;
    if (!tile_fits(search->program, upload, &search->limits, NULL))
        return;
    upload->recipe.rolled = cost_wants_loops(model, upload) != geometry->choice[CHOICE_ROLLED] % 2;
    if (search->leader || !search->limits.caps_registers) {
        try_geometry(search, geometry, upload);
        return;
    }
    int least = cost_resident_blocks(model, upload);
    int most = (int)integer_min(cost_possible_blocks(model, upload), least + 2);
    for (int blocks = least; blocks <= most; blocks++) {
        /* Where few blocks share a unit, the compiler must neither take one away, nor spill to
         * add one that shared memory has no room for. */
        upload->recipe.resident = blocks > least || blocks <= 6 ? blocks : 0;
        try_geometry(search, geometry, upload);
    }
}

/* Threads that get through some pass in a whole number of turns. */
static void try_threads(const Search *search, Geometry *geometry, Upload *upload) {
    static const int turns[] = {1, 2, 3, 4, 6, 8, 16, 32};
    const Limits *limits = &search->limits;
    bool tried[1025] = {false};
    for (int p = upload->first_pass; p < upload->first_pass + upload->pass_count; p++)
        for (int i = 0; i < COUNT(turns); i++) {
            int64_t work = tile_work(upload, &search->program->passes[p]);
            int64_t threads =
                integer_round_up(integer_cover(work, turns[i]), search->wild ? 1 : limits->warp);
            upload->recipe.threads = search->leader ? search->leader->best.threads
                                                    : (int)integer_min(threads, limits->threads);
            if (!tried[upload->recipe.threads])
                try_caps(search, geometry, upload);
            tried[upload->recipe.threads] = true;
        }
}

/* Clusters that deal the lines out evenly, to blocks that are not needlessly small. */
static void try_clusters(const Search *search, Geometry *geometry, Upload *upload) {
    const Limits *limits = &search->limits;
    for (int cluster = 2; cluster <= limits->cluster; cluster++) {
        upload->recipe.cluster = cluster;
        int64_t bytes = tile_shared_bytes(search->program, upload);
        bool sound = bytes > limits->shared / 16 || tile_blocks(upload) <= 4L * limits->units;
        for (int i = 0; i < upload->phase_count; i++)
            sound &= 7 * tile_lines(upload, i) * cluster <=
                     8 * upload->phases[i].dealt_lines * upload->recipe.lines;
        if (bytes <= limits->shared && (sound || search->wild))
            try_threads(search, geometry, upload);
    }
}

/* It does where the data comes from memory, and the neighbours are data too. */
static bool prefetching_helps(const Search *search, const Upload *upload) {
    const Access *input = &upload->access[SIDE_INPUT];
    return !search->recipe->lag_kib &&
           problem_bytes(search->problem, SIDE_INPUT) > search->limits.cache &&
           input->tile_run * input->tile_lines >= 256;
}

static void try_lines(const Search *search, Geometry *geometry, Upload upload) {
    bool shared = upload.phase_count > 1;
    upload.recipe.prefetch = search->limits.prefetches && prefetching_helps(search, &upload) !=
                                                              geometry->choice[CHOICE_PREFETCH] % 2;
    /* 1 to 8, and then four steps to each doubling. */
    for (int lines = 1; lines <= 8192;
         lines += lines < 8 ? 1 : 1 << (29 - __builtin_clz((unsigned)lines))) {
        upload.recipe.lines = (int)integer_min(lines, upload.line_count);
        upload.recipe.cluster = shared ? search->limits.cluster : 0;
        int64_t bytes = tile_shared_bytes(search->program, &upload);
        if (bytes > search->limits.shared)
            return;
        /* Rounds are for tiles that fewer would not do for. */
        if (!upload.recipe.rounds || search->wild || 2 * bytes > search->limits.shared)
            (shared ? try_clusters : try_threads)(search, geometry, &upload);
        if (lines >= upload.line_count ||
            (shared && lines >= (search->wild ? 5 : cost_useful_lines(&upload))))
            return;
    }
}

static bool staging_helps(const Access *access) {
    int64_t thread_run = access->thread_run * integer_min(access->thread_lines, 32);
    return (access->shuffled && !access->shared) || (access->mirrored && access->sequential) ||
           ((thread_run < 128 || (thread_run < 512 && thread_run % 32)) &&
            access->tile_run * access->tile_lines >= 2 * thread_run);
}

/* How a large tile is divided. */
typedef struct {
    int first, second; /* exchanges come before these stages; 0: none */
    int rounds;
} Cuts;

static bool add_exchange(UploadRecipe *upload, int before) {
    if (!before)
        return true;
    if (before >= upload->stage_count || upload->stage_count == MAX_STAGES)
        return false;
    memmove(upload->stages + before + 1, upload->stages + before,
            (size_t)(upload->stage_count++ - before));
    upload->stages[before] = STAGE_EXCHANGE;
    return true;
}

/* Gives each upload these cuts, and stages side s if bit s of `staging` is set, where that can
 * help. */
static void try_variant(Search *search, int staging, Cuts cuts) {
    Recipe *recipe = search->recipe;
    bool wanted[MAX_UPLOADS];
    bool any = false;
    for (int u = 0; u < recipe->upload_count; u++) {
        const Geometry *geometry = &search->uploads[u];
        UploadRecipe *upload = &recipe->uploads[u];
        *upload = geometry->draft;
        upload->rounds = cuts.rounds;
        upload->stage_input = geometry->stages[SIDE_INPUT] && staging & 1;
        upload->stage_output = geometry->stages[SIDE_OUTPUT] && staging & 2;
        wanted[u] = upload->stage_input + 2 * upload->stage_output == staging &&
                    geometry != search->leader && geometry->open &&
                    add_exchange(upload, cuts.second) && add_exchange(upload, cuts.first);
        any |= wanted[u];
    }
    bool built = !staging && !cuts.first && !cuts.rounds && search->fresh;
    if (!any || (!built && !lower_program(search->program, search->problem, recipe, NULL)))
        return;
    search->fresh = false;
    int64_t pieces = recipe->lag_kib
                         ? search->problem->loops->length / search->program->problem.loops->length
                         : 0;
    cost_prepare(&search->model, search->program, recipe, &search->limits, pieces);
    if (search->leader)
        search->model.most_blocks = search->leader->blocks;
    for (int u = 0; u < recipe->upload_count; u++)
        if (wanted[u])
            try_lines(search, &search->uploads[u], search->program->uploads[u]);
}

/* Tries every way to place so many exchanges, or without clusters as many pairs of rounds, on all
 * uploads or on those that have no geometry yet. */
static void try_cuts(Search *search, int count, bool on_all) {
    int exchanges = search->limits.cluster ? count : 0;
    int stages = 0;
    for (int u = 0; u < search->recipe->upload_count; u++) {
        Geometry *geometry = &search->uploads[u];
        geometry->open = on_all || geometry->cost == HUGE_VAL;
        stages = (int)integer_max(stages, geometry->draft.stage_count);
    }
    for (Cuts cuts = {.first = exchanges > 0, .rounds = 2 * (count - exchanges)};
         cuts.first < (exchanges ? stages : 1); cuts.first++)
        for (cuts.second = exchanges > 1 ? cuts.first + 1 : 0;
             cuts.second < (exchanges > 1 ? stages : 1); cuts.second++)
            for (int staging = 0; staging < 4; staging++)
                try_variant(search, staging, cuts);
}

static bool try_all(Search *search, Error *error) {
    for (int u = 0; u < search->recipe->upload_count; u++)
        if (&search->uploads[u] != search->leader)
            search->uploads[u].cost = HUGE_VAL;
    if (search->large != LARGE_WHEREVER_POSSIBLE)
        try_cuts(search, 0, true);
    for (int count = 1; search->large && count < MAX_PHASES; count++)
        try_cuts(search, count, count == 1 || search->more_cuts);
    if (search->large == LARGE_WHEREVER_POSSIBLE)
        try_cuts(search, 0, false);
    for (int u = 0; u < search->recipe->upload_count; u++)
        if (search->uploads[u].cost == HUGE_VAL)
            return FAIL(error, HONE_UNSUPPORTED, "no tile fits the device's limits");
    return true;
}

/* The model can only guess at registers, so a choice may depart from its cap. */
static int vary_resident(const Geometry *geometry) {
    enum { GUESS, OPPOSITE, ONE_MORE, ONE_FEWER, OPTIONS };
    uint32_t choice = geometry->choice[CHOICE_RESIDENT] % OPTIONS;
    if (choice == GUESS)
        return geometry->best.resident;
    if (choice == OPPOSITE && geometry->best.resident)
        return 0;
    int wanted = geometry->blocks + (choice == ONE_MORE) - (choice == ONE_FEWER);
    return (int)integer_max(1, integer_min(wanted, cost_most_blocks(geometry->best.threads)));
}

bool geometry_choose(const Problem *problem, const Limits *limits, const Choices *choices,
                     Recipe *recipe, Program *program, Error *error) {
    Search search = {.problem = problem,
                     .recipe = recipe,
                     .program = program,
                     .limits = lower_tile_limits(recipe, limits),
                     .wild = choices->wild,
                     .more_cuts =
                         choices->wild
                             ? choices->upload[draft_slot(problem, recipe, 0)][CHOICE_ORDER] % 2
                             : !limits->cluster,
                     .fresh = true,
                     .large = choices_large_tiles(choices, limits)};
    Geometry *end = search.uploads + recipe->upload_count;
    for (int u = 0; u < recipe->upload_count; u++) {
        const uint32_t *choice = choices->upload[draft_slot(problem, recipe, u)];
        uint32_t seed = choice[CHOICE_GEOMETRY];
        double noise = choices->wild ? 20 : 0.15 * (1 + seed % 6);
        search.uploads[u] = (Geometry){.choice = choice,
                                       .draft = recipe->uploads[u],
                                       .random = {seed},
                                       .noise = seed ? noise : 0};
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
    for (int u = 0; u < recipe->upload_count; u++) {
        recipe->uploads[u] = search.uploads[u].best;
        if (limits->caps_registers)
            recipe->uploads[u].resident =
                vary_resident(search.leader ? search.leader : &search.uploads[u]);
    }
    return true;
}
