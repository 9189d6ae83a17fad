#include "cli/problems.h"

#include "base/array.h"
#include "base/file.h"
#include "cli/presets.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIST_BYTES = 64 << 20 };

static bool add_plain(Problems *problems, const char *text, Error *error) {
    if (problems->count == MAX_PROBLEMS)
        return FAIL(error, HONE_INVALID, "a list may have at most %d problems", MAX_PROBLEMS);
    if (!ARRAY_GROW(problems))
        return FAIL_MEMORY(error);
    bool ok = spelling_parse(text, &problems->items[problems->count], error);
    problems->count += ok;
    return ok;
}

/* Expands the first A..B, and through recursion the others. */
static bool add_ranges(Problems *problems, const char *text, Error *error) {
    const char *dots = strstr(text, "..");
    if (!dots)
        return add_plain(problems, text, error);
    const char *start = dots;
    while (start > text && start[-1] >= '0' && start[-1] <= '9')
        start--;
    const char *cursor = start;
    const char *end = dots + 2;
    int64_t first = 0;
    int64_t last = 0;
    if (!text_scan_integer(&cursor, &first) || !text_scan_integer(&end, &last) || first > last)
        return FAIL(error, HONE_INVALID, "problem '%s': a range is LOW..HIGH, such as 2..4096",
                    text);
    if (last - first >= MAX_PROBLEMS)
        return FAIL(error, HONE_INVALID, "problem '%s': a list may have at most %d problems", text,
                    MAX_PROBLEMS);
    for (int64_t step = 0; step <= last - first; step++) {
        char one[HONE_PROBLEM_TEXT + 1];
        snprintf(one, sizeof one, "%.*s%" PRId64 "%s", (int)(start - text), text, first + step,
                 end);
        if (!add_ranges(problems, one, error))
            return false;
    }
    return true;
}

/* An FFTW real-to-real kind, such as e10. */
static bool translate_kind(const char **cursor, Spelling *kinds) {
    static const char *const codes[] = {"e00", "e10", "e01", "e11", "o00", "o10", "o01", "o11"};
    for (int i = 0; i < COUNT(codes); i++)
        if (strncmp(*cursor, codes[i], 3) == 0) {
            text_extend(kinds->text, sizeof kinds->text, "%s%s", *kinds->text ? "x" : "",
                        spelling_kind((hone_kind)(HONE_DCT1 + i)));
            *cursor += 3;
            return true;
        }
    return false;
}

/* Translates [crk][io][fb]N[xN]...[vN], to which our own fields may be added. */
static bool translate_fftw(const char *text, Spelling *spelling) {
    char flags[4] = "";
    size_t flag_count = strspn(text, "crkiofb");
    if (!flag_count || flag_count > 3)
        return false;
    memcpy(flags, text, flag_count);
    Spelling kinds = {""};
    Spelling shape = {""};
    const char *cursor = text + flag_count - 1;
    int64_t number = 0;
    do {
        cursor++;
        if (!text_scan_integer(&cursor, &number) ||
            (strchr(flags, 'k') && !translate_kind(&cursor, &kinds)))
            return false;
        text_extend(shape.text, sizeof shape.text, "%s%" PRId64, *shape.text ? "x" : "", number);
    } while (*cursor == 'x');
    number = 1;
    if (*cursor == 'v' && (cursor++, !text_scan_integer(&cursor, &number)))
        return false;
    bool backward = strchr(flags, 'b');
    bool complex = !*kinds.text && !strchr(flags, 'r');
    snprintf(spelling->text, sizeof spelling->text, "%s:%s%s%s",
             *kinds.text ? kinds.text
             : complex   ? "c2c"
             : backward  ? "c2r"
                         : "r2c",
             shape.text, complex && backward ? ":inverse" : "",
             strchr(flags, 'i') ? ":inplace" : "");
    if (number != 1)
        text_extend(spelling->text, sizeof spelling->text, ":batch=%" PRId64, number);
    text_extend(spelling->text, sizeof spelling->text, "%s", cursor);
    return !*cursor || *cursor == ':';
}

bool problems_add(Problems *problems, const char *text, Error *error) {
    Spelling lowered;
    Spelling translated;
    if (snprintf(lowered.text, sizeof lowered.text, "%s", text) >= (int)sizeof lowered.text)
        return add_plain(problems, text, error);
    text_lower(lowered.text);
    return add_ranges(problems,
                      translate_fftw(text_trim(lowered.text), &translated) ? translated.text : text,
                      error);
}

/* A line is one problem or, as fftw-wisdom and spreadsheets have it, several with separators. */
static bool add_line(Problems *problems, char *line, Error *error) {
    static const char separators[] = " \t,;\"";
    line[strcspn(line, "#")] = '\0';
    line = text_trim(line);
    size_t known = problems->count;
    if (problems_add(problems, line, error))
        return true;
    problems->count = known;
    if (*line && !line[strcspn(line, separators)])
        return false;
    for (char *word; (word = strsep(&line, separators));)
        if (*word && !problems_add(problems, word, problems->count > known ? error : NULL))
            return false;
    return true;
}

bool problems_add_text(Problems *problems, char *text, const char *name, Error *error) {
    for (int number = 1; *text; number++) {
        char *line = text;
        size_t length = strcspn(line, "\r\n");
        text +=
            length + (line[length] != '\0') + (line[length] == '\r' && line[length + 1] == '\n');
        line[length] = '\0';
        if (!add_line(problems, line, error))
            return FAIL_IN(error, "%s, line %d", name, number);
    }
    return true;
}

bool problems_add_file(Problems *problems, const char *path, Error *error) {
    Text text = {0};
    bool ok = file_read_text(path, MAX_LIST_BYTES, &text, error) &&
              problems_add_text(problems, text.data, path, error);
    text_free(&text);
    return ok;
}

static int by_text(const void *left, const void *right) {
    return strcmp(left, right);
}

static bool drop_repeats(Problems *problems, Error *error) {
    void *seen = NULL;
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < problems->count; i++) {
        Problem problem = problem_normalise(&problems->items[i]);
        char *key = strdup(problem_key(&problem).text);
        char **found = key ? tsearch(key, &seen, by_text) : NULL;
        ok = found || FAIL_MEMORY(error);
        if (found && *found == key)
            problems->items[kept++] = problems->items[i];
        else
            free(key);
    }
    tdestroy(seen, free);
    problems->count = kept;
    return ok;
}

bool problems_collect(Problems *problems, const Options *options, int first, bool distinct,
                      Error *error) {
    if (options->operand_count == first && !options->list_count)
        return FAIL(
            error, HONE_INVALID,
            "name a problem, such as c2c:1024:batch=64, or a list with -f FILE or --preset NAME");
    for (int i = first; i < options->operand_count; i++)
        if (!problems_add(problems, options->operands[i], error))
            return false;
    for (const List *list = options->lists; list < options->lists + options->list_count; list++)
        if (!(list->preset ? presets_add : problems_add_file)(problems, list->name, error))
            return false;
    if (!problems->count)
        fprintf(stderr, "honefft: warning: the list names no problem\n");
    if (distinct && !drop_repeats(problems, error))
        return false;
    problems_keep_shard(problems, options);
    return true;
}

void problems_keep_shard(Problems *problems, const Options *options) {
    size_t kept = 0;
    for (size_t i = (size_t)options->shard; i < problems->count; i += (size_t)options->shards)
        problems->items[kept++] = problems->items[i];
    problems->count = kept;
}

void problems_free(Problems *problems) {
    free(problems->items);
    *problems = (Problems){0};
}

bool problems_one(const char *text, Request *request, Error *error) {
    Problems problems = {0};
    bool ok = problems_add(&problems, text, error) &&
              (problems.count == 1 ||
               FAIL(error, HONE_INVALID, "this command takes one problem, not a range"));
    if (ok)
        *request = *problems.items;
    problems_free(&problems);
    return ok;
}
