#include "tuner/record.h"

#include "base/file.h"
#include "base/number.h"
#include "engine/decision.h"

#include <math.h>
#include <stdio.h>

static bool put_entry(Document *document, void *entry, Error *error) {
    return document_put(document, entry, error);
}

bool record_save(const Device *device, const Lowered *lowered, const Text *packed,
                 Measured measured, const char *folder, Error *error) {
    Spelling key = problem_key(&lowered->problem);
    Entry entry = decision_key(device, &lowered->limits, &key);
    cJSON *recipe = recipe_to_json(&lowered->recipe);
    entry.recipe = recipe;
    entry.time_ns = llround(1000 * measured.time_us);
    entry.default_time_ns = llround(1000 * measured.default_us);
    entry.cufft_time_ns = llround(1000 * measured.time_us * measured.rival_ratio);
    entry.error_milliunits =
        llround(1000 * measured.accuracy.l2 / number_roundoff(lowered->problem.precision));
    entry.driver = device->driver_version;
    entry.compiler = device->compiler;
    bool ok = (recipe || FAIL_MEMORY(error)) &&
              executable_store(device, lowered, packed, folder, error) &&
              folder_edit(folder, &device->identity, put_entry, &entry, error);
    cJSON_Delete(recipe);
    return ok;
}

bool record_choose_folder(const char *given, const Identity *identity, char folder[PATH_MAX],
                          Error *error) {
    Folders folders;
    bool found = false;
    if (folders_list(&folders, given, error)) {
        error_set(error, HONE_FILE_ERROR, "there is no folder for wisdom: give --wisdom DIR");
        for (int i = 0; !found && i < (given ? 1 : folders.writable_count); i++) {
            snprintf(folder, PATH_MAX, "%s", folders_at(&folders, i));
            found = file_make_folder(folder, error);
        }
    }
    folders_free(&folders);
    if (!found || !identity)
        return found;
    Document document;
    char path[PATH_MAX];
    bool ok = folder_open(folder, identity, &document, path, error) ||
              FAIL_IN(error, "the wisdom file is left as it is");
    document_free(&document);
    return ok;
}
