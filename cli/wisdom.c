/* honefft wisdom. Without --wisdom it reads every folder that plans search, and with
 * it only those. */
#include "cli/commands.h"

#include "engine/decision.h"
#include "tuner/record.h"
#include "tuner/upkeep.h"
#include "wisdom/shelf.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool list_folders(const Options *options, Folders *folders, Error *error) {
    bool ok = folders_list(folders, options->plan.wisdom, error);
    if (options->plan.wisdom)
        folders->count = folders->given_count;
    return ok;
}

static bool conclude(int unreadable, Error *error) {
    return !unreadable ||
           FAIL(error, HONE_FILE_ERROR, "wisdom files that could not be read: %d", unreadable);
}

static bool find_local(const Options *options, const Identity *identity, Device *device) {
    for (const Driver *const *driver = options->drivers; *driver; driver++)
        for (int i = 0, count = (*driver)->count(); i < count; i++)
            if (device_describe(device, *driver, i, NULL) &&
                identity_equal(&device->identity, identity))
                return true;
    return false;
}

static void list_entry(const Entry *entry, const Device *local, Lowered *lowered) {
    printf("  %-44s %12.2f %12.2f  %s", *entry->problem ? entry->problem : "?",
           (double)entry->default_time_ns / 1000, (double)entry->time_ns / 1000, entry->compiler);
    if (entry->max_shared)
        printf(", --max-shared %" PRId64, entry->max_shared);
    if (entry->max_threads)
        printf(", --max-threads %" PRId64, entry->max_threads);
    Error error;
    Request request;
    if (local && !upkeep_lower(local, entry, &request, lowered, &error))
        printf("  [unusable: %s]", error.message);
    else if (local && strcmp(entry->compiler, local->compiler) != 0)
        printf("  [other compiler: not validated with %s]", local->compiler);
    printf("\n");
}

static bool list_document(const Document *document, const char *path, void *context, Error *error) {
    const Options *const *options = context;
    Device device;
    bool local = find_local(*options, &document->identity, &device);
    Lowered *lowered = malloc(sizeof *lowered);
    if (!lowered)
        return FAIL_MEMORY(error);
    printf("%s: %s, %s%s; entries: %zu\n  %-44s %12s %12s  validated with\n", path,
           document->identity.backend, document->identity.name,
           local ? "" : " (not in this machine)", document->rows.count, "problem", "default us",
           "tuned us");
    for (size_t i = 0; i < document->rows.count; i++)
        list_entry(&document->rows.items[i].entry, local ? &device : NULL, lowered);
    free(lowered);
    return true;
}

static bool list(const Options *options, Error *error) {
    Folders folders;
    int unreadable = 0;
    int existing = 0;
    bool ok = list_folders(options, &folders, error);
    for (int i = 0; ok && i < folders.count; i++)
        if (access(folders_at(&folders, i), F_OK) == 0) {
            existing++;
            ok = upkeep_read_all(folders_at(&folders, i), list_document, &options, &unreadable,
                                 error);
        }
    if (ok && !existing)
        fprintf(stderr, "There is no wisdom yet: 'honefft tune' would create %s\n",
                folders_at(&folders, 0));
    folders_free(&folders);
    return ok && conclude(unreadable, error);
}

static bool merge(const Options *options, Error *error) {
    char folder[PATH_MAX];
    size_t taken = 0;
    int unreadable = 0;
    if (options->operand_count < 2)
        return FAIL(error, HONE_INVALID, "usage: honefft wisdom merge DIR_OR_FILE... --wisdom DIR");
    bool ok = record_choose_folder(options->plan.wisdom, NULL, folder, error);
    for (int i = 1; ok && i < options->operand_count; i++)
        ok = upkeep_merge(options->operands[i], folder, &taken, &unreadable, error);
    if (ok)
        printf("New or faster entries taken into %s: %zu\n", folder, taken);
    return ok && conclude(unreadable, error);
}

static bool remove_problems(const Options *options, Error *error) {
    Problems problems = {0};
    Device device;
    char folder[PATH_MAX];
    size_t removed = 0;
    bool ok = problems_collect(&problems, options, 1, true, error) &&
              device_find(&device, options->drivers, options->value[OPTION_DEVICE], error) &&
              record_choose_folder(options->plan.wisdom, &device.identity, folder, error) &&
              upkeep_remove(&device, problems.items, problems.count, folder, &removed, error);
    if (ok)
        printf("Entries removed from %s: %zu\n", folder, removed);
    problems_free(&problems);
    return ok;
}

static bool revise_entries(const Options *options, Revision *revision, const Document *document,
                           Error *error) {
    size_t counts[2] = {0, 0};
    for (size_t i = (size_t)options->shard; i < document->rows.count;
         i += (size_t)options->shards) {
        const Entry *entry = &document->rows.items[i].entry;
        double time_us = 0;
        bool ok = upkeep_revise(revision, entry, &time_us, error);
        counts[ok]++;
        printf("%-4s %-44s %s", ok ? "ok" : "FAIL", entry->problem, ok ? "" : error->message);
        printf(ok && revision->retime ? "%.2f us, was %.2f us\n" : "\n", time_us,
               (double)entry->time_ns / 1000);
        fflush(stdout);
    }
    printf("%zu passed, %zu failed\n", counts[true], counts[false]);
    return !counts[false] ||
           FAIL(error, HONE_WRONG_RESULT,
                "entries that failed: %zu; 'honefft tune --force' replaces them", counts[false]);
}

static bool revise(const Options *options, bool retime, Error *error) {
    Device device;
    char folder[PATH_MAX];
    if (!options_open_device(options, &device, error))
        return false;
    Revision revision = {.device = &device, .folder = folder, .retime = retime};
    Folders folders;
    Document document = {0};
    bool ok = list_folders(options, &folders, error) &&
              record_choose_folder(options->plan.wisdom, &device.identity, folder, error) &&
              shelf_collect(&folders, &device.identity, &document, error) &&
              revise_entries(options, &revision, &document, error);
    document_free(&document);
    folders_free(&folders);
    difference_free(&revision.difference);
    device.driver->close(&device);
    return ok;
}

static bool verify(const Options *options, Error *error) {
    return revise(options, true, error);
}

static bool compile(const Options *options, Error *error) {
    return revise(options, false, error);
}

bool command_wisdom(const Options *options, Error *error) {
    static const char *const names[] = {"merge", "remove", "list", "verify", "compile", NULL};
    static Command *const actions[] = {merge, remove_problems, list, verify, compile};
    int action = text_find(*options->operands, names);
    if (action < 0)
        return FAIL(error, HONE_INVALID,
                    "unknown action '%s': use list, merge, verify, compile or remove",
                    *options->operands);
    if (action > 1 && (options->operand_count > 1 || options->list_count))
        return FAIL(error, HONE_INVALID,
                    "wisdom %s takes no problems or files; name a folder with --wisdom DIR",
                    names[action]);
    return actions[action](options, error);
}
