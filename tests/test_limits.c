/* Planning within limits: workspace, small devices, launch sizes, and the width of indices. */
#include "tests/support.h"

#include "engine/plan/propose.h"

#include <string.h>

static Lowered lowered;

static bool lower_default(const Request *request, const Limits *limits, Error *error) {
    Problem problem = problem_normalise(request);
    Recipe recipe;
    return propose_default(&problem, limits, NULL, &recipe, &lowered, error);
}

/* The workspace over the larger side's bytes. */
static double workspace_share(const char *text) {
    Device device = support_device("interpreter:0");
    Request request = support_request("%s", text);
    Error error;
    ASSERT_OK(lower_default(&request, &device.limits, &error));
    return (double)lowered.workspace_bytes /
           (double)integer_max(problem_bytes(&lowered.problem, SIDE_INPUT),
                               problem_bytes(&lowered.problem, SIDE_OUTPUT));
}

TEST(workspace_is_as_promised) {
    static const struct {
        const char *problem;
        double most;
    } cases[] = {
        {"c2c:4099:inplace", 0},
        {"c2r:100x100", 0},
        {"dct1:1000:batch=9", 0},
        {"c2c:16777216", 0},
        {"c2c:1000000:f64", 0},
        {"c2c:40000x300", 0},
        {"c2c:300x200x100", 0},
        {"c2c:512x512x512:inplace", 0},
        {"c2c:263x263:inplace", 0},
        {"r2c:400x400x400:inplace", 0},
        {"c2r:2988x2988:inplace", 0},
        {"dct2:808x808:inplace", 0},
        {"c2c:1048576:inplace", 1},
        {"c2r:512x512x512", 1},
        {"r2c:1048576", 1},
        {"r2c:1594323:inplace", 1},
        {"c2c:16384x16384:inplace", 0},
        {"dct2:1048576", 1},
        {"dct1:1048577", 1.01},
        {"c2c:1000003", 2.2},
        {"r2c:1000003", 4.2},
        {"c2c:1048576:batch=512:inplace", 0.07},
    };
    for (int i = 0; i < COUNT(cases); i++)
        if (workspace_share(cases[i].problem) > cases[i].most)
            FAIL_TEST("%s takes %gx", cases[i].problem, workspace_share(cases[i].problem));
}

TEST(a_cap_works_through_the_batch_or_is_refused) {
    Device device = support_device("interpreter:0");
    Request request = support_request("c2c:4096:batch=7:inplace");
    Limits limits = device.limits;
    limits.shared = 4096;
    limits.workspace = 80000;
    Difference difference = {0};
    Error error;
    ASSERT_OK(lower_default(&request, &limits, &error));
    assert_in_range(lowered.workspace_bytes, 1, 80000);
    assert_int_equal(lowered.part_count, 2);
    ASSERT_OK(cases_check(&device, &request, &limits, NULL, NULL, &difference, &error));
    limits.workspace = 1000;
    assert_false(lower_default(&request, &limits, &error));
    ASSERT_HAS(error.message, "and the cap is 1000");
}

TEST(a_device_without_f64_refuses_it) {
    Device device = support_device("interpreter:1");
    Request request = support_request("c2c:64:f64");
    Error error;
    assert_false(lower_default(&request, &device.limits, &error));
    assert_int_equal(error.status, HONE_UNSUPPORTED);
    ASSERT_HAS(error.message, "no double precision");
}

TEST(launches_stay_within_the_grid) {
    Device device = support_device("interpreter:0");
    Request request = support_request("c2c:4:batch=17179869184");
    device.limits.launch_threads = UINT32_MAX;
    Error error;
    ASSERT_OK(lower_default(&request, &device.limits, &error));
    const Upload *upload = lowered.parts->program.uploads;
    assert_true(tile_blocks(upload) * upload->recipe.threads <= UINT32_MAX);
}

static bool has_wide_indices(const char *text) {
    Device device = support_device("interpreter:0");
    Request request = support_request("%s", text);
    Text source = {0};
    Error error;
    ASSERT_OK(lower_default(&request, &device.limits, &error) &&
              image_source(&(Subject){&device, &lowered, 0, 0}, &source, &error));
    bool wide = strstr(source.data, "(long long)");
    text_free(&source);
    return wide;
}

TEST(only_large_problems_have_wide_indices) {
    assert_false(has_wide_indices("c2c:1024:batch=1048575"));
    assert_true(has_wide_indices("c2c:1024:batch=1048577"));
    assert_true(has_wide_indices("r2c:800:batch=5524996"));
    assert_true(has_wide_indices("c2c:8:batch=2:idist=4294967296"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workspace_is_as_promised),
        cmocka_unit_test(a_cap_works_through_the_batch_or_is_refused),
        cmocka_unit_test(a_device_without_f64_refuses_it),
        cmocka_unit_test(launches_stay_within_the_grid),
        cmocka_unit_test(only_large_problems_have_wide_indices)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
