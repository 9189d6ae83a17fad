/* Before its butterfly, digit i is multiplied by w^(j_i K), where K is the value of the digits of k
 * that are done and w is a root of unity of their lengths' product with r_i. In this form the
 * twiddle between two uploads is no different from one between two stages. From k to j the same
 * holds with the two exchanged, unless a lead's digit of j is still to come: then each twiddle
 * follows its butterfly. */
#include "engine/plan/chain.h"

#include <string.h>

void builder_add(Builder *builder, Role role, Step step) {
    bool fused = step.kind == STEP_SPECTRUM ||
                 (builder->steps->count &&
                  builder->steps->item[builder->steps->count - 1].kind == STEP_SPECTRUM);
    if (!fused && role != ROLE_PUSH && builder->last_role != ROLE_PULL)
        builder->stage++;
    builder->last_role = role;
    step.role = role;
    step.axis = builder->axis;
    step.returning = builder->returning;
    step.stage = builder->stage;
    step.yielding = builder->plain;
    steps_insert(builder->steps, builder->steps->count, step);
}

Dim builder_map(Builder *builder, Role role, Step step, Dim from, Dim to) {
    step.takes = DIMS(from);
    step.gives = DIMS(to);
    builder_add(builder, role, step);
    return to;
}

/* A chain of one factor has no digits of its own: it works on the dim `whole`. */
static Digits make_digits(Steps *steps, const Chain *chain, Dim whole) {
    Digits digits = {.first = chain->before > 1, .in_k = {1}};
    if (digits.first)
        dims_add(&digits.dims, chain->lead);
    int64_t done = digits.first ? chain->before : 1;
    int64_t rest = steps->size[whole];
    for (int i = 0; i < chain->count; i++) {
        int64_t length = chain->factors[i].length;
        dims_add(&digits.dims, chain->count == 1 ? whole : steps_dim(steps, length));
        rest /= length;
        digits.in_j[i] = rest;
        digits.in_k[digits.first + i] = done;
        done *= length;
    }
    return digits;
}

/* Splits or merges one index. */
static void add_index(Builder *builder, StepKind kind, const Digits *digits, Dim whole, bool is_k) {
    Step step = {.kind = kind, .keeps_order = digits->first && !is_k};
    Dims parts = {0};
    for (int i = is_k ? 0 : digits->first; i < digits->dims.count; i++)
        dims_add(&parts, digits->dims.item[i]);
    if (parts.count == 1)
        return;
    memcpy(step.weight, is_k ? digits->in_k : digits->in_j, sizeof step.weight);
    step.takes = kind == STEP_SPLIT ? DIMS(whole) : parts;
    step.gives = kind == STEP_SPLIT ? parts : DIMS(whole);
    builder_add(builder, kind == STEP_SPLIT ? ROLE_PULL : ROLE_PUSH, step);
}

static bool twiddles_follow(const Chain *chain, const Digits *digits) {
    return chain->transposed && digits->first;
}

static void add_twiddle(Builder *builder, const Chain *chain, const Digits *digits, int factor) {
    int at = digits->first + factor;
    bool follows = twiddles_follow(chain, digits);
    bool reads_j = chain->transposed && !follows;
    const int64_t *weight = reads_j ? digits->in_j : digits->in_k;
    Step step = {.kind = STEP_TWIDDLE, .dim = digits->dims.item[at], .sign = chain->sign};
    step.n = weight[at] * chain->factors[factor].length;
    for (int i = reads_j ? at + 1 : 0; i < (reads_j ? digits->dims.count : at); i++) {
        step.weight[step.reads.count] = weight[i];
        dims_add(&step.reads, digits->dims.item[i]);
    }
    if (step.reads.count && !chain->coprime)
        builder_add(builder, follows ? ROLE_PUSH : ROLE_PULL, step);
}

/* Good and Thomas's indices for coprime factors, modulo n: digit i weighs n / r_i in j, and in k
 * the multiple of that which is 1 modulo r_i. */
static Digits coprime_weights(const Chain *chain, Digits digits, int64_t n) {
    for (int i = 0; i < chain->count; i++) {
        digits.in_j[i] = digits.in_k[i] = n / chain->factors[i].length;
        while (digits.in_k[i] % chain->factors[i].length != 1)
            digits.in_k[i] += digits.in_j[i];
    }
    return digits;
}

static void add_factors(Builder *builder, const Chain *chain, const Digits *digits);

/* Forward stages, a product with a spectrum in the order they leave, and the stages in reverse. */
static void add_round_trip(Builder *builder, Chain chain, const Digits *digits, Step product) {
    add_factors(builder, &chain, digits);
    product.dim = digits->dims.item[digits->dims.count - 1];
    product.reads = digits->dims;
    builder_add(builder, ROLE_CORE, product);
    chain.sign = 1;
    chain.transposed = true;
    add_factors(builder, &chain, digits);
}

/* In Rader's order, a real transform has reals on one side, and on the other values whose second
 * half is the conjugate of the first. So bin -k of the convolution is the conjugate of bin k, times
 * (-1)^k if the result is the latter side. Between the outer two butterflies, half of their digit
 * is then enough. That radix is even, so the digit has the parity of k. */
static void add_halved_round_trip(Builder *builder, Chain chain, Digits digits, Step product,
                                  bool real_result) {
    Dim outer = *digits.dims.item;
    Step butterfly = {.kind = STEP_BUTTERFLY, .yields = YIELDS_COMPLEX, .dim = outer, .sign = -1};
    builder_add(builder, ROLE_CORE, butterfly);
    Dim half = builder_map(builder, ROLE_PUSH, (Step){.kind = STEP_FOLD, .n = 1}, outer,
                           steps_dim(builder->steps, chain.factors->length / 2 + 1));
    *digits.dims.item = half;
    digits.first = 1;
    chain.factors++;
    chain.count--;
    add_round_trip(builder, chain, &digits, product);
    Step completion = {.kind = STEP_HERMITIAN, .sign = real_result ? 1 : -1};
    builder_map(builder, ROLE_PULL, completion, half, outer);
    butterfly.sign = 1;
    builder_add(builder, ROLE_CORE, butterfly);
}

/* Transforms one factor of `whole` along `dim`. */
static void add_convolution(Builder *builder, const Chain *whole, const Factor *factor, Dim dim) {
    Steps *steps = builder->steps;
    bool rader = factor->algorithm == ALGORITHM_RADER;
    bool plain = builder->plain;
    Factor radices[MAX_RADICES] = {{0}};
    for (int i = 0; i < factor->count; i++)
        radices[i] = (Factor){.length = factor->radices[i]};
    Chain chain = {.factors = radices, .count = factor->count, .sign = -1};
    /* Rader's permutation takes the one that coprime factors need along, for nothing. */
    chain.coprime = rader && factor_is_coprime(factor);
    Dim padded = steps_dim(steps, factor_span(factor));
    Digits digits = make_digits(steps, &chain, padded);
    Step step = {.n = factor->length, .sign = whole->sign, .variant = (int)factor->algorithm};
    step.aside = rader ? steps->aside_count++ : 0;
    Digits order = chain.coprime ? coprime_weights(&chain, digits, factor_span(factor)) : digits;
    Step product = step;
    product.kind = STEP_SPECTRUM;
    product.span = steps->size[padded];
    memcpy(product.weight, order.in_k, sizeof product.weight);
    if (rader) {
        step.reads = digits.dims;
        memcpy(step.weight, order.in_j, sizeof step.weight);
    }

    builder->plain = false;
    step.kind = rader ? STEP_RADER_IN : STEP_CHIRP_IN;
    step.halved = whole->halved && whole->transposed;
    builder_map(builder, ROLE_PULL, step, dim, padded);
    add_index(builder, STEP_SPLIT, &digits, padded, false);
    if (whole->halved)
        add_halved_round_trip(builder, chain, digits, product, whole->transposed);
    else
        add_round_trip(builder, chain, &digits, product);
    add_index(builder, STEP_MERGE, &digits, padded, false);
    builder->plain = plain;
    step.kind = rader ? STEP_RADER_OUT : STEP_CHIRP_OUT;
    step.halved = whole->halved && !whole->transposed;
    builder_map(builder, ROLE_PUSH, step, padded, dim);
}

static void add_factors(Builder *builder, const Chain *chain, const Digits *digits) {
    for (int turn = 0; turn < chain->count; turn++) {
        int i = chain->transposed ? chain->count - 1 - turn : turn;
        Dim dim = digits->dims.item[digits->first + i];
        Step butterfly = {
            .kind = STEP_BUTTERFLY, .yields = YIELDS_COMPLEX, .dim = dim, .sign = chain->sign};
        if (!twiddles_follow(chain, digits))
            add_twiddle(builder, chain, digits, i);
        if (chain->factors[i].algorithm == ALGORITHM_RADIX)
            builder_add(builder, ROLE_CORE, butterfly);
        else
            add_convolution(builder, chain, &chain->factors[i], dim);
        if (twiddles_follow(chain, digits))
            add_twiddle(builder, chain, digits, i);
    }
}

void chain_add(Builder *builder, const Chain *chain, Dim j, Dim k) {
    bool takes_up = chain->open && chain->transposed;
    Digits digits = takes_up ? *chain->open : make_digits(builder->steps, chain, j);
    if (!takes_up)
        add_index(builder, STEP_SPLIT, &digits, chain->transposed ? k : j, chain->transposed);
    add_factors(builder, chain, &digits);
    if (chain->open && !takes_up)
        *chain->open = digits;
    else
        add_index(builder, STEP_MERGE, &digits, chain->transposed ? j : k, !chain->transposed);
}
