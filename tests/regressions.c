/* tests/suites/regressions.txt, on the device as it is, and with 32 KiB and 256 threads a block.
 *
 *     regressions DEVICE LEAST MOST
 *
 * Checks the problems that have from LEAST to MOST elements. */
#include "cli/problems.h"
#include "tests/cases.h"

int main(int argc, char **argv) {
    enum { LEAST, MOST, NUMBERS };
    int64_t numbers[NUMBERS];
    Sweep sweep;
    if (!sweep_open(&sweep, argc, argv, numbers, NUMBERS, "DEVICE LEAST MOST"))
        return 2;
    Problems problems = {0};
    Error error;
    if (!problems_add_file(&problems, SOURCE_FOLDER "/tests/suites/regressions.txt", &error))
        sweep_count(&sweep, false, &error);
    Limits small = sweep.device.limits;
    small.shared = (int)integer_min(small.shared, 32 << 10);
    small.threads = (int)integer_min(small.threads, 256);
    for (size_t i = 0; i < problems.count; i++) {
        Lattice input = request_lattice(&problems.items[i], SIDE_INPUT);
        if (lattice_size(&input) < numbers[LEAST] || lattice_size(&input) > numbers[MOST])
            continue;
        sweep_check(&sweep, &problems.items[i], &sweep.device.limits, NULL);
        sweep_check(&sweep, &problems.items[i], &small, NULL);
    }
    problems_free(&problems);
    return sweep_close(&sweep);
}
