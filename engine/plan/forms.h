/* The real algorithm of a draft's axis, and where its tail begins. */
#pragma once

#include "engine/plan/filling.h"

/* In one tile. Returns false if none has room. */
bool forms_add_whole(Draft *draft, int64_t n, bool contiguous);

/* Over several uploads, the first of which is open and empty. */
void forms_add_long(Draft *draft, int64_t n, bool contiguous);
