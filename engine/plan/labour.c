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

/* A power of two shares its twiddles' arithmetic with the butterfly, but holds them for longer. */
static StepLabour twiddle_labour(const Step *step, const Pass *pass, Twiddles twiddles) {
    if (step->dim != pass->dim)
        return (StepLabour){13.0, 6.0, 0, 0.075, 0.41};
    double roots = log2(pass->radix);
    StepLabour labour = step->role == ROLE_PULL && !(pass->radix & (pass->radix - 1))
                            ? (StepLabour){14.0, 0, 0, 0, 0.93 * roots}
                            : (StepLabour){16.0, 0, 0, 0.0099, 0.39 * roots};
    if (twiddles == TWIDDLES_TABLE)
        return (StepLabour){1.13 * labour.arithmetic, 1.87, 0.3, 0, 2.8};
    if (twiddles == TWIDDLES_COMPUTED)
        labour.arithmetic += 0.41 * roots / pass->radix;
    else
        labour.reads = 0.57 * roots / pass->radix;
    return labour;
}

static StepLabour step_labour(const Steps *steps, const Step *step, const Pass *pass,
                              Twiddles twiddles) {
    switch (step->kind) {
    case STEP_BUTTERFLY:
        return (StepLabour){.arithmetic =
                                1.91 * radices_butterfly_cost(pass->radix) + 0.11 * pass->radix};
    case STEP_TWIDDLE:
        return twiddle_labour(step, pass, step_twiddles(step, steps->size, twiddles));
    case STEP_PRODUCT: return (StepLabour){3, 4.0, 1.53, 0.18, 2.2};
    case STEP_SPECTRUM: return (StepLabour){3, 0.15, 0.1, 0.21, 2.2};
    case STEP_CHIRP_IN:
    case STEP_CHIRP_OUT: return (StepLabour){1, 0, 0, 0, 0.23};
    case STEP_RADER_IN:
    case STEP_RADER_OUT: return (StepLabour){0, 26.0, 1.17, 0, 0.65};
    case STEP_UNTANGLE: return (StepLabour){10, 1.73, 1.63, 0.16, 2.2};
    case STEP_TANGLE: return (StepLabour){10, 0.45, 1.9, 0.088, 2.3};
    case STEP_TRIG_IN: return (StepLabour){4, 5.2, 1.24, 0, 1.14};
    case STEP_TRIG_OUT: return (StepLabour){4, 0.24, 0.12, 0, 1.86};
    case STEP_ONE_SIDED:
    case STEP_SEPARATE: return (StepLabour){2, 8.6, 0, 0, 0.58};
    case STEP_HERMITIAN:
    case STEP_REFLECT: return (StepLabour){2, 0, 0, 0, 0};
    case STEP_FOLD: return (StepLabour){1, 3.5, 0, 0, 0};
    case STEP_SQUEEZE:
    case STEP_SPREAD: return (StepLabour){0, 37.0, 3.1, 0.07, 0.33};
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
    StepLabour sum = {0, 2.8 * pass->work.count / pass->radix, 2, 1.1,
                      0.18 * prime + 0.0014 * prime * prime};
    for (const Step *step = &steps->item[pass->first]; step < &steps->item[pass->end]; step++) {
        StepLabour labour = step_labour(steps, step, pass, (Twiddles)upload->recipe.twiddles);
        sum.arithmetic += labour.arithmetic;
        sum.indexing += labour.indexing;
        sum.reads += labour.reads;
        sum.kept += labour.kept;
        sum.registers += labour.registers;
    }
    if (is_half(program, upload, pass)) {
        sum.arithmetic *= 0.48;
        sum.reads -= 1.16;
        sum.kept *= 0.55;
    }
    return (Labour){.instructions = sum.arithmetic * (words > 2 ? 1.36 : 1) + sum.indexing,
                    .moved_bytes = 4 * words * sum.reads,
                    .turn_registers = words * sum.kept * pass->radix + 1.3,
                    .registers = 1.41 + words * sum.registers};
}
