#include "base/text.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(Text *text, size_t count) {
    if (!array_reserve(&text->data, &text->capacity, text->length + count + 1, 1))
        text->failed = true;
    return !text->failed;
}

char *text_claim(Text *text, size_t count) {
    if (!reserve(text, count))
        return NULL;
    text->length += count;
    text->data[text->length] = '\0';
    return text->data + text->length - count;
}

void text_append(Text *text, const void *bytes, size_t count) {
    char *room = text_claim(text, count);
    if (room && count)
        memcpy(room, bytes, count);
}

void text_print(Text *text, const char *format, ...) {
    size_t needed = 128;
    while (reserve(text, needed)) {
        size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        needed = (size_t)vsnprintf(text->data + text->length, room, format, arguments);
        va_end(arguments);
        if (needed < room) {
            text->length += needed;
            return;
        }
    }
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

void text_extend(char *buffer, size_t size, const char *format, ...) {
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

/* The length of the blank that `string` starts with: ASCII, a no-break space or a mark. */
static size_t blank_length(const char *string) {
    static const char *const blanks[] = {" ", "\t", "\r", "\n", "\xc2\xa0", "\xef\xbb\xbf"};
    for (int i = 0; i < COUNT(blanks); i++)
        if (strncmp(string, blanks[i], strlen(blanks[i])) == 0)
            return strlen(blanks[i]);
    return 0;
}

char *text_trim(char *string) {
    while (blank_length(string))
        string += blank_length(string);
    char *end = string;
    for (char *at = string; *at;) {
        size_t blank = blank_length(at);
        at += blank ? blank : 1;
        if (!blank)
            end = at;
    }
    *end = '\0';
    return string;
}

void text_lower(char *string) {
    for (; *string; string++)
        if (*string >= 'A' && *string <= 'Z')
            *string = (char)(*string - 'A' + 'a');
}

int text_find(const char *word, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

bool text_scan_integer(const char **cursor, int64_t *value) {
    const char *start = *cursor;
    for (*value = 0; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **cursor - '0', value))
            return false;
    return *cursor > start;
}

bool text_to_integer(const char *string, int64_t *value) {
    return text_scan_integer(&string, value) && !*string;
}

const char *text_setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

uint64_t text_hash(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}
