/* The command line. */
#pragma once

#include "engine/driver/driver.h"

typedef enum {
    OPTION_DEVICE,
    OPTION_WISDOM,
    OPTION_NO_WISDOM,
    OPTION_MAX_SHARED,
    OPTION_MAX_THREADS,
    OPTION_MAX_WORKSPACE,
    OPTION_FILE,
    OPTION_PRESET,
    OPTION_SHARD,
    OPTION_BUDGET,
    OPTION_TOTAL_BUDGET,
    OPTION_FORCE,
    OPTION_TRACE,
    OPTION_JSON,
    OPTION_SOURCE,
    OPTION_RANDOM_RECIPES,
    OPTION_SEED,
    OPTION_CSV,
    OPTION_AGAINST,
    OPTION_BASELINE,
    OPTION_SPECTRUM,
    OPTION_KIND,
    OPTION_OUTPUT,
    OPTION_HELP,
    OPTIONS
} Option;

#define WITH(name) (1U << OPTION_##name)

enum { MAX_LISTS = 64 };

typedef struct {
    const char *name;
    bool preset; /* else it is a file */
} List;

typedef struct {
    const Driver *const *drivers;
    const char *value[OPTIONS]; /* as given; "" for a switch, NULL if absent */
    hone_options plan;
    char wisdom[4096]; /* every --wisdom, separated by ':' */
    int list_count;
    List lists[MAX_LISTS];
    int64_t shard, shards;
    double budget, total_budget;
    int64_t random_recipes, seed;
    int operand_count;
    char **operands;
} Options;

/* Parses the arguments after a command's name. `allowed` is a set of WITH bits. */
bool options_parse(Options *options, int argc, char **argv, unsigned allowed, Error *error);

void options_print_help(unsigned allowed);

/* Opens the device that --device names. */
bool options_open_device(const Options *options, Device *device, Error *error);
