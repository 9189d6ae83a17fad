/* The contents of one wisdom file, in memory. What this version does not understand is kept. */
#pragma once

#include "wisdom/entry.h"
#include "wisdom/identity.h"

enum { WISDOM_FORMAT = 1, WISDOM_MAX_BYTES = 256 << 20 };

typedef struct {
    Entry entry;
    cJSON *json;
    size_t place; /* in the file, which orders entries with equal keys */
} Row;

/* Starts as {0}. Rows are sorted by key. Those that name no problem come first. */
typedef struct {
    cJSON *root; /* without its entries */
    Identity identity;
    struct {
        Row *items;
        size_t count, capacity;
    } rows;
} Document;

bool document_create(Document *document, const Identity *identity, Error *error);
bool document_parse(Document *document, const char *text, size_t length, Error *error);
bool document_read(Document *document, const char *path, Error *error);

/* Appends the document as JSON, one entry to a line. */
bool document_print(const Document *document, Text *text, Error *error);
void document_free(Document *document);

/* The first row whose key is not below this one. */
size_t document_seek(const Document *document, const Entry *key);

/* The row with this key, or NULL. */
const Row *document_find(const Document *document, const Entry *key);

/* Adds an entry, or updates the one with its key. */
bool document_put(Document *document, const Entry *entry, Error *error);

typedef enum { MERGE_NEW, MERGE_NEW_OR_FASTER } MergeRule;

/* Takes over entries of `other`, and adds their number to `taken`. */
bool document_merge(Document *document, const Document *other, MergeRule rule, size_t *taken,
                    Error *error);

void document_remove(Document *document, size_t row);
