/* The guided search: which recipe to try next. It starts from the heuristic's and from wisdom's,
 * goes through other structures in the cost model's order, and more and more varies the leaders:
 * their choices, or single knobs of their recipes. */
#pragma once

#include "engine/executable.h"
#include "engine/plan/choices.h"
#include "engine/verify/expected.h"

typedef enum { CANDIDATE_WAITING, CANDIDATE_TIMED, CANDIDATE_FAILED } CandidateState;

typedef struct {
    Choices choices; /* that made the recipe, or one that it stems from */
    Recipe recipe;
    uint64_t hash;
    double model_us;
    CandidateState state;
    double time_us;
    Accuracy accuracy;
    char reason[200]; /* for a failure */
    int kernel_count;
    int kernels[MAX_KERNELS]; /* in the session's list */
} Candidate;

typedef struct {
    Candidate *items;
    size_t count, capacity;
} Candidates;

typedef struct {
    Problem problem;
    Limits limits;
    int64_t default_workspace;
    Random random;
    Lowered *lowered;     /* of the latest candidate */
    Candidates tried;     /* the first is the heuristic's */
    Candidates prospects; /* structures not yet tried, the most promising last */
} Search;

/* Makes the first candidate. `search` must be freed whatever the result. */
bool search_start(Search *search, const Problem *problem, const Limits *limits, Error *error);
void search_free(Search *search);

/* Appends a known recipe to `tried`. False if it is there already, or of no use. */
bool search_adopt(Search *search, const Recipe *recipe);

/* Appends a candidate to `tried`. False if no new one can be found. */
bool search_extend(Search *search);

/* The indices of the fastest timed candidates, fastest first. Returns how many there are. */
int search_leaders(const Search *search, int *leaders, int most);
