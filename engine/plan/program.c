/* Follows the tensor through the scheduled steps, to find what each pass and upload works on. */
#include "engine/plan/program.h"

#include "base/integer.h"
#include "engine/plan/axis.h"

#include <string.h>

int64_t layout_pack(Layout *layout, const int64_t *size) {
    int64_t numbers = layout->real ? 1 : 2;
    for (int i = 0; i < layout->dims.count; i++) {
        layout->stride[layout->dims.item[i]] = numbers;
        numbers = integer_capped_product(numbers, size[layout->dims.item[i]]);
    }
    return numbers;
}

void layout_carry(const Layout *layout, const Steps *steps, int stored_at, int at,
                  int64_t *stride) {
    memset(stride, 0, (size_t)steps->dim_count * sizeof *stride);
    for (int i = 0; i < layout->dims.count; i++)
        stride[layout->dims.item[i]] = layout->stride[layout->dims.item[i]];
    for (int i = stored_at; i < at; i++)
        step_carry_forward(&steps->item[i], stride, NULL);
    for (int i = stored_at; i-- > at;)
        step_carry_back(&steps->item[i], stride, NULL);
}

/* Makes the dims of the sides. Input and output share one unless the axis is halved or cut, and all
 * share the loops. */
static void describe_sides(Program *program, Dim dims[SIDES][HONE_MAX_RANK]) {
    const Problem *problem = &program->problem;
    Layout *sides[] = {program->tensors, &program->tensors[program->upload_count],
                       &program->spectrum};
    Side last = kind_convolves(problem->kind) ? SIDE_SPECTRUM : SIDE_OUTPUT;
    for (Side side = SIDE_INPUT; side <= last; side++) {
        sides[side]->place = (Place)side;
        sides[side]->real = kind_is_real(problem->kind, side);
        sides[side]->dims.count = 0;
        sides[side]->offset = 0;
    }
    for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
        const Axis *axis = problem_dimension(problem, i);
        bool changes = axis->kind == HONE_R2C || axis->kind == HONE_C2R || axis->kept[SIDE_INPUT] ||
                       axis->kept[SIDE_OUTPUT];
        Dim dim = DIM_LINE;
        for (Side side = SIDE_INPUT; side <= last; side++) {
            if (side == SIDE_INPUT || (side == SIDE_OUTPUT ? changes : i < problem->rank))
                dim = steps_dim(&program->steps, problem_length(axis, side));
            if (i < problem->rank)
                dims[side][i] = dim;
            dims_add(&sides[side]->dims, dim);
            sides[side]->stride[dim] = problem_stride(problem, axis, side);
        }
    }
}

static void find_passes(Program *program) {
    const Steps *steps = &program->steps;
    int at = 0;
    for (int p = 0; p < program->pass_count; p++) {
        int bounds[ROLE_PUSH + 2] = {at};
        for (Role role = ROLE_PULL; role <= ROLE_PUSH; role++) {
            while (at < steps->count && steps->item[at].stage == p && steps->item[at].role == role)
                at++;
            bounds[role + 1] = at;
        }
        Dim dim = steps->item[bounds[ROLE_CORE]].dim;
        program->passes[p] = (Pass){.first = bounds[ROLE_PULL],
                                    .core = bounds[ROLE_CORE],
                                    .push = bounds[ROLE_PUSH],
                                    .end = at,
                                    .dim = dim,
                                    .radix = (int)steps->size[dim]};
    }
}

typedef struct {
    Dims live;
    bool real;
    int convolving; /* the upload in which the latest convolution began */
} Tensor;

static void follow_step(Program *program, int u, int phase, Step *step, Tensor *tensor) {
    Aside *aside = &program->asides[step->aside];
    if (step->kind == STEP_RADER_IN || step->kind == STEP_CHIRP_IN)
        tensor->convolving = u;
    step->spans =
        (step->kind == STEP_RADER_OUT || step->kind == STEP_CHIRP_OUT) && tensor->convolving != u;
    if (step->kind == STEP_RADER_IN)
        *aside =
            (Aside){.dims = dims_without(&tensor->live, &step->takes), .upload = u, .phase = phase};
    if (step->kind == STEP_RADER_OUT) {
        aside->global = step->spans;
        program->uploads[u].phases[aside->phase].splits_rader |=
            !step->spans && aside->phase != phase;
    }
    step_advance(step, &tensor->live);
    if (step->yields != YIELDS_SAME)
        tensor->real = step->yields == YIELDS_REAL;
}

/* Narrows `spectators` to the dims that steps `from` to `end` - 1 leave alone, as step i comes. */
static void watch(const Steps *steps, int i, int from, int end, const Tensor *tensor,
                  Dims *spectators) {
    const Step *step = &steps->item[i];
    if (i == from)
        *spectators = tensor->live;
    if (i >= from && i < end)
        *spectators =
            dims_without(spectators, step->role == ROLE_CORE ? &DIMS(step->dim) : &step->takes);
}

/* Pulls from global memory can reach anywhere, and so can every push out of the block. Pulls from
 * shared memory cannot. */
static void follow_phase(Program *program, int u, int number, Tensor *tensor) {
    Steps *steps = &program->steps;
    Upload *upload = &program->uploads[u];
    Phase *phase = &upload->phases[number];
    const Pass *whole = &program->passes[upload->first_pass];
    Pass *first = &program->passes[phase->first_pass];
    Pass *last = first + phase->pass_count - 1;
    for (Pass *pass = first; pass <= last; pass++) {
        for (int i = pass->first; i < pass->end; i++) {
            if (i == pass->core)
                pass->work = dims_without(&tensor->live, &DIMS(pass->dim));
            watch(steps, i, whole->core, whole[upload->pass_count - 1].push, tensor,
                  &upload->spectators);
            watch(steps, i, number ? first->first : first->core, last->push, tensor,
                  &phase->spectators);
            pass->multiplies |= steps->item[i].kind == STEP_PRODUCT;
            follow_step(program, u, number, &steps->item[i], tensor);
        }
        pass->phase = number;
        pass->result = tensor->live;
        pass->real_result = tensor->real;
    }
    last->sends = number + 1 < upload->phase_count;
}

static void follow_upload(Program *program, int u, Tensor *tensor) {
    for (int phase = 0; phase < program->uploads[u].phase_count; phase++)
        follow_phase(program, u, phase, tensor);
    if (u + 1 < program->upload_count) {
        program->tensors[u + 1].dims = tensor->live;
        program->tensors[u + 1].real = tensor->real;
    }
}

static int most_uploads(const Recipe *recipe) {
    int64_t most = 1;
    int stages[MAX_UPLOADS];
    for (int axis = 0; axis < recipe->rank; axis++)
        most = integer_max(most, axis_uploads(recipe, axis, stages));
    return (int)most;
}

bool program_has_long_tables(const Program *program, const Upload *upload) {
    const Pass *passes = &program->passes[upload->first_pass];
    for (int i = passes->first; i < passes[upload->pass_count - 1].end; i++) {
        const Step *step = &program->steps.item[i];
        if ((step->kind == STEP_CHIRP_IN || step->kind == STEP_CHIRP_OUT ||
             step->kind == STEP_SPECTRUM) &&
            step->n * problem_real_bytes(&program->problem) >= 1 << 20)
            return true;
        if (step->kind == STEP_PRODUCT && !program->problem.loops->stride[SIDE_SPECTRUM] &&
            problem_bytes(&program->problem, SIDE_SPECTRUM) >= 4 << 20)
            return true;
    }
    return false;
}

bool program_build(Program *program, const Problem *problem, const Recipe *recipe, Error *error) {
    if (recipe->rank != problem->rank || !recipe->upload_count)
        return FAIL(error, HONE_INVALID, "the recipe needs %d axes and an upload", problem->rank);
    for (int axis = 0; axis < problem->rank; axis++)
        if (!axis_check(problem, axis, &recipe->axes[axis], error))
            return false;
    Steps *steps = &program->steps;
    steps->count = steps->dim_count = steps->aside_count = 0;
    steps->overflowed = false;
    steps->scale = problem->scale;
    steps_dim(steps, 1); /* DIM_LINE */
    steps_dim(steps, 1); /* DIM_TILE_LINE */
    program->problem = *problem;
    program->upload_count = recipe->upload_count;
    program->axis_uploads = most_uploads(recipe);

    Dim dims[SIDES][HONE_MAX_RANK];
    describe_sides(program, dims);
    if (!schedule_steps(program, recipe, dims, error))
        return false;
    find_passes(program);
    Tensor tensor = {program->tensors[0].dims, program->tensors[0].real, 0};
    for (int u = 0; u < program->upload_count; u++)
        follow_upload(program, u, &tensor);
    if (!placement_choose(program, error))
        return false;
    for (int u = 0; u < program->upload_count; u++)
        tile_shape(program, u);
    return true;
}
