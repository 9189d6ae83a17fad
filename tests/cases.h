/* Seeded random problems, and running one problem on a device. */
#pragma once

#include "tests/callbacks.h"

/* The drivers of the build, after the interpreter. */
const Driver *const *cases_drivers(void);

/* A complete request of any kind, rank, layout and precision, of up to about `points` values. */
Request cases_random_request(Random *random, int64_t points, bool f64);

/* The device's limits, or at random smaller ones. */
Limits cases_random_limits(Random *random, const Device *device);

/* Checks a request as it was lowered. `callbacks` may be NULL. A failure's message names the
 * problem, the limits and the recipe. */
bool cases_check_lowered(const Device *device, const Request *request, const Lowered *lowered,
                         const Callbacks *callbacks, Difference *difference, Error *error);

/* The same under the heuristic's recipe, or under a random one. */
bool cases_check(const Device *device, const Request *request, const Limits *limits, Random *random,
                 const Callbacks *callbacks, Difference *difference, Error *error);

/* A program that checks many cases on one device, and prints the failures. */
typedef struct {
    Device device;
    Difference difference;
    const Callbacks *callbacks; /* for the next case, or NULL */
    int passed, failed;
} Sweep;

/* Reads the arguments, which are a device and `count` numbers, or prints why it cannot. */
bool sweep_open(Sweep *sweep, int argc, char **argv, int64_t *numbers, int count,
                const char *usage);

/* Counts a case, and prints its error if it failed. */
bool sweep_count(Sweep *sweep, bool ok, const Error *error);
bool sweep_check(Sweep *sweep, const Request *request, const Limits *limits, Random *random);

/* Returns the exit status. To have checked nothing is a failure. */
int sweep_close(Sweep *sweep);
