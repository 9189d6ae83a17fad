#include "wisdom/document.h"

#include "base/array.h"
#include "base/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool document_create(Document *document, const Identity *identity, Error *error) {
    *document = (Document){.root = cJSON_CreateObject(), .identity = *identity};
    cJSON *device = identity_to_json(identity);
    if (cJSON_AddNumberToObject(document->root, "format", WISDOM_FORMAT) &&
        cJSON_AddItemToObject(document->root, "device", device))
        return true;
    cJSON_Delete(device);
    return FAIL_MEMORY(error);
}

void document_free(Document *document) {
    for (size_t i = 0; i < document->rows.count; i++)
        cJSON_Delete(document->rows.items[i].json);
    free(document->rows.items);
    cJSON_Delete(document->root);
    *document = (Document){0};
}

static int by_key(const void *left, const void *right) {
    const Row *a = left;
    const Row *b = right;
    int order = entry_compare(&a->entry, &b->entry);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static void sort_rows(Document *document) {
    if (document->rows.items)
        qsort(document->rows.items, document->rows.count, sizeof(Row), by_key);
}

/* Takes `json` over, also on failure. */
static bool append_row(Document *document, cJSON *json, Error *error) {
    if (!json || !ARRAY_GROW(&document->rows)) {
        cJSON_Delete(json);
        return FAIL_MEMORY(error);
    }
    size_t place = document->rows.count++;
    document->rows.items[place] = (Row){entry_read(json), json, place};
    return true;
}

static int line_of(const char *text, const char *at) {
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

static bool parse_root(Document *document, const char *text, size_t length, Error *error) {
    const char *end = text;
    errno = 0;
    document->root = cJSON_ParseWithLengthOpts(text, length, &end, false);
    if (!document->root && errno == ENOMEM)
        return FAIL_MEMORY(error);
    while (document->root && end < text + length && strchr(" \t\r\n", *end))
        end++;
    if (!document->root || end < text + length)
        return FAIL(error, HONE_FILE_ERROR, "not valid JSON (line %d)", line_of(text, end));
    int64_t format = cJSON_IsObject(document->root) ? entry_number(document->root, "format") : 0;
    if (format > WISDOM_FORMAT)
        return FAIL(error, HONE_FILE_ERROR,
                    "its format %" PRId64 " is newer than this honefft's %d", format,
                    WISDOM_FORMAT);
    if (!format)
        return FAIL(error, HONE_FILE_ERROR, "not a wisdom file: it has no \"format\" number");
    const cJSON *device = cJSON_GetObjectItemCaseSensitive(document->root, "device");
    return (cJSON_IsObject(device) && identity_from_json(device, &document->identity)) ||
           FAIL(error, HONE_FILE_ERROR, "its \"device\" is missing or incomplete");
}

bool document_parse(Document *document, const char *text, size_t length, Error *error) {
    *document = (Document){0};
    if (length > WISDOM_MAX_BYTES)
        return FAIL(error, HONE_FILE_ERROR, "larger than %d bytes", WISDOM_MAX_BYTES);
    if (!parse_root(document, text, length, error))
        return false;
    cJSON *entries = cJSON_DetachItemFromObjectCaseSensitive(document->root, "entries");
    bool ok =
        cJSON_IsArray(entries) || FAIL(error, HONE_FILE_ERROR, "it has no list of \"entries\"");
    while (ok && entries->child)
        ok = append_row(document, cJSON_DetachItemViaPointer(entries, entries->child), error);
    cJSON_Delete(entries);
    sort_rows(document);
    return ok;
}

bool document_read(Document *document, const char *path, Error *error) {
    Text text = {0};
    *document = (Document){0};
    bool ok =
        file_read_text(path, WISDOM_MAX_BYTES, &text, error) &&
        (document_parse(document, text.data, text.length, error) || FAIL_IN(error, "%s", path));
    text_free(&text);
    return ok;
}

static void print_json(const cJSON *json, Text *text) {
    char *printed = cJSON_PrintUnformatted(json);
    text->failed |= !printed;
    text_print(text, "%s", printed ? printed : "");
    cJSON_free(printed);
}

bool document_print(const Document *document, Text *text, Error *error) {
    text_print(text, "{\n");
    for (const cJSON *member = document->root->child; member; member = member->next) {
        text_print(text, "  ");
        print_json(&(cJSON){.type = cJSON_String, .valuestring = member->string}, text);
        text_print(text, ": ");
        print_json(member, text);
        text_print(text, ",\n");
    }
    text_print(text, "  \"entries\": [");
    for (size_t i = 0; i < document->rows.count; i++) {
        text_print(text, "%s\n    ", i ? "," : "");
        print_json(document->rows.items[i].json, text);
    }
    text_print(text, "\n  ]\n}\n");
    if (text->length > WISDOM_MAX_BYTES)
        return FAIL(error, HONE_FILE_ERROR, "wisdom would grow beyond %d bytes", WISDOM_MAX_BYTES);
    return !text->failed || FAIL_MEMORY(error);
}

static size_t seek_among(const Row *rows, size_t count, const Entry *key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (entry_compare(&rows[middle].entry, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static Row *find_among(Row *rows, size_t count, const Entry *key) {
    size_t at = seek_among(rows, count, key);
    return at < count && entry_compare(&rows[at].entry, key) == 0 ? &rows[at] : NULL;
}

size_t document_seek(const Document *document, const Entry *key) {
    return seek_among(document->rows.items, document->rows.count, key);
}

const Row *document_find(const Document *document, const Entry *key) {
    return find_among(document->rows.items, document->rows.count, key);
}

/* Takes `json` over, and puts it in the place of `row`, or at the end. */
static bool set_row(Document *document, Row *row, cJSON *json, Error *error) {
    if (!row || !json)
        return append_row(document, json, error);
    cJSON_Delete(row->json);
    *row = (Row){entry_read(json), json, row->place};
    return true;
}

bool document_put(Document *document, const Entry *entry, Error *error) {
    Row *row = find_among(document->rows.items, document->rows.count, entry);
    cJSON *json = row ? cJSON_Duplicate(row->json, true) : cJSON_CreateObject();
    if (!json || !entry_write(entry, json)) {
        cJSON_Delete(json);
        return FAIL_MEMORY(error);
    }
    bool ok = set_row(document, row, json, error);
    sort_rows(document);
    return ok;
}

static bool is_faster(const Entry *a, const Entry *b) {
    return a->time_ns && a->recipe && (!b->time_ns || !b->recipe || a->time_ns < b->time_ns);
}

bool document_merge(Document *document, const Document *other, MergeRule rule, size_t *taken,
                    Error *error) {
    size_t sorted = document->rows.count;
    bool ok = true;
    for (size_t i = 0; ok && i < other->rows.count; i++) {
        const Row *theirs = &other->rows.items[i];
        bool repeated = i && entry_compare(&theirs->entry, &theirs[-1].entry) == 0;
        Row *ours = find_among(document->rows.items, sorted, &theirs->entry);
        if (!*theirs->entry.problem || repeated ||
            (ours && (rule == MERGE_NEW || !is_faster(&theirs->entry, &ours->entry))))
            continue;
        ok = set_row(document, ours, cJSON_Duplicate(theirs->json, true), error);
        ++*taken;
    }
    sort_rows(document);
    return ok;
}

void document_remove(Document *document, size_t row) {
    Row *rows = document->rows.items;
    cJSON_Delete(rows[row].json);
    memmove(rows + row, rows + row + 1, (--document->rows.count - row) * sizeof *rows);
}
