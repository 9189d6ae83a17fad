/* The host reference, which every other test trusts, against FFTW and the definitions. */
#include "tests/support.h"

#include "engine/verify/expected.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 1 << 15 };

static double input[ROOM];
static double output[ROOM];

static void transform_with_fftw(const Request *request) {
    static const fftw_r2r_kind r2r[] = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                                        FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
    static double copy[ROOM];
    int n[HONE_MAX_RANK];
    fftw_r2r_kind kinds[HONE_MAX_RANK];
    for (int i = 0; i < request->rank; i++) {
        n[i] = (int)request->length[i];
        kinds[i] = r2r[request->kind == HONE_PER_AXIS ? request->axis_kind[i] - HONE_DCT1 : 0];
    }
    void *from = memcpy(copy, input, sizeof copy);
    void *to = output;
    int rank = request->rank;
    fftw_plan plan =
        request->kind == HONE_C2C
            ? fftw_plan_dft(rank, n, from, to, request->inverse ? 1 : -1, FFTW_ESTIMATE)
        : request->kind == HONE_R2C ? fftw_plan_dft_r2c(rank, n, from, to, FFTW_ESTIMATE)
        : request->kind == HONE_C2R ? fftw_plan_dft_c2r(rank, n, from, to, FFTW_ESTIMATE)
                                    : fftw_plan_r2r(rank, n, from, to, kinds, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
}

/* The error of `output`, as the transform of `input`. */
static double error_of_output(const Request *request) {
    Expected expected;
    Tally tally = {0};
    Error error;
    ASSERT_OK(expected_compute(&expected, request, (HostSide){(char *)input, 0},
                               (Scope){.effort = EFFORT_THOROUGH, .threads = 1}, &(Random){1},
                               &error));
    assert_true(expected.whole);
    expected_compare(&expected, request, (HostSide){(char *)output, 0}, &tally);
    expected_free(&expected);
    return accuracy_of(&tally).l2;
}

static void compare_with_fftw(Request request) {
    Random random = {5};
    for (int i = 0; i < ROOM; i++)
        input[i] = random_unit(&random) - 0.5;
    transform_with_fftw(&request);
    if (!(error_of_output(&request) < 2e-15))
        FAIL_TEST("%s: %g", spelling_format(&request).text, error_of_output(&request));
}

TEST(every_kind_agrees_with_fftw) {
    static const char *const shapes[] = {"2",   "3",    "4",   "5",   "7",     "16",     "30",
                                         "101", "1000", "6x5", "5x6", "4x3x7", "2x3x2x4"};
    for (int i = 0; i < COUNT(shapes); i++) {
        for (hone_kind kind = HONE_C2C; kind <= HONE_DST4; kind++)
            compare_with_fftw(support_request("%s:%s:f64", spelling_kind(kind), shapes[i]));
        compare_with_fftw(support_request("c2c:%s:f64:inverse", shapes[i]));
    }
    compare_with_fftw(support_request("dct1xdst4xdct3:5x6x7:f64"));
    compare_with_fftw(support_request("dst1xdct2xdct4xdst3:1x1x1x1:f64"));
}

/* Of (1, 2, 4), as scipy.fft gives them. */
TEST(orthonormal_kinds_agree_with_scipy) {
    static const double wanted[][3] = {
        {3.9142135623731, -2.1213203435596, 1.0857864376269},
        {4.0414518843274, -2.1213203435596, 0.4082482904639},
        {3.6245569934182, -2.6886360545213, 0.7961298686720},
        {2.7886751345948, -2.8867513459481, 2.2113248654052},
        {3.9142135623731, -2.1213203435596, 1.0857864376269},
        {3.6742346141748, -2.1213203435596, 1.7320508075689},
        {4.1318629295955, -1.4929044958308, 1.3034358048493},
        {4.5207259421637, -0.5773502691896, 0.4792740578363},
    };
    memcpy(input, (double[]){1, 2, 4}, sizeof *wanted);
    for (int i = 0; i < COUNT(wanted); i++) {
        Request request =
            support_request("%s:3:f64:norm=ortho", spelling_kind((hone_kind)(HONE_DCT1 + i)));
        memcpy(output, wanted[i], sizeof *wanted);
        assert_true(error_of_output(&request) < 1e-12);
    }
}

TEST(a_wrong_value_shows) {
    Request request = support_request("c2c:64:f64");
    compare_with_fftw(request);
    output[77] += 1e-10;
    assert_true(error_of_output(&request) > accuracy_limit(&request).l2);
    output[77] = nan("");
    assert_false(accuracy_check((Accuracy){error_of_output(&request), 0}, &request, NULL));
}

TEST(the_limits_are_the_contracts) {
    Request request = support_request("c2c:1000x10:axes=0:batch=7");
    assert_true(fabs(accuracy_limit(&request).l2 / 4.9345e-7 - 1) < 1e-4);
    assert_true(fabs(accuracy_limit(&request).max / 3.5e-6 - 1) < 1e-9);
    request.precision = HONE_F64;
    assert_true(fabs(accuracy_limit(&request).l2 / 9.1912e-16 - 1) < 1e-4);
    assert_true(fabs(accuracy_limit(&request).max / 6.5e-15 - 1) < 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_agrees_with_fftw),
                                       cmocka_unit_test(orthonormal_kinds_agree_with_scipy),
                                       cmocka_unit_test(a_wrong_value_shows),
                                       cmocka_unit_test(the_limits_are_the_contracts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
