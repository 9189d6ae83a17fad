/* Problems as text: KIND:SHAPE[:FIELD]... */
#pragma once

#include "engine/plan/request.h"

/* Reads a problem and completes it. Letter case and spaces around the parts do not matter. */
bool spelling_parse(const char *text, Request *request, Error *error);

/* The same, but defaults stay zero, so that they follow the fields that a caller then changes. */
bool spelling_parse_given(const char *text, Request *request, Error *error);

/* Returned by value, so that it can stand in an argument list. */
typedef struct {
    char text[HONE_PROBLEM_TEXT];
} Spelling;

/* The canonical spelling of a complete request, which leaves out every default. */
Spelling spelling_format(const Request *request);

const char *spelling_kind(hone_kind kind);
