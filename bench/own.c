/* honefft with and without wisdom, and the plain copy that bounds them. */
#include "bench/library.h"

#include "engine/plan.h"

#include <stdio.h>

static bool plan_with(Contestant *contestant, const hone_options *options, Error *error) {
    const Trial *trial = &contestant->course->trial;
    Plan *plan = NULL;
    if (!plan_create(&plan, trial->device, &trial->request, options, error))
        return false;
    contestant->plan = plan;
    contestant->note = decision_origin_name(plan->info.origin);
    if (*plan->decision.trouble)
        fprintf(stderr, "honefft: warning: %s\n", plan->decision.trouble);
    return true;
}

static bool plan_tuned(Contestant *contestant, Error *error) {
    return plan_with(contestant, contestant->options, error);
}

static bool plan_default(Contestant *contestant, Error *error) {
    hone_options options = *contestant->options;
    options.no_wisdom = true;
    return plan_with(contestant, &options, error);
}

static bool execute(void *context, Error *error) {
    const Contestant *contestant = context;
    hone_buffers buffers = trial_buffers(&contestant->course->trial);
    return hone_plan_execute(contestant->plan, &buffers, error) == HONE_OK;
}

static void destroy(Contestant *contestant) {
    plan_destroy(contestant->plan);
}

static bool plan_copy(Contestant *contestant, Error *error) {
    (void)contestant;
    (void)error;
    return true;
}

static bool copy(void *context, Error *error) {
    return course_copy(((Contestant *)context)->course, error);
}

const Library library_honefft = {
    .name = "honefft", .plan = plan_tuned, .execute = execute, .destroy = destroy};
const Library library_honefft_default = {
    .name = "honefft-default", .plan = plan_default, .execute = execute, .destroy = destroy};
const Library library_copy = {
    .name = "copy", .plan = plan_copy, .execute = copy, .destroy = destroy};
