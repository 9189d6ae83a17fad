/* Where data waits between uploads. The output serves if every digit can already stand where it
 * will end, and the input, if it may be destroyed, while every digit can stay where it began.
 * Otherwise the data goes to one of two regions of the workspace. Two consecutive tensors may share
 * memory only if no tile of the upload between them writes what another tile reads. */
#include "engine/plan/program.h"

#include "base/integer.h"

#include <math.h>
#include <string.h>

typedef enum { HOME_OUTPUT, HOME_INPUT, HOME_FIRST_REGION, HOME_SECOND_REGION, HOMES } Home;

/* The strides that all dims have at one end of the program. */
typedef struct {
    int64_t stride[MAX_DIMS];
    bool exact[MAX_DIMS];
} Reach;

/* A tail's digits have no place in the output. If they stay as they were split, the tail's uploads
 * work in place, and need no second region. */
static void keep_digit_order(const Steps *steps, Reach *reach) {
    for (const Step *step = steps->item; step < steps->item + steps->count; step++)
        for (int i = 0; step->kind == STEP_SPLIT && step->keeps_order && i < step->gives.count; i++)
            reach->stride[step->gives.item[i]] =
                integer_capped_product(reach->stride[step->takes.item[0]], step->weight[i]);
}

static void reach_from(const Program *program, Side side, Reach *reach) {
    const Steps *steps = &program->steps;
    const Layout *end = &program->tensors[side == SIDE_INPUT ? 0 : program->upload_count];
    memset(reach, 0, sizeof *reach);
    for (int i = 0; i < end->dims.count; i++) {
        reach->stride[end->dims.item[i]] = end->stride[end->dims.item[i]];
        reach->exact[end->dims.item[i]] = true;
    }
    for (int i = 0; i < steps->count; i++)
        if (side == SIDE_INPUT)
            step_carry_forward(&steps->item[i], reach->stride, reach->exact);
        else
            step_carry_back(&steps->item[steps->count - 1 - i], reach->stride, reach->exact);
    if (side == SIDE_OUTPUT)
        keep_digit_order(steps, reach);
}

/* Packs tensor t. What a long convolution has cropped keeps its room, and so need not move. */
static int64_t pack(const Program *program, int t, Layout *layout) {
    const Step *last =
        &program->steps.item[program->passes[program->uploads[t].first_pass].first - 1];
    int64_t size[MAX_DIMS];
    memcpy(size, program->steps.size, sizeof size);
    if (last->kind == STEP_CHIRP_OUT && last->spans && last[1].kind == STEP_UNTANGLE)
        size[*last->gives.item] = size[*last->takes.item];
    return layout_pack(layout, size);
}

/* Lays tensor t out in a home. Returns what that costs, which is infinite if it does not fit. */
static double settle(const Program *program, const Reach *reaches, int t, Home home,
                     Layout *layout) {
    const Problem *problem = &program->problem;
    const Layout *tensor = &program->tensors[t];
    if (t == 0 || t == program->upload_count) {
        *layout = *tensor;
        return home == (t ? HOME_OUTPUT : HOME_INPUT) ? 0 : HUGE_VAL;
    }
    layout->dims = tensor->dims;
    layout->real = tensor->real;
    layout->offset = 0;
    if (home >= HOME_FIRST_REGION) {
        layout->place = PLACE_WORKSPACE;
        dims_sort(&layout->dims, reaches[SIDE_OUTPUT].stride);
        /* The second region costs a little more, so that the first takes the larger tensors. */
        return (double)pack(program, t, layout) * (home == HOME_FIRST_REGION ? 1 : 4);
    }
    Side side = home == HOME_INPUT ? SIDE_INPUT : SIDE_OUTPUT;
    layout->place = home == HOME_INPUT ? PLACE_INPUT : PLACE_OUTPUT;
    /* Half precision would round, and could overflow, what is not yet the result. */
    bool fits = problem->precision != HONE_F16 && !problem->callbacks[side].raw &&
                layout->real == kind_is_real(problem->kind, side) &&
                (side == SIDE_OUTPUT || problem_owns_input(problem));
    for (int i = 0; i < layout->dims.count; i++) {
        Dim dim = layout->dims.item[i];
        layout->stride[dim] = reaches[side].stride[dim];
        fits &= reaches[side].exact[dim];
    }
    return fits ? 0.001 * (int)home : HUGE_VAL;
}

/* A stored tensor's addresses, as extents that belong to a dim at the core or to none. */
typedef struct {
    int count;
    struct {
        Dim dim;
        Extent extent;
    } parts[MAX_EXTENTS];
} Footprint;

static void footprint_add(Footprint *footprint, Dim dim, int64_t size, int64_t stride) {
    footprint->parts[footprint->count].dim = dim;
    footprint->parts[footprint->count++].extent = (Extent){size, stride};
}

/* Follows one step from the stored side (`near`) towards the core (`far`). */
static void footprint_follow(Footprint *footprint, const Step *step, const Dims *near,
                             const Dims *far, const int64_t *size) {
    for (int i = footprint->count; i-- > 0;) {
        Dim dim = footprint->parts[i].dim;
        Extent *extent = &footprint->parts[i].extent;
        if (!dims_has(near, dim))
            continue;
        bool whole = extent->size == size[dim];
        footprint->parts[i].dim = DIM_LINE;
        if (step->kind == STEP_SPLIT || step->kind == STEP_MERGE) {
            if (!whole || dims_product(far, size) != size[dim])
                continue;
            extent->size = 1;
            for (int j = 0; j < far->count; j++)
                footprint_add(footprint, far->item[j], size[far->item[j]],
                              extent->stride * step->weight[j]);
        } else if (step->kind == STEP_PAIR || step->kind == STEP_UNPAIR || step->kind == STEP_ZIP) {
            footprint->parts[i].dim = far->item[0]; /* a pair of lines stays together */
        } else if (step->kind == STEP_CHIRP_OUT && step->spans && whole) {
            footprint->parts[i].dim = far->item[0]; /* cropping moves nothing */
            extent->size = size[far->item[0]];
        }
    }
}

static Footprint footprint_of(const Program *program, const Layout *layout, int stored_at, int at) {
    const Steps *steps = &program->steps;
    Footprint footprint = {0};
    if (!layout->real && !(program->problem.planar && layout->place != PLACE_WORKSPACE))
        footprint_add(&footprint, DIM_LINE, 2, 1);
    for (int i = 0; i < layout->dims.count; i++) {
        Dim dim = layout->dims.item[i];
        footprint_add(&footprint, dim, steps->size[dim], layout->stride[dim]);
    }
    for (const Step *step = &steps->item[stored_at]; step < &steps->item[at]; step++)
        footprint_follow(&footprint, step, &step->takes, &step->gives, steps->size);
    for (const Step *step = &steps->item[stored_at]; step-- > &steps->item[at];)
        footprint_follow(&footprint, step, &step->gives, &step->takes, steps->size);
    return footprint;
}

/* Parts a footprint into the spectators' extents and the rest. False if a spectator has none. */
static bool part_footprint(const Footprint *footprint, const Dims *spectators, const int64_t *size,
                           Lattice *starts, Lattice *rest) {
    starts->count = rest->count = 0;
    for (int s = 0; s < spectators->count; s++) {
        int known = starts->count;
        for (int i = 0; i < footprint->count && size[spectators->item[s]] > 1; i++)
            if (footprint->parts[i].dim == spectators->item[s])
                starts->extents[starts->count++] = footprint->parts[i].extent;
        if (starts->count == known && size[spectators->item[s]] > 1)
            return false;
    }
    for (int i = 0; i < footprint->count; i++)
        if (!dims_has(spectators, footprint->parts[i].dim) || size[footprint->parts[i].dim] == 1)
            lattice_add(rest, footprint->parts[i].extent.size, footprint->parts[i].extent.stride);
    return true;
}

static bool works_in_place(const Program *program, int u, const Layout *source,
                           const Layout *target) {
    const Upload *upload = &program->uploads[u];
    const Pass *first = &program->passes[upload->first_pass];
    const Pass *last = first + upload->pass_count - 1;
    if (program->problem.shifted && source->place != target->place)
        return false;
    Footprint read = footprint_of(program, source, first->first, first->core);
    Footprint written = footprint_of(program, target, last->end, last->push);
    Lattice starts[2];
    Lattice rest[2];
    const int64_t *size = program->steps.size;
    return part_footprint(&read, &upload->spectators, size, &starts[0], &rest[0]) &&
           part_footprint(&written, &upload->spectators, size, &starts[1], &rest[1]) &&
           memcmp(starts[0].extents, starts[1].extents, (size_t)starts->count * sizeof(Extent)) ==
               0 &&
           lattice_pieces_apart(starts, &rest[0], &rest[1]);
}

static bool share_memory(const Problem *problem, Home a, Home b) {
    return a == b || (problem->inplace && a < HOME_FIRST_REGION && b < HOME_FIRST_REGION);
}

/* The cheapest way through the homes, by dynamic programming. */
static bool choose_homes(const Program *program, const Reach *reaches, Home *homes) {
    Layout layouts[2][HOMES];
    double best[MAX_UPLOADS + 1][HOMES];
    Home came_from[MAX_UPLOADS + 1][HOMES] = {0};
    for (int t = 0; t <= program->upload_count; t++)
        for (Home to = HOME_OUTPUT; to < HOMES; to++) {
            double cost = settle(program, reaches, t, to, &layouts[t % 2][to]);
            best[t][to] = t ? HUGE_VAL : cost;
            for (Home from = HOME_OUTPUT; t && from < HOMES; from++)
                if (best[t - 1][from] + cost < best[t][to] &&
                    (!share_memory(&program->problem, from, to) ||
                     works_in_place(program, t - 1, &layouts[(t - 1) % 2][from],
                                    &layouts[t % 2][to]))) {
                    best[t][to] = best[t - 1][from] + cost;
                    came_from[t][to] = from;
                }
        }
    homes[program->upload_count] = HOME_OUTPUT;
    for (int t = program->upload_count; t > 0; t--)
        homes[t - 1] = came_from[t][homes[t]];
    return best[program->upload_count][HOME_OUTPUT] < HUGE_VAL;
}

/* Takes room at the end of the workspace, and returns its offset. */
static int64_t claim(Program *program, int64_t numbers) {
    int64_t offset = integer_round_up(program->workspace_numbers, 64);
    if (numbers)
        program->workspace_numbers = offset + integer_min(numbers, INT64_C(1) << 52);
    return offset;
}

bool placement_choose(Program *program, Error *error) {
    Reach reaches[2];
    reach_from(program, SIDE_INPUT, &reaches[SIDE_INPUT]);
    reach_from(program, SIDE_OUTPUT, &reaches[SIDE_OUTPUT]);
    Home homes[MAX_UPLOADS + 1];
    if (!choose_homes(program, reaches, homes))
        return FAIL(error, HONE_INVALID, "one upload cannot do this in place");
    int64_t needed[HOMES] = {0};
    for (int t = 1; t < program->upload_count; t++) {
        Layout *layout = &program->tensors[t];
        settle(program, reaches, t, homes[t], layout);
        if (homes[t] >= HOME_FIRST_REGION)
            needed[homes[t]] = integer_max(needed[homes[t]], pack(program, t, layout));
    }
    program->workspace_numbers = 0;
    claim(program, needed[HOME_FIRST_REGION]);
    int64_t second = claim(program, needed[HOME_SECOND_REGION]);
    for (int u = 0; u < program->upload_count; u++) {
        program->tensors[u].offset = homes[u] == HOME_SECOND_REGION ? second : 0;
        program->uploads[u].in_place = share_memory(&program->problem, homes[u], homes[u + 1]);
    }
    for (Aside *aside = program->asides; aside < program->asides + program->steps.aside_count;
         aside++)
        if (aside->global)
            aside->offset = claim(program, 4 * dims_product(&aside->dims, program->steps.size));
    return true;
}
