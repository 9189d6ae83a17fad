#include "engine/plan/step.h"

#include "base/integer.h"

#include <string.h>

bool dims_has(const Dims *dims, Dim dim) {
    return memchr(dims->item, dim, dims->count);
}

void dims_add(Dims *dims, Dim dim) {
    if (dims->count < MAX_LIST)
        dims->item[dims->count++] = dim;
}

Dims dims_without(const Dims *dims, const Dims *removed) {
    Dims rest = {0};
    for (int i = 0; i < dims->count; i++)
        if (!dims_has(removed, dims->item[i]))
            dims_add(&rest, dims->item[i]);
    return rest;
}

int64_t dims_product(const Dims *dims, const int64_t *size) {
    int64_t product = 1;
    for (int i = 0; i < dims->count; i++)
        product = integer_capped_product(product, size[dims->item[i]]);
    return product;
}

void dims_sort(Dims *dims, const int64_t *key) {
    for (int i = 1; i < dims->count; i++) {
        Dim dim = dims->item[i];
        int at = i;
        for (; at && key[dims->item[at - 1]] > key[dim]; at--)
            dims->item[at] = dims->item[at - 1];
        dims->item[at] = dim;
    }
}

Dim steps_dim(Steps *steps, int64_t size) {
    if (steps->dim_count == MAX_DIMS) {
        steps->overflowed = true;
        return DIM_LINE;
    }
    steps->size[steps->dim_count] = size;
    return (Dim)steps->dim_count++;
}

void steps_insert(Steps *steps, int at, Step step) {
    if (steps->count == MAX_STEPS) {
        steps->overflowed = true;
        return;
    }
    steps->item[steps->count++] = step;
    steps_move(steps, steps->count - 1, at);
}

void steps_remove(Steps *steps, int at) {
    steps_move(steps, at, --steps->count);
}

void steps_move(Steps *steps, int from, int to) {
    Step *item = steps->item;
    Step moved = item[from];
    if (from < to)
        memmove(item + from, item + from + 1, (size_t)(to - from) * sizeof *item);
    else
        memmove(item + to + 1, item + to, (size_t)(from - to) * sizeof *item);
    item[to] = moved;
}

bool step_touches(const Step *step, Dim dim) {
    return step->dim == dim || dims_has(&step->takes, dim) || dims_has(&step->gives, dim) ||
           dims_has(&step->reads, dim);
}

Twiddles step_twiddles(const Step *step, const int64_t *size, Twiddles wanted) {
    int64_t most = step->reads.count > 1 ? JOINT_ROOTS : LONE_ROOTS;
    return dims_product(&step->reads, size) <= most ? wanted : TWIDDLES_COMPUTED;
}

void step_advance(const Step *step, Dims *live) {
    if (step->takes.count)
        *live = dims_without(live, &step->takes);
    for (int i = 0; i < step->gives.count; i++)
        dims_add(live, step->gives.item[i]);
}

/* `spreads`: the step's weights belong to the dims in `to`. */
static void carry(const Step *step, const Dims *from, const Dims *to, bool spreads, int64_t *stride,
                  bool *exact) {
    Dim least = from->item[0];
    for (int i = 1; i < from->count; i++)
        if (stride[from->item[i]] < stride[least])
            least = from->item[i];
    for (int i = 0; i < to->count; i++) {
        Dim dim = to->item[i];
        if (stride[dim])
            continue;
        stride[dim] = integer_capped_product(stride[least], spreads ? step->weight[i] : 1);
        if (exact)
            exact[dim] =
                exact[least] && (spreads ? step->kind == STEP_SPLIT || step->kind == STEP_MERGE
                                         : step->kind == STEP_PAD && to == &step->takes);
    }
}

void step_carry_forward(const Step *step, int64_t *stride, bool *exact) {
    bool spreads = *step->weight && !step->reads.count && step->role == ROLE_PULL;
    carry(step, &step->takes, &step->gives, spreads, stride, exact);
}

void step_carry_back(const Step *step, int64_t *stride, bool *exact) {
    bool spreads = *step->weight && !step->reads.count && step->role == ROLE_PUSH;
    carry(step, &step->gives, &step->takes, spreads, stride, exact);
}
