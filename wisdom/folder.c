#include "wisdom/folder.h"

#include "base/file.h"
#include "wisdom/installed.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_folder(Folders *folders, const char *name, size_t length, const char *suffix) {
    if (folders->count < MAX_FOLDERS) {
        folders->start[folders->count] = folders->names.length;
        text_print(&folders->names, "%.*s%s%c", (int)length, name, suffix, '\0');
    }
    folders->count++;
}

static void add_list(Folders *folders, const char *list) {
    while (list && *list) {
        size_t length = strcspn(list, ":");
        if (length)
            add_folder(folders, list, length, "");
        list += length + (list[length] == ':');
    }
}

bool folders_list(Folders *folders, const char *given, Error *error) {
    *folders = (Folders){0};
    add_list(folders, given);
    folders->given_count = folders->count;
    add_list(folders, getenv("HONEFFT_WISDOM"));
    const char *data = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    if (data && *data == '/')
        add_folder(folders, data, strlen(data), "/honefft");
    else if (home && *home)
        add_folder(folders, home, strlen(home), "/.local/share/honefft");
    folders->writable_count = folders->count;
    char nearby[PATH_MAX] = "";
    if (installed_nearby(nearby))
        add_folder(folders, nearby, strlen(nearby), "");
    if (strcmp(nearby, installed_as_built()) != 0)
        add_folder(folders, installed_as_built(), strlen(installed_as_built()), "");
    if (folders->count > MAX_FOLDERS)
        return FAIL(error, HONE_INVALID, "more than %d wisdom folders are named", MAX_FOLDERS);
    return !folders->names.failed || FAIL_MEMORY(error);
}

const char *folders_at(const Folders *folders, int index) {
    return folders->names.data + folders->start[index];
}

void folders_free(Folders *folders) {
    text_free(&folders->names);
}

void folder_path(const char *folder, const Identity *identity, bool distinct, char path[PATH_MAX]) {
    char name[IDENTITY_FILE_NAME];
    identity_file_name(identity, distinct, name);
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
}

bool folder_open(const char *folder, const Identity *identity, Document *document,
                 char path[PATH_MAX], Error *error) {
    *document = (Document){0};
    folder_path(folder, identity, true, path);
    for (bool distinct = access(path, F_OK) == 0;; distinct = true) {
        folder_path(folder, identity, distinct, path);
        if (access(path, F_OK) != 0 && errno == ENOENT)
            return document_create(document, identity, error);
        if (!document_read(document, path, error))
            return false;
        if (identity_equal(&document->identity, identity))
            return true;
        document_free(document);
        if (distinct)
            return FAIL(error, HONE_FILE_ERROR, "%s belongs to another device", path);
    }
}

bool folder_edit(const char *folder, const Identity *identity, Edit *edit, void *context,
                 Error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.lock", folder);
    int lock = file_make_folder(folder, error) ? file_lock(path, error) : -1;
    if (lock < 0)
        return false;
    Document document;
    Text text = {0};
    bool ok = folder_open(folder, identity, &document, path, error) &&
              edit(&document, context, error) && document_print(&document, &text, error) &&
              file_replace(path, text.data, text.length, error);
    text_free(&text);
    document_free(&document);
    close(lock);
    return ok;
}
