/* The library as a guest of a CUDA program, on the mock runtime. */
#include "tests/mock_cuda.h"
#include "tests/support.h"

#include <stdlib.h>

/* On the mock it has two kernels, tables and a workspace. */
#define PROBLEM "c2c:4096:inplace"

static hone_status plan_on(int device, const char *text, const hone_options *options,
                           hone_plan **plan, Error *error) {
    hone_problem problem;
    hone_status status = hone_problem_parse(text, &problem, error);
    mock_cuda.wanted = device;
    return status ? status
                  : hone_plan_create(plan, &problem,
                                     (hone_queue){HONE_CUDA, mock_cuda_address(), device}, options,
                                     error);
}

static hone_status execute(const hone_plan *plan, Error *error) {
    return hone_plan_execute(plan, &(hone_buffers){.input = {mock_cuda_address(), 0}}, error);
}

/* On device 1, from a thread whose current device is 0. */
static hone_status cycle(Error *error) {
    hone_plan *plan = NULL;
    hone_status status = plan_on(1, PROBLEM, NULL, &plan, error);
    if (!status && hone_plan_describe(plan).origin != HONE_ORIGIN_WISDOM)
        error_set(error, status = HONE_WRONG_RESULT, "%s", hone_plan_describe(plan).reason);
    status = status ? status : execute(plan, error);
    hone_plan_destroy(plan);
    return status;
}

static int set_up(void **state) {
    int failed = scratch_enter(state);
    mock_cuda = (MockCuda){0};
    mock_cuda_tune(PROBLEM, 0);
    return failed;
}

TEST(the_current_device_stays_as_it_was) {
    hone_plan *plan = NULL;
    Error error;
    ASSERT_OK(!cycle(&error));
    assert_int_equal(mock_cuda.launches, 2);
    mock_cuda.launch_status = cudaErrorLaunchOutOfResources;
    assert_int_equal(cycle(&error), HONE_DEVICE_ERROR);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
    assert_int_equal(plan_on(2, PROBLEM, NULL, &plan, &error), HONE_DEVICE_ERROR);
    assert_int_equal(mock_cuda.device, 0);
    assert_int_equal(mock_cuda.strays, 0);
}

TEST(execution_only_launches_on_the_callers_stream) {
    hone_queue queue = {HONE_CUDA, mock_cuda_address(), 0};
    hone_plan *plan = NULL;
    Error error;
    ASSERT_OK(!plan_on(0, PROBLEM, NULL, &plan, &error) &&
              !hone_plan_set_queue(plan, queue, &error));
    long before = scarcity.made + scarcity.waits;
    ASSERT_OK(!execute(plan, &error));
    mock_cuda.capturing = true;
    ASSERT_OK(!execute(plan, &error));
    assert_int_equal(scarcity.made + scarcity.waits, before);
    assert_ptr_equal(mock_cuda.stream, queue.handle);
    assert_int_equal(mock_cuda.launches, 4);
    assert_int_equal(mock_cuda.overlapping, 2); /* none in the graph */
    queue.device = 1;
    assert_int_equal(hone_plan_set_queue(plan, queue, &error), HONE_INVALID);
    hone_plan_destroy(plan);
}

static void compile_and_fail(void) {
    hone_plan *plan = NULL;
    Error error;
    assert_int_equal(plan_on(0, "c2c:8", &(hone_options){.load.source = "?"}, &plan, &error),
                     HONE_INVALID);
    ASSERT_HAS(error.message, "load callback(1): error");
    ASSERT_OK(!plan_on(0, "dct2:8:inplace", NULL, &plan, &error) && !execute(plan, &error));
    hone_plan_destroy(plan);
}

TEST(compiling_leaves_the_process_alone) {
    support_assert_quiet(compile_and_fail);
}

TEST(each_failed_allocation_is_survived) {
    assert_in_range(scarcity_sweep(cycle), 50, 1000);
    assert_int_equal(mock_cuda.device + mock_cuda.strays, 0);
}

TEST(ten_thousand_cycles_leak_nothing) {
    Error error;
    ASSERT_OK(!cycle(&error));
    long live = scarcity.live;
    for (int i = 0; i < 10000; i++)
        ASSERT_OK(!cycle(&error));
    assert_int_equal(scarcity.live, live);
}

/* Returns the plan if all went well. */
static void *work(void *plan) {
    hone_buffers buffers = {.input = {mock_cuda_address(), 0},
                            .workspace = {mock_cuda_address(), 0}};
    hone_queue queue = {HONE_CUDA, mock_cuda_address(), 0};
    hone_plan *own = NULL;
    size_t length = 0;
    Error error;
    bool ok = !plan_on(0, "r2c:6", NULL, &own, &error);
    hone_plan_destroy(own);
    for (int i = 0; ok && i < 20; i++) {
        char *text = NULL;
        ok = !cycle(&error) && !hone_plan_execute_on(plan, queue, &buffers, &error) &&
             !hone_wisdom_export(queue, NULL, &text, &length, &error) &&
             !hone_wisdom_import(text, length, &error);
        free(text);
        if (i % 3 == 0)
            hone_wisdom_forget();
    }
    return ok ? plan : NULL;
}

TEST(threads_plan_and_execute_at_once) {
    hone_plan *plan = NULL;
    Error error;
    setenv("HONEFFT_MISSES", "misses", 1);
    setenv("HONEFFT_CACHE", "cache", 1);
    ASSERT_OK(!plan_on(0, PROBLEM, NULL, &plan, &error));
    support_in_threads(work, plan);
    hone_plan_destroy(plan);
    assert_string_equal(SHELL(0, "cat misses"), "r2c:6\n");
}

#define ON_MOCK(test) cmocka_unit_test_setup_teardown(test, set_up, scratch_leave)

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(compiling_leaves_the_process_alone),
                                       ON_MOCK(the_current_device_stays_as_it_was),
                                       ON_MOCK(execution_only_launches_on_the_callers_stream),
                                       ON_MOCK(each_failed_allocation_is_survived),
                                       ON_MOCK(ten_thousand_cycles_leak_nothing),
                                       ON_MOCK(threads_plan_and_execute_at_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
