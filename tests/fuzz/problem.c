/* libFuzzer's target for the problem parser. What it accepts must survive its own spelling. */
#include "cli/problems.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

static void check_spelling(const Request *request) {
    Problem problem = problem_normalise(request);
    Request again;
    Request keyed;
    if (!spelling_parse(spelling_format(request).text, &again, NULL) ||
        strcmp(spelling_format(&again).text, spelling_format(request).text) != 0 ||
        !spelling_parse(problem_key(&problem).text, &keyed, NULL))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    char *text = strndup((const char *)bytes, count);
    Problems problems = {0};
    Error error;
    if (text && problems_add(&problems, text, &error))
        check_spelling(&problems.items[problems.count - 1]);
    problems_free(&problems);
    free(text);
    return 0;
}
