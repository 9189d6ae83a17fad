#include "engine/decision.h"

#include "engine/plan/accommodate.h"
#include "engine/plan/propose.h"
#include "engine/plan/similar.h"
#include "wisdom/misses.h"
#include "wisdom/shelf.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_SHARED = 1024 };

typedef struct {
    const Problem *problem;
    const Limits *limits;
    Entry key;
    Decision *decision;
    Lowered *lowered;
    int documents;
    char notes[512];
    /* The nearest similar entry so far. */
    double distance;
    Recipe recipe;
} Search;

bool decision_limits(const Device *device, const hone_options *options, Limits *limits,
                     Error *error) {
    *limits = device->limits;
    if ((options->max_shared && options->max_shared < LEAST_SHARED) || options->max_threads < 0)
        return FAIL(error, HONE_INVALID,
                    "a block needs at least %d bytes of shared memory and 1 thread", LEAST_SHARED);
    if (options->max_shared)
        limits->shared = (int)integer_min(limits->shared, options->max_shared);
    if (options->max_threads)
        limits->threads = (int)integer_min(limits->threads, options->max_threads);
    limits->workspace = options->max_workspace > INT64_MAX ? 0 : (int64_t)options->max_workspace;
    return true;
}

Entry decision_key(const Device *device, const Limits *limits, const Spelling *key) {
    return (Entry){.problem = key->text,
                   .max_shared = limits->shared < device->limits.shared ? limits->shared : 0,
                   .max_threads = limits->threads < device->limits.threads ? limits->threads : 0};
}

bool decision_lower_entry(const Entry *entry, const Problem *problem, const Limits *limits,
                          Lowered *lowered, Error *error) {
    Recipe recipe;
    return recipe_from_json(entry->recipe, &recipe, error) &&
           lower_recipe(lowered, problem, &recipe, limits, error);
}

static void note(Search *search, bool trouble, const char *message) {
    Decision *decision = search->decision;
    text_extend(search->notes, sizeof search->notes, "; %s", message);
    if (trouble && !*decision->trouble)
        snprintf(decision->trouble, sizeof decision->trouble, "%s", message);
}

static bool has_same_limits(const Entry *a, const Entry *b) {
    return a->max_shared == b->max_shared && a->max_threads == b->max_threads;
}

static void take(Search *search, hone_origin origin, const Entry *entry, const char *source) {
    Decision *decision = search->decision;
    decision->origin = origin;
    snprintf(decision->compiler, sizeof decision->compiler, "%s", entry->compiler);
    snprintf(decision->reason, sizeof decision->reason, "the entry for %.300s in %.500s",
             entry->problem, source);
}

static bool try_exact(Search *search, const Document *document, const Entry *key,
                      const char *source) {
    const Row *row = document_find(document, key);
    Error error;
    if (!row)
        return false;
    if (decision_lower_entry(&row->entry, search->problem, search->limits, search->lowered,
                             &error)) {
        take(search, HONE_ORIGIN_WISDOM, &row->entry, source);
        return true;
    }
    /* A sound entry can be illegal for a plan that asks more than the tuner did. */
    bool sound = key != &search->key || search->limits->workspace || search->problem->shifted ||
                 problem_has_callbacks(search->problem);
    error_prefix(&error, "the entry in %s is unusable", source);
    note(search, !sound, error.message);
    return false;
}

static bool visit_exact(const Document *document, const char *source, const char *reason,
                        void *context) {
    Search *search = context;
    if (!document) {
        note(search, source, reason);
        return false;
    }
    search->documents++;
    Entry unrestricted = {.problem = search->key.problem};
    return try_exact(search, document, &search->key, source) ||
           (!has_same_limits(&unrestricted, &search->key) &&
            try_exact(search, document, &unrestricted, source));
}

static void try_similar(Search *search, const Entry *entry, const char *source) {
    Request request;
    Recipe recipe;
    if (!(has_same_limits(entry, &search->key) || has_same_limits(entry, &(Entry){0})) ||
        strcmp(entry->problem, search->key.problem) == 0 ||
        !spelling_parse(entry->problem, &request, NULL))
        return;
    Problem other = problem_normalise(&request);
    double distance = similar_distance(search->problem, &other);
    if (distance >= search->distance || !recipe_from_json(entry->recipe, &recipe, NULL) ||
        !similar_adapt(search->problem, &other, &recipe) ||
        !lower_recipe(search->lowered, search->problem, &recipe, search->limits, NULL) ||
        !propose_is_frugal(search->lowered))
        return;
    search->distance = distance;
    search->recipe = recipe;
    take(search, HONE_ORIGIN_SIMILAR, entry, source);
}

static bool visit_similar(const Document *document, const char *source, const char *reason,
                          void *context) {
    (void)reason;
    Search *search = context;
    Spelling prefixes[2];
    int count = document ? similar_prefixes(search->problem, prefixes) : 0;
    for (int p = 0; p < count; p++) {
        size_t length = strlen(prefixes[p].text);
        for (size_t i = document_seek(document, &(Entry){.problem = prefixes[p].text});
             i < document->rows.count; i++) {
            const Entry *entry = &document->rows.items[i].entry;
            if (strncmp(entry->problem, prefixes[p].text, length) != 0)
                break;
            if (!entry->problem[length] || entry->problem[length] == ':')
                try_similar(search, entry, source);
        }
    }
    return false;
}

bool decision_find(const Problem *problem, const Device *device, const Limits *limits,
                   const Folders *folders, Decision *decision, Lowered *lowered, Error *error) {
    Spelling key = problem_key(problem);
    Search search = {.problem = problem,
                     .limits = limits,
                     .key = decision_key(device, limits, &key),
                     .decision = decision,
                     .lowered = lowered,
                     .distance = HUGE_VAL};
    *decision = (Decision){.origin = HONE_ORIGIN_DEFAULT};
    if (folders && !shelf_visit(folders, &device->identity, visit_exact, &search, error))
        return false;
    if (search.documents && decision->origin == HONE_ORIGIN_DEFAULT &&
        !shelf_visit(folders, &device->identity, visit_similar, &search, error))
        return false;
    if (decision->origin == HONE_ORIGIN_DEFAULT)
        snprintf(decision->reason, sizeof decision->reason, "%s",
                 !folders           ? "wisdom is switched off"
                 : search.documents ? "this device's wisdom has no entry for the problem"
                                    : "no wisdom for this device was found");
    text_extend(decision->reason, sizeof decision->reason, "%s", search.notes);
    return decision->origin != HONE_ORIGIN_SIMILAR ||
           lower_recipe(lowered, problem, &search.recipe, limits, error);
}

bool decision_make(const Problem *problem, const Device *device, const Limits *limits,
                   const Folders *folders, Decision *decision, Lowered *lowered, Error *error) {
    Recipe recipe;
    return decision_find(problem, device, limits, folders, decision, lowered, error) &&
           (decision->origin != HONE_ORIGIN_DEFAULT ||
            propose_default(problem, limits, NULL, &recipe, lowered, error)) &&
           accommodate_callback(lowered, error);
}

typedef struct {
    Entry key;
    Stored *stored;
} Timing;

static bool visit_timing(const Document *document, const char *source, const char *reason,
                         void *context) {
    (void)source;
    (void)reason;
    Timing *timing = context;
    const Row *row = document ? document_find(document, &timing->key) : NULL;
    if (row)
        *timing->stored = (Stored){row->entry.time_ns, row->entry.cufft_time_ns};
    return timing->stored->time_ns;
}

bool decision_stored(const Problem *problem, const Device *device, const Limits *limits,
                     const Folders *folders, Stored *stored, Error *error) {
    Spelling key = problem_key(problem);
    *stored = (Stored){0};
    return shelf_visit(folders, &device->identity, visit_timing,
                       &(Timing){decision_key(device, limits, &key), stored}, error);
}

bool decision_check_size(const Device *device, const Request *request, Error *error) {
    long long bytes = 0;
    for (Side side = request->inplace ? SIDE_OUTPUT : SIDE_INPUT;
         side <= request_last_side(request); side++)
        bytes += request_numbers(request, side, false) * request_planes(request, side) *
                 precision_bytes(request->precision);
    return bytes <= device->memory ||
           FAIL(error, HONE_NO_MEMORY,
                "the data takes %lld MiB, which exceeds the %lld MiB of memory of %s", bytes >> 20,
                (long long)device->memory >> 20, device->identity.name);
}

const char *decision_origin_name(hone_origin origin) {
    static const char *const names[] = {"default", "similar", "wisdom"};
    return names[origin];
}

bool decision_note_miss(const Request *request, Error *error) {
    const char *misses = text_setting("HONEFFT_MISSES");
    Problem problem = problem_normalise(request);
    return !misses || misses_add(misses, problem_key(&problem).text, error);
}

void decision_log(const char *subject, const char *verdict, const char *reason) {
    const char *log = text_setting("HONEFFT_LOG");
    if (log && strcmp(log, "0") != 0)
        fprintf(stderr, "honefft: %s: %s: %s\n", subject, verdict, reason);
}

void decision_record(Decision *decision, const Request *request, bool with_wisdom) {
    Error failure;
    if (with_wisdom && decision->origin != HONE_ORIGIN_WISDOM &&
        !decision_note_miss(request, &failure))
        text_extend(decision->reason, sizeof decision->reason, "; %s", failure.message);
    decision_log(spelling_format(request).text, decision_origin_name(decision->origin),
                 decision->reason);
}
