/* Every kind at many lengths, under the heuristic's recipes.
 *
 *     lengths DEVICE LAST SAMPLES LONGEST
 *
 * Checks each length from 1 to LAST, and for each kind SAMPLES seeded ones up to LONGEST. */
#include "tests/cases.h"

#include <math.h>

/* Precision, placement and direction follow from the length as a seed. */
static void check_length(Sweep *sweep, hone_kind kind, int64_t n) {
    Random random = {(uint64_t)n * 16 + kind};
    Request given = {.kind = kind, .rank = 1, .length = {n}, .batch = integer_cover(1024, n)};
    given.precision = random_chance(&random, 0.5) ? HONE_F64 : HONE_F32;
    given.inplace = random_chance(&random, 0.3);
    given.inverse = kind == HONE_C2C && random_chance(&random, 0.5);
    Request request;
    if (request_complete(&given, &request, NULL)) /* all but a dct1 of one point */
        sweep_check(sweep, &request, &sweep->device.limits, NULL);
}

int main(int argc, char **argv) {
    enum { LAST, SAMPLES, LONGEST, NUMBERS };
    int64_t numbers[NUMBERS];
    Sweep sweep;
    if (!sweep_open(&sweep, argc, argv, numbers, NUMBERS, "DEVICE LAST SAMPLES LONGEST"))
        return 2;
    Random random = {1};
    for (hone_kind kind = HONE_C2C; kind <= HONE_DST4; kind++) {
        for (int64_t n = 1; n <= numbers[LAST]; n++)
            check_length(&sweep, kind, n);
        double least = (double)numbers[LAST] + 1;
        for (int64_t i = 0; i < numbers[SAMPLES]; i++) {
            double share = ((double)i + random_unit(&random)) / (double)numbers[SAMPLES];
            check_length(&sweep, kind,
                         (int64_t)(least * pow((double)numbers[LONGEST] / least, share)));
        }
    }
    return sweep_close(&sweep);
}
