/* Forms of the algorithms that only some recipes have, at their limits. */
#include "tests/support.h"

#include "tests/interpreter.h"

#include <stdio.h>

static Lowered lowered;

/* Runs one axis in one upload. */
static bool check(const char *problem, const char *axis, const char *stages, const char *twiddles,
                  Error *error) {
    char recipe[300];
    snprintf(recipe, sizeof recipe,
             "{'axes':[{%s}],'uploads':[{'stages':'%s','lines':2,'threads':16,'twiddles':'%s'}]}",
             axis, stages, twiddles);
    return support_check(&lowered, &driver_interpreter, problem, recipe, error);
}

static int count_twiddles(void) {
    const Steps *steps = &lowered.parts->program.steps;
    int count = 0;
    for (int i = 0; i < steps->count; i++)
        count += steps->item[i].kind == STEP_TWIDDLE;
    return count;
}

TEST(every_source_of_twiddles_serves_every_power_of_two) {
    static const char *const sources[] = {"partial", "table", "computed"};
    static const char *const fields[] = {"batch=9", "f64:batch=9:inverse"};
    for (int radix = 2; radix <= MAX_RADIX; radix *= 2)
        for (int i = 0; i < COUNT(sources) * COUNT(fields); i++) {
            char problem[64];
            char axis[64];
            snprintf(problem, sizeof problem, "c2c:%d:%s", 15 * radix, fields[i % 2]);
            snprintf(axis, sizeof axis, "'factors':'5*%d*3'", radix);
            Error error;
            ASSERT_OK(check(problem, axis, "0,0,0", sources[i / 2], &error));
        }
}

TEST(rader_needs_no_twiddles_between_coprime_radices) {
    Error error;
    ASSERT_OK(
        check("c2c:61:batch=70", "'factors':'61(rader:4*3*5)'", "0,0,0,0,0", "table", &error));
    assert_int_equal(count_twiddles(), 0);
    ASSERT_OK(
        check("c2c:61:batch=70", "'factors':'61(rader:2*6*5)'", "0,0,0,0,0", "table", &error));
    assert_int_equal(count_twiddles(), 4);
}

TEST(a_real_bluestein_needs_only_one_and_a_half_times_the_length) {
    static const char *const problems[] = {"r2c:37:batch=120", "c2r:37:batch=120",
                                           "dct2:37:batch=120", "dst3:37:f64:batch=120"};
    const char *shortest = "'factors':'37(bluestein:5*11)','real':'callback'";
    Error error;
    for (int i = 0; i < COUNT(problems); i++)
        ASSERT_OK(check(problems[i], shortest, "0,0,0", "partial", &error));
    ASSERT_OK(check("c2r:14:batch=300", "'factors':'14(bluestein:3*7)','real':'callback'", "0,0,0",
                    "partial", &error));
    assert_false(check("r2c:37", "'factors':'37(bluestein:6*9)','real':'callback'", "0,0,0",
                       "partial", &error));
    ASSERT_HAS(error.message, "cannot have the length 54");
    assert_false(check("c2c:37", "'factors':'37(bluestein:5*11)'", "0,0,0", "partial", &error));
    ASSERT_HAS(error.message, "cannot have the length 55");
    assert_false(check("rconv:37", shortest, "0,0,0,0,0,0", "partial", &error));
    ASSERT_HAS(error.message, "cannot have the length 55");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_source_of_twiddles_serves_every_power_of_two),
        cmocka_unit_test(rader_needs_no_twiddles_between_coprime_radices),
        cmocka_unit_test(a_real_bluestein_needs_only_one_and_a_half_times_the_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
