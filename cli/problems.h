/* Lists of problems: with ranges, from files, and in the size syntax of fftw-wisdom. */
#pragma once

#include "cli/options.h"
#include "engine/plan/problem.h"

enum { MAX_PROBLEMS = 200000 };

/* Starts as {0}. */
typedef struct {
    Request *items;
    size_t count, capacity;
} Problems;

/* Adds what one word stands for. */
bool problems_add(Problems *problems, const char *text, Error *error);

/* These add a list. The first cuts its text up. */
bool problems_add_text(Problems *problems, char *text, const char *name, Error *error);
bool problems_add_file(Problems *problems, const char *path, Error *error);

/* The operands from `first` on, and the lists; then only this shard's. With `distinct`, problems
 * that share a wisdom key count once. */
bool problems_collect(Problems *problems, const Options *options, int first, bool distinct,
                      Error *error);
void problems_keep_shard(Problems *problems, const Options *options);
void problems_free(Problems *problems);

/* The same for a command that takes exactly one. */
bool problems_one(const char *text, Request *request, Error *error);
