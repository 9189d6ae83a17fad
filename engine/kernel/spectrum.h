/* The fixed operand of Rader's and Bluestein's convolutions, transformed on the host. */
#pragma once

#include "engine/kernel/root.h"
#include "engine/plan/recipe.h"

/* exp(sign pi i k^2 / n), from the 2n-th roots. */
Root spectrum_chirp(const Roots *roots, int64_t k, int sign);

/* The `span` values of its forward transform, to be freed. NULL without memory.
 * `n` and `sign` are those of the transform that the convolution computes. */
Root *spectrum_compute(Algorithm algorithm, int64_t n, int64_t span, int sign, bool exact);
