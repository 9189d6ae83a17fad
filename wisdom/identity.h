/* What makes two devices the same model, so that they can share wisdom. */
#pragma once

#include "base/text.h"

#include <cjson/cJSON.h>

/* Its strings are zero-filled, so that it can be hashed and compared as bytes. */
typedef struct {
    char backend[16], name[128], architecture[48];
    int64_t units, cache_bytes, shared_bytes;
} Identity;

bool identity_equal(const Identity *a, const Identity *b);

/* NULL if memory runs out. */
cJSON *identity_to_json(const Identity *identity);
bool identity_from_json(const cJSON *json, Identity *identity);

enum { IDENTITY_FILE_NAME = 192 };

/* As "cuda-nvidia-h100-80gb-hbm3.json". The `distinct` name adds a hash of the whole identity, for
 * a folder in which another device of the same name came first. */
void identity_file_name(const Identity *identity, bool distinct, char name[IDENTITY_FILE_NAME]);
