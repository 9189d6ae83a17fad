/* The middle of a user's convolution: the product with its spectrum. */
#include "engine/kernel/generator.h"

Complex product_multiply(Generator *generator, const Point *point, Complex value) {
    Ir *ir = generator->ir;
    const Program *program = generator->program;
    Point bin = *point;
    Value lower = ir_integer(ir, 1);
    for (const Step *index = program->frequencies;
         index < program->frequencies + program->problem.rank; index++) {
        Value k = signal_sum(ir, index, &index->takes, point);
        bin.at[*index->gives.item] = index->n ? real_folded(ir, k, index->n, &lower) : k;
    }
    Complex factor = port_load(generator, &program->spectrum, &bin);
    if (program->problem.correlate)
        factor = complex_conjugate(ir, factor);
    return complex_multiply(ir, value,
                            complex_choose(ir, lower, factor, complex_conjugate(ir, factor)));
}

Complex product_pull(Generator *generator, const Step *step, const Point *point) {
    return product_multiply(generator, point, signal_pull(generator, step, point));
}
