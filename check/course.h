/* A course is a trial that many recipes run: it keeps the input on the device, and the whole output
 * of one recipe that passed the host's checks, to compare the others with. */
#pragma once

#include "check/difference.h"
#include "check/estimate.h"

typedef struct {
    Trial trial;
    void *pristine; /* the input */
    void *golden;   /* the output */
    Tally scale;    /* of the right values */
    Difference *difference;
    int repeats; /* executions in one timed sample */
} Course;

/* Draws the input, with all processors. `course` must be closed whatever the result. */
bool course_open(Course *course, const Device *device, const Request *request, Scope scope,
                 Difference *difference, Error *error);
void course_close(Course *course);

/* Enqueues a fresh copy of the input. */
bool course_restore(const Course *course, Error *error);

/* Runs an executable and checks it on the host. With `keep`, its output becomes the one that others
 * are compared with. */
bool course_check(Course *course, const Executable *executable, bool keep, Accuracy *accuracy,
                  Error *error);

/* Runs an executable, and compares its whole output, gaps and guard zones included,
 * and its input. */
bool course_compare(Course *course, const Executable *executable, Accuracy *accuracy, Error *error);

/* Microseconds for one execution of `work`, from one sample on fresh input. */
bool course_time(const Course *course, Work *work, void *context, double *microseconds,
                 Error *error);

/* The median of a few samples, or a long first one alone if it is above `cutoff`. */
bool course_time_median(const Course *course, Work *work, void *context, double cutoff,
                        double *microseconds, Error *error);

typedef struct {
    Work *work; /* NULL: it sits out */
    void *context;
    Estimate estimate;
    double samples[ESTIMATE_MAX_SAMPLES];
} Entrant;

/* Times the entrants interleaved, after a warm-up: for `rounds`, and on until `seconds` are spent.
 */
bool course_race(const Course *course, Entrant *entrants, int count, int rounds, double seconds,
                 Error *error);

typedef struct {
    Course *course;
    const Executable *executable;
} Runner;

/* A Work that runs an executable. Its context is a Runner. */
bool course_execute(void *context, Error *error);

/* The yardstick: a Work that copies as many bytes as the transform moves. Its context
 * is a Course. */
bool course_copy(void *context, Error *error);
