/* What keeps a compiler from putting off a thread's loads from global memory. */
#include "tests/support.h"

#include "engine/decision.h"
#include "engine/kernel/kernel.h"
#include "engine/plan/propose.h"
#include "tests/interpreter.h"

#include <string.h>

#define RECIPE(rest) "{'axes':[{'factors':'5*3'}],'uploads':[{'stages':'0,0','lines':4," rest "}]}"
#define FIRST(threads) RECIPE("'loads_first':'yes','threads':" #threads)

static Lowered lowered;

static char letter_of(const Ir *ir, const IrNode *node) {
    switch (node->op) {
    case IR_LOAD: return ir->buffers[node->buffer].space == IR_GLOBAL ? 'L' : 0;
    case IR_CALL: return 'C';
    case IR_FENCE: return node->number == IR_FENCE_ALL ? '#' : '|';
    case IR_ADD: return '+';
    default: return 0;
    }
}

/* The order of the first kernel's global loads, callbacks, fences and sums, each run once. */
static const char *outline(void) {
    static char text[64];
    size_t length = 0;
    Kernel kernel;
    Error error;
    ASSERT_OK(kernel_generate(&kernel, &lowered, 0, 0, &error));
    memset(text, 0, sizeof text);
    for (size_t i = 0; i < kernel.ir.schedule.count && length + 1 < sizeof text; i++) {
        char letter = letter_of(&kernel.ir, ir_node(&kernel.ir, kernel.ir.schedule.items[i]));
        if (letter && (!length || text[length - 1] != letter))
            text[length++] = letter;
    }
    kernel_free(&kernel);
    return text;
}

/* The first pass has 12 butterflies: one turn with and without idle threads, and two turns. */
TEST(the_fence_lies_between_loads_and_arithmetic) {
    static const char *const cases[][2] = {
        {FIRST(12), "L#+"}, {FIRST(32), "L#+"}, {FIRST(8), "L#+"}, {RECIPE("'threads':8"), "L+"}};
    for (int i = 0; i < COUNT(cases); i++) {
        Error error;
        ASSERT_OK(
            support_check(&lowered, &driver_interpreter, "c2c:15:batch=8", cases[i][0], &error));
        assert_string_equal(outline(), cases[i][1]);
    }
}

TEST(a_load_callback_overrides_it) {
    static const char *const cases[][2] = {{FIRST(32), "LC"}, {FIRST(8), "L|C"}};
    Request request = support_request("c2c:15:batch=8");
    Problem problem = problem_normalise(&request);
    Limits limits = support_device("interpreter:0").limits;
    Error error;
    ASSERT_OK(problem_attach(&problem, &request, &(hone_options){.load.source = "re *= data[i0];"},
                             &error));
    for (int i = 0; i < COUNT(cases); i++) {
        ASSERT_OK(support_lower(&lowered, &request, cases[i][0], &limits, &error));
        Recipe recipe = lowered.recipe;
        ASSERT_OK(lower_recipe(&lowered, &problem, &recipe, &limits, &error));
        ASSERT_HAS(outline(), cases[i][1]);
        ASSERT_LACKS(outline(), "#");
    }
}

static bool is_default(const char *text, const char *device) {
    Request request = support_request("%s", text);
    Problem problem = problem_normalise(&request);
    Limits limits = support_device(device).limits;
    Recipe recipe;
    Error error;
    ASSERT_OK(propose_default(&problem, &limits, NULL, &recipe, &lowered, &error));
    return recipe.uploads->loads_first;
}

TEST(the_heuristic_takes_it_for_small_radices) {
    assert_true(is_default("c2c:539:batch=30000", "interpreter:0"));
    assert_false(is_default("c2c:899:batch=20000", "interpreter:0"));
    assert_false(is_default("c2c:539:batch=30000", "interpreter:1"));
}

static bool is_staged(const char *text, const char *source) {
    Request request = support_request("%s", text);
    Problem problem = problem_normalise(&request);
    Device device = support_device("interpreter:0");
    Decision decision;
    Error error;
    ASSERT_OK(problem_attach(&problem, &request, &(hone_options){.load.source = source}, &error) &&
              decision_make(&problem, &device, &device.limits, NULL, &decision, &lowered, &error));
    return lowered.recipe.uploads->stage_input;
}

TEST(a_window_on_many_short_frames_is_applied_in_a_copy) {
    const char *window = "re *= data[i0];";
    assert_true(is_staged("r2c:2048:batch=60000", window));
    assert_true(is_staged("r2c:2048:batch=60000:idist=512", window));
    assert_false(is_staged("r2c:2048:batch=60000", NULL));
    assert_false(is_staged("r2c:2048:batch=60000", "re *= 2;"));
    assert_false(is_staged("r2c:2048:batch=60", window));
    assert_false(is_staged("r2c:8192:batch=15000", window));
    assert_false(is_staged("c2c:512x60000:axes=0", window));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fence_lies_between_loads_and_arithmetic),
        cmocka_unit_test(a_load_callback_overrides_it),
        cmocka_unit_test(the_heuristic_takes_it_for_small_radices),
        cmocka_unit_test(a_window_on_many_short_frames_is_applied_in_a_copy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
