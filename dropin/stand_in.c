#include "dropin/stand_in.h"

#include "dropin/shape.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { IN_PLACE = 1, INVERSE = 2 }; /* bits of a variant's number */

/* The plan's stream is not known yet. This one makes no stream of the program's wait, but the
 * default one. */
static bool adopt_current(Device *device, Error *error) {
    hone_queue queue = {.backend = HONE_CUDA, .handle = cudaStreamPerThread};
    return (cudaGetDevice(&queue.device) == cudaSuccess ||
            FAIL(error, HONE_DEVICE_ERROR, "there is no current device")) &&
           device_adopt(device, queue, error);
}

static Variant variant_of(const Request *shape, int number) {
    Variant variant = {0};
    Request given = *shape;
    given.inplace = number & IN_PLACE;
    given.inverse = number & INVERSE;
    if (!request_complete(&given, &variant.request, NULL))
        variant.request.rank = 0;
    return variant;
}

/* Whether wisdom has an entry that is usable and beat cuFFT, and if so its workspace. */
static bool consult(Variant *variant, const Device *device, size_t *bytes, Error *error) {
    Problem problem = problem_normalise(&variant->request);
    Lowered *lowered = malloc(sizeof *lowered);
    Folders folders;
    Stored stored = {0};
    Decision decision = {0};
    bool ok = folders_list(&folders, NULL, error) && (lowered || FAIL_MEMORY(error)) &&
              decision_stored(&problem, device, &device->limits, &folders, &stored, error) &&
              (!stored.time_ns || decision_make(&problem, device, &device->limits, &folders,
                                                &decision, lowered, error));
    variant->missed = ok && decision.origin != HONE_ORIGIN_WISDOM;
    if (variant->missed)
        ok = FAIL(error, HONE_UNSUPPORTED, "%s",
                  *decision.trouble ? decision.trouble : "wisdom has no entry for the problem");
    else if (ok && stored.cufft_ns && stored.cufft_ns < stored.time_ns)
        ok = FAIL(error, HONE_UNSUPPORTED, "cuFFT was faster when the problem was tuned");
    *bytes = ok ? (size_t)lowered->workspace_bytes : 0;
    folders_free(&folders);
    free(lowered);
    return ok;
}

size_t stand_in_estimate(const Request *shape) {
    Device device;
    if (!adopt_current(&device, NULL))
        return 0;
    size_t most = 0;
    for (int number = 0; number < VARIANTS; number++) {
        Variant variant = variant_of(shape, number);
        size_t bytes = 0;
        Error error;
        if (variant.request.rank && consult(&variant, &device, &bytes, &error) && bytes > most)
            most = bytes;
    }
    return most;
}

/* A plan that fell back to the heuristic may need more than was estimated, and was never timed. */
static bool prepare(StandIn *stand_in, Variant *variant, Error *error) {
    size_t bytes = 0;
    if (!consult(variant, &stand_in->device, &bytes, error) ||
        !plan_create(&variant->plan, &stand_in->device, &variant->request,
                     &(hone_options){.caller_workspace = true}, error))
        return false;
    hone_plan_info info = variant->plan->info;
    if (info.origin != HONE_ORIGIN_WISDOM)
        return FAIL(error, HONE_DEVICE_ERROR, "%s", info.reason);
    if (info.workspace_bytes > stand_in->area_bytes)
        stand_in->area_bytes = info.workspace_bytes;
    return true;
}

void stand_in_plan(StandIn *stand_in, const Request *shape) {
    stand_in_clear(stand_in);
    if (stand_in->foreign)
        return;
    if (!shape->rank)
        decision_log("a plan", "left to cuFFT", "honefft has no such type or layout");
    Error error;
    bool open = adopt_current(&stand_in->device, &error);
    for (int number = 0; number < VARIANTS; number++) {
        Variant *variant = &stand_in->variants[number];
        *variant = variant_of(shape, number);
        if (!variant->request.rank || (open && prepare(stand_in, variant, &error)))
            continue;
        snprintf(variant->reason, sizeof variant->reason, "%.255s", error.message);
        plan_destroy(variant->plan);
        variant->plan = NULL;
    }
    /* cuFFT's own area is out of reach. Without one, execution is left to cuFFT. */
    if (!stand_in->caller_area) {
        device_allocate(&stand_in->device, stand_in->area_bytes, &stand_in->own_area, NULL);
        stand_in->area = stand_in->own_area;
    }
}

static void release_area(StandIn *stand_in) {
    if (stand_in->area == stand_in->own_area)
        stand_in->area = NULL;
    device_release(&stand_in->device, stand_in->own_area);
    stand_in->own_area = NULL;
}

/* Programs free a cuFFT plan, or replace its area, while it runs. */
static void finish(StandIn *stand_in) {
    if (stand_in->ran)
        driver_cuda_finish(&stand_in->device);
    stand_in->ran = false;
}

void stand_in_set_area(StandIn *stand_in, void *area) {
    if (stand_in->own_area)
        finish(stand_in);
    release_area(stand_in);
    stand_in->area = area;
}

void stand_in_clear(StandIn *stand_in) {
    finish(stand_in);
    release_area(stand_in);
    stand_in->area_bytes = 0;
    for (Variant *variant = stand_in->variants; variant < stand_in->variants + VARIANTS;
         variant++) {
        plan_destroy(variant->plan);
        *variant = (Variant){0};
    }
}

void stand_in_withdraw(StandIn *stand_in, const char *call) {
    stand_in_clear(stand_in);
    if (!stand_in->foreign)
        decision_log("a plan", "left to cuFFT", call);
    stand_in->foreign = true;
}

static void report(Variant *variant, bool ours, const char *reason) {
    Error failure;
    if (variant->missed && !decision_note_miss(&variant->request, &failure))
        text_extend(variant->reason, sizeof variant->reason, "; %s", failure.message);
    decision_log(spelling_format(&variant->request).text,
                 ours ? "runs in place of cuFFT" : "left to cuFFT", reason);
    variant->reported = true;
}

bool stand_in_execute(StandIn *stand_in, cufftType type, void *input, void *output, int direction,
                      cufftResult *result) {
    bool directed = stand_in->variants->request.kind == HONE_C2C;
    Variant *variant = &stand_in->variants[(input == output ? IN_PLACE : 0) |
                                           (directed && direction == CUFFT_INVERSE ? INVERSE : 0)];
    const Request *request = &variant->request;
    if (!request->rank || (directed && direction != CUFFT_FORWARD && direction != CUFFT_INVERSE) ||
        (type && !shape_has_type(request, type)))
        return false;
    hone_buffers buffers = {
        .input = {input, 0}, .output = {output, 0}, .workspace = {stand_in->area, 0}};
    Error error;
    bool done = variant->plan && plan_execute(variant->plan, stand_in->stream, &buffers, &error);
    /* Buffers that are refused have not been touched, and cuFFT has its own status for them. */
    bool ours = done || (variant->plan && error.status != HONE_INVALID);
    if (!variant->reported)
        report(variant, ours,
               done            ? variant->plan->info.reason
               : variant->plan ? error.message
                               : variant->reason);
    stand_in->ran |= ours;
    *result = done ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
    return ours;
}
