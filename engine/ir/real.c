/* Real arithmetic. Signs move outwards and operands are ordered, so that expressions that are equal
 * up to sign share their nodes. The constant 0 is a structural zero: it absorbs products. */
#include "engine/ir/ir.h"

#include <math.h>

static Value make(Ir *ir, IrOp op, Value a, Value b) {
    return ir_intern(ir, (IrNode){.op = op, .a = a, .b = b, .type = ir->real_type});
}

static bool is_real(const Ir *ir, Value value, double real) {
    return ir_node(ir, value)->op == IR_REAL && ir_node(ir, value)->real == real;
}

/* Replaces -x by x, and says whether it did. */
static bool strip_sign(const Ir *ir, Value *value) {
    const IrNode *node = ir_node(ir, *value);
    if (node->op != IR_NEGATE)
        return false;
    *value = node->a;
    return true;
}

static Value with_sign(Ir *ir, Value value, bool negative) {
    return negative ? ir_negate(ir, value) : value;
}

Value ir_real(Ir *ir, double real) {
    double size = ir->real_type == IR_FLOAT ? (double)fabsf((float)real) : fabs(real);
    Value value = ir_intern(ir, (IrNode){.op = IR_REAL, .real = size, .type = ir->real_type});
    return with_sign(ir, value, real < 0);
}

Value ir_convert(Ir *ir, Value integer) {
    return make(ir, IR_CONVERT, integer, 0);
}

Value ir_negate(Ir *ir, Value a) {
    return is_real(ir, a, 0) || strip_sign(ir, &a) ? a : make(ir, IR_NEGATE, a, 0);
}

Value ir_add(Ir *ir, Value a, Value b) {
    if (is_real(ir, a, 0) || is_real(ir, b, 0))
        return is_real(ir, a, 0) ? b : a;
    bool a_negative = strip_sign(ir, &a);
    bool b_negative = strip_sign(ir, &b);
    if (a == b && a_negative != b_negative)
        return ir_real(ir, 0);
    IrOp op = a_negative == b_negative ? IR_ADD : IR_SUBTRACT;
    return a < b ? with_sign(ir, make(ir, op, a, b), a_negative)
                 : with_sign(ir, make(ir, op, b, a), b_negative);
}

Value ir_subtract(Ir *ir, Value a, Value b) {
    return ir_add(ir, a, ir_negate(ir, b));
}

Value ir_multiply(Ir *ir, Value a, Value b) {
    bool negative = strip_sign(ir, &a) != strip_sign(ir, &b);
    if (is_real(ir, a, 0) || is_real(ir, b, 1))
        return with_sign(ir, a, negative);
    if (is_real(ir, b, 0) || is_real(ir, a, 1))
        return with_sign(ir, b, negative);
    return with_sign(ir, a < b ? make(ir, IR_MULTIPLY, a, b) : make(ir, IR_MULTIPLY, b, a),
                     negative);
}

Value ir_twice_less(Ir *ir, Value a, Value b) {
    Value minus_b = ir_negate(ir, b);
    if (is_real(ir, a, 0) || a == b)
        return a == b ? a : minus_b;
    IrNode node = {
        .op = IR_FUSED, .a = a, .b = ir_real(ir, 2), .c = minus_b, .type = ir->real_type};
    return ir_intern(ir, node);
}

Value ir_scale(Ir *ir, Value a, double factor) {
    return ir_multiply(ir, a, ir_real(ir, factor));
}

Value ir_less(Ir *ir, Value a, Value b) {
    return ir_ranged(ir, (IrNode){.op = IR_LESS, .a = a, .b = b}, 0, 1);
}

Value ir_choose(Ir *ir, Value condition, Value then, Value otherwise) {
    if (ir_is_constant(ir, condition) || then == otherwise)
        return ir_is(ir, condition, 1) ? then : otherwise;
    IrNode node = {
        .op = IR_CHOOSE, .a = condition, .b = then, .c = otherwise, .type = ir->real_type};
    return ir_intern(ir, node);
}
