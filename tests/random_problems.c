/* The property test: random problems, layouts, device limits and recipes, on any device.
 *
 *     random_problems DEVICE FIRST_SEED COUNT POINTS
 *
 * Each case follows from its seed alone. One in four takes the heuristic's recipe. */
#include "tests/cases.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int64_t first = 0;
    int64_t count = 0;
    int64_t points = 0;
    Device device;
    Error error = {.message = "usage: random_problems DEVICE FIRST_SEED COUNT POINTS"};
    if (argc != 5 || !text_to_integer(argv[2], &first) || !text_to_integer(argv[3], &count) ||
        !text_to_integer(argv[4], &points) ||
        !device_find(&device, cases_drivers(), argv[1], &error) ||
        !device.driver->open(&device, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    Difference difference = {0};
    int64_t failed = 0;
    for (int64_t seed = first; seed < first + count; seed++) {
        Random random = {(uint64_t)seed * 7919};
        Request request = cases_random_request(&random, points, device.limits.f64);
        Limits limits = cases_random_limits(&random, &device);
        if (!cases_check(&device, &request, &limits, seed % 4 ? &random : NULL, &difference,
                         &error)) {
            printf("seed %" PRId64 ": %s\n", seed, error.message);
            failed++;
        }
    }
    difference_free(&difference);
    device.driver->close(&device);
    printf("%" PRId64 " passed, %" PRId64 " failed\n", count - failed, failed);
    return failed != 0;
}
