/* What a user's callback is told: the indices that an element has in the request, whatever the
 * normal form made of them. */
#include "engine/kernel/generator.h"

typedef struct {
    Value at[2 * HONE_MAX_RANK + 1]; /* along each of the problem's dimensions */
    Value offset;
} Element;

static Element find_element(Generator *generator, Side side, const Layout *tensor,
                            const Point *point) {
    Ir *ir = generator->ir;
    const Problem *problem = &generator->program->problem;
    Element element = {.offset = ir_integer(ir, 0)};
    for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
        const Axis *axis = problem_dimension(problem, i);
        element.at[i] = ir_accumulate(ir, point->at[tensor->dims.item[i]], generator->piece,
                                      i == problem->rank ? axis->length : 0);
        element.offset = ir_accumulate(ir, element.offset, element.at[i], axis->stride[side]);
    }
    return element;
}

/* One of the request's indices, which this also appends to the digits of `index`. */
static Value find_coordinate(Generator *generator, Side side, const Element *element, int origin,
                             Value *index) {
    Ir *ir = generator->ir;
    const Problem *problem = &generator->program->problem;
    Coordinate coordinate = problem->coordinates[origin];
    if (!coordinate.length)
        return ir_integer(ir, 0);
    Value at = element->at[coordinate.dimension];
    if (coordinate.dimension < problem->rank)
        coordinate.length = problem_length(&problem->axes[coordinate.dimension], side);
    else
        at = ir_remainder(ir, ir_quotient(ir, at, coordinate.unit), coordinate.length);
    *index = ir_accumulate(ir, at, *index, coordinate.length);
    return at;
}

Complex callback_run(Generator *generator, Side side, const Point *point, Complex value,
                     Value condition) {
    Ir *ir = generator->ir;
    const Program *program = generator->program;
    const Problem *problem = &program->problem;
    const Layout *tensor = &program->tensors[side == SIDE_INPUT ? 0 : program->upload_count];
    IrCallback *callback = &ir->callbacks[side];
    *callback = (IrCallback){
        .source = problem->callbacks[side].source, .axes = problem->request_rank, .raw = -1};
    callback->data =
        port_buffer(generator, side == SIDE_INPUT ? ARGUMENT_LOAD_DATA : ARGUMENT_STORE_DATA);
    if (problem->callbacks[side].raw)
        callback->raw =
            port_buffer(generator, side == SIDE_INPUT ? ARGUMENT_INPUT : ARGUMENT_OUTPUT);

    Element element = find_element(generator, side, tensor, point);
    Value arguments[IR_CALL_AXES + HONE_MAX_RANK] = {
        [IR_CALL_RE] = value.re, [IR_CALL_IM] = value.im, [IR_CALL_OFFSET] = element.offset};
    Value *index = &arguments[IR_CALL_INDEX];
    *index = ir_integer(ir, 0);
    arguments[IR_CALL_BATCH] = find_coordinate(generator, side, &element, ORIGIN_BATCH, index);
    for (int axis = 0; axis < problem->request_rank; axis++)
        arguments[IR_CALL_AXES + axis] = find_coordinate(generator, side, &element, axis, index);
    Value results[2];
    ir_call(ir, side == SIDE_INPUT ? IR_LOAD_CALLBACK : IR_STORE_CALLBACK, arguments, condition,
            results);
    return tensor->real ? complex_from_real(ir, results[0]) : (Complex){results[0], results[1]};
}
