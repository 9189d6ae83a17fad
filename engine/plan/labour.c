/* The constants are fitted, together with those of cost.c. Those for registers are also fitted to
 * what NVRTC spills. */
#include "engine/plan/labour.h"

#include "base/integer.h"
#include "engine/plan/radices.h"

#include <math.h>

typedef struct {
    double arithmetic, indexing, reads; /* for each value; reads count complex numbers */
    double kept;                        /* the share of the values that is held once more */
    double registers;                   /* besides, in complex numbers */
} StepLabour;

/* With a power of two, most of a twiddle's arithmetic is the butterfly's own. */
static StepLabour twiddle_labour(const Step *step, const Pass *pass, Twiddles twiddles) {
    if (step->dim != pass->dim)
        return (StepLabour){22.0, 7.0, 0, 0.1, 3.0};
    double roots = log2(pass->radix);
    StepLabour labour = step->role == ROLE_PULL && !(pass->radix & (pass->radix - 1))
                            ? (StepLabour){5.0, 0, 0, 0.02, 0.6 * roots}
                            : (StepLabour){9.0, 0, 0, 0.05, 0.6 * roots};
    if (twiddles == TWIDDLES_TABLE)
        return (StepLabour){0.6 * labour.arithmetic, 1.0, 0.2 * labour.arithmetic, 0.1, 3.0};
    if (twiddles == TWIDDLES_COMPUTED)
        labour.arithmetic += 12.0 * roots / pass->radix;
    else
        labour.reads = 1.5 * roots / pass->radix;
    return labour;
}

static StepLabour step_labour(const Steps *steps, const Step *step, const Pass *pass,
                              Twiddles twiddles) {
    switch (step->kind) {
    case STEP_BUTTERFLY: return (StepLabour){.arithmetic = radices_butterfly_cost(pass->radix)};
    case STEP_TWIDDLE:
        return twiddle_labour(step, pass, step_twiddles(step, steps->size, twiddles));
    case STEP_PRODUCT: return (StepLabour){3, 0.97, 0.84, 0.6, 1.0};
    case STEP_SPECTRUM: return (StepLabour){3, 0.97, 0.84, 0.2, 2.0};
    case STEP_CHIRP_IN:
    case STEP_CHIRP_OUT: return (StepLabour){1, 0.97, 0.84, 0.05, 1.0};
    case STEP_RADER_IN:
    case STEP_RADER_OUT: return (StepLabour){0, 4.3, 2.5, 0.2, 1.0};
    case STEP_UNTANGLE: return (StepLabour){10, 5.6, 2.8, 0.3, 2.0};
    case STEP_TANGLE: return (StepLabour){10, 5.8, 3.1, 0.4, 2.0};
    case STEP_TRIG_IN: return (StepLabour){4, 2.0, 1.1, 0.2, 1.0};
    case STEP_TRIG_OUT: return (StepLabour){4, 2.0, 1.1, 0.1, 1.0};
    case STEP_ONE_SIDED:
    case STEP_SEPARATE: return (StepLabour){2, 1.7, 0.3, 0.1, 1.0};
    case STEP_HERMITIAN:
    case STEP_REFLECT: return (StepLabour){2, 1.7, 0.3, 0.1, 1.0};
    case STEP_FOLD: return (StepLabour){1, 1.7, 0.2, 0.02, 1.0};
    case STEP_SQUEEZE:
    case STEP_SPREAD: return (StepLabour){0, 2.0, 0.3, 0.05, 1.0};
    default: return (StepLabour){0};
    }
}

/* Whether the butterfly's operands or results are real, which folds half of it away. */
static bool is_half(const Program *program, const Upload *upload, const Pass *pass) {
    bool real = pass == &program->passes[upload->first_pass]
                    ? program->tensors[upload - program->uploads].real
                    : pass[-1].real_result;
    const Step *steps = program->steps.item;
    for (int i = pass->first; i < pass->core; i++)
        real = steps[i].yields == YIELDS_SAME ? real && steps[i].kind != STEP_CHIRP_IN
                                              : steps[i].yields == YIELDS_REAL;
    for (int i = pass->push; i < pass->end; i++)
        real |= steps[i].kind == STEP_REAL;
    return real && pass->push - pass->core == 1;
}

Labour labour_of(const Program *program, const Upload *upload, const Pass *pass) {
    const Steps *steps = &program->steps;
    double words = problem_real_bytes(&program->problem) / 2.0; /* in a complex number */
    double prime = (double)integer_greatest_prime(pass->radix);
    StepLabour sum = {0, 1.6 + 3.0 * pass->work.count / pass->radix, 2, 1.0, 0.3 * prime};
    double tables = 0;
    for (const Step *step = &steps->item[pass->first]; step < &steps->item[pass->end]; step++) {
        StepLabour labour = step_labour(steps, step, pass, (Twiddles)upload->recipe.twiddles);
        sum.arithmetic += labour.arithmetic;
        sum.indexing += labour.indexing;
        sum.reads += labour.reads;
        sum.kept += labour.kept;
        sum.registers += labour.registers;
        tables += step->kind == STEP_SPECTRUM || step->kind == STEP_CHIRP_IN;
    }
    if (is_half(program, upload, pass)) {
        sum.arithmetic *= 0.6;
        sum.reads -= 0.5;
        sum.kept *= 0.7;
    }
    if (pass == &program->passes[upload->first_pass])
        sum.registers += 1.0;
    return (Labour){.instructions = sum.arithmetic * (words > 2 ? 1.3 : 1) + sum.indexing,
                    .moved_bytes = 4 * words * sum.reads,
                    .table_bytes = 4 * words * tables,
                    .turn_registers = words * pass->radix * sum.kept + (pass->sends ? 2.0 : 1.0),
                    .registers = 8.0 + words * sum.registers,
                    .looks_up = sum.reads > 2};
}
