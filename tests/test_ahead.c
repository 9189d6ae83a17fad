/* Reading ahead: a block asks the cache for a later block's input, and never for other memory. */
#include "tests/support.h"

#include "engine/kernel/kernel.h"
#include "engine/plan/propose.h"
#include "tests/interpreter.h"

#define RECIPE(axes, stages, rest)                                                                 \
    "{'axes':[" axes "],'uploads':[{'stages':'" stages "','threads':8,'ahead_kib':1," rest "}]}"
#define ROWS(rest) RECIPE("{'factors':'6*5'}", "0,0", rest)

static Lowered lowered;

typedef struct {
    int count;
    int64_t lead, numbers; /* of the last */
} Fetches;

static Fetches list_fetches(int upload) {
    Kernel kernel;
    Error error;
    Fetches fetches = {0};
    ASSERT_OK(kernel_generate(&kernel, &lowered, 0, upload, &error));
    for (size_t i = 0; i < kernel.ir.schedule.count; i++) {
        const IrNode *node = ir_node(&kernel.ir, kernel.ir.schedule.items[i]);
        if (node->op == IR_FETCH)
            fetches =
                (Fetches){fetches.count + 1, node->number, ir_node(&kernel.ir, node->b)->number};
    }
    kernel_free(&kernel);
    return fetches;
}

/* The interpreter fails on a request that leaves its buffer. */
TEST(each_block_asks_for_a_tile) {
    static const struct {
        const char *problem, *recipe;
        Fetches wanted;
    } cases[] = {{"c2c:30:batch=140", ROWS("'lines':2"), {1, 256, 120}},
                 {"c2c:30:batch=140:f16:ioffset=7", ROWS("'lines':3"), {1, 512, 180}},
                 {"c2c:30:batch=140:f64:planar", ROWS("'lines':2"), {2, 128, 60}},
                 {"c2c:30:batch=140:idist=32:odist=32:inplace", ROWS("'lines':8"), {1, 512, 512}},
                 {"c2c:30:batch=140", ROWS("'lines':140"), {0, 0, 0}},
                 {"c2c:120:batch=40",
                  RECIPE("{'factors':'4*5*6'}", "0,0/0", "'lines':2,'cluster':3"),
                  {1, 480, 160}}};
    for (int i = 0; i < COUNT(cases); i++) {
        Error error;
        ASSERT_OK(support_check(&lowered, &driver_interpreter, cases[i].problem, cases[i].recipe,
                                &error));
        Fetches fetches = list_fetches(0);
        assert_int_equal(fetches.count, cases[i].wanted.count);
        assert_int_equal(fetches.lead, cases[i].wanted.lead);
        assert_int_equal(fetches.numbers, cases[i].wanted.numbers);
    }
}

static bool compile_greedily(const Device *device, const Ir *ir, Text *binary, Error *error) {
    for (size_t i = 0; i < ir->nodes.count; i++)
        ir->nodes.items[i].number += ir->nodes.items[i].op == IR_FETCH ? 1 << 20 : 0;
    return driver_interpreter.compile(device, ir, binary, error);
}

TEST(the_interpreter_sees_a_request_out_of_range) {
    Driver greedy = driver_interpreter;
    greedy.compile = compile_greedily;
    Error error;
    assert_false(support_check(&lowered, &greedy, "c2c:30:batch=140", ROWS("'lines':2"), &error));
    ASSERT_HAS(error.message, "reading ahead out of range");
}

TEST(it_is_refused_where_it_cannot_work) {
    Error error;
    Request columns = support_request("c2c:30x140:axes=0");
    Request rows = support_request("c2c:30:batch=140");
    Limits large = support_device("interpreter:0").limits;
    Limits small = support_device("interpreter:1").limits;
    assert_false(support_lower(&lowered, &columns, ROWS("'lines':2"), &large, &error));
    ASSERT_HAS(error.message, "lines do not follow each other");
    assert_false(support_lower(&lowered, &rows, ROWS("'lines':2"), &small, &error));
    ASSERT_HAS(error.message, "cannot read ahead");
}

static int count_fetches(const char *text, hone_callback load) {
    Request request = support_request("%s", text);
    Problem problem = problem_normalise(&request);
    Limits limits = support_device("interpreter:0").limits;
    Recipe recipe;
    Error error;
    ASSERT_OK(problem_attach(&problem, &request, &(hone_options){.load = load}, &error) &&
              propose_default(&problem, &limits, NULL, &recipe, &lowered, &error));
    return list_fetches(0).count;
}

/* Nothing is known about the size of a raw callback's input. */
TEST(a_load_callback_reads_ahead_from_memory) {
    const char *window = "re *= data[i0];";
    assert_int_equal(count_fetches("r2c:400:batch=100000", (hone_callback){0}), 0);
    assert_int_equal(count_fetches("r2c:400:batch=100000", (hone_callback){window, false}), 1);
    assert_int_equal(count_fetches("r2c:400:batch=1000", (hone_callback){window, false}), 0);
    assert_int_equal(count_fetches("r2c:32768:batch=4000", (hone_callback){0}), 1);
    assert_int_equal(count_fetches("r2c:32768:batch=4000", (hone_callback){"re = 1;", true}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_block_asks_for_a_tile),
        cmocka_unit_test(the_interpreter_sees_a_request_out_of_range),
        cmocka_unit_test(it_is_refused_where_it_cannot_work),
        cmocka_unit_test(a_load_callback_reads_ahead_from_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
