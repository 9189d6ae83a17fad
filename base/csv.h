/* CSV files: written plainly, and read as spreadsheets save them. */
#pragma once

#include "base/text.h"

/* Appends a text field and then `end`. It is quoted where it must be, and never reads
 * as a formula. */
void csv_put(Text *text, const char *field, char end);

/* Writes the text to a file, if there is a path. */
bool csv_save(const Text *text, const char *path, Error *error);

enum { CSV_MAX_COLUMNS = 256 };

typedef struct {
    Text contents;
    const char *path;
    char *next;
    char separator;
    int line; /* of the current row */
    int next_line;
    int count;
    char *fields[CSV_MAX_COLUMNS]; /* of the current row, trimmed */
} Csv;

/* Reads up to the header, which is the first row that has the column `anchor`, and finds the
 * separator from it. `csv` must be closed whatever the result. */
bool csv_open(Csv *csv, const char *path, const char *anchor, Error *error);
void csv_close(Csv *csv);

/* A column of the current row by its name in any letter case, or -1. */
int csv_column(const Csv *csv, const char *name);

/* Moves to the next row that is not empty. False at the end. */
bool csv_next(Csv *csv);

/* "" if the row is too short. */
const char *csv_text(const Csv *csv, int column);
bool csv_number(const Csv *csv, int column, double *value, Error *error);
