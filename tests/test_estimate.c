/* The time that the tuner and the benchmark take from their samples. */
#include "tests/support.h"

#include "check/estimate.h"

#include <math.h>

#define ESTIMATE(...) estimate_from((double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})))
#define ASSERT_NEAR(value, wanted) assert_true(fabs((value) - (wanted)) < 1e-9)

TEST(one_sample_moves_two_groups_little) {
    ASSERT_NEAR(ESTIMATE(66, 68, 66, 68, 66, 68, 66, 68, 66).time_us, 66 + 8.0 / 9);
    ASSERT_NEAR(ESTIMATE(66, 68, 66, 68, 66, 68, 66, 68, 68).time_us, 66 + 10.0 / 9);
}

TEST(an_outlier_counts_as_five_percent) {
    ASSERT_NEAR(ESTIMATE(100, 100, 9000, 100, 100).time_us, 101);
    ASSERT_NEAR(ESTIMATE(100, 100, 1, 100, 100).time_us, 99);
}

TEST(wide_scatter_shows_in_the_noise) {
    Estimate wide = ESTIMATE(6, 8, 10, 12, 14);
    ASSERT_NEAR(wide.time_us, 10);
    ASSERT_NEAR(wide.noise_us, sqrt(2));
    ASSERT_NEAR(ESTIMATE(7, 7, 7).noise_us, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_sample_moves_two_groups_little),
                                       cmocka_unit_test(an_outlier_counts_as_five_percent),
                                       cmocka_unit_test(wide_scatter_shows_in_the_noise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
