#include "wisdom/entry.h"

#include <string.h>

int64_t entry_number(const cJSON *json, const char *name) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, name);
    bool valid = cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble < 1e15;
    return valid ? (int64_t)item->valuedouble : 0;
}

static const char *string_of(const cJSON *json, const char *name) {
    const char *string = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, name));
    return string ? string : "";
}

Entry entry_read(const cJSON *json) {
    json = cJSON_IsObject(json) ? json : NULL;
    return (Entry){
        .problem = string_of(json, "problem"),
        .max_shared = entry_number(json, "max_shared"),
        .max_threads = entry_number(json, "max_threads"),
        .recipe = cJSON_GetObjectItemCaseSensitive(json, "recipe"),
        .time_ns = entry_number(json, "time_ns"),
        .default_time_ns = entry_number(json, "default_time_ns"),
        .cufft_time_ns = entry_number(json, "cufft_time_ns"),
        .error_milliunits = entry_number(json, "error_milliunits"),
        .driver = string_of(json, "driver"),
        .compiler = string_of(json, "compiler"),
    };
}

static bool set(cJSON *json, const char *name, cJSON *value) {
    if (cJSON_GetObjectItemCaseSensitive(json, name)
            ? cJSON_ReplaceItemInObjectCaseSensitive(json, name, value)
            : cJSON_AddItemToObject(json, name, value))
        return true;
    cJSON_Delete(value);
    return false;
}

static bool set_number(cJSON *json, const char *name, int64_t value) {
    return set(json, name, cJSON_CreateNumber((double)value));
}

static bool set_optional(cJSON *json, const char *name, int64_t value) {
    if (!value)
        cJSON_DeleteItemFromObjectCaseSensitive(json, name);
    return !value || set_number(json, name, value);
}

bool entry_write(const Entry *entry, cJSON *json) {
    return set(json, "problem", cJSON_CreateString(entry->problem)) &&
           set_optional(json, "max_shared", entry->max_shared) &&
           set_optional(json, "max_threads", entry->max_threads) &&
           set_number(json, "time_ns", entry->time_ns) &&
           set_number(json, "default_time_ns", entry->default_time_ns) &&
           set_optional(json, "cufft_time_ns", entry->cufft_time_ns) &&
           set_number(json, "error_milliunits", entry->error_milliunits) &&
           set(json, "driver", cJSON_CreateString(entry->driver)) &&
           set(json, "compiler", cJSON_CreateString(entry->compiler)) &&
           set(json, "recipe", cJSON_Duplicate(entry->recipe, true));
}

int entry_compare(const Entry *a, const Entry *b) {
    int order = strcmp(a->problem, b->problem);
    if (order)
        return order;
    if (a->max_shared != b->max_shared)
        return a->max_shared < b->max_shared ? -1 : 1;
    return (a->max_threads > b->max_threads) - (a->max_threads < b->max_threads);
}
