/* Pipelines, at the corners that random recipes seldom reach. */
#include "tests/support.h"

#include "tests/interpreter.h"

#define FOUR_STEP                                                                                  \
    "{'axes':[{'factors':'4*5*6'}],'lag_kib':1,"                                                   \
    "'uploads':[{'stages':'0,0','lines':4,'threads':8},{'stages':'0','lines':3,'threads':8}]}"

static Lowered lowered;

/* The wait that a careless compiler turns into a plain barrier, counting from 1. */
static int dropped_wait;

static bool compile_carelessly(const Device *device, const Ir *ir, Text *binary, Error *error) {
    int waits = 0;
    for (IrNode *node = ir->nodes.items; node < ir->nodes.items + ir->nodes.count; node++)
        if (node->op == IR_AWAIT && ++waits == dropped_wait)
            node->op = IR_BARRIER;
    return driver_interpreter.compile(device, ir, binary, error);
}

static bool check(const char *problem, const char *recipe, int dropped, Error *error) {
    Driver careless = driver_interpreter;
    careless.compile = compile_carelessly;
    dropped_wait = dropped;
    return support_check(&lowered, &careless, problem, recipe, error);
}

TEST(counters_are_reused_in_a_long_batch) {
    Error error;
    ASSERT_OK(check("c2c:120:batch=1031", FOUR_STEP, 0, &error));
    assert_true(lowered.parts->pipeline.pieces > 2 * lowered.parts->pipeline.slots);
    assert_true(lowered.parts->pipeline.slices > 1);
    assert_int_equal(lowered.launches, 1);
    assert_in_range(lowered.workspace_bytes, 1, 4100);
}

TEST(the_workspace_is_a_ring) {
    Error error;
    ASSERT_OK(check("c2c:120:batch=200:inplace", FOUR_STEP, 0, &error));
    assert_in_range(lowered.workspace_bytes, 960, 8 * 960);
}

TEST(each_wait_is_needed) {
    for (int dropped = 1; dropped <= 2; dropped++) {
        Error error;
        assert_false(check("c2c:120:batch=200:inplace", FOUR_STEP, dropped, &error));
        ASSERT_HAS(error.message, "a race in global memory");
    }
}

TEST(an_illegal_pipeline_is_refused) {
    Error error;
    assert_false(check("c2c:120", FOUR_STEP, 0, &error));
    ASSERT_HAS(error.message, "needs a batch");
    assert_false(
        check("c2c:20:batch=9",
              "{'axes':[{'factors':'4*5'}],'lag_kib':1,'uploads':"
              "[{'stages':'0','lines':1,'threads':8},{'stages':'0','lines':1,'threads':4}]}",
              0, &error));
    ASSERT_HAS(error.message, "equal threads");
    Request request = support_request("c2c:120:batch=9");
    Device small = support_device("interpreter:1");
    assert_false(support_lower(&lowered, &request, FOUR_STEP, &small.limits, &error));
    ASSERT_HAS(error.message, "cannot pipeline");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(counters_are_reused_in_a_long_batch),
                                       cmocka_unit_test(the_workspace_is_a_ring),
                                       cmocka_unit_test(each_wait_is_needed),
                                       cmocka_unit_test(an_illegal_pipeline_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
