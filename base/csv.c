#include "base/csv.h"

#include "base/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_CSV_BYTES = 256 << 20 };

void csv_put(Text *text, const char *field, char end) {
    bool quoted = field[strcspn(field, ",;\"\r\n")];
    text_print(text, "%s%s", quoted ? "\"" : "", *field && strchr("=+-@\t\r", *field) ? "'" : "");
    for (; *field; field++)
        text_print(text, *field == '"' ? "\"%c" : "%c", *field);
    text_print(text, "%s%c", quoted ? "\"" : "", end);
}

bool csv_save(const Text *text, const char *path, Error *error) {
    return !path || ((!text->failed || FAIL_MEMORY(error)) &&
                     file_replace(path, text->data, text->length, error));
}

/* Unquotes one field in place, and returns the character that ended it. */
static char read_field(Csv *csv) {
    char *from = csv->next + strspn(csv->next, " ");
    char *field = from;
    char *to = from;
    bool quoted = *from == '"';
    for (from += quoted;
         *from && (quoted || (*from != csv->separator && *from != '\n' && *from != '\r')); from++) {
        if (quoted && *from == '"' && from[1] != '"') {
            quoted = false;
            continue;
        }
        from += quoted && *from == '"';
        csv->next_line += *from == '\n';
        *to++ = *from;
    }
    char end = *from;
    csv->next = from + (end != '\0') + (end == '\r' && from[1] == '\n');
    *to = '\0';
    if (csv->count < CSV_MAX_COLUMNS)
        csv->fields[csv->count++] = text_trim(field);
    return end;
}

bool csv_next(Csv *csv) {
    while (*csv->next) {
        csv->count = 0;
        csv->line = ++csv->next_line;
        while (read_field(csv) == csv->separator)
            continue;
        for (int i = 0; i < csv->count && **csv->fields != '#'; i++)
            if (*csv->fields[i])
                return true;
    }
    return false;
}

bool csv_open(Csv *csv, const char *path, const char *anchor, Error *error) {
    *csv = (Csv){.path = path};
    Text original = {0};
    bool ok = file_read_text(path, MAX_CSV_BYTES, &original, error);
    bool found = false;
    for (const char *separator = ",;\t|"; ok && !found && *separator; separator++) {
        csv->contents.length = 0;
        text_append(&csv->contents, original.data, original.length);
        ok = !csv->contents.failed || FAIL_MEMORY(error);
        csv->next = csv->contents.data;
        csv->separator = *separator;
        csv->next_line = 0;
        while (ok && !found && csv_next(csv))
            found = csv->count > 1 && csv_column(csv, anchor) >= 0;
    }
    text_free(&original);
    return ok && (found || FAIL(error, HONE_FILE_ERROR, "%s has no header row with the column '%s'",
                                path, anchor));
}

void csv_close(Csv *csv) {
    text_free(&csv->contents);
}

int csv_column(const Csv *csv, const char *name) {
    for (int i = 0; i < csv->count; i++)
        if (strcasecmp(csv->fields[i], name) == 0)
            return i;
    return -1;
}

const char *csv_text(const Csv *csv, int column) {
    return column < csv->count ? csv->fields[column] : "";
}

/* A comma is a decimal mark, unless exactly three digits follow it: that could be a thousand. */
bool csv_number(const Csv *csv, int column, double *value, Error *error) {
    const char *field = csv_text(csv, column);
    char copy[64];
    snprintf(copy, sizeof copy, "%s", field);
    char *comma = strchr(copy, ',');
    if (comma && strspn(comma + 1, "0123456789") == 3 && !comma[4])
        return FAIL(
            error, HONE_FILE_ERROR,
            "%s, line %d: '%s' is ambiguous; save numbers with a decimal point and no grouping",
            csv->path, csv->line, field);
    if (comma)
        *comma = '.';
    char *end = NULL;
    *value = strtod(copy, &end);
    return (end > copy && !*end && isfinite(*value)) ||
           FAIL(error, HONE_FILE_ERROR, "%s, line %d: '%s' is not a number", csv->path, csv->line,
                field);
}
