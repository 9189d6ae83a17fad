/* Tiles that a cluster shares, at the corners that random recipes seldom reach. */
#include "tests/support.h"

#include "engine/plan.h"
#include "tests/interpreter.h"

#include <stdio.h>

#define RECIPE(axes, stages, rest)                                                                 \
    "{'axes':[" axes "],'uploads':[{'stages':'" stages "','threads':8," rest "}]}"
#define FOUR_STEP(rest) RECIPE("{'factors':'4*5*6'}", "0,0/0", rest)

static Lowered lowered;

/* What a careless compiler does to each node. */
static void (*damage)(IrNode *node);

static bool compile_carelessly(const Device *device, const Ir *ir, Text *binary, Error *error) {
    for (size_t i = 0; damage && i < ir->nodes.count; i++)
        damage(&ir->nodes.items[i]);
    return driver_interpreter.compile(device, ir, binary, error);
}

static bool check(const char *problem, const char *recipe, Error *error) {
    Driver careless = driver_interpreter;
    careless.compile = compile_carelessly;
    return support_check(&lowered, &careless, problem, recipe, error);
}

TEST(every_size_of_cluster_deals_its_lines) {
    for (int cluster = 2; cluster <= 16; cluster++) {
        Error error;
        char recipe[200];
        snprintf(recipe, sizeof recipe, FOUR_STEP("'lines':%d,'cluster':%d"), 1 + cluster % 3,
                 cluster);
        ASSERT_OK(check("c2c:120:batch=101:inplace", recipe, &error));
        assert_int_equal(lowered.launches, 1);
        assert_int_equal(lowered.workspace_bytes, 0);
    }
}

TEST(a_block_holds_only_its_share) {
    Error error;
    ASSERT_OK(check("r2c:24x40:f64:batch=3",
                    RECIPE("{'factors':'6*4'},{'factors':'5*4','real':'packed'}", "1,1,1/0,0",
                           "'lines':1,'cluster':3"),
                    &error));
    const Program *program = &lowered.parts->program;
    assert_in_range(tile_shared_bytes(program, program->uploads), 24 * 7 * 16, 24 * 7 * 16 + 16);
}

TEST(a_convolution_has_two_exchanges) {
    Error error;
    ASSERT_OK(check(
        "c2c:59:batch=4",
        RECIPE("{'factors':'59(bluestein:6*5*4)'}", "0/0,0,0/0", "'lines':1,'cluster':4"), &error));
    assert_false(check(
        "c2c:61:batch=4",
        RECIPE("{'factors':'61(rader:3*5*4)'}", "0/0,0,0/0", "'lines':1,'cluster':3"), &error));
    ASSERT_HAS(error.message, "within Rader's algorithm");
}

static void drop_meeting(IrNode *node) {
    node->op = node->op == IR_MEET ? IR_BARRIER : node->op;
}

static void expect_nothing(IrNode *node) {
    node->a = node->op == IR_OFFER ? 0 : node->a;
}

TEST(the_interpreter_sees_a_broken_exchange) {
    Error error;
    damage = drop_meeting;
    assert_false(check("c2c:120", FOUR_STEP("'lines':1,'cluster':2"), &error));
    ASSERT_HAS(error.message, "a block that expects none");
    damage = expect_nothing;
    assert_false(check("c2c:120", FOUR_STEP("'lines':1,'cluster':2"), &error));
    ASSERT_HAS(error.message, "other bytes than it expected");
    damage = NULL;
}

TEST(an_illegal_cluster_is_refused) {
    static const char *const cases[][2] = {
        {FOUR_STEP("'lines':1"), "an exchange a cluster"},
        {FOUR_STEP("'lines':1,'cluster':17"), "cluster must be 0 to 16"},
        {RECIPE("{'factors':'4*5*6'}", "0,0,0", "'lines':1,'cluster':2"),
         "needs several blocks and an exchange"},
        {RECIPE("{'factors':'4*5*6'}", "0//0,0", "'lines':1,'cluster':2"), "between two passes"},
        {RECIPE("{'factors':'4*5*6'}", "0,0,0/", "'lines':1,'cluster':2"), "between two passes"},
        {RECIPE("{'factors':'4*5*3*2'}", "0/0/0/0", "'lines':1,'cluster':2"), "2 exchanges"}};
    Error error;
    for (int i = 0; i < COUNT(cases); i++) {
        assert_false(check("c2c:120", cases[i][0], &error));
        ASSERT_HAS(error.message, cases[i][1]);
    }
    Request request = support_request("c2c:120");
    Device small = support_device("interpreter:1");
    assert_false(support_lower(&lowered, &request, FOUR_STEP("'lines':1,'cluster':2"),
                               &small.limits, &error));
    ASSERT_HAS(error.message, "no clusters");
}

static bool load_no_cluster(const Device *device, const Text *binary, const Launch *launch,
                            void **function, Error *error) {
    return launch->cluster ? FAIL(error, HONE_DEVICE_ERROR, "no room")
                           : driver_interpreter.load(device, binary, launch, function, error);
}

TEST(a_plan_does_without_a_cluster_that_has_no_room) {
    Device device = support_device("interpreter:0");
    Driver cramped = driver_interpreter;
    cramped.load = load_no_cluster;
    device.driver = &cramped;
    Request request = support_request("c2c:256x256:batch=500");
    Plan *plan = NULL;
    Error error;
    ASSERT_OK(plan_create(&plan, &device, &request, &(hone_options){.no_wisdom = true}, &error));
    ASSERT_HAS(plan->info.reason, "no room");
    plan_destroy(plan);
}

/* Its launches go through the batch in another order. */
TEST(items_share_long_tables) {
    Error error;
    ASSERT_OK(check(
        "c2c:131101:f64:batch=2",
        "{'axes':[{'factors':'131101(bluestein:30*16*24*24)'}],'uploads':[{'stages':'0','lines':64,"
        "'threads':64},"
        "{'stages':'0,0,0,0,0','lines':1,'threads':64},{'stages':'0','lines':64,'threads':64}]}",
        &error));
    assert_true(program_has_long_tables(&lowered.parts->program, lowered.parts->program.uploads));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_of_cluster_deals_its_lines),
        cmocka_unit_test(a_block_holds_only_its_share),
        cmocka_unit_test(a_convolution_has_two_exchanges),
        cmocka_unit_test(the_interpreter_sees_a_broken_exchange),
        cmocka_unit_test(an_illegal_cluster_is_refused),
        cmocka_unit_test(a_plan_does_without_a_cluster_that_has_no_room),
        cmocka_unit_test(items_share_long_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
