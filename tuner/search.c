#include "tuner/search.h"

#include "base/array.h"
#include "engine/plan/cost.h"
#include "engine/plan/nudge.h"
#include "engine/plan/propose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEADERS = 8, PROSPECT_DRAWS = 24, MUTATION_ATTEMPTS = 150 };

static bool contains(const Candidates *list, uint64_t hash) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].hash == hash)
            return true;
    return false;
}

static bool append(Candidates *list, const Candidate *candidate) {
    if (!ARRAY_GROW(list))
        return false;
    list->items[list->count++] = *candidate;
    return true;
}

static void assess(Search *search, Candidate *candidate) {
    candidate->hash = recipe_hash(&candidate->recipe);
    candidate->model_us = cost_lowered(search->lowered, &search->limits);
}

/* Takes a candidate whose recipe has just been lowered. False if it is known, or too greedy. */
static bool admit(Search *search, Candidate *candidate) {
    assess(search, candidate);
    return (propose_is_frugal(search->lowered) ||
            search->lowered->workspace_bytes <= search->default_workspace) &&
           !contains(&search->tried, candidate->hash);
}

static bool admit_choices(Search *search, Candidate *candidate) {
    return propose_recipe(&search->problem, &search->limits, &candidate->choices,
                          &candidate->recipe, search->lowered, NULL) &&
           admit(search, candidate);
}

static bool admit_recipe(Search *search, Candidate *candidate) {
    return lower_recipe(search->lowered, &search->problem, &candidate->recipe, &search->limits,
                        NULL) &&
           admit(search, candidate);
}

bool search_start(Search *search, const Problem *problem, const Limits *limits, Error *error) {
    *search = (Search){
        .problem = *problem, .limits = *limits, .random = {1}, .lowered = malloc(sizeof(Lowered))};
    Candidate first = {0};
    if (!search->lowered)
        return FAIL_MEMORY(error);
    if (!propose_default(problem, limits, &first.choices, &first.recipe, search->lowered, error))
        return false;
    assess(search, &first);
    search->default_workspace = search->lowered->workspace_bytes;
    return append(&search->tried, &first) || FAIL_MEMORY(error);
}

bool search_adopt(Search *search, const Recipe *recipe) {
    Candidate candidate = {.choices = search->tried.items->choices, .recipe = *recipe};
    return admit_recipe(search, &candidate) && append(&search->tried, &candidate);
}

void search_free(Search *search) {
    free(search->lowered);
    free(search->tried.items);
    free(search->prospects.items);
}

int search_leaders(const Search *search, int *leaders, int most) {
    const Candidate *tried = search->tried.items;
    int count = 0;
    for (int i = 0; (size_t)i < search->tried.count; i++) {
        if (tried[i].state != CANDIDATE_TIMED ||
            (count == most && tried[leaders[most - 1]].time_us <= tried[i].time_us))
            continue;
        int at = count < most ? count++ : most - 1;
        for (; at && tried[leaders[at - 1]].time_us > tried[i].time_us; at--)
            leaders[at] = leaders[at - 1];
        leaders[at] = i;
    }
    return count;
}

static uint32_t draw(Random *random, double chance_of_zero) {
    return random_chance(random, chance_of_zero) ? 0 : (uint32_t)random_next(random);
}

static int by_falling_cost(const void *left, const void *right) {
    return array_order(((const Candidate *)right)->model_us, ((const Candidate *)left)->model_us);
}

/* Draws more structures, each with the best guess for its radices and geometry. */
static void find_prospects(Search *search) {
    Candidates *prospects = &search->prospects;
    for (int i = 0; i < PROSPECT_DRAWS; i++) {
        Candidate candidate = {0};
        for (int c = 0; c < CHOICE_CHUNK; c++)
            candidate.choices.whole[c] = draw(&search->random, 0.2);
        for (int axis = 0; axis < search->problem.rank; axis++)
            for (int c = 0; c < AXIS_CHOICES; c++)
                candidate.choices.axis[axis][c] = draw(&search->random, 0.6);
        if (admit_choices(search, &candidate) && !contains(prospects, candidate.hash))
            append(prospects, &candidate);
    }
    if (prospects->count)
        qsort(prospects->items, prospects->count, sizeof(Candidate), by_falling_cost);
}

static bool take_prospect(Search *search, Candidate *candidate) {
    Candidates *prospects = &search->prospects;
    if (prospects->count / 2 < PROSPECT_DRAWS)
        find_prospects(search);
    while (prospects->count) {
        *candidate = prospects->items[--prospects->count];
        if (candidate->model_us < 2 * search->tried.items->model_us &&
            admit_choices(search, candidate))
            return true;
    }
    return false;
}

/* Faster leaders are likelier. Until some are timed, any candidate serves. */
static const Candidate *pick_parent(Search *search) {
    int leaders[LEADERS];
    int count = search_leaders(search, leaders, LEADERS);
    if (count < 3)
        return &search->tried.items[random_below(&search->random, (int64_t)search->tried.count)];
    int rank = 0;
    while (rank + 1 < count && random_chance(&search->random, 0.6))
        rank++;
    return &search->tried.items[leaders[rank]];
}

static void mutate(Search *search, Choices *choices, int uploads) {
    static const UploadChoice upload_choices[] = {
        CHOICE_RADICES,  CHOICE_RADICES,  CHOICE_RADICES,  CHOICE_ORDER,      CHOICE_GEOMETRY,
        CHOICE_GEOMETRY, CHOICE_GEOMETRY, CHOICE_TWIDDLES, CHOICE_RESIDENT,   CHOICE_RESIDENT,
        CHOICE_ROLLED,   CHOICE_PREFETCH, CHOICE_AHEAD,    CHOICE_LOADS_FIRST};
    Random *random = &search->random;
    int64_t upload = random_below(random, uploads);
    int64_t axis = random_below(random, search->problem.rank);
    double kind = random_unit(random);
    if (kind < 0.06)
        choices->whole[CHOICE_LAG] = draw(random, 0);
    else if (kind < 0.17)
        choices->whole[random_below(random, WHOLE_CHOICES)] = draw(random, 0.1);
    else if (kind < 0.3)
        choices->axis[axis][random_below(random, AXIS_CHOICES)] = draw(random, 0.1);
    else if (kind < 0.4 && uploads > 1) /* uploads are independent, so their gains add up */
        memcpy(choices->upload[upload], pick_parent(search)->choices.upload[upload],
               sizeof *choices->upload);
    else
        choices->upload[upload][upload_choices[random_below(random, COUNT(upload_choices))]] =
            draw(random, 0.1);
}

static bool take_mutant(Search *search, Candidate *candidate) {
    for (int attempt = 0; attempt < MUTATION_ATTEMPTS; attempt++) {
        const Candidate *parent = pick_parent(search);
        *candidate = (Candidate){.choices = parent->choices};
        /* Once the near neighbours are used up, go further. */
        for (int i = 0; i <= attempt / 10; i++)
            mutate(search, &candidate->choices, parent->recipe.upload_count);
        if (admit_choices(search, candidate) &&
            candidate->model_us < (1.4 + 0.01 * attempt) * parent->model_us)
            return true;
    }
    return false;
}

/* The slower the model thinks a change, the less likely it is to be tried. */
static bool take_neighbour(Search *search, Candidate *candidate) {
    Random *random = &search->random;
    for (int attempt = 0; attempt < MUTATION_ATTEMPTS; attempt++) {
        const Candidate *parent = pick_parent(search);
        *candidate = (Candidate){.choices = parent->choices, .recipe = parent->recipe};
        do
            nudge_recipe(&candidate->recipe, &search->limits, random);
        while (random_chance(random, 0.4));
        if (admit_recipe(search, candidate) &&
            candidate->model_us < parent->model_us * (0.99 - 0.05 * log(random_unit(random))))
            return true;
    }
    return false;
}

bool search_extend(Search *search) {
    Candidate candidate;
    double exploring = fmax(0.1, 1 - (double)search->tried.count / 40);
    return ((random_chance(&search->random, exploring) && take_prospect(search, &candidate)) ||
            (random_chance(&search->random, 0.6) && take_neighbour(search, &candidate)) ||
            take_mutant(search, &candidate)) &&
           append(&search->tried, &candidate);
}
