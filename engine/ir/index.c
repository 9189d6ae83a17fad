/* Integers as linear forms: constant + sum of scale * atom, with atoms in order of creation.
 * Addresses that differ by a constant then share all their arithmetic. */
#include "engine/ir/ir.h"

#include "base/integer.h"

enum { MAX_TERMS = 64 };

typedef struct {
    Value atom;
    int64_t scale;
} Term;

typedef struct {
    int64_t constant;
    int count;
    Term terms[MAX_TERMS];
} Form;

Value ir_integer(Ir *ir, int64_t number) {
    IrType type = number > INT32_MAX || number <= INT32_MIN ? IR_INT64 : IR_INT32;
    IrNode node = {.op = IR_INTEGER, .number = number, .type = type, .low = number, .high = number};
    return ir_intern(ir, node);
}

Value ir_ranged(Ir *ir, IrNode node, int64_t low, int64_t high) {
    if (low == high)
        return ir_integer(ir, low);
    node.low = low;
    node.high = high;
    node.type = high > INT32_MAX || low <= INT32_MIN ? IR_INT64 : IR_INT32;
    return ir_intern(ir, node);
}

bool ir_is_constant(const Ir *ir, Value value) {
    return ir_node(ir, value)->op == IR_INTEGER;
}

bool ir_is(const Ir *ir, Value value, int64_t number) {
    return ir_is_constant(ir, value) && ir_node(ir, value)->number == number;
}

Value ir_thread(Ir *ir) {
    return ir_ranged(ir, (IrNode){.op = IR_THREAD, .number = ir->barriers}, 0, ir->threads - 1);
}

Value ir_block(Ir *ir) {
    return ir_ranged(ir, (IrNode){.op = IR_BLOCK}, 0, ir->blocks - 1);
}

static void add_term(Ir *ir, Form *form, Value atom, int64_t scale) {
    int at = 0;
    while (at < form->count && form->terms[at].atom < atom)
        at++;
    if (at < form->count && form->terms[at].atom == atom) {
        form->terms[at].scale += scale;
        return;
    }
    if (form->count == MAX_TERMS) { /* an index has at most one term for each bit */
        ir->failed = true;
        return;
    }
    for (int i = form->count++; i > at; i--)
        form->terms[i] = form->terms[i - 1];
    form->terms[at] = (Term){atom, scale};
}

static void add_value(Ir *ir, Form *form, Value value, int64_t scale) {
    while (value) {
        const IrNode *node = ir_node(ir, value);
        if (node->op == IR_INTEGER || node->op == IR_OFFSET) {
            form->constant += node->number * scale;
        } else if (node->op == IR_TERM) {
            add_term(ir, form, node->b, node->number * scale);
        } else {
            add_term(ir, form, value, scale);
            return;
        }
        value = node->a;
    }
}

static void read_form(Ir *ir, Form *form, Value value, int64_t scale) {
    form->constant = 0;
    form->count = 0;
    add_value(ir, form, value, scale);
}

/* Rewrites one s (x % n) + s n (x / n) as s x. Digits of a dense array collapse this way. */
static bool recombine(Ir *ir, Form *form) {
    for (int i = 0; i < form->count; i++) {
        const IrNode *rest = ir_node(ir, form->terms[i].atom);
        int64_t scale = form->terms[i].scale;
        for (int j = 0; scale && rest->op == IR_REMAINDER && j < form->count; j++) {
            const IrNode *whole = ir_node(ir, form->terms[j].atom);
            if (whole->op == IR_QUOTIENT && whole->a == rest->a && whole->number == rest->number &&
                form->terms[j].scale == scale * rest->number) {
                form->terms[i].scale = form->terms[j].scale = 0;
                add_value(ir, form, rest->a, scale);
                return true;
            }
        }
    }
    return false;
}

static Value build(Ir *ir, Form *form) {
    while (recombine(ir, form))
        continue;
    Value sum = 0;
    int64_t low = 0;
    int64_t high = 0;
    for (int i = 0; i < form->count; i++) {
        Term term = form->terms[i];
        if (!term.scale)
            continue;
        const IrNode *atom = ir_node(ir, term.atom);
        low += term.scale * (term.scale > 0 ? atom->low : atom->high);
        high += term.scale * (term.scale > 0 ? atom->high : atom->low);
        IrNode node = {.op = IR_TERM, .a = sum, .b = term.atom, .number = term.scale};
        sum = !sum && term.scale == 1 ? term.atom : ir_ranged(ir, node, low, high);
    }
    if (sum && !form->constant)
        return sum;
    IrNode node = {.op = IR_OFFSET, .a = sum, .number = form->constant};
    return ir_ranged(ir, node, low + form->constant, high + form->constant);
}

Value ir_affine(Ir *ir, Value a, int64_t scale, int64_t offset) {
    Form form;
    read_form(ir, &form, a, scale);
    form.constant += offset;
    return build(ir, &form);
}

Value ir_accumulate(Ir *ir, Value sum, Value a, int64_t scale) {
    Form form;
    read_form(ir, &form, sum, 1);
    add_value(ir, &form, a, scale);
    return build(ir, &form);
}

Value ir_product(Ir *ir, Value a, Value b) {
    IrNode x = *ir_node(ir, a);
    IrNode y = *ir_node(ir, b);
    if (x.op == IR_INTEGER)
        return ir_affine(ir, b, x.number, 0);
    if (y.op == IR_INTEGER)
        return ir_affine(ir, a, y.number, 0);
    /* Factors are coordinates, which are never negative. */
    return ir_ranged(ir, (IrNode){.op = IR_PRODUCT, .a = a, .b = b}, 0, x.high * y.high);
}

/* Writes a = unit * whole + rest, where `whole` takes every multiple of the unit in the form.
 * Fails unless both parts are known not to be negative. */
static bool part_multiples(Ir *ir, Value a, int64_t unit, Value *whole, Value *rest) {
    Form low;
    read_form(ir, &low, a, 1);
    Form high = low;
    high.constant /= unit;
    low.constant %= unit;
    for (int i = 0; i < low.count; i++) {
        bool multiple = low.terms[i].scale % unit == 0;
        high.terms[i].scale = multiple ? low.terms[i].scale / unit : 0;
        low.terms[i].scale = multiple ? 0 : low.terms[i].scale;
    }
    *whole = build(ir, &high);
    *rest = build(ir, &low);
    return ir_node(ir, *whole)->low >= 0 && ir_node(ir, *rest)->low >= 0;
}

typedef struct {
    Value quotient, remainder;
} Division;

static Division divide(Ir *ir, Value a, int64_t n) {
    int64_t low = integer_max(ir_node(ir, a)->low, 0) / n;
    int64_t high = ir_node(ir, a)->high / n;
    if (n == 1 || ir->failed) /* without new nodes, the recursion would not end */
        return (Division){a, ir_integer(ir, 0)};
    if (low == high) {
        Value quotient = ir_integer(ir, low);
        return (Division){quotient, ir_affine(ir, a, 1, -low * n)};
    }
    Value whole = 0;
    Value rest = 0;
    if (part_multiples(ir, a, n, &whole, &rest) && !ir_is(ir, whole, 0)) {
        Division part = divide(ir, rest, n);
        return (Division){ir_accumulate(ir, whole, part.quotient, 1), part.remainder};
    }
    /* (g whole + rest) / (g m) = whole / m, if rest < g. */
    Form form;
    read_form(ir, &form, a, 1);
    for (int i = 0; i < form.count; i++) {
        int64_t g = integer_gcd(form.terms[i].scale, n);
        if (g > 1 && part_multiples(ir, a, g, &whole, &rest) && ir_node(ir, rest)->high < g) {
            Division part = divide(ir, whole, n / g);
            return (Division){part.quotient, ir_accumulate(ir, rest, part.remainder, g)};
        }
    }
    Value quotient = ir_ranged(ir, (IrNode){.op = IR_QUOTIENT, .a = a, .number = n}, low, high);
    Value remainder = ir_ranged(ir, (IrNode){.op = IR_REMAINDER, .a = a, .number = n}, 0, n - 1);
    return (Division){quotient, remainder};
}

Value ir_quotient(Ir *ir, Value a, int64_t divisor) {
    return divide(ir, a, divisor).quotient;
}

Value ir_remainder(Ir *ir, Value a, int64_t divisor) {
    return divide(ir, a, divisor).remainder;
}

Value ir_at_most(Ir *ir, Value a, int64_t limit) {
    IrNode x = *ir_node(ir, a);
    if (x.high <= limit)
        return a;
    IrNode node = {.op = IR_AT_MOST, .a = a, .number = limit};
    return ir_ranged(ir, node, integer_min(x.low, limit), limit);
}

Value ir_below(Ir *ir, Value a, int64_t limit) {
    IrNode x = *ir_node(ir, a);
    IrNode node = {.op = IR_BELOW, .a = a, .number = limit};
    if (x.op == IR_OFFSET) {
        node.a = x.a;
        node.number -= x.number;
    }
    return ir_ranged(ir, node, x.high < limit, x.low < limit);
}

Value ir_at_least(Ir *ir, Value a, int64_t limit) {
    return ir_below(ir, ir_affine(ir, a, -1, 0), 1 - limit);
}

Value ir_between(Ir *ir, Value a, int64_t low, int64_t high) {
    Value above = ir_at_least(ir, a, low);
    return ir_both(ir, above, ir_below(ir, a, high + 1));
}

Value ir_both(Ir *ir, Value a, Value b) {
    if (ir_is(ir, a, 1) || ir_is(ir, b, 0))
        return b;
    if (ir_is(ir, b, 1) || ir_is(ir, a, 0) || a == b)
        return a;
    return ir_ranged(ir, (IrNode){.op = IR_BOTH, .a = a, .b = b}, 0, 1);
}

Value ir_not(Ir *ir, Value a) {
    return ir_below(ir, a, 1);
}

Value ir_choose_index(Ir *ir, Value condition, Value then, Value otherwise, int64_t count) {
    if (ir_is_constant(ir, condition) || then == otherwise)
        return ir_is(ir, condition, 1) ? then : otherwise;
    int64_t low = integer_min(ir_node(ir, then)->low, ir_node(ir, otherwise)->low);
    int64_t high = integer_max(ir_node(ir, then)->high, ir_node(ir, otherwise)->high);
    IrNode node = {.op = IR_CHOOSE, .a = condition, .b = then, .c = otherwise};
    return ir_ranged(ir, node, integer_max(low, 0), integer_min(high, count - 1));
}

bool ir_part_index(Ir *ir, Value index, Value *base, int64_t *offset) {
    const IrNode *node = ir_node(ir, index);
    bool has_constant = node->op == IR_INTEGER || node->op == IR_OFFSET;
    *base = has_constant ? node->a : index;
    *offset = has_constant ? node->number : 0;
    for (Value value = *base; value; value = node->a) {
        node = ir_node(ir, value);
        if (node->op != IR_TERM || node->number % 2)
            return false;
    }
    return true;
}
