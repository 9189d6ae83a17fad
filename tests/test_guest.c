/* The library as a guest of an OpenCL program. */
#include "engine/plan/propose.h"
#include "tests/scarcity.h"
#include "tests/support.h"

#include <CL/cl.h>
#include <stdlib.h>

enum { POINTS = 256 };

static Device device;
static hone_queue queue;

/* With these options it has two kernels, tables and a workspace. */
static const hone_problem problem = {.rank = 1, .length = {POINTS}, .inplace = true};
static const hone_options small = {.max_shared = 1024, .max_threads = 2};

/* Transforms an impulse of the given height at place 0, on a queue and buffers of its own. */
static bool transforms(const hone_plan *plan, float height) {
    float numbers[2 * POINTS] = {height};
    cl_command_queue own = clCreateCommandQueue(device.context, device.handle, 0, NULL);
    hone_buffers buffers = {
        .input.memory =
            clCreateBuffer(device.context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL),
        .workspace.memory = clCreateBuffer(device.context, 0, sizeof numbers, NULL, NULL)};
    bool ok = !hone_plan_execute_on(plan, (hone_queue){HONE_OPENCL, own, 0}, &buffers, NULL) &&
              !clEnqueueReadBuffer(own, buffers.input.memory, CL_TRUE, 0, sizeof numbers, numbers,
                                   0, NULL, NULL);
    for (int i = 0; i < 2 * POINTS; i++)
        ok &= numbers[i] == (i % 2 ? 0 : height);
    clReleaseMemObject(buffers.input.memory);
    clReleaseMemObject(buffers.workspace.memory);
    clReleaseCommandQueue(own);
    return ok;
}

static hone_plan *make_plan(void) {
    hone_plan *plan = NULL;
    Error error;
    ASSERT_OK(!hone_plan_create(&plan, &problem, queue, &small, &error));
    return plan;
}

/* PoCL sets signal handlers of its own, the first time that it compiles and runs. */
static int open_device(void **state __attribute__((unused))) {
    device = support_device("opencl:0");
    queue = (hone_queue){.backend = HONE_OPENCL, .handle = device.queue};
    hone_plan *plan = make_plan();
    bool ok = transforms(plan, 1);
    hone_plan_destroy(plan);
    return !ok;
}

static void succeed_and_fail(void) {
    hone_plan *plan = make_plan();
    assert_true(transforms(plan, 2));
    assert_int_equal(hone_plan_execute(plan, &(hone_buffers){0}, NULL), HONE_INVALID);
    assert_int_equal(hone_wisdom_import("{", 1, NULL), HONE_FILE_ERROR);
    hone_plan_destroy(plan);
}

TEST(the_process_is_left_alone) {
    char path[PATH_MAX];
    folder_path("bad", &device.identity, false, path);
    SHELL(0, "mkdir bad && echo '[' >'%s'", path);
    setenv("HONEFFT_WISDOM", "bad", 1);
    support_assert_quiet(succeed_and_fail);
}

TEST(the_library_has_only_its_own_names_and_cannot_end_the_process) {
    const char *names = SHELL(0,
                              "cd '%s'; (nm -gj --defined-only libhonefft.a; "
                              "nm -Dj --defined-only libhonefft.so) | grep -v '^$\\|:$\\|^__'",
                              BUILD_FOLDER);
    assert_int_equal(support_count(names, "hone_plan_create\n"), 2);
    assert_int_equal(support_count(names, "\nhone_") + 1, support_count(names, "\n"));
    SHELL(1,
          "nm -uj '%s/libhonefft.a' | grep -Ex '_*(abort|exit|assert_fail|raise|signal|sigaction|"
          "setlocale|uselocale|setenv|chdir|fork|printf|puts|perror|stdout)(_chk)?'",
          BUILD_FOLDER);
}

TEST(execution_neither_allocates_nor_waits) {
    hone_plan *plan = make_plan();
    cl_mem memory = clCreateBuffer(device.context, 0, sizeof(float) * 2 * POINTS, NULL, NULL);
    /* Nothing in the queue can finish before this event, so a wait would never end. */
    cl_event gate = clCreateUserEvent(device.context, NULL);
    clEnqueueBarrierWithWaitList(device.queue, 1, &gate, NULL);
    long before = scarcity.made + scarcity.waits;
    assert_int_equal(hone_plan_execute(plan, &(hone_buffers){.input = {memory, 0}}, NULL), HONE_OK);
    assert_int_equal(scarcity.made + scarcity.waits, before);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(device.queue);
    clReleaseEvent(gate);
    clReleaseMemObject(memory);
    hone_plan_destroy(plan);
}

static hone_status plan_afresh(Error *error) {
    hone_problem awkward = {.kind = HONE_R2C, .rank = 1, .length = {37}, .batch = 2};
    hone_plan *plan = NULL;
    hone_status status = hone_plan_create(&plan, &awkward, queue, NULL, error);
    hone_plan_destroy(plan);
    return status;
}

static hone_status use_wisdom(Error *error) {
    char *text = NULL;
    size_t length = 0;
    int64_t fast = 0;
    hone_status status = hone_wisdom_export(queue, NULL, &text, &length, error);
    status = status ? status : hone_wisdom_import(text, length, error);
    free(text);
    return status ? status
                  : hone_fast_length(&(hone_problem){.rank = 1, .length = {3}}, 0, queue, NULL,
                                     &fast, error);
}

static Lowered lowered;

static hone_status generate(Error *error) {
    Text source = {0};
    bool ok = true;
    for (Subject subject = {&device, &lowered, 0, -1}; ok && subject_next(&subject);)
        ok = image_source(&subject, &source, error);
    text_free(&source);
    return ok ? HONE_OK : error->status;
}

TEST(the_generator_survives_each_failed_allocation) {
    for (uint64_t seed = 0; seed < 25; seed++) {
        Random random = {seed};
        Request request = cases_random_request(&random, 200, true);
        Problem drawn = problem_normalise(&request);
        Recipe recipe;
        Error error;
        ASSERT_OK(propose_random(&drawn, &device.limits, &random, &recipe, &lowered, &error));
        assert_true(scarcity_sweep(generate) > 5);
    }
}

TEST(each_failed_allocation_is_survived) {
    assert_in_range(scarcity_sweep(plan_afresh), 15, 1000);
    SHELL(0, "$PROGRAM tune c2c:4 --device opencl:0 --budget 1ms");
    assert_in_range(scarcity_sweep(use_wisdom), 50, 1000);
}

static cl_uint references(cl_context context) {
    cl_uint count = 0;
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

/* Each program, kernel and buffer holds on to its context. */
TEST(a_plan_gives_back_its_opencl_objects) {
    Device fresh = support_device("opencl:0");
    hone_plan *plan = NULL;
    cl_uint before = references(fresh.context);
    assert_int_equal(
        hone_plan_create(&plan, &problem, (hone_queue){HONE_OPENCL, fresh.queue, 0}, &small, NULL),
        HONE_OK);
    assert_true(references(fresh.context) > before + 3);
    hone_plan_destroy(plan);
    assert_int_equal(references(fresh.context), before);
    fresh.driver->close(&fresh);
}

/* Returns the plan if all went well. */
static void *work(void *plan) {
    static atomic_int height;
    hone_plan *own = NULL;
    bool ok = !hone_plan_create(&own, &problem, queue, &small, NULL);
    for (int i = 0; ok && i < 50; i++)
        ok = transforms(i % 5 ? plan : own, (float)++height);
    hone_plan_destroy(own);
    return ok ? plan : NULL;
}

TEST(threads_plan_and_share_a_plan) {
    hone_plan *plan = make_plan();
    support_in_threads(work, plan);
    hone_plan_destroy(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_process_is_left_alone),
        IN_SCRATCH(the_library_has_only_its_own_names_and_cannot_end_the_process),
        IN_SCRATCH(execution_neither_allocates_nor_waits),
        IN_SCRATCH(each_failed_allocation_is_survived),
        IN_SCRATCH(the_generator_survives_each_failed_allocation),
        IN_SCRATCH(a_plan_gives_back_its_opencl_objects),
        IN_SCRATCH(threads_plan_and_share_a_plan)};
    return cmocka_run_group_tests(tests, open_device, NULL);
}
