/* Running gnuplot. */
#pragma once

#include "base/text.h"

/* Appends a string literal in which gnuplot interprets nothing. */
void gnuplot_quote(Text *script, const char *string);

/* Appends the line that picks a format. False unless the extension is .png, .svg or .pdf. */
bool gnuplot_set_terminal(Text *script, const char *extension);

/* Runs a script, and appends what it draws. */
bool gnuplot_run(const Text *script, Text *picture, Error *error);
