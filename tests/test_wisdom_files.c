/* Wisdom files: what they keep, and what no accident may cost them. */
#include "tests/support.h"

#include "cli/problems.h"
#include "engine/decision.h"
#include "wisdom/shelf.h"

#include <string.h>
#include <unistd.h>

#define FILE_NAME "w/interpreter-large.json"
#define TUNE "honefft tune --wisdom w --budget 1ms "
#define USE_FIXTURE "mkdir -p w && cp \"$SOURCE/tests/fixtures/format-1.json\" " FILE_NAME

/* The fixture must never change: every later release has to open it, whole. */
TEST(format_1_opens_whole) {
    SHELL(0, USE_FIXTURE);
    ASSERT_LACKS(SHELL(0, "honefft wisdom list --wisdom w"), "unusable");
    ASSERT_HAS(SHELL(0, "honefft wisdom compile --wisdom w"), "9 passed, 0 failed");
    ASSERT_HAS(SHELL(0, "honefft explain c2c:166:batch=4 --wisdom w"),
               "factors=83(bluestein:14*12)*2");
}

TEST(saving_keeps_what_it_does_not_understand) {
    SHELL(0, USE_FIXTURE " && sed -i -e 's/^{$/{\"site\": [1, {\"a\": \"b\"}],/'"
                         " -e 's/\"entries\": \\[/&7, {\"problem\":\"wavelet:8\",\"recipe\":0},/'"
                         " -e 's/\"problem\":\"c2c:166:batch=4\"/&,\"note\":\"mine\"/' " FILE_NAME);
    SHELL(0, TUNE "c2c:4 c2c:166:batch=4 --force");
    const char *file = SHELL(0, "cat " FILE_NAME);
    ASSERT_HAS(file, "\"site\": [1,{\"a\":\"b\"}]");
    ASSERT_HAS(file, "    7,\n");
    ASSERT_HAS(file, "wavelet:8");
    ASSERT_HAS(file, "\"note\":\"mine\"");
    assert_int_equal(support_count(file, "\"problem\""), 11);
}

TEST(an_unusable_file_is_never_overwritten) {
    static const char *const cases[][2] = {
        {"head -c 300", "not valid JSON (line"},
        {"head -c 0", "not valid JSON"},
        {"sed 's/\"format\": 1/\"format\": 2/'", "format 2 is newer"},
        {"sed 's/\"device\"/\"card\"/'", "\"device\" is missing"},
        {"sed s/232448/2E448/", "\"device\" is missing or incomplete"},
        {"iconv -t UTF-16", "UTF-16"},
        {"yes [ | head -n 100000", "not valid JSON"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        SHELL(0, USE_FIXTURE " && (%s) <" FILE_NAME " >broken && cp broken " FILE_NAME,
              cases[i][0]);
        ASSERT_HAS(SHELL(1, TUNE "c2c:4"), cases[i][1]);
        ASSERT_HAS(SHELL(1, "honefft wisdom list --wisdom w"), cases[i][1]);
        ASSERT_HAS(SHELL(1, "honefft wisdom merge \"$SOURCE/tests/fixtures\" --wisdom w"),
                   cases[i][1]);
        const char *output = SHELL(0, "honefft check c2c:166:batch=4 --wisdom w");
        ASSERT_HAS(output, cases[i][1]);
        ASSERT_HAS(output, " default, ");
        SHELL(0, "cmp broken " FILE_NAME);
    }
}

TEST(an_editor_changes_nothing) {
    SHELL(0, USE_FIXTURE " && sed -i -e '1s/^/\\xef\\xbb\\xbf/' -e 's/$/ \\r/' " FILE_NAME);
    ASSERT_HAS(SHELL(0, "honefft explain c2c:166:batch=4 --wisdom w"), "origin:     wisdom");
}

TEST(eight_tuners_lose_no_entry) {
    SHELL(0, "seq 0 7 | xargs -P8 -I{} " TUNE "c2c:2..41 --shard {}/8");
    ASSERT_HAS(SHELL(0, "honefft wisdom list --wisdom w"), "entries: 40");
    assert_string_equal(SHELL(0, "ls w"), "interpreter-large.json\nkernels\n");
}

TEST(a_full_disk_leaves_the_old_file) {
    SHELL(0,
          USE_FIXTURE " && honefft tune c2c:4 --wisdom new --budget 1ms && cp " FILE_NAME " old");
    ASSERT_HAS(SHELL(1, "trap '' XFSZ; ulimit -f 1; honefft wisdom merge new/*.json --wisdom w"),
               "cannot write");
    SHELL(0, "rm -r new/kernels");
    ASSERT_HAS(SHELL(1, "trap '' XFSZ; ulimit -f 1; honefft wisdom merge new --wisdom w"),
               "cannot write " FILE_NAME);
    SHELL(0, "cmp old " FILE_NAME " && ! ls -R w | grep tmp");
}

/* Root may write anywhere, so the commands run as nobody where the tests run as root. */
TEST(another_user_reads_a_read_only_folder) {
    SHELL(0, "umask 002 && " TUNE "c2c:24 && cp \"$(command -v honefft)\" .");
    assert_string_equal(SHELL(0, "stat -c %%a w " FILE_NAME " w/kernels/*"), "775\n664\n664\n");
    SHELL(0, "chmod -R a-w w");
    const char *other = geteuid() ? "" : "setpriv --reuid=65534 --regid=65534 --clear-groups";
    ASSERT_HAS(SHELL(0, "HONEFFT_LOG=1 %s ./honefft check c2c:24 --wisdom w", other),
               "kernels compiled: 0");
    ASSERT_HAS(SHELL(1, "%s ./" TUNE "c2c:8", other), "cannot write to the folder w");
}

TEST(a_slice_of_a_device_has_its_own_file) {
    SHELL(0, USE_FIXTURE " && sed -i 's/\"units\":132/\"units\":66/' " FILE_NAME " && cp " FILE_NAME
                         " old");
    ASSERT_HAS(SHELL(0, "honefft explain c2c:166:batch=4 --wisdom w"), "is for another device");
    SHELL(0, TUNE "c2c:4 && cmp old " FILE_NAME);
    ASSERT_HAS(SHELL(0, "honefft explain c2c:4 --wisdom w"), "in w/interpreter-large-");
}

TEST(merging_keeps_the_faster_entry_and_its_kernels) {
    SHELL(0, "honefft tune c2c:4 c2c:6 --wisdom a --budget 1ms && honefft tune c2c:6 c2c:8 "
             "--wisdom b --budget 1ms &&"
             "sed -i 's/\"time_ns\":[0-9]*/\"time_ns\":7/' a/*.json &&"
             "sed -i 's/\"time_ns\":[0-9]*/\"time_ns\":9/' b/*.json");
    ASSERT_HAS(SHELL(0, "honefft wisdom merge b a/*.json b --wisdom w"), "taken into w: 4");
    assert_string_equal(
        SHELL(0, "grep -o '\"time_ns\":[0-9]*' " FILE_NAME " | cut -d: -f2 | xargs"), "7 7 9\n");
    assert_int_equal(support_count(SHELL(0, "HONEFFT_LOG=1 honefft check c2c:4 c2c:8 --wisdom w"),
                                   "kernels compiled: 0"),
                     2);
    ASSERT_HAS(SHELL(0, "honefft wisdom remove c2c:1x6 c2c:99 --wisdom w"), "removed from w: 1");
    ASSERT_LACKS(SHELL(0, "honefft wisdom list --wisdom w"), "c2c:6");
}

TEST(a_hundred_thousand_entries_load) {
    SHELL(0, TUNE "c2c:4:batch=2 && { head -n 4 " FILE_NAME
                  "; seq -f \"$(sed -n '5s/batch=2\\(.*\\)/batch=%%.0f\\1,/p' " FILE_NAME
                  ")\" 100001 -1 3; tail -n 3 " FILE_NAME "; } >big && mv big " FILE_NAME);
    ASSERT_HAS(SHELL(0, "honefft devices --wisdom w"), "(100000 entries)");
    ASSERT_HAS(SHELL(0, "honefft explain c2c:4:batch=77777 --wisdom w"), "origin:     wisdom");
}

/* Leaves a mark in the parsed document. */
static bool note_rows(const Document *document, const char *source, const char *reason,
                      void *rows) {
    (void)source;
    (void)reason;
    *(const Row **)rows = document->rows.items;
    document->rows.items->place += 1000;
    return true;
}

TEST(a_file_is_parsed_once_until_it_changes) {
    Device device = support_device("interpreter:0");
    Folders folders;
    const Row *rows = NULL;
    Error error;
    SHELL(0, USE_FIXTURE);
    ASSERT_OK(folders_list(&folders, "w", &error));
    for (int visit = 0; visit < 3; visit++)
        shelf_visit(&folders, &device.identity, note_rows, &rows, NULL);
    assert_int_equal(rows->place / 1000, 3);
    SHELL(0, TUNE "c2c:4");
    shelf_visit(&folders, &device.identity, note_rows, &rows, NULL);
    assert_int_equal(rows->place / 1000, 1);
    folders_free(&folders);
}

static void assert_covers(const Document *document, const char *list) {
    Problems problems = {0};
    Error error;
    ASSERT_OK(problems_add_file(&problems, list, &error));
    for (size_t i = 0; i < problems.count; i++) {
        Problem problem = problem_normalise(&problems.items[i]);
        Spelling key = problem_key(&problem);
        if (!document_find(document, &(Entry){.problem = key.text}))
            FAIL_TEST("%s has no entry for %s", document->identity.name, key.text);
    }
    problems_free(&problems);
}

/* The large interpreter can do what these cards can. */
TEST(the_shipped_wisdom_is_legal_and_covers_its_lists) {
#define SHIPPED(name) SOURCE_FOLDER "/share/honefft/wisdom/" name ".json"
    static const char *const files[] = {SHIPPED("opencl-nvidia-h100-80gb-hbm3"),
                                        SHIPPED("cuda-nvidia-h100-80gb-hbm3"),
                                        SHIPPED("cuda-nvidia-h200")};
    static Lowered lowered;
    Device device = support_device("interpreter:0");
    for (int i = 0; i < COUNT(files); i++) {
        Document document = {0};
        Error error;
        ASSERT_OK(document_read(&document, files[i], &error));
        for (size_t row = 0; row < document.rows.count; row++) {
            const Entry *entry = &document.rows.items[row].entry;
            Request request = support_request("%s", entry->problem);
            Problem problem = problem_normalise(&request);
            ASSERT_OK(decision_lower_entry(entry, &problem, &device.limits, &lowered, &error));
        }
        assert_covers(&document, SOURCE_FOLDER "/bench/suites/classes.txt");
        assert_covers(&document, SOURCE_FOLDER "/bench/suites/apps.txt");
        if (i)
            assert_covers(&document, SOURCE_FOLDER "/share/honefft/presets/standard.txt");
        if (strstr(files[i], "h200"))
            assert_covers(&document, SOURCE_FOLDER "/bench/suites/sweep.txt");
        document_free(&document);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(format_1_opens_whole),
                                       IN_SCRATCH(the_shipped_wisdom_is_legal_and_covers_its_lists),
                                       IN_SCRATCH(saving_keeps_what_it_does_not_understand),
                                       IN_SCRATCH(an_unusable_file_is_never_overwritten),
                                       IN_SCRATCH(an_editor_changes_nothing),
                                       IN_SCRATCH(eight_tuners_lose_no_entry),
                                       IN_SCRATCH(a_full_disk_leaves_the_old_file),
                                       IN_SCRATCH(another_user_reads_a_read_only_folder),
                                       IN_SCRATCH(a_slice_of_a_device_has_its_own_file),
                                       IN_SCRATCH(merging_keeps_the_faster_entry_and_its_kernels),
                                       IN_SCRATCH(a_hundred_thousand_entries_load),
                                       IN_SCRATCH(a_file_is_parsed_once_until_it_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
