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
        return (StepLabour){14.0, 5.9, 0, 0.067, 0.44};
    double roots = log2(pass->radix);
    StepLabour labour = step->role == ROLE_PULL && !(pass->radix & (pass->radix - 1))
                            ? (StepLabour){14.0, 0, 0, 0.0024, 0.88 * roots}
                            : (StepLabour){16.0, 0, 0, 0.012, 0.35 * roots};
    if (twiddles == TWIDDLES_TABLE)
        return (StepLabour){1.11 * labour.arithmetic, 1.89, 0.019 * labour.arithmetic, 0.0082, 2.8};
    if (twiddles == TWIDDLES_COMPUTED)
        labour.arithmetic += 0.43 * roots / pass->radix;
    else
        labour.reads = 0.56 * roots / pass->radix;
    return labour;
}

static StepLabour step_labour(const Steps *steps, const Step *step, const Pass *pass,
                              Twiddles twiddles) {
    switch (step->kind) {
    case STEP_BUTTERFLY:
        return (StepLabour){.arithmetic =
                                1.88 * radices_butterfly_cost(pass->radix) + 0.11 * pass->radix};
    case STEP_TWIDDLE:
        return twiddle_labour(step, pass, step_twiddles(step, steps->size, twiddles));
    case STEP_PRODUCT: return (StepLabour){3, 2.9, 1.7, 0.16, 2.4};
    case STEP_SPECTRUM: return (StepLabour){3, 0.16, 0.13, 0.21, 2.3};
    case STEP_CHIRP_IN:
    case STEP_CHIRP_OUT: return (StepLabour){1, 0.067, 0.029, 0.0027, 0.22};
    case STEP_RADER_IN:
    case STEP_RADER_OUT: return (StepLabour){0, 26.0, 1.2, 0.004, 0.63};
    case STEP_UNTANGLE: return (StepLabour){10, 1.51, 1.67, 0.17, 2.1};
    case STEP_TANGLE: return (StepLabour){10, 0.45, 2.1, 0.087, 2.3};
    case STEP_TRIG_IN: return (StepLabour){4, 4.0, 1.34, 0.0066, 0.82};
    case STEP_TRIG_OUT: return (StepLabour){4, 0.26, 0.099, 0.003, 1.84};
    case STEP_ONE_SIDED:
    case STEP_SEPARATE: return (StepLabour){2, 9.4, 0.045, 0.0076, 0.56};
    case STEP_HERMITIAN:
    case STEP_REFLECT: return (StepLabour){2, 0.11, 0.078, 0.0023, 0.031};
    case STEP_FOLD: return (StepLabour){1, 3.2, 0.018, 0.0048, 0.044};
    case STEP_SQUEEZE:
    case STEP_SPREAD: return (StepLabour){0, 36.0, 3.2, 0.069, 0.38};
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
    StepLabour sum = {0, 0.16 + 2.7 * pass->work.count / pass->radix, 2, 1.1,
                      0.18 * prime + 0.0013 * prime * prime};
    for (const Step *step = &steps->item[pass->first]; step < &steps->item[pass->end]; step++) {
        StepLabour labour = step_labour(steps, step, pass, (Twiddles)upload->recipe.twiddles);
        sum.arithmetic += labour.arithmetic;
        sum.indexing += labour.indexing;
        sum.reads += labour.reads;
        sum.kept += labour.kept;
        sum.registers += labour.registers;
    }
    if (is_half(program, upload, pass)) {
        sum.arithmetic *= 0.5;
        sum.reads -= 1.2;
        sum.kept *= 0.56;
    }
    return (Labour){.instructions = sum.arithmetic * (words > 2 ? 1.35 : 1) + sum.indexing,
                    .moved_bytes = 4 * words * sum.reads,
                    .turn_registers =
                        (words * sum.kept + (pass->sends ? 0.011 : 0.0051)) * pass->radix + 1.31,
                    .registers = 1.26 + words * sum.registers};
}
