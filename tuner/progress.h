/* What the tuner shows: a bar on a terminal, a line for each problem, a closing table, a trace. */
#pragma once

#include "tuner/session.h"

typedef struct {
    const char *label; /* names the device where several are tuned at once */
    bool terminal;
    size_t done, total;
    double started, drawn;
    double budget; /* of the current problem */
    double end;    /* of the total budget, or infinity */
    Text table;
    double log_gains;
    int gains;
} Progress;

void progress_start(Progress *progress, const char *label, size_t total, double end);

/* A Watcher, whose context is a Progress. */
void progress_watch(const Session *session, void *context);

/* Reports a finished problem: tuned, or not if there is an `error`. */
void progress_report(Progress *progress, const Session *session, const Error *error);

/* Prints the table of default against tuned times. */
void progress_finish(Progress *progress);

/* Starts a trace file. One that is already a trace is continued, as after an interruption. */
bool progress_start_trace(const char *path, Error *error);

/* Appends a row for each of the session's candidates that was measured or failed. */
void progress_trace(const Session *session, Text *rows);
