/* The cost model ranks pairs of recipes as an H200 did. */
#include "tests/support.h"

#include "engine/plan/cost.h"

#define RECIPE(axis, rest)                                                                         \
    "{'axes':[{" axis "}],'overlap':'yes','uploads':[{'stages':'0,0','twiddles':'computed',"       \
    "'prefetch':'yes'," rest "}]}"
#define STAGED(axis, rest) RECIPE(axis, "'stage_output':'yes'," rest)

static Lowered lowered;

static double cost_of(const char *problem, const char *recipe) {
    Request request = support_request("%s", problem);
    Limits limits = support_device("interpreter:0").limits;
    limits.bandwidth = 4814000; /* the H200's */
    Error error;
    ASSERT_OK(support_lower(&lowered, &request, recipe, &limits, &error));
    return cost_lowered(&lowered, &limits);
}

/* 67 against 81 us. Only the first of the slower block's two warps has butterflies. */
TEST(an_idle_warp_can_leave_schedulers_idle) {
    const char *problem = "c2c:196:batch=85598";
    assert_true(cost_of(problem, STAGED("'factors':'14*14'", "'lines':4,'threads':64")) <
                cost_of(problem, STAGED("'factors':'14*14'", "'lines':2,'threads':64")));
}

/* 72 against 76 us. The slower one stores runs of 96 bytes into lines of 392. */
TEST(odd_lines_split_the_sectors_of_even_runs) {
    const char *problem = "r2c:96:batch=349525";
    assert_true(
        cost_of(problem, STAGED("'factors':'12*8','real':'callback','tail':1",
                                "'lines':32,'threads':288,'resident':6")) <
        cost_of(problem, RECIPE("'factors':'12*8','real':'callback'", "'lines':8,'threads':96")));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_idle_warp_can_leave_schedulers_idle),
                                       cmocka_unit_test(odd_lines_split_the_sectors_of_even_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
