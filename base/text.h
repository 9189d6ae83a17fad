/* Growing strings, and words and integers as people type them. Nothing here reads the locale. */
#pragma once

#include "base/error.h"

/* Starts as {0}. A failed allocation is remembered in `failed`, to be checked once at the end. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} Text;

/* Lengthens the text by `count` bytes for the caller to fill. NULL without memory. */
char *text_claim(Text *text, size_t count);
void text_append(Text *text, const void *bytes, size_t count);
void text_print(Text *text, const char *format, ...) PRINTF_LIKE(2);
const char *text_string(const Text *text);
void text_free(Text *text);

/* Appends to a fixed buffer, and cuts what does not fit. */
void text_extend(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* Cuts white space and a byte-order mark from the ends of a string, in place. */
char *text_trim(char *string);

/* Lowers ASCII letters in place. */
void text_lower(char *string);

/* The index of `word` in a NULL-terminated list, or -1. */
int text_find(const char *word, const char *const *words);

/* Reads decimal digits and moves the cursor past them. Fails on none, or on overflow. */
bool text_scan_integer(const char **cursor, int64_t *value);

/* Reads a string that is all decimal digits. */
bool text_to_integer(const char *string, int64_t *value);

/* An environment variable, or NULL if it is unset or empty. */
const char *text_setting(const char *name);

/* Continues a 64-bit FNV-1a hash that started at TEXT_HASH_START. */
#define TEXT_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t text_hash(uint64_t hash, const void *bytes, size_t count);
