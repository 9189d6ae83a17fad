/* Which wisdom and which kernels a plan takes, and what it says about that. */
#include "tests/support.h"

#define TUNE "honefft tune --wisdom w --budget 1ms "
#define CHECK "HONEFFT_LOG=1 honefft check --wisdom w "

static void assert_origin(const char *problem, const char *origin) {
    ASSERT_HAS(SHELL(0, CHECK "%s", problem), origin);
}

TEST(exact_entries_come_before_similar_ones) {
    SHELL(0, TUNE "c2c:60:batch=16 c2c:60:batch=64 r2c:12x20 dct2:30x8");
    assert_origin("c2c:16x60:axes=1:norm=n:ioffset=2", "wisdom: the entry for c2c:60:batch=16 ");
    assert_origin("c2c:60:batch=2", "similar: the entry for c2c:60:batch=16 ");
    assert_origin("c2c:60:batch=40", "similar: the entry for c2c:60:batch=64 ");
    assert_origin("c2c:60:batch=16:inverse", "similar: the entry for c2c:60:batch=16 ");
    assert_origin("c2r:12x20", "similar: the entry for r2c:12x20 ");
    assert_origin("dct3:30x8", "similar: the entry for dct2:30x8 ");
    assert_origin("r2c:12x20:istride=24x1", "similar: the entry for r2c:12x20 ");
    assert_origin("c2c:60", "default: this device's wisdom has no entry");
    assert_origin("c2c:60:batch=16:f64", "default: ");
    assert_origin("c2c:60:batch=16 --no-wisdom", "default: wisdom is switched off");
    ASSERT_LACKS(SHELL(0, "honefft check c2c:60 --wisdom w"), "honefft:");
}

TEST(folders_are_searched_in_order) {
    SHELL(0, "export XDG_DATA_HOME=$HOME/data; honefft tune c2c:4..6 --budget 1ms &&"
             "HONEFFT_WISDOM=/dev/null/no:listed honefft tune c2c:4..5 --budget 1ms &&" TUNE
             "c2c:4 c2c:6:inverse");
    const char *log =
        SHELL(0, "XDG_DATA_HOME=$HOME/data HONEFFT_WISDOM=absent:listed " CHECK "c2c:4..6");
    ASSERT_HAS(log, "c2c:4 in w/");
    ASSERT_HAS(log, "c2c:5 in listed/");
    ASSERT_HAS(log, "/data/honefft/interpreter-large.json");
}

TEST(a_restricted_winner_replaces_no_other) {
    SHELL(0, TUNE "c2c:1024 && cp w/*.json old && " TUNE "c2c:1024 --max-shared 4K --force");
    assert_string_equal(SHELL(0, "grep -cF \"$(grep c2c old)\" w/*.json"), "1\n");
    ASSERT_HAS(SHELL(0, CHECK "c2c:1024"), "wisdom, radix, uploads 1");
    ASSERT_HAS(SHELL(0, CHECK "c2c:1024 --max-shared 1K"), "default, radix");
    ASSERT_HAS(SHELL(0, CHECK "c2c:1024 --max-shared 4K"), "wisdom, radix");
    assert_string_equal(SHELL(0, "grep -c '\"max_shared\":4096' w/*.json"), "1\n");
}

TEST(a_bad_entry_costs_only_itself) {
    static const char *const cases[][2] = {
        {"s/\"factors\":\"[^\"]*\"/\"factors\":\"7*7\"/", "do not give its length"},
        {"s/\"factors\":\"[^\"]*\"/\"factors\":\"48*\"/", "'factors' has a malformed value"},
        {"s/\"threads\":[0-9]*/\"threads\":5000/", "threads must be 1 to 1024"},
        {"s/\"stages\":\"[^\"]*\"/\"stages\":\"0,0,0,0,0\"/", "out of order"},
        {"s/\"lines\"/\"warp_speed\":9,&/", "unknown knob 'warp_speed'"},
        {"s/\"recipe\"/\"menu\"/", "not an object"}};
    SHELL(0, TUNE "c2c:48 c2c:50 && cp w/*.json good");
    for (int i = 0; i < COUNT(cases); i++) {
        SHELL(0, "sed '/c2c:48/%s' good >w/interpreter-large.json", cases[i][0]);
        const char *log = SHELL(0, CHECK "c2c:48 c2c:50");
        ASSERT_HAS(log, "c2c:48: default: ");
        ASSERT_HAS(log, cases[i][1]);
        ASSERT_HAS(log, "c2c:50: wisdom: ");
    }
    ASSERT_HAS(SHELL(0, "honefft wisdom list --wisdom w"), "[unusable: ");
    ASSERT_HAS(SHELL(1, "honefft wisdom verify --wisdom w"), "1 passed, 1 failed");
    ASSERT_HAS(SHELL(0, TUNE "c2c:48 c2c:50"), "Tuning 1 problem ");
}

TEST(a_damaged_or_foreign_kernel_is_compiled_again) {
    static const char *const damages[] = {"printf x | dd of=\"$1\" bs=1 seek=3000 conv=notrunc",
                                          "truncate -s 100 \"$1\"", ": >\"$1\"",
                                          "cp other/kernels/* \"$1\""};
    SHELL(0, TUNE "c2c:48 && honefft tune c2c:48:inverse --wisdom other --budget 1ms");
    for (int i = 0; i < COUNT(damages); i++) {
        ASSERT_HAS(SHELL(0, CHECK "c2c:48"), "kernels compiled: 0");
        SHELL(0, "set w/kernels/*; %s", damages[i]);
        ASSERT_HAS(SHELL(0, CHECK "c2c:48"), "the stored kernel is damaged; kernels compiled: 1");
        SHELL(0, "honefft wisdom compile --wisdom w");
    }
}

TEST(a_plan_writes_only_where_it_is_told_to) {
    assert_string_equal(SHELL(0, "honefft check c2c:48 >/dev/null && ls -A"), "");
    ASSERT_HAS(SHELL(0, "HONEFFT_CACHE=cache " CHECK "c2c:48"), "kernels compiled: 1");
    ASSERT_HAS(SHELL(0, "HONEFFT_CACHE=cache " CHECK "c2c:48"), "kernels compiled: 0");
    ASSERT_HAS(SHELL(0, "HONEFFT_CACHE=cache " CHECK "c2c:48:norm=n"), "kernels compiled: 1");
    ASSERT_HAS(SHELL(0, "HONEFFT_CACHE=/dev/null/no " CHECK "c2c:48"), "cannot create");
}

TEST(misses_gather_for_the_tuner) {
    SHELL(0, TUNE "c2c:5 && seq 8 | HONEFFT_MISSES=misses xargs -P8 -I{} honefft check c2c:4..7 "
                  "c2c:5:inverse --wisdom w");
    assert_string_equal(SHELL(0, "LC_ALL=C sort misses | xargs"),
                        "c2c:4 c2c:5:inverse c2c:6 c2c:7\n");
    SHELL(0, TUNE "-f misses && rm misses && HONEFFT_MISSES=misses " CHECK
                  "c2c:4..7 && test ! -e misses");
}

/* The entry gets 7 threads, so that the fault can spare the heuristic's 32. */
TEST(another_compiler_is_checked_before_it_is_trusted) {
    SHELL(0, TUNE
          "c2c:48:batch=2 && rm -r w/kernels && sed -i 's/\"threads\":32/\"threads\":7/' w/*.json");
    ASSERT_LACKS(SHELL(0, CHECK "c2c:48:batch=2"), "checked again");
    ASSERT_HAS(SHELL(0, "COMPILER=new " CHECK "c2c:48:batch=2"),
               "validated with interpreter, so checked again with new");
    const char *log = SHELL(0, "COMPILER=new FAULT=wrong:32 " CHECK "c2c:48:batch=2");
    ASSERT_HAS(log, "failed: ");
    ASSERT_HAS(log, "c2c:48:batch=2: default: ");
    ASSERT_HAS(SHELL(0, "COMPILER=new honefft wisdom list --wisdom w"), "[other compiler");
    SHELL(1, "COMPILER=new FAULT=wrong:32 honefft wisdom verify --wisdom w");
    ASSERT_HAS(SHELL(0, "COMPILER=new honefft wisdom verify --wisdom w"), " us, was ");
    ASSERT_LACKS(SHELL(0, "COMPILER=new honefft wisdom list --wisdom w"), "[other compiler");
}

/* It runs the first blocks alone, whatever the batch, and must not invent a fault. */
TEST(the_check_of_a_compiler_serves_every_layout) {
    static const char *const problems[] = {"c2c:30:batch=5000:norm=n",
                                           "r2c:6x1x10:batch=300:inplace:norm=ortho",
                                           "dct2:1x12:batch=900:ioffset=1",
                                           "c2c:40x700:axes=0:planar",
                                           "c2r:4096:batch=5:f16 --max-shared 4K",
                                           "dst1:5x9x400:axes=1:f64"};
    for (int i = 0; i < COUNT(problems); i++) {
        SHELL(0, TUNE "%s && rm -r w/kernels", problems[i]);
        ASSERT_HAS(SHELL(0, "COMPILER=new " CHECK "%s", problems[i]), "so checked again");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(exact_entries_come_before_similar_ones),
                                       IN_SCRATCH(folders_are_searched_in_order),
                                       IN_SCRATCH(a_restricted_winner_replaces_no_other),
                                       IN_SCRATCH(a_bad_entry_costs_only_itself),
                                       IN_SCRATCH(a_damaged_or_foreign_kernel_is_compiled_again),
                                       IN_SCRATCH(a_plan_writes_only_where_it_is_told_to),
                                       IN_SCRATCH(misses_gather_for_the_tuner),
                                       IN_SCRATCH(another_compiler_is_checked_before_it_is_trusted),
                                       IN_SCRATCH(the_check_of_a_compiler_serves_every_layout)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
