/* The drop-in's handles, between the mock cuFFT and the mock runtime. */
#include "dropin/handles.h"
#include "dropin/shape.h"
#include "tests/mock_cuda.h"
#include "tests/support.h"

#include <dlfcn.h>
#include <stdlib.h>

#define CUFFT(call) assert_int_equal(call, CUFFT_SUCCESS)

/* What an execution returns. */
enum { OURS = CUFFT_SUCCESS, THEIRS = CUFFT_NOT_IMPLEMENTED };

enum { THEIR_AREA = 100, OUR_AREA = 4096 * 8 };

static void *one, *other;

static int set_up(void **state) {
    mock_cuda = (MockCuda){0};
    one = mock_cuda_address();
    other = mock_cuda_address();
    return scratch_enter(state);
}

static void assert_shape(Request shape, bool inplace, const char *wanted) {
    Request request;
    shape.inplace = inplace;
    assert_string_equal(
        request_complete(&shape, &request, NULL) ? spelling_format(&request).text : "", wanted);
}

TEST(layouts_become_problems) {
    int n[] = {4, 6, 10};
    assert_shape(shape_basic(1, n, CUFFT_Z2Z, 3), false, "c2c:4:f64:batch=3");
    assert_shape(shape_basic(3, n, CUFFT_R2C, 1), true, "r2c:4x6x10:inplace");
    /* Without the two arrays, strides and distances count for nothing. */
    assert_shape(shape_many(2, n, NULL, 7, 0, NULL, 9, 1, CUFFT_C2R, 5), false, "c2r:4x6:batch=5");
    assert_shape(
        shape_many(3, n, (int[]){0, 7, 12}, 2, 700, (int[]){99, 6, 6}, 1, 144, CUFFT_D2Z, 2), false,
        "r2c:4x6x10:f64:batch=2:istride=168x24x2:idist=700");
    assert_shape(shape_many(1, n, n, 8, 1, n, 1, 4, CUFFT_C2C, 8), false,
                 "c2c:4:batch=8:istride=8:idist=1");
    assert_shape(shape_many(1, n, n, 1, 0, n, 1, 0, CUFFT_C2C, 1), true, "c2c:4:inplace");
    assert_shape(shape_typed(1, (long long[]){8}, (Embedding){.type = CUDA_R_16F},
                             (Embedding){.type = CUDA_C_16F}, 1),
                 false, "r2c:8:f16");
}

TEST(doubtful_layouts_are_left_to_cufft) {
    int n[] = {4, 6, 2, 2};
    const Request shapes[] = {shape_many(1, n, n, 2, 8, NULL, 1, 4, CUFFT_C2C, 2),
                              shape_many(1, n, n, 0, 4, n, 1, 4, CUFFT_C2C, 2),
                              shape_many(1, n, n, 1, 0, n, 1, 4, CUFFT_C2C, 2),
                              shape_many(1, n, n, 1, 4, n, 1, 3, CUFFT_C2C, 2),
                              shape_many(2, n, (int[]){4, 0}, 1, 24, n, 1, 24, CUFFT_C2C, 1),
                              shape_basic(4, n, CUFFT_C2C, 1),
                              shape_basic(1, n, CUFFT_C2C, 0),
                              shape_basic(1, n, (cufftType)0, 1),
                              shape_typed(1, (long long[]){8}, (Embedding){.type = CUDA_C_16BF},
                                          (Embedding){.type = CUDA_C_16BF}, 1)};
    for (int i = 0; i < COUNT(shapes); i++)
        assert_shape(shapes[i], false, "");
}

/* Preloaded, before the program has loaded any cuFFT. */
TEST(without_cufft_a_call_fails) {
    cufftHandle plan = 0;
    assert_int_equal(cufftCreate(&plan), CUFFT_SETUP_FAILED);
    assert_non_null(dlopen(MOCK_CUFFT, RTLD_NOW | RTLD_LOCAL));
    assert_string_equal(
        SHELL(0, "nm -Dj --defined-only '%s/libhonefft_cufft.so' | grep -vc ^cufft || :",
              BUILD_FOLDER),
        "0\n");
}

TEST(each_variant_goes_its_own_way) {
    mock_cuda_tune("c2c:12", 2);
    mock_cuda_tune("c2c:12:inverse:inplace", 0);
    mock_cuda_tune("c2c:12:inverse", 0.9);
    setenv("HONEFFT_MISSES", "misses", 1);
    cufftHandle plan = 0;
    CUFFT(cufftPlan1d(&plan, 12, CUFFT_C2C, 1));
    CUFFT(cufftSetStream(plan, other));
    long before = scarcity.made + scarcity.waits;
    assert_int_equal(cufftXtExec(plan, one, other, CUFFT_FORWARD), OURS);
    assert_int_equal(cufftXtExec(plan, one, one, CUFFT_INVERSE), OURS);
    assert_int_equal(cufftXtExec(plan, one, other, CUFFT_INVERSE), THEIRS);
    assert_int_equal(scarcity.made + scarcity.waits, before);
    assert_ptr_equal(mock_cuda.stream, other);
    SHELL(0, "test ! -e misses");
    assert_int_equal(cufftXtExec(plan, one, one, CUFFT_FORWARD), THEIRS);
    assert_string_equal(SHELL(0, "cat misses"), "c2c:12:inplace\n");
    assert_int_equal(mock_cuda.launches, 2);
    before = scarcity.waits;
    CUFFT(cufftDestroy(plan));
    assert_int_equal(scarcity.waits, before + 1);

    /* The handle comes back for a problem that has only a similar entry. */
    CUFFT(cufftPlan1d(&plan, 12, CUFFT_C2C, 2));
    assert_int_equal(cufftXtExec(plan, one, other, CUFFT_FORWARD), THEIRS);
    CUFFT(cufftDestroy(plan));
}

TEST(wrong_calls_get_cuffts_status) {
    mock_cuda_tune("r2c:12", 2);
    mock_cuda_tune("c2c:12", 2);
    cufftHandle plans[2] = {0};
    assert_int_equal(cufftPlan1d(plans, -1, CUFFT_R2C, 1), CUFFT_INVALID_SIZE);
    assert_int_equal(cufftDestroy(40), CUFFT_INVALID_PLAN);
    CUFFT(cufftPlan1d(&plans[0], 12, CUFFT_R2C, 1));
    CUFFT(cufftPlan1d(&plans[1], 12, CUFFT_C2C, 1));
    assert_int_equal(cufftExecD2Z(plans[0], one, other), THEIRS);
    assert_int_equal(cufftExecR2C(plans[0], NULL, other), THEIRS);
    assert_int_equal(cufftExecR2C(plans[0], (cufftReal *)one + 1, other), THEIRS);
    assert_int_equal(cufftExecR2C(40, one, other), THEIRS);
    assert_int_equal(cufftXtExec(plans[1], one, other, 0), THEIRS);
    assert_int_equal(mock_cuda.launches, 0);
    assert_int_equal(cufftExecR2C(plans[0], one, other), OURS);
    assert_int_equal(cufftXtExec(plans[0], one, other, CUFFT_INVERSE), OURS);
    mock_cuda.launch_status = cudaErrorLaunchFailure;
    assert_int_equal(cufftExecR2C(plans[0], one, other), CUFFT_EXEC_FAILED);
    CUFFT(cufftDestroy(plans[0]));
    CUFFT(cufftDestroy(plans[1]));
}

TEST(every_size_covers_the_largest_variant) {
    mock_cuda_tune("c2c:4096:inplace", 2);
    cufftHandle plan = 0;
    size_t sizes[5] = {0};
    CUFFT(cufftCreate(&plan));
    CUFFT(cufftSetAutoAllocation(plan, 0));
    CUFFT(cufftEstimate1d(4096, CUFFT_C2C, 1, &sizes[0]));
    CUFFT(cufftGetSize1d(plan, 4096, CUFFT_C2C, 1, &sizes[1]));
    CUFFT(cufftMakePlan1d(plan, 4096, CUFFT_C2C, 1, &sizes[2]));
    CUFFT(cufftGetSize(plan, &sizes[3]));
    CUFFT(cufftEstimate1d(4096, CUFFT_Z2Z, 1, &sizes[4]));
    assert_memory_equal(sizes, ((size_t[]){OUR_AREA, OUR_AREA, OUR_AREA, OUR_AREA, THEIR_AREA}),
                        sizeof sizes);
    assert_int_equal(cufftXtExec(plan, one, one, CUFFT_FORWARD), THEIRS);
    CUFFT(cufftSetWorkArea(plan, other));
    assert_int_equal(cufftXtExec(plan, one, one, CUFFT_FORWARD), OURS);
    CUFFT(cufftDestroy(plan));

    /* A caller's area takes the place of an automatic one. */
    CUFFT(cufftPlan1d(&plan, 4096, CUFFT_C2C, 1));
    assert_int_equal(cufftXtExec(plan, one, one, CUFFT_FORWARD), OURS);
    long live = scarcity.live;
    CUFFT(cufftSetWorkArea(plan, other));
    assert_int_equal(scarcity.live, live - 1);
    assert_ptr_equal(handles_find(plan)->area, other);
    CUFFT(cufftDestroy(plan));
}

TEST(callbacks_and_several_gpus_are_cuffts_alone) {
    mock_cuda_tune("c2c:4096:inplace", 2);
    cufftHandle plan = 0;
    size_t size = 0;
    CUFFT(cufftCreate(&plan));
    CUFFT(cufftXtSetGPUs(plan, 2, (int[]){0, 1}));
    CUFFT(cufftGetSize1d(plan, 4096, CUFFT_C2C, 1, &size));
    assert_int_equal(size, THEIR_AREA);
    CUFFT(cufftMakePlan1d(plan, 4096, CUFFT_C2C, 1, &size));
    assert_int_equal(size, THEIR_AREA);
    assert_int_equal(cufftXtExec(plan, one, one, CUFFT_FORWARD), THEIRS);
    CUFFT(cufftDestroy(plan));

    CUFFT(cufftPlan1d(&plan, 4096, CUFFT_C2C, 1));
    CUFFT(cufftXtSetCallback(plan, &one, CUFFT_CB_LD_COMPLEX, NULL));
    assert_int_equal(cufftXtExec(plan, one, one, CUFFT_FORWARD), THEIRS);
    CUFFT(cufftDestroy(plan));
}

/* Where cuFFT had to run, that counts as the want of memory. */
static hone_status cycle(Error *error) {
    cufftHandle plan = 0;
    if (cufftPlan1d(&plan, 4099, CUFFT_C2C, 1))
        return HONE_DEVICE_ERROR;
    cufftResult result = cufftXtExec(plan, one, one, CUFFT_FORWARD);
    error_set(error, HONE_OK, "the execution returned %d", result);
    return cufftDestroy(plan) || (result && (int)result != THEIRS) ? HONE_DEVICE_ERROR
           : result                                                ? HONE_NO_MEMORY
                                                                   : HONE_OK;
}

TEST(without_memory_cufft_runs) {
    mock_cuda_tune("c2c:4099:inplace", 2);
    assert_in_range(scarcity_sweep(cycle), 10, 1000);
}

static void *work(void *token) {
    Error error;
    for (int i = 0; i < 30; i++)
        if (cycle(&error))
            return NULL;
    return token;
}

TEST(threads_have_their_own_handles) {
    mock_cuda_tune("c2c:4099:inplace", 2);
    support_in_threads(work, one);
}

#define ON_MOCKS(test) cmocka_unit_test_setup_teardown(test, set_up, scratch_leave)

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(layouts_become_problems),
                                       cmocka_unit_test(doubtful_layouts_are_left_to_cufft),
                                       ON_MOCKS(without_cufft_a_call_fails),
                                       ON_MOCKS(each_variant_goes_its_own_way),
                                       ON_MOCKS(wrong_calls_get_cuffts_status),
                                       ON_MOCKS(every_size_covers_the_largest_variant),
                                       ON_MOCKS(callbacks_and_several_gpus_are_cuffts_alone),
                                       ON_MOCKS(without_memory_cufft_runs),
                                       ON_MOCKS(threads_have_their_own_handles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
