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
        return (StepLabour){18.0, 27.0, 0, 0.045, 1.48};
    double roots = log2(pass->radix);
    StepLabour labour = step->role == ROLE_PULL && integer_is_power_of_two(pass->radix)
                            ? (StepLabour){12.0, 0, 0, 0, 0.96 * roots}
                            : (StepLabour){16.0, 0, 0, 0.015, 0.23 * roots};
    if (twiddles == TWIDDLES_TABLE)
        return (StepLabour){1.15 * labour.arithmetic, 1.02, 0.47, 0, 3.5};
    if (twiddles == TWIDDLES_COMPUTED)
        labour.arithmetic += 0.079 * roots / pass->radix;
    else
        labour.reads = 1.31 * roots / pass->radix;
    return labour;
}

static StepLabour step_labour(const Steps *steps, const Step *step, const Pass *pass,
                              Twiddles twiddles) {
    switch (step->kind) {
    case STEP_BUTTERFLY:
        return (StepLabour){.arithmetic =
                                1.92 * radices_butterfly_cost(pass->radix) + 0.021 * pass->radix};
    case STEP_TWIDDLE:
        return twiddle_labour(step, pass, step_twiddles(step, steps->size, twiddles));
    case STEP_PRODUCT: return (StepLabour){3, 6.8, 2.8, 0.42, 1.9};
    case STEP_SPECTRUM: return (StepLabour){3, 0.085, 1.21, 0.25, 0.57};
    case STEP_CHIRP_IN:
    case STEP_CHIRP_OUT: return (StepLabour){1, 0, 0, 0, 0.99};
    case STEP_RADER_IN:
    case STEP_RADER_OUT:
        return step->halved ? (StepLabour){0, 9.1, 0.055, 0, 3.3}
                            : (StepLabour){0, 18.0, 0.66, 0, 1.81};
    case STEP_UNTANGLE: return (StepLabour){10, 17.0, 0.98, 0.092, 3.4};
    case STEP_TANGLE: return (StepLabour){10, 0.15, 1.08, 0.092, 0.68};
    case STEP_TRIG_IN: return (StepLabour){4, 0.8, 0.6, 0, 0.47};
    case STEP_TRIG_OUT: return (StepLabour){4, 0.15, 0.015, 0, 1.85};
    case STEP_ONE_SIDED:
    case STEP_SEPARATE: return (StepLabour){2, 1.21, 0, 0, 3.4};
    case STEP_HERMITIAN:
    case STEP_REFLECT: return (StepLabour){2, 0, 0, 0, 0};
    case STEP_FOLD: return (StepLabour){1, 5.5, 0, 0, 0};
    case STEP_SQUEEZE:
    case STEP_SPREAD: return (StepLabour){0, 17.0, 1.77, 0.039, 1.08};
    default: return (StepLabour){0};
    }
}

/* Whether the butterfly's operands or results are real, or conjugate pairs, which folds half of it
 * away. */
static bool is_half(const Program *program, const Upload *upload, const Pass *pass) {
    bool real = pass == &program->passes[upload->first_pass]
                    ? program->tensors[upload - program->uploads].real
                    : pass[-1].real_result;
    const Step *steps = program->steps.item;
    for (int i = pass->first; i < pass->core; i++)
        real = steps[i].yields == YIELDS_SAME ? real && steps[i].kind != STEP_CHIRP_IN
                                              : steps[i].yields == YIELDS_REAL;
    for (int i = pass->first; i < pass->end; i++)
        real |= steps[i].kind == STEP_REAL || (steps[i].halved && steps[i].kind != STEP_FOLD);
    return real && pass->push - pass->core == 1;
}

Labour labour_of(const Program *program, const Upload *upload, const Pass *pass) {
    const Steps *steps = &program->steps;
    double words = problem_real_bytes(&program->problem) / 2.0; /* in a complex number */
    double prime = (double)integer_greatest_prime(pass->radix);
    StepLabour sum = {0, 2.1 * pass->work.count / pass->radix, 2, 1.06,
                      0.11 * prime + 0.002 * prime * prime};
    for (const Step *step = &steps->item[pass->first]; step < &steps->item[pass->end]; step++) {
        StepLabour labour = step_labour(steps, step, pass, (Twiddles)upload->recipe.twiddles);
        sum.arithmetic += labour.arithmetic;
        sum.indexing += labour.indexing;
        sum.reads += labour.reads;
        sum.kept += labour.kept;
        sum.registers += labour.registers;
    }
    /* Odd butterflies need room for their sums, and a copy for its addresses. */
    if (pass->radix == 1)
        sum.kept += 0.62;
    else if (!integer_is_power_of_two(pass->radix))
        sum.kept += 0.045;
    if (is_half(program, upload, pass)) {
        sum.arithmetic *= 0.4;
        sum.reads -= 1.17;
        sum.kept *= 0.56;
        sum.registers += pass->radix % 2 && pass->radix > prime ? 3.9 : 0;
    }
    return (Labour){.instructions = sum.arithmetic * (words > 2 ? 1.33 : 1) + sum.indexing,
                    .moved_bytes = 4 * words * sum.reads,
                    .turn_registers = words * sum.kept * pass->radix + 0.84,
                    .registers = 2.2 + words * sum.registers};
}
