/* A set of addresses: every sum of i * stride with 0 <= i < size, one term for each extent. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t size, stride;
} Extent;

enum { MAX_EXTENTS = 80 };

typedef struct {
    int count;
    Extent extents[MAX_EXTENTS];
} Lattice;

void lattice_add(Lattice *lattice, int64_t size, int64_t stride);

/* Sorts by stride, smallest first, and joins extents that continue each other. */
void lattice_simplify(Lattice *lattice);

/* The last address plus one, capped at 2^62. */
int64_t lattice_span(const Lattice *lattice);

/* The number of sums, and sum number `index`, counting through the first extent fastest. */
int64_t lattice_size(const Lattice *lattice);
int64_t lattice_address(const Lattice *lattice, int64_t index);

/* True if no two sums are equal. Strides so entangled that the search gives up count as false. */
bool lattice_distinct(const Lattice *lattice);

/* True if pieces that start at the addresses of `starts` never meet, where each piece reads the
 * addresses `read` and writes the addresses `written` from its start. */
bool lattice_pieces_apart(const Lattice *starts, const Lattice *read, const Lattice *written);
