/* Prints the kernels of seeded random cases. Builds by different compilers must agree,
 * though C leaves the order of a call's arguments open. */
#include "engine/plan/propose.h"
#include "tests/cases.h"

#include <stdio.h>

int main(void) {
    static Lowered lowered;
    Device device;
    Text text = {0};
    Error error;
    bool ok = device_find(&device, cases_drivers(), "interpreter:0", &error);
    for (uint64_t seed = 0; ok && seed < 80; seed++) {
        Random random = {seed};
        Request request = cases_random_request(&random, 30000, true);
        Problem problem = problem_normalise(&request);
        Limits limits = cases_random_limits(&random, &device);
        Recipe recipe;
        ok = seed % 4 ? propose_random(&problem, &limits, &random, &recipe, &lowered, &error)
                      : propose_default(&problem, &limits, NULL, &recipe, &lowered, &error);
        for (Subject subject = {&device, &lowered, 0, -1}; ok && subject_next(&subject);)
            ok = image_source(&subject, &text, &error);
    }
    puts(ok ? text_string(&text) : error.message);
    text_free(&text);
    return !ok;
}
