/* One entry of a wisdom file. The recipe stays JSON: this part of the library knows no kernels. */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>

/* Its pointers lead into the JSON that it was read from. */
typedef struct {
    /* The key. A limit is 0 unless the entry was tuned as if the device were smaller. */
    const char *problem;
    int64_t max_shared, max_threads;
    const cJSON *recipe;
    int64_t time_ns, default_time_ns;
    int64_t cufft_time_ns;    /* 0 if it was not timed */
    int64_t error_milliunits; /* relative L2 error, in thousandths of the precision's roundoff */
    const char *driver, *compiler;
} Entry;

/* Missing or malformed members read as 0, "" and NULL. */
Entry entry_read(const cJSON *json);

/* Sets an entry's members in an object, and leaves its other members. False without memory. */
bool entry_write(const Entry *entry, cJSON *json);

/* Orders entries by their keys. */
int entry_compare(const Entry *a, const Entry *b);

/* A member that is a whole number from 0 to 10^15, or else 0. */
int64_t entry_number(const cJSON *json, const char *name);
