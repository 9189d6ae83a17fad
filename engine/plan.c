#include "engine/plan.h"

#include "engine/verify/selftest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool load(Plan *plan, const Lowered *lowered, const Folders *folders, Error *error) {
    const Decision *decision = &plan->decision;
    Executable *executable = &plan->executable;
    Text packed[MAX_KERNELS] = {{0}};
    const char *cache = text_setting("HONEFFT_CACHE");
    bool ok = executable_load(executable, &plan->device, lowered,
                              (Stores){folders, cache, cache ? packed : NULL}, error);
    /* The host cannot know what a callback should give. */
    if (ok && executable->compiled && !problem_has_callbacks(&lowered->problem) &&
        decision->origin != HONE_ORIGIN_DEFAULT &&
        strcmp(decision->compiler, plan->device.compiler) != 0) {
        ok = selftest_run(executable, lowered, &plan->request, error);
        if (ok)
            text_extend(plan->decision.reason, sizeof decision->reason,
                        "; validated with %s, so checked again with %s", decision->compiler,
                        plan->device.compiler);
        else /* also for want of memory: the heuristic's recipe needs no test */
            error->status = HONE_WRONG_RESULT;
    }
    Error failure;
    if (ok && cache && !executable_store(&plan->device, lowered, packed, cache, &failure))
        text_extend(plan->decision.reason, sizeof decision->reason, "; %s", failure.message);
    if (*executable->note)
        text_extend(plan->decision.reason, sizeof decision->reason, "; %s", executable->note);
    executable_free_packed(packed);
    return ok;
}

static bool has_cluster(const Recipe *recipe) {
    for (int u = 0; u < recipe->upload_count; u++)
        if (recipe->uploads[u].cluster)
            return true;
    return false;
}

/* Wisdom whose kernels do not compile, load or give the right values is as good as none. A cluster
 * may have failed only because this process has too little of the device. */
static bool fall_back(Plan *plan, Lowered *lowered, Error *error) {
    Decision failed = plan->decision;
    Problem problem = lowered->problem;
    Limits limits = lowered->limits;
    Error cause = *error;
    if (has_cluster(&lowered->recipe))
        limits.cluster = 0;
    executable_free(&plan->executable);
    if (!decision_make(&problem, &plan->device, &limits, NULL, &plan->decision, lowered, error))
        return false;
    snprintf(plan->decision.trouble, sizeof failed.trouble, "%.250s failed: %.250s", failed.reason,
             cause.message);
    snprintf(plan->decision.reason, sizeof failed.reason, "%s", plan->decision.trouble);
    return load(plan, lowered, NULL, error);
}

static bool prepare(Plan *plan, const hone_options *options, const Folders *folders,
                    Lowered *lowered, Error *error) {
    Problem problem = problem_normalise(&plan->request);
    Limits limits;
    if (!problem_attach(&problem, &plan->request, options, error) ||
        !decision_limits(&plan->device, options, &limits, error) ||
        !decision_check_size(&plan->device, &plan->request, error) ||
        !decision_make(&problem, &plan->device, &limits, folders, &plan->decision, lowered, error))
        return false;
    if (!load(plan, lowered, folders, error) &&
        (error->status == HONE_INVALID || error->status == HONE_NO_MEMORY ||
         (plan->decision.origin == HONE_ORIGIN_DEFAULT && !has_cluster(&lowered->recipe)) ||
         !fall_back(plan, lowered, error)))
        return false;
    text_extend(plan->decision.reason, sizeof plan->decision.reason, "; kernels compiled: %d",
                plan->executable.compiled);
    decision_record(&plan->decision, &plan->request, folders);
    plan->recipe = lowered->recipe;
    plan->info = (hone_plan_info){.origin = plan->decision.origin,
                                  .reason = plan->decision.reason,
                                  .uploads = lowered->parts->program.axis_uploads,
                                  .launches = lowered->launches,
                                  .workspace_bytes = (size_t)lowered->workspace_bytes};
    return options->caller_workspace ||
           device_allocate(&plan->device, plan->info.workspace_bytes, &plan->workspace, error);
}

bool plan_create(Plan **result, const Device *device, const Request *request,
                 const hone_options *options, Error *error) {
    Plan *plan = calloc(1, sizeof *plan);
    Lowered *lowered = malloc(sizeof *lowered);
    Folders folders;
    bool ok =
        folders_list(&folders, options->wisdom, error) && ((plan && lowered) || FAIL_MEMORY(error));
    if (ok) {
        plan->device = *device;
        plan->queue = device->queue;
        plan->request = *request;
        for (Side side = SIDE_INPUT; side < SIDES; side++)
            plan->demands[side] = plan_demand(request, options, side);
        ok = prepare(plan, options, options->no_wisdom ? NULL : &folders, lowered, error);
    }
    folders_free(&folders);
    free(lowered);
    if (!ok)
        plan_destroy(plan);
    *result = ok ? plan : NULL;
    return ok;
}

void plan_destroy(Plan *plan) {
    if (!plan)
        return;
    executable_free(&plan->executable);
    device_release(&plan->device, plan->workspace);
    if (plan->owns_device)
        plan->device.driver->close(&plan->device);
    free(plan);
}
