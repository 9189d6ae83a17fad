#include "engine/plan/lattice.h"

#include "base/integer.h"

#include <stdlib.h>

void lattice_add(Lattice *lattice, int64_t size, int64_t stride) {
    if (size > 1)
        lattice->extents[lattice->count++] = (Extent){size, stride};
}

static int by_stride(const void *left, const void *right) {
    const Extent *a = left;
    const Extent *b = right;
    return (a->stride > b->stride) - (a->stride < b->stride);
}

void lattice_simplify(Lattice *lattice) {
    qsort(lattice->extents, (size_t)lattice->count, sizeof(Extent), by_stride);
    int kept = 0;
    for (int i = 0; i < lattice->count; i++) {
        Extent next = lattice->extents[i];
        Extent *last = &lattice->extents[kept ? kept - 1 : 0];
        if (kept && integer_capped_product(last->size, last->stride) == next.stride)
            last->size *= next.size;
        else
            lattice->extents[kept++] = next;
    }
    lattice->count = kept;
}

static int64_t reach(const Lattice *lattice, int count) {
    int64_t sum = 0;
    for (int i = 0; i < count; i++) {
        Extent extent = lattice->extents[i];
        sum += integer_capped_product(extent.size - 1, extent.stride);
        sum = integer_min(sum, (INT64_C(1) << 62) - 1);
    }
    return sum;
}

int64_t lattice_span(const Lattice *lattice) {
    return reach(lattice, lattice->count) + 1;
}

int64_t lattice_size(const Lattice *lattice) {
    int64_t size = 1;
    for (int i = 0; i < lattice->count; i++)
        size *= lattice->extents[i].size;
    return size;
}

int64_t lattice_address(const Lattice *lattice, int64_t index) {
    int64_t address = 0;
    for (int i = 0; i < lattice->count; index /= lattice->extents[i++].size)
        address += index % lattice->extents[i].size * lattice->extents[i].stride;
    return address;
}

/* Looks for steps along the first `count` extents that add up to `gap`, not all of them zero unless
 * `moved`. Each extent can only take the steps that leave the rest within reach of the others. */
static bool can_close(const Lattice *lattice, int count, int64_t gap, bool moved, long *budget) {
    if (!count)
        return moved && !gap;
    Extent extent = lattice->extents[count - 1];
    int64_t others = reach(lattice, count - 1);
    int64_t first = integer_max((gap - others) / extent.stride, moved ? 1 - extent.size : 0);
    int64_t last = integer_min((gap + others) / extent.stride, extent.size - 1);
    for (int64_t step = first; step <= last; step++)
        if (--*budget < 0 ||
            can_close(lattice, count - 1, gap - step * extent.stride, moved || step, budget))
            return true;
    return false;
}

bool lattice_distinct(const Lattice *lattice) {
    Lattice sorted = *lattice;
    lattice_simplify(&sorted);
    long budget = 1L << 22;
    return !can_close(&sorted, sorted.count, 0, false, &budget);
}

/* A lattice that contains both: extent by extent if their strides agree, else an interval. */
static Lattice enclose(Lattice a, Lattice b) {
    lattice_simplify(&a);
    lattice_simplify(&b);
    Lattice both = a.count > b.count ? a : b;
    const Lattice *other = a.count > b.count ? &b : &a;
    int matched = 0;
    for (int i = 0; i < both.count && matched < other->count; i++)
        if (both.extents[i].stride == other->extents[matched].stride)
            both.extents[i].size =
                integer_max(both.extents[i].size, other->extents[matched++].size);
    if (matched < other->count || !lattice_distinct(&both)) {
        both.count = 0;
        lattice_add(&both, integer_max(lattice_span(&a), lattice_span(&b)), 1);
    }
    return both;
}

bool lattice_pieces_apart(const Lattice *starts, const Lattice *read, const Lattice *written) {
    Lattice all = enclose(*read, *written);
    for (int i = 0; i < starts->count; i++)
        lattice_add(&all, starts->extents[i].size, starts->extents[i].stride);
    return lattice_distinct(&all);
}
