/* Executing a plan: what a caller's buffers must be like. */
#include "engine/plan.h"

static const char *const names[] = {"input",       "input_imag", "output",
                                    "output_imag", "spectrum",   "spectrum_imag",
                                    "load_data",   "store_data", "workspace"};

Demand plan_demand(const Request *request, const hone_options *options, Side side) {
    if (side > request_last_side(request))
        return (Demand){0};
    if (side != SIDE_SPECTRUM && (side == SIDE_INPUT ? options->load : options->store).raw)
        return (Demand){.alignment = 1, .planes = 1};
    size_t size = (size_t)precision_bytes(request->precision);
    bool single = kind_is_real(request->kind, side) ? request->unaligned : request->planar;
    Lattice lattice = request_lattice(request, side);
    size_t element = size * (size_t)kind_element_numbers(request->kind, request->planar, side);
    size_t start = size * (size_t)request_start(request, side);
    return (Demand){.alignment = single ? size : 2 * size,
                    .start = start,
                    .end = start + element * (size_t)lattice_span(&lattice),
                    .dense = lattice_size(&lattice) == lattice_span(&lattice),
                    .planes = request_planes(request, side)};
}

typedef struct {
    Span span;
    Demand demand;
    bool used;
} Operand;

static bool examine(const Plan *plan, Argument argument, Buffer buffer, Operand *operand,
                    Error *error) {
    const Demand *demand = &operand->demand;
    if (!buffer.memory)
        return FAIL(error, HONE_INVALID, "the %s buffer is missing", names[argument]);
    if (!plan->device.driver->locate(&plan->device, buffer, &operand->span, error))
        return FAIL_IN(error, "the %s buffer", names[argument]);
    if (operand->span.address % demand->alignment)
        return FAIL(error, HONE_INVALID,
                    "the %s buffer is misaligned: it must start at a multiple of %zu bytes",
                    names[argument], demand->alignment);
    if (operand->span.bytes < demand->end)
        return FAIL(error, HONE_INVALID, "the %s buffer has %zu bytes, and needs %zu",
                    names[argument], operand->span.bytes, demand->end);
    return true;
}

/* Strided buffers may interleave, so only what is certain counts. */
static bool collide(const Operand *a, const Operand *b) {
    uintptr_t x = a->span.address;
    uintptr_t y = b->span.address;
    return a->used && b->used && a->span.owner == b->span.owner &&
           (x == y || x + a->demand.start == y + b->demand.start ||
            (a->demand.dense && b->demand.dense && x + a->demand.start < y + b->demand.end &&
             y + b->demand.start < x + a->demand.end));
}

static bool is_same(Buffer a, Buffer b) {
    return a.memory == b.memory && a.offset == b.offset;
}

static Operand operand_of(const Plan *plan, Argument argument, Buffer buffer) {
    if (argument == ARGUMENT_WORKSPACE)
        return (Operand){.demand = {16, 0, plan->info.workspace_bytes, true, 1},
                         .used = plan->info.workspace_bytes};
    if (argument >= ARGUMENT_LOAD_DATA)
        return (Operand){.demand.alignment = 1, .used = buffer.memory};
    const Demand *demand = &plan->demands[argument / 2];
    return (Operand){.demand = *demand, .used = (int)argument % 2 < demand->planes};
}

/* What is only read may lie anywhere, and in place the input is the output. */
static bool must_be_apart(const Request *request, Argument a, Argument b) {
    unsigned written =
        1U << ARGUMENT_OUTPUT | 1U << ARGUMENT_OUTPUT_IMAG | 1U << ARGUMENT_WORKSPACE;
    return (written & (1U << a | 1U << b)) &&
           !(request->inplace && a < ARGUMENT_OUTPUT && b < ARGUMENT_SPECTRUM);
}

static bool check_buffers(const Plan *plan, const hone_buffers *buffers, Error *error) {
    const Request *request = &plan->request;
    bool inplace = request->inplace;
    if (inplace &&
        ((buffers->output.memory && !is_same(buffers->output, buffers->input)) ||
         (buffers->output_imag.memory && !is_same(buffers->output_imag, buffers->input_imag))))
        return FAIL(error, HONE_INVALID, "the plan is in place, but the output is another buffer");
    Bindings given = executable_list(request, buffers);
    Operand operands[ARGUMENT_WORKSPACE + 1];
    for (Argument i = ARGUMENT_INPUT; i <= ARGUMENT_WORKSPACE; i++) {
        operands[i] = operand_of(plan, i, given.at[i]);
        if (operands[i].used && !examine(plan, i, given.at[i], &operands[i], error))
            return false;
        for (Argument j = ARGUMENT_INPUT; j < i; j++)
            if (must_be_apart(request, j, i) && collide(&operands[i], &operands[j]))
                return FAIL(error, HONE_INVALID, "the %s and %s buffers overlap%s", names[j],
                            names[i], i == ARGUMENT_OUTPUT ? ", but the plan is out of place" : "");
    }
    return true;
}

bool plan_execute(const Plan *plan, void *queue, const hone_buffers *given, Error *error) {
    hone_buffers buffers = *given;
    if (!buffers.workspace.memory && plan->workspace) {
        if (queue != plan->queue)
            return FAIL(
                error, HONE_INVALID,
                "the plan's workspace belongs to its own queue: on another one, bring a workspace");
        buffers.workspace = (Buffer){plan->workspace, 0};
    }
    Bindings bindings = executable_bind(&plan->request, &buffers);
    return check_buffers(plan, &buffers, error) &&
           executable_run(&plan->executable, queue, &bindings, error);
}
