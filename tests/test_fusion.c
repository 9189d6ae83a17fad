/* Convolutions and padding against FFTW, with spectra that have no symmetry; and the fast length.
 */
#include "tests/support.h"

#include "base/file.h"
#include "engine/length.h"

#include <fftw3.h>
#include <math.h>
#include <stdio.h>

enum { ROOM = 1 << 14 };

static double input[ROOM], spectrum[ROOM], wanted[ROOM];

/* Copies between one side's dense item and the whole grid, which is zero elsewhere. */
static void transfer(const Request *request, Side side, double *item, double *grid) {
    int64_t parts = kind_element_numbers(request->kind, false, side);
    for (int64_t point = 0; point < request_points(request); point++) {
        int64_t at = 0;
        bool exists = true;
        for (int64_t axis = request->rank, rest = point; axis-- > 0;
             rest /= request->length[axis]) {
            exists &= rest % request->length[axis] < request_length(request, side, (int)axis);
            at += rest % request->length[axis] * request_layout(request, side)->stride[axis];
        }
        for (int64_t part = 0; part < parts; part++)
            if (side == SIDE_INPUT)
                grid[parts * point + part] = exists ? item[parts * at + part] : 0;
            else if (exists)
                item[parts * at + part] = grid[parts * point + part];
    }
}

static void convolve_with_fftw(const Request *request, int64_t item) {
    static double grid[ROOM];
    static fftw_complex bins[ROOM / 2];
    int n[HONE_MAX_RANK];
    for (int axis = 0; axis < request->rank; axis++)
        n[axis] = (int)request->length[axis];
    bool real = request->kind == HONE_RCONV;
    int rank = request->rank;
    fftw_plan plans[] = {real ? fftw_plan_dft_r2c(rank, n, grid, bins, FFTW_ESTIMATE)
                              : fftw_plan_dft(rank, n, (void *)grid, bins, -1, FFTW_ESTIMATE),
                         real ? fftw_plan_dft_c2r(rank, n, bins, grid, FFTW_ESTIMATE)
                              : fftw_plan_dft(rank, n, bins, (void *)grid, 1, FFTW_ESTIMATE)};
    transfer(request, SIDE_INPUT, input + (2 - real) * item * request->input.distance, grid);
    fftw_execute(plans[0]);
    double scale = request->norm ? 1 / (double)request_points(request) : 1;
    for (int64_t k = 0; k < request_dense_distance(request, SIDE_SPECTRUM); k++) {
        const double *by = spectrum + 2 * (item * request->spectrum.distance + k);
        double im = request->correlate ? -by[1] : by[1];
        double re = bins[k][0] * by[0] - bins[k][1] * im;
        bins[k][1] = scale * (bins[k][0] * im + bins[k][1] * by[0]);
        bins[k][0] = scale * re;
    }
    fftw_execute(plans[1]);
    transfer(request, SIDE_OUTPUT, wanted + (2 - real) * item * request->output.distance, grid);
    fftw_destroy_plan(plans[0]);
    fftw_destroy_plan(plans[1]);
}

static void write_noise(const Request *request, Side side, double *numbers, const char *path) {
    Random random = {side};
    int64_t count = request_numbers(request, side, true);
    Error error;
    for (int64_t i = 0; i < count; i++)
        numbers[i] = random_unit(&random) - 0.5;
    ASSERT_OK(file_replace(path, numbers, (size_t)count * sizeof *numbers, &error));
}

static void assert_convolves(const char *problem, const char *options) {
    Request request = support_request("%s:f64", problem);
    write_noise(&request, SIDE_INPUT, input, "in");
    write_noise(&request, SIDE_SPECTRUM, spectrum, "spectrum");
    for (int64_t item = 0; item < request.batch; item++)
        convolve_with_fftw(&request, item);
    SHELL(0, "honefft run %s:f64 in out --spectrum spectrum %s", problem, options);
    Text output = {0};
    Error error;
    ASSERT_OK(file_read("out", sizeof wanted, &output, &error));
    assert_int_equal(output.length / sizeof *wanted, request_numbers(&request, SIDE_OUTPUT, true));
    Tally tally = {0};
    for (size_t i = 0; i < output.length / sizeof *wanted; i++) {
        tally.error_squares += (long double)pow(((double *)(void *)output.data)[i] - wanted[i], 2);
        tally.value_squares += (long double)pow(wanted[i], 2);
    }
    text_free(&output);
    if (!(accuracy_of(&tally).l2 < accuracy_limit(&request).l2))
        FAIL_TEST("%s %s: %g", problem, options, accuracy_of(&tally).l2);
}

TEST(convolutions_agree_with_fftw) {
    static const char *const problems[] = {"conv:360:batch=3",
                                           "conv:127:batch=4:spectra:correlate",
                                           "rconv:1000:batch=2:norm=n",
                                           "rconv:243:correlate:batch=3:spectra",
                                           "rconv:12x30:batch=2",
                                           "rconv:9x8x15",
                                           "conv:6x10x14:norm=n",
                                           "rconv:512:ilength=200:olength=449:batch=3",
                                           "conv:40x24:ilength=20x12:olength=33x24:batch=2"};
    for (int i = 0; i < COUNT(problems); i++) {
        assert_convolves(problems[i], "");
        assert_convolves(problems[i], "--max-shared 2K --max-threads 32");
    }
    ASSERT_HAS(SHELL(2, "honefft run conv:8 in out"), "needs --spectrum");
    ASSERT_HAS(SHELL(2, "honefft run c2c:8 in out --spectrum in"), "conv and rconv alone");
}

TEST(a_convolution_that_fits_a_tile_is_one_launch) {
    ASSERT_HAS(SHELL(0, "honefft explain rconv:96x96:batch=500 --json | tr -d ' \t\n'"),
               "\"launches\":1,");
}

TEST(convolutions_and_padding_are_tuned_like_the_rest) {
    const char *problems = "rconv:12x10:batch=3:spectra r2c:64:ilength=40";
    SHELL(0, "honefft tune %s --wisdom w --budget 200ms", problems);
    assert_int_equal(support_count(SHELL(0, "honefft check %s --wisdom w", problems), " wisdom, "),
                     2);
    ASSERT_HAS(SHELL(0, "honefft check r2c:64 --wisdom w"), " default, ");
    ASSERT_HAS(SHELL(0, "honefft bench %s --wisdom w", problems), "over 2");
}

static int64_t fast_length(const char *text, int axis, Error *error) {
    Device device = support_device("interpreter:0");
    Request request;
    int64_t length = 0;
    return spelling_parse_given(text, &request, error) &&
                   length_choose(&device, &request, axis, &(hone_options){.wisdom = "w"}, &length,
                                 error)
               ? length
               : 0;
}

TEST(the_fast_length_is_smooth_and_near) {
    Error error;
    assert_int_equal(fast_length("c2c:1024:batch=9999", 0, &error), 1024);
    assert_int_equal(fast_length("c2c:1", 0, &error), 1);
    assert_int_equal(fast_length("dct1:4093:batch=9999", 0, &error), 4097);
    static const int64_t awkward[] = {1009, 4099, 65537, 1000003};
    for (int i = 0; i < COUNT(awkward); i++) {
        char text[64];
        snprintf(text, sizeof text, "r2c:400x%lld:axes=1", (long long)awkward[i]);
        int64_t length = fast_length(text, 1, &error);
        assert_in_range(length, awkward[i], awkward[i] * 5 / 4);
        assert_in_range(integer_greatest_prime(length), 2, 13);
    }
    assert_int_equal(fast_length("c2c:4x4:axes=0", 1, &error), 0);
    ASSERT_HAS(error.message, "not one that the problem transforms");
    assert_int_equal(fast_length("c2c:9:istride=2", 0, &error), 0);
    ASSERT_HAS(error.message, "no strides");
}

/* Whichever of the two has the shorter stored time wins. */
TEST(the_fast_length_follows_wisdom) {
    SHELL(0, "honefft tune c2c:63..64 --wisdom w --budget 1ms");
    for (int winner = 63; winner <= 64; winner++) {
        Error error;
        SHELL(0,
              "sed -i 's/\"time_ns\":[0-9]*/\"time_ns\":9000/;"
              "/c2c:%d/s/\"time_ns\":[0-9]*/\"time_ns\":1000/' w/*.json",
              winner);
        assert_int_equal(fast_length("c2c:63", 0, &error), winner);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(convolutions_agree_with_fftw),
                                       IN_SCRATCH(a_convolution_that_fits_a_tile_is_one_launch),
                                       IN_SCRATCH(convolutions_and_padding_are_tuned_like_the_rest),
                                       IN_SCRATCH(the_fast_length_is_smooth_and_near),
                                       IN_SCRATCH(the_fast_length_follows_wisdom)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
