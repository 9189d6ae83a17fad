/* Plots, and the CSV files that they are drawn from. */
#include "tests/support.h"

#include "base/csv.h"

#define HEADER "problem,device,library,gb_per_s,time_us\n"

static const char clean[] = HEADER "c2c:64,Card,honefft,1200.5,10\n"
                                   "c2c:64,Card,honefft-default,800,15\n"
                                   "c2c:64,Card,cufft,600,20\n"
                                   "c2c:64,Card,copy,1300,9\n"
                                   "c2c:4096,Card,cufft,900,80\n"
                                   "c2c:4096,Card,honefft,7200,10\n";

TEST(each_format_is_drawn) {
    support_write("a.csv", clean);
    ASSERT_HAS(SHELL(0, "honefft plot a.csv -o a.svg && cat a.svg"), "cufft");
    ASSERT_HAS(SHELL(0, "honefft plot a.csv -o a.PNG && head -c 4 a.PNG"), "PNG");
    ASSERT_HAS(SHELL(0, "honefft plot a.csv -o a.pdf && head -c 4 a.pdf"), "%PDF");
    ASSERT_HAS(SHELL(2, "honefft plot a.csv -o a.gif"), "must end in");
}

TEST(a_check_is_drawn_beside_its_limit) {
    SHELL(0, "honefft check c2c:16 c2c:107:f64 --csv check.csv");
    const char *picture = SHELL(0, "honefft plot check.csv -o a.svg && cat a.svg");
    ASSERT_HAS(picture, "bluestein");
    ASSERT_HAS(picture, "limit");
    support_write("a.csv", clean);
    ASSERT_HAS(SHELL(2, "honefft plot check.csv a.csv -o a.svg"), "cannot share a plot");
    ASSERT_HAS(SHELL(0, "honefft plot check.csv a.csv -o a.svg --kind ERROR && cat a.svg"),
               "limit");
}

/* The script has the numbers, and draws on its own. */
static const char *script_of(const char *arguments) {
    return SHELL(0, "honefft plot %s -o a.gp && gnuplot -e 'set term svg' a.gp >a.svg && cat a.gp",
                 arguments);
}

TEST(ratios_are_taken_within_a_run) {
    support_write("a.csv", clean);
    support_write("b.csv", HEADER
                  "c2c:64,Other,honefft,1,4\nc2c:64,Other,cufft,1,2\nc2c:8,Other,cufft,1,2\n");
    const char *script = script_of("a.csv b.csv --kind speedup");
    ASSERT_HAS(script, "END\n64 2\n4096 8\n\n\n64 0.5\n\n\nEND");
    ASSERT_HAS(script, "'cufft, Card: 4.00x in geometric mean'");
    ASSERT_HAS(script_of("a.csv --kind tuning"), "END\n64 1.5\n\n\nEND");
    ASSERT_HAS(script_of("a.csv"), "END\n32 1300\n8192 1300\n\n\n64 1200.5\n4096 7200\n");
    ASSERT_HAS(SHELL(1, "honefft plot b.csv --kind tuning -o a.svg"), "needs a benchmark with");
    ASSERT_HAS(SHELL(2, "honefft plot b.csv --kind pie -o a.svg"), "no plot 'pie'");
}

TEST(a_trace_shows_its_candidates) {
    support_write("t.csv", "problem,device,candidate,status,time_us\nr2c:8,Card,0,timed,30\n"
                           "r2c:8,Card,1,rejected,\nr2c:8,Card,2,winner,20\n");
    const char *script = script_of("t.csv");
    ASSERT_HAS(script, "points = 2\n");
    ASSERT_HAS(script, "\n\n\n1.5 ");
    ASSERT_HAS(script, "('r2c:8' 1)");
}

TEST(a_report_has_everything_in_one_file) {
    support_write("a.csv", clean);
    const char *page = SHELL(0, "honefft tune c2c:12 --budget 100ms --trace t.csv >log 2>&1 && "
                                "honefft check c2c:12 --csv c.csv >log && "
                                "honefft plot a.csv t.csv c.csv -o r.html && cat r.html");
    assert_int_equal(support_count(page, "src=\"data:image/svg+xml,"), 5);
    assert_int_equal(support_count(page, "src=") + support_count(page, "href=\""), 5);
    ASSERT_HAS(page, "<td>Card<td class=name>cufft<td>2<td>4.00<td>2.00<td>8.00");
    ASSERT_HAS(page, "<td>c2c:4096<td>10.00<td>&ndash;<td>&ndash;<td>80.00<td>8.00");
    ASSERT_HAS(page, "<h2>Method");
}

TEST(a_spreadsheet_changes_nothing) {
    support_write("a.csv", clean);
    support_write("b.csv", "\xef\xbb\xbf"
                           "GB_per_s; Library ;note;\"Problem\";device;time_us\r\n;;;;;\r\n"
                           "7200;honefft;;c2c:4096;Card;10\r\n900;cuFFT;;c2c:4096;Card;80\r\n"
                           "600;cufft;;c2c:64;Card;20\r\n800;honefft-default;;c2c:64;Card;15\r\n"
                           "1200,5;honefft;\"a;b\";C2C:64;Card;10\r\n\r\n1300;copy;;c2c:64;Card;9");
    SHELL(0, "honefft plot a.csv -o a.html && honefft plot b.csv -o b.html && cmp a.html b.html");
}

TEST(bad_files_are_named_and_the_old_picture_stays) {
    static const char *const cases[][2] = {
        {"", "no header row"},
        {"problem,device,library,time_us\nc2c:8,a,b,1\n", "no column 'gb_per_s'"},
        {HEADER, "no results"},
        {HEADER "c2c:8,a,b,fast,1\n", "line 2: 'fast' is not a number"},
        {HEADER "c2c:8,a,b,1,0\n", "line 2: time_us cannot be 0"},
        {HEADER "c2c:8,a,b,\"1,200\",1\n", "ambiguous"},
        {HEADER "fft,a,b,1,1\n", "line 2: problem 'fft'"}};
    support_write("a.svg", "old");
    for (int i = 0; i < COUNT(cases); i++) {
        support_write("a.csv", cases[i][0]);
        ASSERT_HAS(SHELL(1, "honefft plot a.csv -o a.svg"), cases[i][1]);
    }
    support_write("a.csv", clean);
    ASSERT_HAS(SHELL(1, "PATH=$HOME $PROGRAM plot a.csv -o a.svg"), "cannot run gnuplot");
    assert_string_equal(SHELL(0, "cat a.svg"), "old");
}

TEST(names_stay_text) {
#define DEVICE "c2c:8,\"`touch x`'\nEND\nsystem('touch y')<script>\","
    support_write("a.csv", HEADER DEVICE "<b>@z'; !touch z,1,1\n" DEVICE "honefft,1,1\n");
    const char *page = SHELL(0, "honefft plot a.csv -o a.html && cat a.html");
    ASSERT_HAS(page, "&#60;script&#62;");
    ASSERT_LACKS(page, "<script");
    ASSERT_LACKS(page, "<b>");
    const char *picture = SHELL(0, "honefft plot a.csv -o \"it's \\`a\\`.svg\" && cat it*.svg");
    ASSERT_HAS(picture, "`touch x`");
    ASSERT_LACKS(picture, "<b>");
    assert_string_equal(SHELL(0, "ls -d [xyz] 2>/dev/null | wc -l"), "0\n");
    Text row = {0};
    csv_put(&row, "=1+1,\"a\"", '\n');
    assert_string_equal(row.data, "\"'=1+1,\"\"a\"\"\"\n");
    text_free(&row);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(each_format_is_drawn),
                                       IN_SCRATCH(a_check_is_drawn_beside_its_limit),
                                       IN_SCRATCH(ratios_are_taken_within_a_run),
                                       IN_SCRATCH(a_trace_shows_its_candidates),
                                       IN_SCRATCH(a_report_has_everything_in_one_file),
                                       IN_SCRATCH(a_spreadsheet_changes_nothing),
                                       IN_SCRATCH(bad_files_are_named_and_the_old_picture_stays),
                                       IN_SCRATCH(names_stay_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
