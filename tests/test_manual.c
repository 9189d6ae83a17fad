/* The manual's blocks of C run on the mock runtime, and no call in them may fail. */
#include "tests/mock_cuda.h"
#include "tests/support.h"

#include <stdio.h>
#include <stdlib.h>

/* What the blocks take as given. Each may declare its own. */
#pragma GCC diagnostic ignored "-Wshadow"
static cudaStream_t stream;
static hone_queue queue = {.backend = HONE_CUDA};
static hone_plan *plan;
static hone_error error;
static void *grid, *spectrum, *samples, *window, *power;
static int rank, blocks;

static hone_status passes(hone_status status, const hone_error *cause) {
    if (status)
        FAIL_TEST("block %d: %s", blocks + 1, cause->message);
    return status;
}

#define hone_fast_length(...) passes(hone_fast_length(__VA_ARGS__), &error)
#define hone_plan_create(...) passes(hone_plan_create(__VA_ARGS__), &error)
#define hone_plan_execute(...) passes(hone_plan_execute(__VA_ARGS__), &error)
#define hone_problem_parse(...) passes(hone_problem_parse(__VA_ARGS__), &error)
#define hone_wisdom_export(...) passes(hone_wisdom_export(__VA_ARGS__), &error)
#define hone_wisdom_import(...) passes(hone_wisdom_import(__VA_ARGS__), &error)

static void after_block(void) {
    hone_plan_destroy(plan);
    plan = NULL;
    blocks++;
}

TEST(the_blocks_of_c_run) {
    void **buffers[] = {&grid, &spectrum, &samples, &window, &power};
    for (int i = 0; i < COUNT(buffers); i++)
        *buffers[i] = mock_cuda_address();
#include "manual.inc"
    assert_int_equal(blocks,
                     support_count(SHELL(0, "cd $SOURCE; cat README.md docs/*.md"), "```c\n"));
    assert_true(mock_cuda.launches >= 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(the_blocks_of_c_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
