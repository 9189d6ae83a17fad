/* What a cuFFT plan call describes, as a request that still lacks its direction and placement. Its
 * rank is 0 where honefft has no equal, or where cuFFT's manual leaves the meaning open. */
#pragma once

#include "engine/plan/request.h"

#include <cufftXt.h>

/* One side of an advanced layout. */
typedef struct {
    const long long *embed; /* NULL: the basic layout */
    long long stride, distance;
    cudaDataType type;
} Embedding;

Request shape_typed(int rank, const long long *n, Embedding input, Embedding output,
                    long long batch);

/* These take the two sides' types from `type`. */
Request shape_many64(int rank, const long long *n, const long long *inembed, long long istride,
                     long long idist, const long long *onembed, long long ostride, long long odist,
                     cufftType type, long long batch);
Request shape_many(int rank, const int *n, const int *inembed, int istride, int idist,
                   const int *onembed, int ostride, int odist, cufftType type, int batch);
Request shape_basic(int rank, const int *n, cufftType type, int batch);

bool shape_has_type(const Request *request, cufftType type);
