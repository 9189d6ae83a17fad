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
        return (StepLabour){15.0, 6.8, 0, 0.067, 0.53};
    double roots = log2(pass->radix);
    StepLabour labour = step->role == ROLE_PULL && !(pass->radix & (pass->radix - 1))
                            ? (StepLabour){11.0, 0, 0, 0.004, 0.91 * roots}
                            : (StepLabour){13.0, 0, 0, 0.02, 0.31 * roots};
    if (twiddles == TWIDDLES_TABLE)
        return (StepLabour){1.15 * labour.arithmetic, 2.1, 0.019 * labour.arithmetic, 0.021, 1.82};
    if (twiddles == TWIDDLES_COMPUTED)
        labour.arithmetic += 1.23 * roots / pass->radix;
    else
        labour.reads = 0.56 * roots / pass->radix;
    return labour;
}

static StepLabour step_labour(const Steps *steps, const Step *step, const Pass *pass,
                              Twiddles twiddles) {
    switch (step->kind) {
    case STEP_BUTTERFLY:
        return (StepLabour){.arithmetic =
                                1.57 * radices_butterfly_cost(pass->radix) + 0.045 * pass->radix};
    case STEP_TWIDDLE:
        return twiddle_labour(step, pass, step_twiddles(step, steps->size, twiddles));
    case STEP_PRODUCT: return (StepLabour){3, 1.37, 2.0, 0.36, 1.13};
    case STEP_SPECTRUM: return (StepLabour){3, 0.25, 0.44, 0.19, 3.0};
    case STEP_CHIRP_IN:
    case STEP_CHIRP_OUT: return (StepLabour){1, 0.12, 0.11, 0.0035, 0.14};
    case STEP_RADER_IN:
    case STEP_RADER_OUT: return (StepLabour){0, 16.0, 1.72, 0.0052, 0.27};
    case STEP_UNTANGLE: return (StepLabour){10, 0.68, 1.17, 0.22, 1.59};
    case STEP_TANGLE: return (StepLabour){10, 0.75, 2.5, 0.083, 2.5};
    case STEP_TRIG_IN: return (StepLabour){4, 4.1, 1.45, 0.013, 1.02};
    case STEP_TRIG_OUT: return (StepLabour){4, 0.58, 0.12, 0.009, 1.84};
    case STEP_ONE_SIDED:
    case STEP_SEPARATE: return (StepLabour){2, 11.0, 0.077, 0.0086, 0.29};
    case STEP_HERMITIAN:
    case STEP_REFLECT: return (StepLabour){2, 0.27, 0.1, 0.0037, 0.052};
    case STEP_FOLD: return (StepLabour){1, 2.1, 0.052, 0.0067, 0.064};
    case STEP_SQUEEZE:
    case STEP_SPREAD: return (StepLabour){0, 44.0, 0.92, 0.064, 0.62};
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
    StepLabour sum = {0, 0.22 + 3.7 * pass->work.count / pass->radix, 2, 1.1,
                      0.17 * prime + 0.0019 * prime * prime};
    for (const Step *step = &steps->item[pass->first]; step < &steps->item[pass->end]; step++) {
        StepLabour labour = step_labour(steps, step, pass, (Twiddles)upload->recipe.twiddles);
        sum.arithmetic += labour.arithmetic;
        sum.indexing += labour.indexing;
        sum.reads += labour.reads;
        sum.kept += labour.kept;
        sum.registers += labour.registers;
    }
    if (is_half(program, upload, pass)) {
        sum.arithmetic *= 0.65;
        sum.reads -= 1.49;
        sum.kept *= 0.56;
    }
    return (Labour){.instructions = sum.arithmetic * (words > 2 ? 1.59 : 1) + sum.indexing,
                    .moved_bytes = 4 * words * sum.reads,
                    .turn_registers = words * pass->radix * sum.kept + (pass->sends ? 1.02 : 1.37),
                    .registers = 0.11 + words * sum.registers};
}
