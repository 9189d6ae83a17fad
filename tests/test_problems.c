/* The spelling of problems, their wisdom keys, and lists of them. */
#include "tests/support.h"

#include "cli/problems.h"

#include <string.h>

typedef const char *const Pair[2];

TEST(spellings_have_one_canonical_form) {
    static Pair cases[] = {
        {"C2C:1024:INPLACE:Batch=512:F64", "c2c:1024:f64:batch=512:inplace"},
        {" r2c : 4 x 6 : f32 : batch = 1 ", "r2c:4x6"},
        {"dct2xdct2:8x8:norm=none", "dct2:8x8"},
        {"dct2xdst2:8x3x8:axes=0+2", "dct2xdst2:8x3x8:axes=0+2"},
        {"c2c:4x4:batch=2:istride=4x1:odist=16:axes=0+1", "c2c:4x4:batch=2"},
        {"RCONV:8x8:spectra:correlate:batch=2:olength=8x8:ilength=4x8",
         "rconv:8x8:batch=2:correlate:spectra:ilength=4x8"},
        {"r2c:5x10:inplace:istride=12x1", "r2c:5x10:inplace"},
        {"c2r:8:norm=ortho:planar:destroyinput:ooffset=1",
         "c2r:8:ooffset=1:destroyinput:planar:norm=ortho"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        Request request = support_request("%s", cases[i][0]);
        assert_string_equal(spelling_format(&request).text, cases[i][1]);
    }
}

TEST(random_requests_survive_their_spelling) {
    Random random = {11};
    for (int i = 0; i < 2000; i++) {
        Request request = cases_random_request(&random, 100000, true);
        Problem problem = problem_normalise(&request);
        Request again = support_request("%s", spelling_format(&request).text);
        Request keyed = support_request("%s", problem_key(&problem).text);
        Problem others[] = {problem_normalise(&again), problem_normalise(&keyed)};
        assert_string_equal(spelling_format(&again).text, spelling_format(&request).text);
        assert_string_equal(problem_key(&others[0]).text, problem_key(&problem).text);
        assert_string_equal(problem_key(&others[1]).text, problem_key(&problem).text);
    }
}

TEST(equivalent_layouts_share_a_key) {
    static Pair cases[] = {
        {"c2c:8x64:axes=1", "c2c:64:batch=8"},
        {"c2c:2x4x64:axes=2:norm=n:ioffset=4", "c2c:64:batch=8"},
        {"c2c:1x64x1", "c2c:64"},
        {"c2c:4x8:istride=1x4:ostride=1x4", "c2c:8x4"},
        {"r2c:64:ioffset=1", "r2c:64:unaligned"},
        {"c2c:64x8:axes=0", "c2c:64:batch=8:istride=8:ostride=8:idist=1:odist=1"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        Request request = support_request("%s", cases[i][0]);
        Problem problem = problem_normalise(&request);
        assert_string_equal(problem_key(&problem).text, cases[i][1]);
    }
}

TEST(bad_problems_are_refused_with_the_cause) {
    static Pair cases[] = {
        {"", "expected KIND:SHAPE"},
        {"fft:8", "unknown kind 'fft'"},
        {"c2c:0", "at least 1"},
        {"c2c:-4", "whole number"},
        {"c2c:8x", "whole number"},
        {"c2c:99999999999999999999", "too large"},
        {"c2c:4294967296x4294967296", "too large"},
        {"c2c:8:istride=9223372036854775807", "too large"},
        {"c2c:2x2x2x2x2x2x2x2x2", "at most 8 axes"},
        {"c2c:8:batch=0", "batch must be at least 1"},
        {"c2c:8:batch", "needs a value"},
        {"c2c:8:f32:f64", "given twice"},
        {"c2c:8:fast", "unknown field 'fast'"},
        {"c2c:8x8:axes=2", "no axis 2"},
        {"c2c:8x8:istride=1", "needs 2 strides"},
        {"r2c:8:inverse", "inverse is c2r"},
        {"dct2xdst3:8x8:inverse", "inverse is dct3xdst2"},
        {"dct1:1", "at least 2"},
        {"dct2xc2c:8x8", "cosine or sine kind"},
        {"c2c:8:batch=2:odist=4", "output elements overlap"},
        {"c2c:8:batch=2:idist=4:inplace", "only works out of place"},
        {"c2c:8:correlate", "conv and rconv alone"},
        {"c2c:8:ilength=9", "must be 1 to 8, not 9"},
        {"r2c:8:olength=6", "must be 1 to 5, not 6"},
        {"c2c:8x8:axes=1:ilength=4x8", "axis 0 must be 8, not 4"},
        {"conv:8:batch=2:sdist=4", "spectrum's elements overlap"},
        {"r2c:8:planar:inplace", "cannot be in place"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        Request request;
        Error error = {0};
        assert_false(spelling_parse(cases[i][0], &request, &error));
        assert_int_equal(error.status, HONE_INVALID);
        ASSERT_HAS(error.message, cases[i][1]);
    }
}

static void assert_list(const char *file, const char *wanted) {
    Problems problems = {0};
    Error error;
    char listed[1024] = "";
    support_write("list", file);
    ASSERT_OK(problems_add_file(&problems, "list", &error));
    for (size_t i = 0; i < problems.count; i++)
        text_extend(listed, sizeof listed, "%s ", spelling_format(&problems.items[i]).text);
    problems_free(&problems);
    assert_string_equal(listed, wanted);
}

TEST(lists_take_ranges_and_the_sizes_of_fftw) {
    assert_list("r2c:2..3x4..5", "r2c:2x4 r2c:2x5 r2c:3x4 r2c:3x5 ");
    assert_list("cof1024 cib8v3\nrib64x64 rof9\nko32e10 ki4o00x5e11\n",
                "c2c:1024 c2c:8:batch=3:inverse:inplace c2r:64x64:inplace r2c:9 dct2:32 "
                "dst1xdct4:4x5:inplace ");
}

TEST(lists_read_as_people_save_them) {
    assert_list("\xef\xbb\xbf# sizes\r\n\r\n  C2C:8  # small\r\n\"r2c:4\";;\r\nc2c : 2\rc2c:3",
                "c2c:8 r2c:4 c2c:2 c2c:3 ");
}

TEST(bad_lists_name_the_line) {
    static Pair cases[] = {{"c2c:8\r\n\r\nc2c:8:oops\r\n", "list, line 3: problem 'c2c:8:oops'"},
                           {"c2c:9..3", "LOW..HIGH"},
                           {"c2c:1..999999999999", "at most 200000 problems"}};
    for (int i = 0; i < COUNT(cases); i++) {
        Problems problems = {0};
        Error error = {0};
        support_write("list", cases[i][0]);
        assert_false(problems_add_file(&problems, "list", &error));
        ASSERT_HAS(error.message, cases[i][1]);
        problems_free(&problems);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(spellings_have_one_canonical_form),
                                       cmocka_unit_test(random_requests_survive_their_spelling),
                                       cmocka_unit_test(equivalent_layouts_share_a_key),
                                       cmocka_unit_test(bad_problems_are_refused_with_the_cause),
                                       IN_SCRATCH(lists_take_ranges_and_the_sizes_of_fftw),
                                       IN_SCRATCH(lists_read_as_people_save_them),
                                       IN_SCRATCH(bad_lists_name_the_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
