/* Tiles that stay in registers, and pass through shared memory in rounds. */
#include "tests/support.h"

#include "engine/plan/propose.h"
#include "tests/interpreter.h"

#include <stdio.h>

#define RECIPE(axes, stages, rest)                                                                 \
    "{'axes':[" axes "],'uploads':[{'stages':'" stages "'," rest "}]}"
#define LINE(rest) RECIPE("{'factors':'4*5*6'}", "0,0,0", "'lines':1," rest)

static Lowered lowered;

static bool check(const char *problem, const char *recipe, Error *error) {
    return support_check(&lowered, &driver_interpreter, problem, recipe, error);
}

static int64_t shared_bytes(void) {
    return tile_shared_bytes(&lowered.parts->program, lowered.parts->program.uploads);
}

/* Four rounds halve the slowest digit, which may be 5. */
TEST(shared_memory_holds_one_round) {
    Error error;
    ASSERT_OK(check("c2c:120:batch=3", LINE("'threads':8"), &error));
    assert_int_equal(shared_bytes(), 120 * 8);
    ASSERT_OK(check("c2c:120:batch=3", LINE("'threads':8,'rounds':2"), &error));
    assert_int_equal(shared_bytes(), 120 * 4);
    ASSERT_OK(check("c2c:120:batch=3", LINE("'threads':8,'rounds':4"), &error));
    assert_in_range(shared_bytes(), 60 * 4, 72 * 4);
}

/* Threads are idle in some turns, slices are uneven, and the last tile is not full. */
TEST(every_kind_of_pass_takes_them) {
    static const char *const cases[][3] = {
        {"c2c:105:f64:batch=7:inplace", "{'factors':'3*5*7'}", "0,0,0"},
        {"r2c:9x20:batch=4", "{'factors':'3*3'},{'factors':'5*2','real':'packed'}", "1,1,1,0,0"},
        {"c2r:30:batch=4", "{'factors':'5*3','real':'packed'}", "0,0"},
        {"dct2:30:batch=4", "{'factors':'5*3','real':'packed'}", "0,0,0"},
        {"c2c:31:batch=4", "{'factors':'31(rader:5*6)'}", "0,0,0"},
        {"c2c:17:batch=4", "{'factors':'17(bluestein:6*6)'}", "0,0,0"},
        {"conv:35:batch=4", "{'factors':'5*7'}", "0,0,0,0"}};
    for (int i = 0; i < COUNT(cases); i++)
        for (int variant = 0; variant < 4; variant++) {
            Error error;
            char recipe[300];
            const char *staged = variant / 2 ? "yes" : "no";
            snprintf(recipe, sizeof recipe,
                     RECIPE("%s", "%s",
                            "'lines':3,'threads':11,'rounds':%d,'stage_input':'%s',"
                            "'stage_output':'%s'"),
                     cases[i][1], cases[i][2], 2 + variant % 2 * 2, staged, staged);
            ASSERT_OK(check(cases[i][0], recipe, &error));
        }
}

TEST(a_pipeline_takes_them) {
    Error error;
    ASSERT_OK(check("c2c:360:batch=12",
                    "{'axes':[{'factors':'4*5*6*3'}],'lag_kib':4,'uploads':["
                    "{'stages':'0,0','lines':2,'threads':8,'rounds':4},"
                    "{'stages':'0,0','lines':3,'threads':8,'rounds':2}]}",
                    &error));
}

TEST(what_cannot_work_is_refused) {
    static const char *const cases[][3] = {
        {"c2c:120", LINE("'threads':8,'rounds':3"), "must be even"},
        {"c2c:120", LINE("'threads':1,'rounds':2"), "would hold more"},
        {"c2c:8", RECIPE("{'factors':'8'}", "0", "'lines':1,'threads':1,'rounds':2"),
         "several passes"},
        {"c2c:120",
         RECIPE("{'factors':'4*5*6'}", "0,0/0", "'lines':1,'threads':8,'cluster':2,'rounds':2"),
         "no cluster"},
        {"c2c:52",
         RECIPE("{'factors':'13(rader:12)*4'}", "0,0", "'lines':1,'threads':8,'rounds':2"),
         "Rader's algorithm"}};
    for (int i = 0; i < COUNT(cases); i++) {
        Error error;
        assert_false(check(cases[i][0], cases[i][1], &error));
        ASSERT_HAS(error.message, cases[i][2]);
    }
}

/* The rounds of the first proposal with large tiles, which must have one upload. */
static int proposed_rounds(const char *text, int cluster) {
    Request request = support_request("%s", text);
    Problem problem = problem_normalise(&request);
    Limits limits = support_device("interpreter:0").limits;
    limits.shared = 48 << 10;
    limits.cluster = cluster;
    limits.orders_blocks = false;
    Recipe recipe;
    Error error;
    ASSERT_OK(propose_recipe(&problem, &limits, &(Choices){.whole[CHOICE_LARGE] = 1}, &recipe,
                             &lowered, &error));
    assert_int_equal(recipe.upload_count, 1);
    return recipe.uploads->rounds;
}

TEST(a_proposal_saves_an_upload_with_them) {
    assert_int_equal(proposed_rounds("c2c:4096:batch=8000", 0), 0);
    assert_int_equal(proposed_rounds("c2c:8192:batch=4000", 0), 2);
    assert_int_equal(proposed_rounds("c2c:16384:batch=2000", 0), 4);
    assert_int_equal(proposed_rounds("c2c:16384:batch=2000", 16), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shared_memory_holds_one_round),
                                       cmocka_unit_test(every_kind_of_pass_takes_them),
                                       cmocka_unit_test(a_pipeline_takes_them),
                                       cmocka_unit_test(what_cannot_work_is_refused),
                                       cmocka_unit_test(a_proposal_saves_an_upload_with_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
