/* A butterfly's values leave few registers for a callback's own loads, so the compiler issues those
 * in rounds, and each round waits for memory. A copy into shared memory spreads the elements over
 * all threads and needs one round. On an H200 that pays for lines below 16 KiB. */
#include "engine/plan/accommodate.h"

#include "engine/plan/cost.h"

#include <string.h>

enum { SHORT_LINE_BYTES = 16 << 10 };

static bool wants_staging(const Lowered *lowered) {
    const hone_callback *load = &lowered->problem.callbacks[SIDE_INPUT];
    const Upload *upload = lowered->parts->program.uploads;
    const Access *input = &upload->access[SIDE_INPUT];
    bool streams = input->line_bytes * upload->line_count >= lowered->limits.cache / 2;
    bool contiguous = input->tile_run * (1 + lowered->problem.planar) >= input->line_bytes;
    return load->source && strstr(load->source, "data") && lowered->limits.caps_registers &&
           !lowered->recipe.lag_kib && !upload->recipe.cluster && streams && contiguous &&
           input->line_bytes < SHORT_LINE_BYTES;
}

bool accommodate_callback(Lowered *lowered, Error *error) {
    if (!wants_staging(lowered))
        return true;
    Problem problem = lowered->problem;
    Limits limits = lowered->limits;
    Recipe given = lowered->recipe;
    Recipe staged = given;
    staged.uploads->stage_input = true;
    /* The model does not know the callback, but sees if the next pass runs out of registers. */
    double most = 1.1 * cost_lowered(lowered, &limits);
    return (lower_recipe(lowered, &problem, &staged, &limits, NULL) &&
            cost_lowered(lowered, &limits) < most) ||
           lower_recipe(lowered, &problem, &given, &limits, error);
}
