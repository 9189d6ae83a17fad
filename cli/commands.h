/* The commands. Each leaves the cause of a failure in `error`, whose status gives
 * the exit status. */
#pragma once

#include "cli/problems.h"
#include "engine/plan/recipe.h"

typedef bool Command(const Options *options, Error *error);

Command command_devices, command_tune, command_explain, command_check, command_run, command_bench,
    command_plot, command_wisdom;

/* The whole program, on these drivers. Returns the exit status. */
int commands_main(int argc, char **argv, const Driver *const *drivers);

/* The algorithms of a request's transformed axes, in its own order, as "radix
 * x rader". (explain.c) */
void explain_algorithms(const Request *request, const Recipe *recipe, Text *text);

/* Tells the user of wisdom that could not be used. */
void commands_warn(const char *trouble);
