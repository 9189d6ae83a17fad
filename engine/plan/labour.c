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
        return (StepLabour){20.0, 24.0, 0, 0.055, 0.93};
    double roots = log2(pass->radix);
    StepLabour labour = step->role == ROLE_PULL && integer_is_power_of_two(pass->radix)
                            ? (StepLabour){14.0, 0, 0, 0, 1.02 * roots}
                            : (StepLabour){17.0, 0, 0, 0.012, 0.24 * roots};
    if (twiddles == TWIDDLES_TABLE)
        return (StepLabour){1.1 * labour.arithmetic, 1.1, 0.44, 0, 3.3};
    if (twiddles == TWIDDLES_COMPUTED)
        labour.arithmetic += 0.094 * roots / pass->radix;
    else
        labour.reads = 0.96 * roots / pass->radix;
    return labour;
}

static StepLabour step_labour(const Steps *steps, const Step *step, const Pass *pass,
                              Twiddles twiddles) {
    switch (step->kind) {
    case STEP_BUTTERFLY:
        return (StepLabour){.arithmetic =
                                1.98 * radices_butterfly_cost(pass->radix) + 0.028 * pass->radix};
    case STEP_TWIDDLE:
        return twiddle_labour(step, pass, step_twiddles(step, steps->size, twiddles));
    case STEP_PRODUCT: return (StepLabour){3, 16.0, 0.84, 0.21, 2.9};
    case STEP_SPECTRUM: return (StepLabour){3, 0.11, 1.31, 0.27, 0.9};
    case STEP_CHIRP_IN:
    case STEP_CHIRP_OUT: return (StepLabour){1, 0, 0, 0, 0.6};
    case STEP_RADER_IN:
    case STEP_RADER_OUT: return (StepLabour){0, 14.0, 1.26, 0, 1.63};
    case STEP_UNTANGLE: return (StepLabour){10, 13.0, 1.41, 0.088, 4.0};
    case STEP_TANGLE: return (StepLabour){10, 0.21, 2.2, 0.11, 0.96};
    case STEP_TRIG_IN: return (StepLabour){4, 1.2, 1.34, 0, 1.63};
    case STEP_TRIG_OUT: return (StepLabour){4, 0.18, 0.053, 0, 1.63};
    case STEP_ONE_SIDED:
    case STEP_SEPARATE: return (StepLabour){2, 5.7, 0, 0, 2.9};
    case STEP_HERMITIAN:
    case STEP_REFLECT: return (StepLabour){2, 0, 0, 0, 0};
    case STEP_FOLD: return (StepLabour){1, 3.8, 0, 0, 0};
    case STEP_SQUEEZE:
    case STEP_SPREAD: return (StepLabour){0, 17.0, 4.3, 0.055, 0.52};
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
    StepLabour sum = {0, 3.2 * pass->work.count / pass->radix, 2, 1.06,
                      0.14 * prime + 0.0016 * prime * prime};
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
        sum.kept += 0.27;
    else if (!integer_is_power_of_two(pass->radix))
        sum.kept += 0.037;
    if (is_half(program, upload, pass)) {
        sum.arithmetic *= 0.45;
        sum.reads -= 1.09;
        sum.kept *= 0.52;
        sum.registers += pass->radix % 2 && pass->radix > prime ? 2.6 : 0;
    }
    return (Labour){.instructions = sum.arithmetic * (words > 2 ? 1.41 : 1) + sum.indexing,
                    .moved_bytes = 4 * words * sum.reads,
                    .turn_registers = words * sum.kept * pass->radix + 0.97,
                    .registers = 2.1 + words * sum.registers};
}
