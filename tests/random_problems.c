/* The property test: random problems, layouts, device limits and recipes, on any device.
 *
 *     random_problems DEVICE FIRST_SEED COUNT POINTS
 *
 * Each case follows from its seed alone. One in four takes the heuristic's recipe, and one in
 * five has callbacks. */
#include "tests/cases.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    enum { FIRST_SEED, SEEDS, POINTS, NUMBERS };
    int64_t numbers[NUMBERS];
    Sweep sweep;
    if (!sweep_open(&sweep, argc, argv, numbers, NUMBERS, "DEVICE FIRST_SEED COUNT POINTS"))
        return 2;
    for (int64_t seed = numbers[FIRST_SEED]; seed < numbers[FIRST_SEED] + numbers[SEEDS]; seed++) {
        Random random = {(uint64_t)seed * 7919};
        Request request = cases_random_request(&random, numbers[POINTS], sweep.device.limits.f64);
        Limits limits = cases_random_limits(&random, &sweep.device);
        Callbacks callbacks;
        sweep.callbacks = seed % 5 == 3 ? &callbacks : NULL;
        if (sweep.callbacks)
            callbacks_draw(&callbacks, &request, &random);
        if (!sweep_check(&sweep, &request, &limits, seed % 4 ? &random : NULL))
            printf("  seed %" PRId64 "\n", seed);
    }
    return sweep_close(&sweep);
}
