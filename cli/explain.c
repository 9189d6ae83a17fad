/* honefft explain. It decides as a plan does, but compiles nothing. */
#include "cli/commands.h"

#include "engine/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The normal form orders axes by stride, and drops those of one point. */
static void append_algorithms(const Request *request, int axis, const Recipe *recipe, Text *text) {
    Problem problem = problem_normalise(request);
    unsigned used = 0;
    for (int i = 0; i < problem.rank && request->length[axis] > 1; i++)
        for (int f = 0;
             problem.axes[i].length > 1 &&
             problem.axes[i].stride[SIDE_OUTPUT] == request->output.stride[axis] &&
             problem.axes[i].length == request->length[axis] && f < recipe->axes[i].count;
             f++)
            used |= 1U << recipe->axes[i].factors[f].algorithm;
    used = used > 1 ? used & ~1U : 1;
    for (Algorithm algorithm = ALGORITHM_RADIX; algorithm <= ALGORITHM_BLUESTEIN; algorithm++)
        if (used >> algorithm & 1)
            text_print(text, "%s%s", algorithm_name(algorithm), used >> algorithm > 1 ? "+" : "");
}

void explain_algorithms(const Request *request, const Recipe *recipe, Text *text) {
    for (int axis = 0; axis < request->rank; axis++)
        if (request_transforms(request, axis)) {
            append_algorithms(request, axis, recipe, text);
            text_print(text, request->axes >> axis > 1 ? " x " : "");
        }
}

typedef struct {
    Request request;
    Device device;
    Decision decision;
    Lowered lowered;
} Explanation;

static bool append_sources(const Explanation *explanation, Text *text, Error *error) {
    for (Subject subject = {&explanation->device, &explanation->lowered, 0, -1};
         subject_next(&subject);) {
        text_print(text, "// kernel %d%s\n", subject.upload,
                   subject.part ? ", for the last piece of the batch" : "");
        if (!image_source(&subject, text, error))
            return false;
    }
    return true;
}

static bool add_algorithms(cJSON *json, const Explanation *explanation) {
    cJSON *list = cJSON_AddArrayToObject(json, "algorithms");
    bool ok = list;
    for (int axis = 0; ok && axis < explanation->request.rank; axis++) {
        Text text = {0};
        append_algorithms(&explanation->request, axis, &explanation->lowered.recipe, &text);
        ok = !request_transforms(&explanation->request, axis) ||
             cJSON_AddItemToArray(list, cJSON_CreateString(text_string(&text)));
        text_free(&text);
    }
    return ok;
}

static bool print_json(const Explanation *explanation, const Text *source, Error *error) {
    const Lowered *lowered = &explanation->lowered;
    cJSON *json = cJSON_CreateObject();
    bool ok =
        cJSON_AddStringToObject(json, "problem", spelling_format(&explanation->request).text) &&
        cJSON_AddStringToObject(json, "key", problem_key(&lowered->problem).text) &&
        cJSON_AddStringToObject(json, "device", explanation->device.identity.name) &&
        cJSON_AddStringToObject(json, "origin",
                                decision_origin_name(explanation->decision.origin)) &&
        cJSON_AddStringToObject(json, "reason", explanation->decision.reason) &&
        cJSON_AddItemToObject(json, "recipe", recipe_to_json(&lowered->recipe)) &&
        add_algorithms(json, explanation) &&
        cJSON_AddNumberToObject(json, "uploads", lowered->parts->program.axis_uploads) &&
        cJSON_AddNumberToObject(json, "launches", (double)lowered->launches) &&
        cJSON_AddNumberToObject(json, "workspace_bytes", (double)lowered->workspace_bytes) &&
        (!source->length || cJSON_AddStringToObject(json, "source", source->data));
    char *printed = ok ? cJSON_Print(json) : NULL;
    ok = printed || FAIL_MEMORY(error);
    if (ok)
        printf("%s\n", printed);
    cJSON_free(printed);
    cJSON_Delete(json);
    return ok;
}

static void print_plain(const Explanation *explanation) {
    static const char *const places[] = {"input", "output", "workspace"};
    const Lowered *lowered = &explanation->lowered;
    const Program *program = &lowered->parts->program;
    Text text = {0};
    text_print(&text, "problem:    %s\ndevice:     %s:%d, %s\norigin:     %s (%s)\nalgorithms: ",
               spelling_format(&explanation->request).text, explanation->device.driver->name,
               explanation->device.index, explanation->device.identity.name,
               decision_origin_name(explanation->decision.origin), explanation->decision.reason);
    explain_algorithms(&explanation->request, &lowered->recipe, &text);
    text_print(&text, "\nrecipe:     ");
    recipe_describe(&lowered->recipe, &text);
    printf("%s\nuploads:    %d for the most demanding axis, %d in all\n", text_string(&text),
           program->axis_uploads, program->upload_count);
    for (int u = 0; u < program->upload_count; u++) {
        const Upload *upload = &program->uploads[u];
        printf("  %d: %s to %s, %d passes, %" PRId64 " blocks of %d threads, %" PRId64
               " bytes of data in shared memory\n",
               u, places[program->tensors[u].place], places[program->tensors[u + 1].place],
               upload->pass_count, tile_blocks(upload), upload->recipe.threads,
               tile_shared_bytes(program, upload));
    }
    printf("launches:   %" PRId64 "\nworkspace:  %" PRId64 " bytes\n", lowered->launches,
           lowered->workspace_bytes);
    text_free(&text);
}

static bool decide(const Options *options, Explanation *explanation, Error *error) {
    Device *device = &explanation->device;
    Limits limits;
    if (!problems_one(*options->operands, &explanation->request, error) ||
        !device_find(device, options->drivers, options->value[OPTION_DEVICE], error) ||
        !decision_limits(device, &options->plan, &limits, error) ||
        !decision_check_size(device, &explanation->request, error))
        return false;
    Problem problem = problem_normalise(&explanation->request);
    Folders folders;
    bool ok = folders_list(&folders, options->plan.wisdom, error) &&
              decision_make(&problem, device, &limits, options->plan.no_wisdom ? NULL : &folders,
                            &explanation->decision, &explanation->lowered, error);
    folders_free(&folders);
    if (ok) {
        commands_warn(explanation->decision.trouble);
        decision_record(&explanation->decision, &explanation->request, !options->plan.no_wisdom);
    }
    return ok;
}

bool command_explain(const Options *options, Error *error) {
    Explanation *explanation = malloc(sizeof *explanation);
    Text source = {0};
    bool ok = (explanation || FAIL_MEMORY(error)) && decide(options, explanation, error) &&
              (!options->value[OPTION_SOURCE] || append_sources(explanation, &source, error));
    if (ok && options->value[OPTION_JSON])
        ok = print_json(explanation, &source, error);
    else if (ok && source.length)
        fputs(source.data, stdout);
    else if (ok)
        print_plain(explanation);
    text_free(&source);
    free(explanation);
    return ok;
}
