/* The tuner, on the faulty interpreter: bad candidates, noise, interruptions and shares
 * of a list. */
#include "tests/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBLEM "c2c:240:batch=6"
#define TUNE "honefft tune --wisdom w "

/* The threads of the recipe that a plan takes. */
static long planned_threads(const char *options) {
    return strtol(strstr(SHELL(0, "honefft explain " PROBLEM " %s", options), "threads=") + 8, NULL,
                  10);
}

/* Returns the trace. */
static const char *tune_under(const char *fault, const char *budget) {
    long spared = planned_threads("--no-wisdom");
    SHELL(0, "rm -f t.csv; FAULT=%s:%ld " TUNE PROBLEM " --force --budget %s --trace t.csv", fault,
          spared, budget);
    return SHELL(0, "cat t.csv");
}

TEST(bad_candidates_are_recorded_and_skipped) {
    static const char *const cases[][3] = {
        {"refuse", "1s", "compiling: an internal compiler error"},
        {"wrong", "1s", "running: wrong values"},
        {"crash", "1s", "running: crashed: Killed"},
        {"instant", "1s", "timing: the time is implausible"},
        {"hang", "4s", "running: no answer within"},
        {"stall", "8s", "compiling: no answer within"}};
    for (int i = 0; i < COUNT(cases); i++) {
        const char *trace = tune_under(cases[i][0], cases[i][1]);
        ASSERT_HAS(trace, cases[i][2]);
        ASSERT_HAS(strstr(trace, cases[i][2]), "\n" PROBLEM); /* the search went on */
        assert_int_equal(planned_threads("--wisdom w"), planned_threads("--no-wisdom"));
        ASSERT_HAS(SHELL(0, "honefft check " PROBLEM " --wisdom w"), " wisdom, ");
    }
}

TEST(a_compiler_left_over_from_one_problem_does_not_harm_the_next) {
    const char *log =
        SHELL(0, "GPU=1 FAULT=stall:%ld " TUNE PROBLEM " " PROBLEM ":inverse --budget 700ms",
              planned_threads("--no-wisdom"));
    assert_int_equal(support_count(log, " 0 rejected"), 2);
    ASSERT_HAS(SHELL(0, "honefft wisdom list --wisdom w"), "entries: 2");
}

TEST(a_problem_without_a_sound_recipe_costs_only_itself) {
    const char *log = SHELL(1, "FAULT=wrong:0 " TUNE "c2c:240 c2c:2 --budget 1ms");
    ASSERT_HAS(log, "c2c:240: failed: no recipe works");
    ASSERT_HAS(log, "1 of 2 problems could not be tuned");
    ASSERT_HAS(SHELL(0, "honefft wisdom list --wisdom w"), "entries: 1");
}

TEST(a_gain_wins_and_noise_does_not) {
    const char *trace = tune_under("noise", "1s");
    ASSERT_HAS(trace, "problem,device,candidate,status,time_us,error,model_us,uploads,recipe");
    ASSERT_HAS(trace, ",0,winner,");
    ASSERT_HAS(trace, ",timed,");
    ASSERT_HAS(tune_under("faster", "1s"), ",0,timed,");
    assert_int_not_equal(planned_threads("--wisdom w"), planned_threads("--no-wisdom"));
}

TEST(tuning_starts_from_what_a_plan_would_take) {
    tune_under("faster", "1s");
    long spared = planned_threads("--no-wisdom");
    long tuned = planned_threads("--wisdom w");
    assert_int_not_equal(tuned, spared);
    SHELL(0, "FAULT=faster:%ld HONEFFT_WISDOM=w honefft tune --wisdom v " PROBLEM " --budget 1ms",
          spared);
    assert_int_equal(planned_threads("--wisdom v"), tuned);
}

/* Orphans become this process's children, so that waiting for them shows that all have ended. */
TEST(an_interrupted_run_resumes_and_leaves_no_worker) {
    static const char *const signals[] = {"INT", "KILL"};
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    for (int i = 0; i < COUNT(signals); i++) {
        SHELL(0,
              "rm -rf w; env --default-signal " TUNE
              "c2c:240..245:batch=6 --budget 500ms >log 2>&1 &"
              "until grep -qs c2c:240 w/*.json; do sleep 0.02; done; kill -%s $!; ! wait $!",
              signals[i]);
        alarm(20);
        while (wait(NULL) > 0)
            continue;
        assert_int_equal(errno, ECHILD);
        alarm(0);
        ASSERT_HAS(SHELL(0, TUNE "c2c:240..245:batch=6 --budget 1ms"), "Already tuned: ");
        ASSERT_HAS(SHELL(0, "honefft wisdom list --wisdom w"), "entries: 6");
    }
}

TEST(a_total_budget_ends_a_long_list) {
    const char *log = SHELL(0, TUNE "c2c:2..5000 --total-budget 300ms");
    ASSERT_HAS(log, "[1/4999] c2c:2: ");
    ASSERT_HAS(log, "The total budget is spent");
}

TEST(a_terminal_gets_a_bar_and_a_log_gets_lines) {
    const char *log = SHELL(0, TUNE "c2c:4 c2c:1x4 c2c:6 --budget 1ms");
    ASSERT_LACKS(log, "\r");
    ASSERT_HAS(log, "into w/interpreter-large.json");
    ASSERT_HAS(log, "[2/2] c2c:6: ");
    ASSERT_HAS(log, "default us     tuned us");
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && !grantpt(terminal) && !unlockpt(terminal));
    SHELL(0, TUNE PROBLEM " --budget 700ms 2>%s", ptsname(terminal));
    char shown[4096] = "";
    for (ssize_t count = 1; count > 0;)
        count = read(terminal, shown + strlen(shown), sizeof shown - 1 - strlen(shown));
    close(terminal);
    ASSERT_HAS(shown, "] 1/1, 0:00 left");
}

TEST(the_jobs_cpu_set_is_respected) {
    ASSERT_HAS(
        SHELL(0,
              "taskset -c \"$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)\" " TUNE
              "c2c:4 --budget 1ms"),
        "with 1 compiler,");
}

TEST(devices_of_one_model_share_a_list) {
    const char *log = SHELL(0, TUNE "c2c:2..7 --device all --budget 1ms");
    ASSERT_HAS(log, "interpreter:0: Tuning 3 problems");
    ASSERT_HAS(log, "interpreter:1: Tuning 6 problems");
    ASSERT_HAS(log, "interpreter:2: Tuning 3 problems");
    assert_int_equal(support_count(SHELL(0, "honefft wisdom list --wisdom w"), "entries: 6"), 2);
}

TEST(the_slurm_example_covers_a_list) {
    support_write("sizes.txt", "c2c:2..8\n");
    SHELL(0, "for i in 0 1 2; do SLURM_ARRAY_TASK_ID=$i SLURM_ARRAY_TASK_COUNT=3 "
             "sh \"$SOURCE/examples/tune.sbatch\" sizes.txt shards --budget 1ms & done; wait");
    ASSERT_HAS(SHELL(0, "honefft wisdom merge shards/* --wisdom w"), "taken into w: 7");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(bad_candidates_are_recorded_and_skipped),
        IN_SCRATCH(a_compiler_left_over_from_one_problem_does_not_harm_the_next),
        IN_SCRATCH(a_problem_without_a_sound_recipe_costs_only_itself),
        IN_SCRATCH(a_gain_wins_and_noise_does_not),
        IN_SCRATCH(tuning_starts_from_what_a_plan_would_take),
        IN_SCRATCH(an_interrupted_run_resumes_and_leaves_no_worker),
        IN_SCRATCH(a_total_budget_ends_a_long_list),
        IN_SCRATCH(a_terminal_gets_a_bar_and_a_log_gets_lines),
        IN_SCRATCH(the_jobs_cpu_set_is_respected),
        IN_SCRATCH(devices_of_one_model_share_a_list),
        IN_SCRATCH(the_slurm_example_covers_a_list)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
