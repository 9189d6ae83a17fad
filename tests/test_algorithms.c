/* Forms of the algorithms that only some recipes have, at their limits. */
#include "tests/support.h"

#include "base/number.h"
#include "engine/kernel/complex.h"
#include "engine/kernel/root.h"
#include "engine/plan/propose.h"
#include "engine/plan/radices.h"
#include "tests/interpreter.h"

#include <math.h>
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

#define HALVED "'real':'callback','halved':'yes',"

/* The cases have an odd and an even middle bin, with twiddles and without. */
TEST(a_real_rader_needs_only_half_of_its_spectrum) {
    static const char *const kinds[] = {"r2c", "c2r", "dct2", "dst3", "dct4"};
    static const struct {
        int length;
        const char *axis, *stages;
    } cases[] = {{5, HALVED "'factors':'5(rader:2*2)'", "0,0,0"},
                 {61, HALVED "'factors':'61(rader:12*5)'", "0,0,0"},
                 {67, HALVED "'factors':'67(rader:22*3)'", "0,0,0"},
                 {61, HALVED "'factors':'61(rader:4*3*5)'", "0,0,0,0,0"},
                 {101, HALVED "'factors':'101(rader:10*10)'", "0,0,0"},
                 {257, HALVED "'factors':'257(rader:16*4*4)'", "0,0,0,0,0"},
                 {111, HALVED "'factors':'37(rader:6*6)*3','tail':1", "0,0,0,0"}};
    Error error;
    for (int i = 0; i < COUNT(cases); i++)
        for (int k = 0; k < COUNT(kinds); k++) {
            char problem[64];
            snprintf(problem, sizeof problem, "%s:%d:%s:batch=%d", kinds[k], cases[i].length,
                     (i + k) % 2 ? "f64" : "f32", 1 + 4096 / cases[i].length);
            ASSERT_OK(check(problem, cases[i].axis, cases[i].stages, "partial", &error));
        }
    ASSERT_OK(check("r2c:61:batch=70", cases[1].axis, "0,0,0", "partial", &error));
    assert_int_equal(lowered.parts->program.passes[1].line_work, 7);
    assert_false(check("r2c:61", HALVED "'factors':'61(rader:5*12)'", "0,0,0", "partial", &error));
    ASSERT_HAS(error.message, "even first radix");
    assert_false(check("rconv:61", cases[1].axis, "0,0,0,0,0,0", "partial", &error));
    ASSERT_HAS(error.message, "is halved");
}

TEST(the_heuristic_uses_that_data_is_real) {
    static const char *const halved[] = {"r2c:101", "c2r:757", "dct2:1459", "r2c:303:f64"};
    Device device = support_device("interpreter:0");
    for (int i = 0; i < COUNT(halved); i++) {
        Request request = support_request("%s:batch=50000", halved[i]);
        Problem problem = problem_normalise(&request);
        Recipe recipe;
        Error error;
        ASSERT_OK(propose_default(&problem, &device.limits, NULL, &recipe, &lowered, &error));
        assert_true(recipe.axes->halved);
    }
    RadixRules rules = {.radix = 32, .prime = 31};
    assert_int_equal(radices_real(756, 2, &rules, 0), 36);
    assert_int_equal(radices_real(55L * 13, 1, &rules, 0), 55);
    assert_int_equal(radices_real(47L * 5, 1, &rules, 0), 47);
    assert_int_equal(radices_real(55, 2, &rules, 0), 0);
}

/* The largest error among roots spread over the whole circle, in unit roundoffs. */
static double root_error(const Device *device, hone_precision precision, int64_t n) {
    enum { THREADS = 64, BLOCKS = 16, ROOTS = THREADS * BLOCKS };
    const Launch launch = {.threads = THREADS, .blocks = BLOCKS};
    const int64_t stride = n / ROOTS | 1;
    double roots[2 * ROOTS];
    Ir ir;
    Error error;
    ASSERT_OK(ir_start(&ir, kernel_storage_type(precision), THREADS, BLOCKS, &error));
    int target = ir_add_buffer(&ir, IR_GLOBAL, ir.real_type, true);
    Value thread = ir_thread(&ir);
    Value index = ir_accumulate(&ir, thread, ir_block(&ir), THREADS);
    Complex w = complex_root(&ir, ir_affine(&ir, index, stride, 0), n);
    Value yes = ir_integer(&ir, 1);
    ir_store(&ir, target, ir_affine(&ir, index, 2, 0), w.re, yes);
    ir_store(&ir, target, ir_affine(&ir, index, 2, 1), w.im, yes);
    void *function = NULL;
    Buffer buffer = {0};
    size_t bytes = (size_t)precision_bytes(precision) * 2 * ROOTS;
    ASSERT_OK(
        device_build(device, &ir, &launch, &function, &error) &&
        device_allocate(device, bytes, &buffer.memory, &error) &&
        device->driver->launch(device, device->queue, function, &launch, &buffer, 1, &error) &&
        device->driver->read(device, roots, buffer, bytes, &error));
    device_release(device, buffer.memory);
    device->driver->unload(device, function);
    ir_free(&ir);
    double most = 0;
    for (int64_t i = 0; i < ROOTS; i++) {
        LongRoot exact = root_long(i * stride, n);
        long double re = (long double)number_load(roots, precision, 2 * i) - exact.re;
        long double im = (long double)number_load(roots, precision, 2 * i + 1) - exact.im;
        assert_true(!isnan(re + im));
        most = fmax(most, (double)hypotl(re, im));
    }
    return most / number_roundoff(precision);
}

/* Only transforms too long for these tests take 64-bit integers here. */
TEST(computed_roots_are_as_good_at_any_length) {
    static const int64_t lengths[] = {1000, (1 << 29) + 11, INT64_C(1) << 31,
                                      (INT64_C(1) << 40) - 87};
    Device device = support_device("opencl:0");
    for (int i = 0; i < 2 * COUNT(lengths); i++)
        assert_true(root_error(&device, i % 2 ? HONE_F64 : HONE_F32, lengths[i / 2]) < 2.5);
    device.driver->close(&device);
}

/* In the output's order, 16 threads would meet in one bank of the unpadded row. */
TEST(a_row_without_digits_is_read_in_its_own_order) {
    static const char *const cases[][2] = {
        {"c2r:4096", "{'axes':[{'factors':'16*16*8','real':'packed'}],'uploads':"
                     "[{'stages':'0,0,0','lines':1,'threads':128,'stage_input':'yes'}]}"},
        {"c2r:2x4096", "{'axes':[{'factors':'2'},{'factors':'16*16*8','real':'packed'}],'uploads':"
                       "[{'stages':'0,1,1,1','lines':1,'threads':256}]}"}};
    for (int i = 0; i < COUNT(cases); i++) {
        Error error;
        ASSERT_OK(support_check(&lowered, &driver_interpreter, cases[i][0], cases[i][1], &error));
        const Program *program = &lowered.parts->program;
        const Pass *second = &program->passes[1];
        int64_t stride[MAX_DIMS];
        layout_carry(program->tensors, &program->steps, 0, second->core, stride);
        assert_int_equal(stride[*second->work.item], 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_source_of_twiddles_serves_every_power_of_two),
        cmocka_unit_test(computed_roots_are_as_good_at_any_length),
        cmocka_unit_test(a_row_without_digits_is_read_in_its_own_order),
        cmocka_unit_test(a_real_rader_needs_only_half_of_its_spectrum),
        cmocka_unit_test(the_heuristic_uses_that_data_is_real),
        cmocka_unit_test(rader_needs_no_twiddles_between_coprime_radices),
        cmocka_unit_test(a_real_bluestein_needs_only_one_and_a_half_times_the_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
