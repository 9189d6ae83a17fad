#include "wisdom/identity.h"

#include "base/array.h"
#include "wisdom/entry.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FIELD(field)                                                                               \
    { #field, offsetof(Identity, field), sizeof((Identity *)0)->field }

static const struct {
    const char *name;
    size_t at, size; /* a field of 8 bytes is a number */
} fields[] = {FIELD(backend), FIELD(name),        FIELD(architecture),
              FIELD(units),   FIELD(cache_bytes), FIELD(shared_bytes)};

bool identity_equal(const Identity *a, const Identity *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

cJSON *identity_to_json(const Identity *identity) {
    cJSON *json = cJSON_CreateObject();
    for (int i = 0; i < COUNT(fields); i++) {
        const void *field = (const char *)identity + fields[i].at;
        if (!(fields[i].size == sizeof(int64_t)
                  ? cJSON_AddNumberToObject(json, fields[i].name, (double)*(const int64_t *)field)
                  : cJSON_AddStringToObject(json, fields[i].name, field))) {
            cJSON_Delete(json);
            return NULL;
        }
    }
    return json;
}

bool identity_from_json(const cJSON *json, Identity *identity) {
    memset(identity, 0, sizeof *identity);
    for (int i = 0; i < COUNT(fields); i++) {
        void *field = (char *)identity + fields[i].at;
        const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, fields[i].name);
        if (fields[i].size == sizeof(int64_t)
                ? cJSON_GetNumberValue(item) != (double)entry_number(json, fields[i].name)
                : !cJSON_IsString(item))
            return false;
        if (cJSON_IsNumber(item))
            *(int64_t *)field = entry_number(json, fields[i].name);
        else
            snprintf(field, fields[i].size, "%s", item->valuestring);
    }
    return true;
}

void identity_file_name(const Identity *identity, bool distinct, char name[IDENTITY_FILE_NAME]) {
    char words[sizeof identity->backend + sizeof identity->name + 1];
    snprintf(words, sizeof words, "%s %s", identity->backend, identity->name);
    text_lower(words);
    *name = '\0';
    for (const char *at = words; *at;) {
        size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789");
        if (length)
            text_extend(name, IDENTITY_FILE_NAME, "%s%.*s", *name ? "-" : "", (int)length, at);
        at += length ? length : 1;
    }
    if (distinct)
        text_extend(name, IDENTITY_FILE_NAME, "-%016" PRIx64,
                    text_hash(TEXT_HASH_START, identity, sizeof *identity));
    text_extend(name, IDENTITY_FILE_NAME, ".json");
}
