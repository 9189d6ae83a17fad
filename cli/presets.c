#include "cli/presets.h"

#include "base/array.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *text;
} presets[] = {
#include "presets.inc"
};

bool presets_add(Problems *problems, const char *name, Error *error) {
    char known[512] = "";
    for (int i = 0; i < COUNT(presets); i++) {
        text_extend(known, sizeof known, "%s%s", i ? ", " : "", presets[i].name);
        if (strcasecmp(name, presets[i].name) != 0)
            continue;
        char *text = strdup(presets[i].text);
        bool ok = (text || FAIL_MEMORY(error)) && problems_add_text(problems, text, name, error);
        free(text);
        return ok;
    }
    return FAIL(error, HONE_INVALID, "there is no preset '%s': use %s", name, known);
}

void presets_print(double budget) {
    printf("\nPresets, with their problems and the longest time that tuning them takes:\n");
    for (int i = 0; i < COUNT(presets); i++) {
        Problems problems = {0};
        const char *comment = presets[i].text + strlen("# ");
        if (presets_add(&problems, presets[i].name, NULL))
            printf("  %-19s %3zu %3.0f min  %.*s\n", presets[i].name, problems.count,
                   ceil((double)problems.count * budget / 60), (int)strcspn(comment, "\n"),
                   comment);
        problems_free(&problems);
    }
}
