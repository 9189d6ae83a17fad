/* Running gnuplot. */
#pragma once

#include "base/text.h"

/* Appends a string literal in which gnuplot interprets nothing. */
void gnuplot_quote(Text *script, const char *string);

/* Appends the line that picks the format for a file name: .png, .svg or .pdf. */
bool gnuplot_set_terminal(Text *script, const char *path, Error *error);

/* Runs a script and saves what it draws. The file is not touched unless that succeeds. */
bool gnuplot_run(const Text *script, const char *path, Error *error);
