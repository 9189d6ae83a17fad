/* In cuFFT's advanced layout, element (x, y, z) of item b lies at
 *
 *     b distance + ((x embed[1] + y) embed[2] + z) stride.
 *
 * Its basic layout is dense, with real rows padded in place, and so is honefft's. */
#include "dropin/shape.h"

#include "base/array.h"
#include "base/integer.h"

enum { CUFFT_RANK = 3 };

static const struct {
    hone_kind kind;
    hone_precision precision;
    cudaDataType input, output;
    int type; /* a cufftType; half precision has none */
} types[] = {{HONE_C2C, HONE_F32, CUDA_C_32F, CUDA_C_32F, CUFFT_C2C},
             {HONE_R2C, HONE_F32, CUDA_R_32F, CUDA_C_32F, CUFFT_R2C},
             {HONE_C2R, HONE_F32, CUDA_C_32F, CUDA_R_32F, CUFFT_C2R},
             {HONE_C2C, HONE_F64, CUDA_C_64F, CUDA_C_64F, CUFFT_Z2Z},
             {HONE_R2C, HONE_F64, CUDA_R_64F, CUDA_C_64F, CUFFT_D2Z},
             {HONE_C2R, HONE_F64, CUDA_C_64F, CUDA_R_64F, CUFFT_Z2D},
             {HONE_C2C, HONE_F16, CUDA_C_16F, CUDA_C_16F, 0},
             {HONE_R2C, HONE_F16, CUDA_R_16F, CUDA_C_16F, 0},
             {HONE_C2R, HONE_F16, CUDA_C_16F, CUDA_R_16F, 0}};

/* To honefft a stride or distance of 0 means dense, so none may pass as one. */
static bool embed(Embedding embedding, const Request *request, hone_layout *layout) {
    int64_t stride = embedding.stride;
    for (int axis = request->rank; axis-- > 0;) {
        if (stride < 1 || (axis && embedding.embed[axis] < 1))
            return false;
        layout->stride[axis] = stride;
        stride = axis ? integer_capped_product(stride, embedding.embed[axis]) : 0;
    }
    layout->distance = request->batch > 1 ? embedding.distance : 0;
    return request->batch == 1 || embedding.distance > 0;
}

Request shape_typed(int rank, const long long *n, Embedding input, Embedding output,
                    long long batch) {
    int i = 0;
    while (i < COUNT(types) && (types[i].input != input.type || types[i].output != output.type))
        i++;
    if (i == COUNT(types) || rank < 1 || rank > CUFFT_RANK || !n || batch < 1 ||
        !input.embed != !output.embed)
        return (Request){0};
    Request request = {
        .kind = types[i].kind, .precision = types[i].precision, .rank = rank, .batch = batch};
    for (int axis = 0; axis < rank; axis++)
        request.length[axis] = n[axis];
    return !input.embed || (embed(input, &request, &request.input) &&
                            embed(output, &request, &request.output))
               ? request
               : (Request){0};
}

static int find_type(cufftType type) {
    for (int i = 0; types[i].type; i++)
        if (types[i].type == (int)type)
            return i;
    return -1;
}

bool shape_has_type(const Request *request, cufftType type) {
    int i = find_type(type);
    return i >= 0 && types[i].kind == request->kind && types[i].precision == request->precision;
}

Request shape_many64(int rank, const long long *n, const long long *inembed, long long istride,
                     long long idist, const long long *onembed, long long ostride, long long odist,
                     cufftType type, long long batch) {
    int i = find_type(type);
    return i < 0 ? (Request){0}
                 : shape_typed(rank, n, (Embedding){inembed, istride, idist, types[i].input},
                               (Embedding){onembed, ostride, odist, types[i].output}, batch);
}

static const long long *widen(int rank, const int *narrow, long long wide[CUFFT_RANK]) {
    for (int axis = 0; narrow && axis < rank && axis < CUFFT_RANK; axis++)
        wide[axis] = narrow[axis];
    return narrow ? wide : NULL;
}

Request shape_many(int rank, const int *n, const int *inembed, int istride, int idist,
                   const int *onembed, int ostride, int odist, cufftType type, int batch) {
    long long wide[3][CUFFT_RANK] = {{0}};
    return shape_many64(rank, widen(rank, n, wide[0]), widen(rank, inembed, wide[1]), istride,
                        idist, widen(rank, onembed, wide[2]), ostride, odist, type, batch);
}

Request shape_basic(int rank, const int *n, cufftType type, int batch) {
    return shape_many(rank, n, NULL, 1, 0, NULL, 1, 0, type, batch);
}
