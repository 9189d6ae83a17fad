/* Prints a schedule as C: one statement for each node. Literals use no floating-point conversion of
 * the C library, whose decimal point follows the locale. */
#include "engine/ir/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Ir *ir;
    const Dialect *dialect;
    Text *text;
    int depth;
} Printer;

/* A short piece of text, returned by value. */
typedef struct {
    char text[200];
} Piece;

PRINTF_LIKE(1) static Piece piece(const char *format, ...) {
    Piece result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static Piece fill(const char *pattern, const char *first, const char *second, const char *third) {
    const char *arguments[] = {first, second, third};
    Piece result = {""};
    while (*pattern) {
        size_t plain = strcspn(pattern, "$");
        text_extend(result.text, sizeof result.text, "%.*s%s", (int)plain, pattern,
                    pattern[plain] ? arguments[pattern[plain + 1] - '1'] : "");
        pattern += pattern[plain] ? plain + 2 : plain;
    }
    return result;
}

/* An exact hexadecimal literal: a whole mantissa and a power of two. */
static Piece real_literal(const IrNode *node) {
    int exponent = 0;
    uint64_t mantissa = (uint64_t)ldexp(frexp(node->real, &exponent), 53);
    exponent = mantissa ? exponent - 53 : 0;
    for (; mantissa && mantissa % 2 == 0; mantissa /= 2)
        exponent++;
    return piece("0x%" PRIx64 "p%d%s", mantissa, exponent, node->type == IR_FLOAT ? "f" : "");
}

static bool is_inline(const IrNode *node) {
    return node->op == IR_INTEGER || node->op == IR_REAL || node->op == IR_LANE ||
           node->op == IR_NEGATE || node->op == IR_COUNTER || node->op == IR_LIST;
}

static Piece operand(const Printer *printer, Value value) {
    const IrNode *node = ir_node(printer->ir, value);
    switch (node->op) {
    case IR_INTEGER: return piece("%" PRId64, node->number);
    case IR_REAL: return real_literal(node);
    case IR_NEGATE: return piece("-%s", operand(printer, node->a).text);
    case IR_LANE:
        if (ir_node(printer->ir, node->a)->lanes == 3)
            return piece("v%d.%c", node->a, node->number ? 'y' : 'x');
        return piece("v%d", node->a);
    default: return piece("v%d", value);
    }
}

/* An integer operand, widened if its product with `scale` or the result of `user` needs it. */
static Piece factor(const Printer *printer, const IrNode *user, Value value, int64_t scale) {
    const IrNode *node = ir_node(printer->ir, value);
    bool wide = user->type == IR_INT64 || llabs(node->high * scale) > INT32_MAX ||
                llabs(node->low * scale) > INT32_MAX;
    Piece name = operand(printer, value);
    return wide ? piece("(%s)%s", printer->dialect->types[IR_INT64], name.text) : name;
}

static Piece pointer(const Printer *printer, const IrNode *node, int lane) {
    Piece base = node->a ? piece(" + %s", operand(printer, node->a).text) : piece("%s", "");
    return piece("p%d%s + %" PRId64, node->buffer, base.text, node->number + lane);
}

/* The pointer of an access, to one or two values. */
static Piece typed_pointer(const Printer *printer, const IrNode *node, int lane, bool two) {
    const IrBuffer *buffer = &printer->ir->buffers[node->buffer];
    Piece address = pointer(printer, node, lane);
    if (!two)
        return address;
    return piece("(%s%s%s2 *)(%s)", printer->dialect->spaces[buffer->space],
                 node->op == IR_STORE ? "" : "const ", printer->dialect->types[buffer->type],
                 address.text);
}

static Piece load_expression(const Printer *printer, const IrNode *node) {
    bool two = node->lanes == 3;
    int lane = node->lanes == 2;
    if (printer->ir->buffers[node->buffer].type == IR_HALF)
        return fill(printer->dialect->load_half[two], pointer(printer, node, lane).text, "", "");
    Piece load = fill(printer->dialect->load[node->hints],
                      typed_pointer(printer, node, lane, two).text, "", "");
    return node->d ? piece("%s ? %s : %s", operand(printer, node->d).text, load.text,
                           operand(printer, node->c).text)
                   : load;
}

static Piece store_statement(const Printer *printer, const IrNode *node) {
    const Dialect *dialect = printer->dialect;
    bool two = node->c;
    Piece value = operand(printer, node->b);
    if (two)
        value = fill(dialect->pair, dialect->types[printer->ir->real_type], value.text,
                     operand(printer, node->c).text);
    if (node->e)
        return piece("send(%s, %s, %s)", operand(printer, node->e).text,
                     pointer(printer, node, 0).text, value.text);
    if (printer->ir->buffers[node->buffer].type == IR_HALF)
        return fill(dialect->store_half[two], pointer(printer, node, 0).text, value.text, "");
    return fill(node->hints & IR_STREAMED ? dialect->store_streamed : "*($1) = $2",
                typed_pointer(printer, node, 0, two).text, value.text, "");
}

static Piece expression(const Printer *printer, const IrNode *node) {
    Piece a = operand(printer, node->a);
    Piece b = node->op == IR_LOAD ? a : operand(printer, node->b);
    int64_t n = node->number;
    switch (node->op) {
    case IR_THREAD: return piece("%s", printer->dialect->thread);
    case IR_BLOCK: return piece("%s", printer->dialect->block);
    case IR_TICKET: return piece("draw_ticket(%s)", pointer(printer, node, 0).text);
    case IR_TERM:
        return piece("%s%s%s * %" PRId64, node->a ? a.text : "", node->a ? " + " : "",
                     factor(printer, node, node->b, n).text, n);
    case IR_OFFSET: return piece("%s + %" PRId64, factor(printer, node, node->a, 1).text, n);
    case IR_PRODUCT: return piece("%s * %s", factor(printer, node, node->a, 1).text, b.text);
    case IR_QUOTIENT:
    case IR_REMAINDER:
        return piece(
            "(%s)%s %c %" PRId64 "u",
            printer->dialect->unsigned_types[ir_node(printer->ir, node->a)->type == IR_INT64],
            a.text, node->op == IR_QUOTIENT ? '/' : '%', n);
    case IR_AT_MOST: return piece("%s < %" PRId64 " ? %s : %" PRId64, a.text, n, a.text, n);
    case IR_BELOW: return piece("%s < %" PRId64, a.text, n);
    case IR_BOTH: return piece("%s & %s", a.text, b.text);
    case IR_CONVERT: return a;
    case IR_ADD: return piece("%s + %s", a.text, b.text);
    case IR_SUBTRACT: return piece("%s - %s", a.text, b.text);
    case IR_MULTIPLY: return piece("%s * %s", a.text, b.text);
    case IR_FUSED: return piece("fma(%s, %s, %s)", a.text, b.text, operand(printer, node->c).text);
    case IR_LESS: return piece("%s < %s", a.text, b.text);
    case IR_CHOOSE: return piece("%s ? %s : %s", a.text, b.text, operand(printer, node->c).text);
    default: return load_expression(printer, node);
    }
}

static const char *const callback_names[] = {"load", "store"};

static void print_list(const Printer *printer, Value list) {
    const IrNode *node = ir_node(printer->ir, list);
    if (node->a)
        print_list(printer, node->a);
    text_print(printer->text, "%s, ", operand(printer, node->b).text);
}

static void print_call(const Printer *printer, Value value) {
    const IrNode *node = ir_node(printer->ir, value);
    const IrCallback *callback = &printer->ir->callbacks[node->number];
    const char *type = printer->dialect->types[node->type];
    text_print(printer->text, "%s%s2 v%d = ", printer->dialect->settled, type, value);
    if (node->d)
        text_print(printer->text, "!%s ? %s : ", operand(printer, node->d).text,
                   fill(printer->dialect->pair, type, "0", "0").text);
    text_print(printer->text, "hone_%s(", callback_names[node->number]);
    print_list(printer, node->a);
    text_print(printer->text, callback->raw < 0 ? "p%d);\n" : "p%d, p%d);\n", callback->data,
               callback->raw);
}

/* The compiler's messages name the callback, and count its lines. */
static void print_callback(const Printer *printer, IrCallbackKind kind) {
    const Dialect *dialect = printer->dialect;
    const IrCallback *callback = &printer->ir->callbacks[kind];
    const char *type = dialect->types[printer->ir->real_type];
    const char *constant = kind == IR_LOAD_CALLBACK ? "const " : "";
    Text *text = printer->text;
    if (kind == IR_LOAD_CALLBACK || !printer->ir->callbacks[IR_LOAD_CALLBACK].source)
        text_print(text, "#define GLOBAL %s\ntypedef %s real;\n", dialect->spaces[IR_GLOBAL], type);
    text_print(
        text,
        "%s %s2 hone_%s(real re, real im, const long index, const long offset, const long batch, ",
        dialect->function, type, callback_names[kind]);
    for (int axis = 0; axis < callback->axes; axis++)
        text_print(text, "const long i%d, ", axis);
    text_print(text, "GLOBAL %sreal *data", constant);
    if (callback->raw >= 0)
        text_print(text, ", GLOBAL %svoid *%s", constant,
                   kind == IR_LOAD_CALLBACK ? "input" : "output");
    text_print(text,
               ") {\n  do {\n#line 1 \"%s callback\"\n%s\n\n  } while (0);\n  return %s;\n}\n#line "
               "1 \"kernel\"\n",
               callback_names[kind], callback->source, fill(dialect->pair, type, "re", "im").text);
}

static void print_statement(Printer *printer, Value value) {
    const IrNode *node = ir_node(printer->ir, value);
    Text *text = printer->text;
    if (is_inline(node))
        return;
    if (node->op == IR_LOOP)
        text_print(text, "%s", printer->dialect->rolled_loop);
    printer->depth -= node->op == IR_END;
    text_print(text, "%*s", 2 * printer->depth, "");
    printer->depth += node->op == IR_IF || node->op == IR_LOOP;
    switch (node->op) {
    case IR_STORE:
        if (node->d)
            text_print(text, "if (%s) ", operand(printer, node->d).text);
        text_print(text, "%s;\n", store_statement(printer, node).text);
        break;
    case IR_FETCH:
        text_print(text, "if (%s) read_ahead(%s, %s * %d);\n", operand(printer, node->d).text,
                   pointer(printer, node, 0).text, operand(printer, node->b).text,
                   ir_type_bytes(printer->ir->buffers[node->buffer].type));
        break;
    case IR_CALL: print_call(printer, value); break;
    case IR_FENCE: text_print(text, "%s;\n", printer->dialect->fences[node->number]); break;
    case IR_BARRIER: text_print(text, "%s;\n", printer->dialect->barrier); break;
    case IR_SIGNAL: text_print(text, "signal_count(%s);\n", pointer(printer, node, 0).text); break;
    case IR_AWAIT:
        text_print(text, "await_count(%s, %s);\n", pointer(printer, node, 0).text,
                   operand(printer, node->b).text);
        break;
    case IR_JOIN: text_print(text, "%s;\n", printer->dialect->join); break;
    case IR_OFFER:
        text_print(text, "offer_tile(%" PRId64 ", %s);\n", node->number,
                   operand(printer, node->a).text);
        break;
    case IR_MEET: text_print(text, "meet_cluster();\n"); break;
    case IR_RECEIVE: text_print(text, "receive_tile(%" PRId64 ");\n", node->number); break;
    case IR_IF: text_print(text, "if (%s) {\n", operand(printer, node->a).text); break;
    case IR_LOOP:
        text_print(text, "for (int v%d = 0; v%d < %" PRId64 "; v%d++) {\n", node->a, node->a,
                   node->number, node->a);
        break;
    case IR_END: text_print(text, "}\n"); break;
    default:
        if (node->op == IR_CHOOSE && node->type < IR_INT32)
            text_print(text, "%s", printer->dialect->settled);
        text_print(text, "%s%s v%d = %s;\n", printer->dialect->types[node->type],
                   node->lanes == 3 ? "2" : "", value, expression(printer, node).text);
    }
}

/* Prints `pattern` for each of the kernel's arguments. */
static void print_parameters(const Printer *printer, const char *pattern, const char *separator) {
    const char *before = "";
    for (int i = 0; i < printer->ir->buffer_count; i++) {
        const IrBuffer *buffer = &printer->ir->buffers[i];
        if (buffer->space == IR_SHARED)
            continue;
        Piece type = piece("%s%s%s", printer->dialect->spaces[buffer->space],
                           buffer->written ? "" : "const ", printer->dialect->types[buffer->type]);
        /* A compiler may move accesses through a restricted pointer across any wait. */
        bool restricted = buffer->space == IR_CONSTANT || !printer->ir->waits;
        text_print(printer->text, "%s%s", before,
                   fill(pattern, type.text, piece("p%d", i).text,
                        restricted ? printer->dialect->restricted : "")
                       .text);
        before = separator;
    }
}

static void print_head(const Printer *printer) {
    const Ir *ir = printer->ir;
    const Dialect *dialect = printer->dialect;
    text_print(printer->text, "%s", dialect->prelude);
    for (IrType type = IR_HALF; type <= IR_DOUBLE; type++) {
        bool occurs = ir->real_type == type;
        for (int i = 0; i < ir->buffer_count; i++)
            occurs |= ir->buffers[i].type == type;
        if (occurs && dialect->preludes[type])
            text_print(printer->text, "%s", dialect->preludes[type]);
    }
    for (int i = 0; i < ir->buffer_count; i++)
        if (ir->buffers[i].space == IR_GLOBAL && ir->buffers[i].type == IR_INT32)
            text_print(printer->text, "%s", dialect->counting_prelude);
    int hints = 0;
    bool fetches = false;
    for (size_t i = 0; i < ir->effects.count; i++) {
        hints |= ir_node(ir, ir->effects.items[i])->hints;
        fetches |= ir_node(ir, ir->effects.items[i])->op == IR_FETCH;
    }
    if (fetches)
        text_print(printer->text, "%s", dialect->fetching_prelude);
    if (hints & IR_PREFETCHED)
        text_print(printer->text, "%s", dialect->prefetching_prelude);
    if (ir->cluster)
        text_print(printer->text, "%s", dialect->cluster_prelude);
    for (IrCallbackKind kind = IR_LOAD_CALLBACK; kind <= IR_STORE_CALLBACK; kind++)
        if (ir->callbacks[kind].source)
            print_callback(printer, kind);
    Piece header = fill(ir->resident ? dialect->resident_header : dialect->header,
                        piece("%d", ir->threads).text, piece("%d", ir->resident).text, "");
    text_print(printer->text, "%s\n" KERNEL_NAME "(", header.text);
    print_parameters(printer, dialect->parameter, ", ");
    text_print(printer->text, ") {\n");
    print_parameters(printer, dialect->parameter_setup, "");
    for (int i = 0; i < ir->buffer_count; i++)
        if (ir->buffers[i].space == IR_SHARED)
            text_print(printer->text, "%s",
                       fill(dialect->shared_array, dialect->types[ir->buffers[i].type],
                            piece("p%d", i).text, piece("%" PRId64, ir->shared_count).text)
                           .text);
}

bool print_kernel(const Ir *ir, const Dialect *dialect, Text *text, Error *error) {
    Printer printer = {ir, dialect, text, 1};
    print_head(&printer);
    for (size_t i = 0; i < ir->schedule.count; i++)
        print_statement(&printer, ir->schedule.items[i]);
    text_print(text, "}\n");
    return !text->failed || FAIL_MEMORY(error);
}
