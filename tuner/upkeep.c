#include "tuner/upkeep.h"

#include "base/file.h"
#include "engine/decision.h"
#include "engine/plan/propose.h"
#include "tuner/record.h"
#include "tuner/rival.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef bool Handler(const char *path, const char *name, void *context, Error *error);

static int is_visible(const struct dirent *entry) {
    return *entry->d_name != '.';
}

/* Handles the files whose names end with `suffix`. */
static bool scan(const char *folder, const char *suffix, Handler *handler, void *context,
                 Error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    bool ok =
        count >= 0 || FAIL(error, HONE_FILE_ERROR, "cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *dot = strrchr(name, '.');
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, name);
        ok = ok && (strcmp(dot ? dot : "", suffix) != 0 || handler(path, name, context, error));
        free(entries[i]);
    }
    free(entries);
    return ok;
}

typedef struct {
    Reader *reader;
    void *context;
    int unreadable;
} Reading;

static bool read_one(const char *path, const char *name, void *context, Error *error) {
    (void)name;
    Reading *reading = context;
    Document document;
    bool readable = document_read(&document, path, error);
    if (!readable)
        fprintf(stderr, "honefft: %s\n", error->message);
    reading->unreadable += !readable;
    bool ok = !readable || reading->reader(&document, path, reading->context, error);
    document_free(&document);
    return ok;
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool upkeep_read_all(const char *source, Reader *reader, void *context, int *unreadable,
                     Error *error) {
    Reading reading = {reader, context, 0};
    bool ok = is_folder(source) ? scan(source, ".json", read_one, &reading, error)
                                : read_one(source, NULL, &reading, error);
    *unreadable += reading.unreadable;
    return ok;
}

typedef struct {
    const char *folder;
    const Document *source;
    size_t taken;
} Merge;

static bool take_entries(Document *document, void *context, Error *error) {
    Merge *merge = context;
    return document_merge(document, merge->source, MERGE_NEW_OR_FASTER, &merge->taken, error);
}

static bool merge_document(const Document *document, const char *path, void *context,
                           Error *error) {
    (void)path;
    Merge *merge = context;
    merge->source = document;
    return folder_edit(merge->folder, &document->identity, take_entries, merge, error);
}

/* A kernel's name stands for all that it was made from, so one that is here already is the same. */
static bool copy_kernel(const char *path, const char *name, void *context, Error *error) {
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%s/" IMAGE_FOLDER, ((const Merge *)context)->folder);
    Text contents = {0};
    bool ok = file_make_folder(target, error);
    text_extend(target, sizeof target, "/%s", name);
    ok = ok && (access(target, F_OK) == 0 ||
                (file_read(path, IMAGE_MAX_BYTES, &contents, error) &&
                 file_replace(target, contents.data, contents.length, error)));
    text_free(&contents);
    return ok;
}

bool upkeep_merge(const char *source, const char *folder, size_t *taken, int *unreadable,
                  Error *error) {
    Merge merge = {.folder = folder};
    const char *slash = strrchr(source, '/');
    char kernels[PATH_MAX];
    if (is_folder(source))
        snprintf(kernels, sizeof kernels, "%s/" IMAGE_FOLDER, source);
    else
        snprintf(kernels, sizeof kernels, "%.*s" IMAGE_FOLDER,
                 slash ? (int)(slash + 1 - source) : 0, source);
    bool ok = (!is_folder(kernels) || scan(kernels, "", copy_kernel, &merge, error)) &&
              upkeep_read_all(source, merge_document, &merge, unreadable, error);
    *taken += merge.taken;
    return ok;
}

typedef struct {
    const Request *requests;
    size_t count, removed;
} Removal;

static bool remove_entries(Document *document, void *context, Error *error) {
    (void)error;
    Removal *removal = context;
    for (size_t i = 0; i < removal->count; i++) {
        Problem problem = problem_normalise(&removal->requests[i]);
        Spelling key = problem_key(&problem);
        size_t row = document_seek(document, &(Entry){.problem = key.text});
        for (; row < document->rows.count &&
               strcmp(document->rows.items[row].entry.problem, key.text) == 0;
             removal->removed++)
            document_remove(document, row);
    }
    return true;
}

bool upkeep_remove(const Device *device, const Request *requests, size_t count, const char *folder,
                   size_t *removed, Error *error) {
    Removal removal = {requests, count, 0};
    bool ok = folder_edit(folder, &device->identity, remove_entries, &removal, error);
    *removed = removal.removed;
    return ok;
}

static bool time_recipe(Course *course, const Executable *executable, double *time_us,
                        Error *error) {
    Runner runner = {course, executable};
    return course_time(course, course_execute, &runner, time_us, error) && /* a warm-up */
           course_time_median(course, course_execute, &runner, HUGE_VAL, time_us, error);
}

static bool time_default(Course *course, const Lowered *tuned, double *time_us, Error *error) {
    Lowered *lowered = malloc(sizeof *lowered);
    Executable executable = {0};
    Recipe recipe;
    bool ok = (lowered || FAIL_MEMORY(error)) &&
              propose_default(&tuned->problem, &tuned->limits, NULL, &recipe, lowered, error) &&
              executable_load(&executable, course->trial.device, lowered, (Stores){0}, error) &&
              time_recipe(course, &executable, time_us, error);
    executable_free(&executable);
    free(lowered);
    return ok;
}

static bool revise_lowered(Revision *revision, const Request *request, const Lowered *lowered,
                           Measured *measured, Error *error) {
    const Device *device = revision->device;
    Text packed[MAX_KERNELS] = {{0}};
    Executable executable = {0};
    Course course = {0};
    bool ok = executable_load(&executable, device, lowered, (Stores){.packed = packed}, error) &&
              check_executable(&executable, request, &lowered->limits, &revision->difference,
                               &measured->accuracy, error);
    if (revision->retime)
        ok = ok &&
             course_open(&course, device, request, (Scope){.effort = EFFORT_QUICK},
                         &revision->difference, error) &&
             time_recipe(&course, &executable, &measured->time_us, error) &&
             time_default(&course, lowered, &measured->default_us, error) &&
             rival_ratio(&course, &executable, &measured->rival_ratio, error) &&
             record_save(device, lowered, packed, *measured, revision->folder, error);
    else
        ok = ok && executable_store(device, lowered, packed, revision->folder, error);
    course_close(&course);
    executable_free(&executable);
    executable_free_packed(packed);
    return ok;
}

bool upkeep_lower(const Device *device, const Entry *entry, Request *request, Lowered *lowered,
                  Error *error) {
    hone_options options = {.max_shared = (int)integer_min(entry->max_shared, INT_MAX),
                            .max_threads = (int)integer_min(entry->max_threads, INT_MAX)};
    Limits limits;
    if (!spelling_parse(entry->problem, request, error) ||
        !decision_limits(device, &options, &limits, error))
        return false;
    Problem problem = problem_normalise(request);
    return decision_lower_entry(entry, &problem, &limits, lowered, error);
}

bool upkeep_revise(Revision *revision, const Entry *entry, double *time_us, Error *error) {
    Request request;
    Lowered *lowered = malloc(sizeof *lowered);
    Measured measured = {0};
    bool ok = (lowered || FAIL_MEMORY(error)) &&
              upkeep_lower(revision->device, entry, &request, lowered, error) &&
              decision_check_size(revision->device, &request, error) &&
              revise_lowered(revision, &request, lowered, &measured, error);
    *time_us = measured.time_us;
    free(lowered);
    return ok;
}
