/* Which recipe a plan takes: the first exact entry in any wisdom, else the nearest similar one,
 * else the heuristic's. */
#pragma once

#include "engine/driver/driver.h"
#include "engine/plan/lower.h"
#include "wisdom/folder.h"

typedef struct {
    hone_origin origin;
    char reason[1024];
    char trouble[512]; /* the first file or entry that could not be used, if any */
    char compiler[64]; /* that the recipe was validated with */
} Decision;

/* The device's limits as the options lower them. */
bool decision_limits(const Device *device, const hone_options *options, Limits *limits,
                     Error *error);

/* The key of a problem's entry under these limits. Its `problem` points into `key`. */
Entry decision_key(const Device *device, const Limits *limits, const Spelling *key);

/* Leaves the chosen recipe in `lowered`. With no `folders`, that is the heuristic's. */
bool decision_make(const Problem *problem, const Device *device, const Limits *limits,
                   const Folders *folders, Decision *decision, Lowered *lowered, Error *error);

/* The same, but leaves no recipe where it would be the heuristic's. */
bool decision_find(const Problem *problem, const Device *device, const Limits *limits,
                   const Folders *folders, Decision *decision, Lowered *lowered, Error *error);

/* Reads and lowers an entry's recipe. */
bool decision_lower_entry(const Entry *entry, const Problem *problem, const Limits *limits,
                          Lowered *lowered, Error *error);

typedef struct {
    int64_t time_ns, cufft_ns; /* 0 if unknown */
} Stored;

/* The times of the first exact entry. */
bool decision_stored(const Problem *problem, const Device *device, const Limits *limits,
                     const Folders *folders, Stored *stored, Error *error);

/* Refuses a request whose buffers the device cannot hold, before any time is spent on it. */
bool decision_check_size(const Device *device, const Request *request, Error *error);

/* These write only where HONEFFT_MISSES and HONEFFT_LOG ask for it. The last does both for a plan.
 */
bool decision_note_miss(const Request *request, Error *error);
void decision_log(const char *subject, const char *verdict, const char *reason);
void decision_record(Decision *decision, const Request *request, bool with_wisdom);

const char *decision_origin_name(hone_origin origin);
