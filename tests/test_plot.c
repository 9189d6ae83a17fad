/* Plots, and the CSV files that they are drawn from. */
#include "tests/support.h"

#include "base/csv.h"

static const char clean[] = "problem,device,library,gb_per_s\n"
                            "c2c:64,Card,honefft,1200.5\n"
                            "c2c:4096,Card,cufft,900\n"
                            "c2c:64,Card,copy,1300\n";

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
    ASSERT_HAS(SHELL(1, "honefft plot check.csv a.csv -o a.svg"), "cannot share a plot");
}

TEST(a_spreadsheet_changes_nothing) {
    support_write("a.csv", clean);
    support_write("b.csv", "\xef\xbb\xbf"
                           "GB_per_s; Library ;note;\"Problem\";device\r\n;;;;\r\n"
                           "1200,5;honefft;\"a;b\";C2C:64;Card\r\n\r\n900;cuFFT;;c2c:4096;"
                           "Card\r\n1300;copy;;c2c:64;Card");
    SHELL(0, "honefft plot a.csv -o a.svg && honefft plot b.csv -o b.svg && cmp a.svg b.svg");
}

TEST(bad_files_are_named_and_the_old_picture_stays) {
    static const char *const cases[][2] = {
        {"", "no header row"},
        {"problem,device,library\nc2c:8,a,b\n", "no column 'gb_per_s'"},
        {"problem,device,library,gb_per_s\n", "no results"},
        {"problem,device,library,gb_per_s\nc2c:8,a,b,fast\n", "line 2: 'fast' is not a number"},
        {"problem;device;library;gb_per_s\nc2c:8;a;b;1,200\n", "ambiguous"},
        {"problem,device,library,gb_per_s\nfft,a,b,1\n", "line 2: problem 'fft'"}};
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
    support_write("a.csv", "problem,device,library,gb_per_s\n"
                           "c2c:8,\"`touch x`'\nsystem('touch y')\",<b>@z'; !touch z,1\n");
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
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_format_is_drawn), IN_SCRATCH(a_check_is_drawn_beside_its_limit),
        IN_SCRATCH(a_spreadsheet_changes_nothing),
        IN_SCRATCH(bad_files_are_named_and_the_old_picture_stays), IN_SCRATCH(names_stay_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
