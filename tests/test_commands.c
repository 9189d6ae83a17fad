/* The commands that plan: what they print, and how they refuse. */
#include "tests/support.h"

#include "base/file.h"

#include <string.h>

TEST(wrong_calls_end_with_2_and_one_message) {
    static const char *const cases[][2] = {
        {"transform", "unknown command"},
        {"check", "name a problem"},
        {"check c2c:0", "at least 1"},
        {"explain c2c:2..4", "one problem"},
        {"explain c2c:8 --device cuda:7", "unknown device 'cuda:7'"},
        {"tune c2c:8 --device gpu", "unknown device 'gpu'"},
        {"tune c2c:8 --budget soon", "no value for --budget"},
        {"tune c2c:8 --shard 4/4", "no value for --shard"},
        {"tune c2c:8 --json", "does not apply"},
        {"check c2c:8 --max-shared 12", "at least 1024 bytes"},
        {"bench c2c:8 --against fftw", "no peer 'fftw'"},
        {"tune --preset slow", "no preset 'slow': use cryo-em, "},
        {"bench --baseline a --csv a", "overwrite the baseline"},
        {"run c2c:8 in", "usage: honefft run"},
        {"wisdom polish", "unknown action"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        const char *output = SHELL(2, "honefft %s", cases[i][0]);
        ASSERT_HAS(output, cases[i][1]);
        assert_int_equal(support_count(output, "\n"), 1);
    }
}

TEST(failures_end_with_1) {
    static const char *const commands[] = {"explain", "check", "bench", "tune"};
    for (int i = 0; i < COUNT(commands); i++) {
        ASSERT_HAS(SHELL(1, "honefft %s c2c:100000x100000", commands[i]), "exceeds the 8192 MiB");
        ASSERT_HAS(SHELL(1, "honefft %s c2c:8:f64 --device interpreter:1", commands[i]),
                   "no double precision");
    }
    ASSERT_HAS(SHELL(1, "honefft check -f absent"), "cannot read absent");
    ASSERT_HAS(SHELL(1, "honefft check c2c:8 --csv absent/out.csv"), "cannot write absent/out.csv");
    ASSERT_HAS(SHELL(1, "honefft explain c2c:8 >/dev/full"), "cannot write the output");
}

TEST(every_command_has_help) {
    static const char *const commands[] = {"devices", "tune",  "explain", "check",
                                           "run",     "bench", "plot",    "wisdom"};
    for (int i = 0; i < COUNT(commands); i++) {
        ASSERT_HAS(SHELL(0, "honefft --help"), commands[i]);
        ASSERT_HAS(SHELL(0, "honefft %s --help", commands[i]), "Examples:\n  honefft");
        /* The man page names each option too. */
        SHELL(0,
              "for word in %s $(honefft %s --help | grep -o '^  --[a-z-]*'); do "
              "sed 's/\\\\-/-/g' $SOURCE/docs/honefft.1 | grep -qe \"$word\" || { echo $word; exit "
              "1; }; done",
              commands[i], commands[i]);
    }
}

TEST(the_real_program_finds_a_device) {
    const char *output = SHELL(0, "$PROGRAM devices");
    ASSERT_HAS(output, "opencl:0");
    ASSERT_HAS(output, "nearby CPU cores");
    ASSERT_HAS(output, "/.local/share/honefft/opencl-");
    ASSERT_HAS(SHELL(1, "CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=$HOME $PROGRAM devices"),
               "no CUDA or OpenCL device");
}

TEST(explain_gives_the_plan_as_json) {
    cJSON *json =
        cJSON_Parse(SHELL(0, "honefft explain C2C:47x8192:inplace --max-shared 4K --json"));
    assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(json, "problem")),
                        "c2c:47x8192:inplace");
    assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(json, "origin")), "default");
    assert_true(cJSON_IsObject(cJSON_GetObjectItem(json, "recipe")));
    assert_in_range(cJSON_GetObjectItem(json, "uploads")->valueint, 2, 3);
    assert_in_range(cJSON_GetObjectItem(json, "launches")->valueint, 3, 6);
    assert_in_range(cJSON_GetObjectItem(json, "workspace_bytes")->valueint, 1, 4 * 47 * 8192 * 8);
    assert_string_equal(cJSON_GetObjectItem(json, "algorithms")->child->next->valuestring, "radix");
    cJSON_Delete(json);
    ASSERT_HAS(SHELL(0, "honefft explain c2c:8 --source"), "hone_kernel(");
}

TEST(check_reports_each_problem_and_recipe) {
    const char *output =
        SHELL(0, "echo dct2:107 | honefft check c2c:3..4 -f - --random-recipes 2 --csv c.csv");
    ASSERT_HAS(output, "default, bluestein, uploads 1, workspace 0");
    ASSERT_HAS(output, "9 passed, 0 failed");
    assert_int_equal(support_count(SHELL(0, "cat c.csv"), ",ok,random,"), 6);
    output = SHELL(1, "FAULT=wrong:0 honefft check c2c:2 c2c:48");
    ASSERT_HAS(output, "FAIL c2c:48");
    ASSERT_HAS(output, "1 passed, 1 failed");
}

static void assert_runs(const char *problem, const float *input, size_t input_count,
                        const float *wanted, size_t count) {
    Text output = {0};
    Error error;
    ASSERT_OK(file_replace("in", input, input_count * sizeof *input, &error));
    SHELL(0, "honefft run %s in out", problem);
    ASSERT_OK(file_read("out", 1024, &output, &error));
    assert_int_equal(output.length, count * sizeof *wanted);
    for (size_t i = 0; i < count; i++)
        assert_float_equal(((float *)(void *)output.data)[i], wanted[i], 1e-5F);
    text_free(&output);
}

TEST(run_transforms_a_file) {
    const float ramp[] = {1, 2, 3, 4, 5, 6};
    assert_runs("r2c:4", ramp, 4, (float[]){10, 0, -2, 2, -2, 0}, 6);
    assert_runs("r2c:4:inplace:norm=n", ramp, 6, (float[]){2.5F, 0, -0.5F, 0.5F, -0.5F, 0}, 6);
    assert_runs("r2c:4:planar", ramp, 4, (float[]){10, -2, -2, 0, 2, 0}, 6);
    assert_runs("c2c:2:ostride=2", ramp, 4, (float[]){4, 6, 0, 0, -2, -2, 0, 0}, 8);
    /* The imaginary parts of the first and the middle bin count for nothing. */
    assert_runs("c2r:4", ramp, 6, (float[]){12, -12, 0, 4}, 4);
    ASSERT_HAS(SHELL(1, "honefft run c2c:64 in out"), "in has 24 bytes, but c2c:64 takes 512");
    ASSERT_HAS(SHELL(1, "honefft run c2c:2 in out"), "more than 16 bytes");
    assert_string_equal(SHELL(0, "wc -c <out"), "16\n");
}

TEST(bench_writes_a_row_for_each_library) {
    ASSERT_HAS(SHELL(0, "honefft bench c2c:64:batch=8 r2c:30 --csv b.csv"), "geometric mean");
    const char *csv = SHELL(0, "cat b.csv");
    ASSERT_HAS(csv, "problem,device,backend,library,time_us,gb_per_s,gflops,plan_ms,error");
    assert_int_equal(support_count(csv, ",honefft,"), 2);
    assert_int_equal(support_count(csv, ",honefft-default,"), 2);
    assert_int_equal(support_count(csv, ",copy,"), 2);
    ASSERT_HAS(SHELL(1, "FAULT=wrong:0 honefft bench c2c:48"), "L2 error");
    const char *output = SHELL(1, "FAULT=ruin:0 honefft bench c2c:48 c2c:50");
    ASSERT_HAS(output, "c2c:48: honefft has left the device unusable: an illegal address");
    ASSERT_HAS(output, "stopped at c2c:48");
    ASSERT_LACKS(output, "c2c:50");
}

/* Under a fault, a launch takes a simulated 90 us, or 40 if it is faster. */
TEST(a_slowdown_fails_against_the_baseline) {
    SHELL(0, "FAULT=faster:0 honefft bench c2c:8 r2c:8 --csv fast.csv && "
             "FAULT=noise:0 honefft bench c2c:8 --csv slow.csv");
    ASSERT_HAS(SHELL(0, "FAULT=faster:0 honefft bench --baseline fast.csv"), "baseline: 0 of 2 ");
    ASSERT_HAS(SHELL(0, "FAULT=faster:0 honefft bench c2c:8..9 --baseline slow.csv"),
               "0 of 1 (1 are not in it)");
    ASSERT_HAS(SHELL(0, "FAULT=faster:0 honefft bench --baseline fast.csv --shard 1/2"),
               "baseline: 0 of 1 ");
    const char *output = SHELL(1, "FAULT=noise:0 honefft bench --baseline fast.csv");
    assert_int_equal(support_count(output, " us, was "), 2);
    ASSERT_HAS(output, "2 of 2 problems have become slower");
    ASSERT_HAS(SHELL(1, "honefft bench --baseline fast.csv --device interpreter:1"),
               "none of these problems on Small");
}

TEST(inputs_are_kept_under_any_name) {
    SHELL(0, "honefft bench c2c:8 --csv a.csv && cp a.csv copy.csv && ln -s a.csv link.csv");
    ASSERT_HAS(SHELL(2, "honefft bench --baseline a.csv --csv ./a.csv"), "overwrite the baseline");
    ASSERT_HAS(SHELL(2, "honefft bench --baseline link.csv --csv a.csv"), "overwrite the baseline");
    SHELL(0, "cmp a.csv copy.csv && echo c2c:8 > list");
    ASSERT_HAS(SHELL(2, "honefft bench -f list --csv ./list"), "overwrite the list");
    ASSERT_HAS(SHELL(2, "honefft check --csv list --preset quick -f list"), "overwrite the list");
    ASSERT_HAS(SHELL(1, "honefft tune -f list --trace list"), "is not a trace");
    assert_string_equal(SHELL(0, "cat list"), "c2c:8\n");
}

TEST(presets_are_lists) {
    int files = support_count(SHELL(0, "ls $SOURCE/share/honefft/presets"), "\n");
    const char *help = SHELL(0, "honefft tune --help --budget 1m");
    ASSERT_HAS(help, "  standard            272 272 min");
    assert_int_equal(support_count(help, " min  "), files);
    ASSERT_HAS(SHELL(0, "honefft tune --preset Radar-MRI --shard 0/99 --budget 1ms"),
               "[1/1] c2c:64x64:batch=50: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(wrong_calls_end_with_2_and_one_message),
                                       IN_SCRATCH(failures_end_with_1),
                                       IN_SCRATCH(every_command_has_help),
                                       IN_SCRATCH(the_real_program_finds_a_device),
                                       IN_SCRATCH(explain_gives_the_plan_as_json),
                                       IN_SCRATCH(check_reports_each_problem_and_recipe),
                                       IN_SCRATCH(run_transforms_a_file),
                                       IN_SCRATCH(bench_writes_a_row_for_each_library),
                                       IN_SCRATCH(a_slowdown_fails_against_the_baseline),
                                       IN_SCRATCH(inputs_are_kept_under_any_name),
                                       IN_SCRATCH(presets_are_lists)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
