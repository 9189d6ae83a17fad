/* The public header, as a program with its own OpenCL context uses it. */
#include "tests/support.h"

#include <CL/cl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FLOATS = 2048 };

static Device device;
static hone_queue queue;
static cl_mem memory[3];

static int open_device(void **state __attribute__((unused))) {
    device = support_device("opencl:0");
    queue = (hone_queue){.backend = HONE_OPENCL, .handle = device.queue};
    for (int i = 0; i < 3; i++)
        memory[i] = clCreateBuffer(device.context, 0, FLOATS * sizeof(float), NULL, NULL);
    return 0;
}

static hone_plan *plan_for(const char *text, const hone_options *options) {
    hone_problem problem;
    hone_plan *plan = NULL;
    hone_error error;
    ASSERT_OK(!hone_problem_parse(text, &problem, &error) &&
              !hone_plan_create(&plan, &problem, queue, options, &error));
    return plan;
}

/* A complex impulse at place 1 of the data that begins `start` floats into the first buffer. */
static void send_impulse(size_t start) {
    float numbers[FLOATS] = {0};
    numbers[start + 2] = 1;
    assert_int_equal(clEnqueueWriteBuffer(device.queue, memory[0], CL_TRUE, 0, sizeof numbers,
                                          numbers, 0, NULL, NULL),
                     0);
    clFinish(device.queue);
}

static void assert_roots(cl_command_queue reader, hone_buffer buffer, int n) {
    float roots[FLOATS / 2][2];
    assert_int_equal(clEnqueueReadBuffer(reader, buffer.memory, CL_TRUE, buffer.offset,
                                         (size_t)n * sizeof *roots, roots, 0, NULL, NULL),
                     0);
    for (int k = 0; k < n; k++)
        assert_true(hypot((double)roots[k][0] - cos(2 * M_PI * k / n),
                          (double)roots[k][1] + sin(2 * M_PI * k / n)) < 1e-6);
}

static void assert_refused(const hone_plan *plan, hone_buffers buffers, const char *cause) {
    hone_error error;
    assert_int_equal(hone_plan_execute(plan, &buffers, &error), HONE_INVALID);
    ASSERT_HAS(error.message, cause);
}

TEST(problems_come_as_structs_or_text) {
    hone_problem problem = {.kind = HONE_R2C, .rank = 2, .length = {3, 10}, .batch = 2};
    char text[HONE_PROBLEM_TEXT];
    size_t bytes[2];
    hone_error error;
    ASSERT_OK(!hone_problem_format(&problem, text, &error) &&
              !hone_problem_bytes(&problem, bytes, bytes + 1, &error));
    assert_string_equal(text, "r2c:3x10:batch=2");
    assert_int_equal(bytes[0], 240);
    assert_int_equal(bytes[1], 288);
    problem.rank = 9;
    assert_int_equal(hone_problem_format(&problem, text, NULL), HONE_INVALID);
    assert_int_equal(hone_problem_parse(NULL, &problem, &error), HONE_INVALID);
}

TEST(buffers_have_offsets_and_are_checked) {
    hone_plan *plan = plan_for("c2c:12", NULL);
    hone_buffers buffers = {.input = {memory[0], 40}, .output = {memory[0], 800}};
    send_impulse(10);
    assert_int_equal(hone_plan_execute(plan, &buffers, NULL), HONE_OK);
    assert_roots(device.queue, buffers.output, 12);
    assert_refused(plan, (hone_buffers){.input = {memory[0], 0}}, "output buffer is missing");
    assert_refused(plan, (hone_buffers){.input = {memory[0], 4}, .output = {memory[1], 0}},
                   "misaligned");
    assert_refused(plan, (hone_buffers){.input = {memory[0], 0}, .output = {memory[0], 0}},
                   "out of place");
    assert_refused(plan, (hone_buffers){.input = {memory[0], 0}, .output = {memory[0], 88}},
                   "overlap");
    assert_refused(plan, (hone_buffers){.input = {memory[0], 0}, .output = {memory[1], 8160}},
                   "has 32 bytes, and needs 96");
    hone_plan_destroy(plan);
}

TEST(a_workspace_belongs_to_one_queue) {
    hone_plan *plan =
        plan_for("c2c:512:inplace", &(hone_options){.max_shared = 2048, .max_threads = 4});
    hone_queue other = {HONE_OPENCL, clCreateCommandQueue(device.context, device.handle, 0, NULL),
                        0};
    hone_buffers buffers = {.input = {memory[0], 0}};
    hone_error error;
    assert_int_equal(hone_plan_describe(plan).workspace_bytes, 4096);
    assert_refused(plan, (hone_buffers){.input = {memory[0], 0}, .output = {memory[1], 0}},
                   "in place");
    assert_int_equal(hone_plan_execute_on(plan, other, &buffers, &error), HONE_INVALID);
    ASSERT_HAS(error.message, "bring a workspace");

    buffers.workspace.memory = memory[2];
    send_impulse(0);
    ASSERT_OK(!hone_plan_execute_on(plan, other, &buffers, &error));
    assert_roots(other.handle, buffers.input, 512);

    buffers.workspace.memory = NULL;
    send_impulse(0);
    ASSERT_OK(!hone_plan_set_queue(plan, other, &error) &&
              !hone_plan_execute(plan, &buffers, &error));
    assert_roots(other.handle, buffers.input, 512);
    hone_plan_destroy(plan);

    plan =
        plan_for("c2c:512:inplace",
                 &(hone_options){.max_shared = 2048, .max_threads = 4, .caller_workspace = true});
    assert_refused(plan, buffers, "workspace buffer is missing");
    hone_plan_destroy(plan);
    clReleaseCommandQueue(other.handle);
}

TEST(a_plan_that_cannot_be_made_says_why) {
    hone_problem problem = {.rank = 1, .length = {INT64_C(1) << 39}};
    hone_plan *plan = NULL;
    hone_error error;
    assert_int_equal(hone_plan_create(&plan, &problem, queue, NULL, &error), HONE_NO_MEMORY);
    ASSERT_HAS(error.message, "exceeds");
    assert_null(plan);
    assert_int_equal(hone_plan_create(&plan, &problem, (hone_queue){0}, NULL, &error),
                     HONE_INVALID);
}

TEST(wisdom_travels_through_memory) {
    SHELL(0, "$PROGRAM tune c2c:12 --device opencl:0 --budget 1ms --wisdom tuned");
    char *text = NULL;
    size_t length = 0;
    hone_error error;
    ASSERT_OK(
        !hone_wisdom_export(queue, &(hone_options){.wisdom = "tuned"}, &text, &length, &error));
    assert_int_equal(hone_wisdom_import(text, length / 2, &error), HONE_FILE_ERROR);
    ASSERT_OK(!hone_wisdom_import(text, length, &error));
    free(text);
    for (int forgotten = 0; forgotten < 2; forgotten++) {
        hone_plan *plan = plan_for("c2c:12:norm=none", NULL);
        assert_int_equal(hone_plan_describe(plan).origin,
                         forgotten ? HONE_ORIGIN_DEFAULT : HONE_ORIGIN_WISDOM);
        hone_plan_destroy(plan);
        hone_wisdom_forget();
    }
    hone_plan *plan = plan_for("c2c:12", &(hone_options){.wisdom = "tuned"});
    hone_buffers buffers = {.input = {memory[0], 0}, .output = {memory[1], 0}};
    ASSERT_HAS(hone_plan_describe(plan).reason, "kernels compiled: 0");
    send_impulse(0);
    ASSERT_OK(!hone_plan_execute(plan, &buffers, &error));
    assert_roots(device.queue, buffers.output, 12);
    hone_plan_destroy(plan);

    /* The entry serves a plan with a callback too, but its kernel does not. */
    plan = plan_for("c2c:12", &(hone_options){.wisdom = "tuned", .store.source = "re = 0;"});
    assert_int_equal(hone_plan_describe(plan).origin, HONE_ORIGIN_WISDOM);
    ASSERT_HAS(hone_plan_describe(plan).reason, "kernels compiled: 1");
    hone_plan_destroy(plan);
}

/* The samples are bytes, and the window is 0 but at place 1. */
TEST(a_raw_callback_reads_another_type) {
    const signed char samples[12] = {7, -2, 100, [11] = -128};
    const float window[12] = {0, -0.5F};
    hone_plan *plan = plan_for(
        "c2c:12",
        &(hone_options){
            .load = {"re = ((GLOBAL const signed char *)input)[offset] * data[i0];", .raw = true}});
    hone_buffers buffers = {
        .input = {memory[0], 3}, .output = {memory[1], 0}, .load_data = {memory[2], 8}};
    clEnqueueWriteBuffer(device.queue, memory[0], CL_TRUE, 3, sizeof samples, samples, 0, NULL,
                         NULL);
    clEnqueueWriteBuffer(device.queue, memory[2], CL_TRUE, 8, sizeof window, window, 0, NULL, NULL);
    assert_int_equal(hone_plan_execute(plan, &buffers, NULL), HONE_OK);
    assert_roots(device.queue, buffers.output, 12);
    hone_plan_destroy(plan);
}

TEST(a_callback_that_cannot_work_says_why) {
    static char long_source[HONE_MAX_CALLBACK + 2];
    memset(long_source, ' ', HONE_MAX_CALLBACK + 1);
    const struct {
        hone_options options;
        const char *cause;
    } cases[] = {{{.store.source = "re *= 2;\nim = gain;"}, "store callback:2:"},
                 {{.load.source = "data[0] = re;"}, "load callback:1:"},
                 {{.load.source = long_source}, "more than 65536 characters"},
                 {{.load = {"re = 0;", .raw = true}}, "out of place"}};
    for (int i = 0; i < COUNT(cases); i++) {
        hone_problem problem = {.rank = 1, .length = {4}, .inplace = true};
        hone_plan *plan = NULL;
        hone_error error;
        assert_int_equal(hone_plan_create(&plan, &problem, queue, &cases[i].options, &error),
                         HONE_INVALID);
        ASSERT_HAS(error.message, cases[i].cause);
    }
}

TEST(the_fast_length_comes_for_a_queue) {
    hone_problem problem = {.rank = 1, .length = {8191}, .batch = 100};
    int64_t length = 0;
    assert_int_equal(hone_fast_length(&problem, 0, queue, NULL, &length, NULL), HONE_OK);
    assert_int_equal(length, 8192);
    assert_int_equal(hone_fast_length(&problem, 1, queue, NULL, &length, NULL), HONE_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(problems_come_as_structs_or_text),
                                       IN_SCRATCH(buffers_have_offsets_and_are_checked),
                                       IN_SCRATCH(a_workspace_belongs_to_one_queue),
                                       IN_SCRATCH(a_plan_that_cannot_be_made_says_why),
                                       IN_SCRATCH(wisdom_travels_through_memory),
                                       IN_SCRATCH(a_raw_callback_reads_another_type),
                                       IN_SCRATCH(a_callback_that_cannot_work_says_why),
                                       IN_SCRATCH(the_fast_length_comes_for_a_queue)};
    return cmocka_run_group_tests(tests, open_device, NULL);
}
