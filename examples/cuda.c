/* A molecular-dynamics grid, there and back, on the caller's CUDA stream. */
#include "grid.h"

#include <cuda_runtime_api.h>

static Grid charges, spectrum, returned;

static void check(cudaError_t status) {
    require(status == cudaSuccess, cudaGetErrorString(status));
}

int main(void) {
    cudaStream_t stream = NULL;
    void *grid = NULL;
    check(cudaStreamCreate(&stream));
    check(cudaMalloc(&grid, sizeof(Grid)));

    /* Once, at the start of the run. */
    hone_queue queue = {.backend = HONE_CUDA, .handle = stream, .device = 0};
    hone_plan *forward = NULL;
    hone_plan *backward = NULL;
    hone_error error;
    require(hone_plan_create(&forward, &there, queue, NULL, &error) == HONE_OK &&
                hone_plan_create(&backward, &back, queue, NULL, &error) == HONE_OK,
            error.message);

    /* At each step. A real code would weigh the spectrum where this one fetches it. */
    hone_buffers buffers = {.input = {grid, 0}};
    spread_charges(charges);
    check(cudaMemcpyAsync(grid, charges, sizeof(Grid), cudaMemcpyDefault, stream));
    require(hone_plan_execute(forward, &buffers, &error) == HONE_OK, error.message);
    check(cudaMemcpyAsync(spectrum, grid, sizeof(Grid), cudaMemcpyDefault, stream));
    require(hone_plan_execute(backward, &buffers, &error) == HONE_OK, error.message);
    check(cudaMemcpyAsync(returned, grid, sizeof(Grid), cudaMemcpyDefault, stream));
    check(cudaStreamSynchronize(stream));
    report(charges, spectrum, returned);

    hone_plan_destroy(forward);
    hone_plan_destroy(backward);
    check(cudaFree(grid));
    check(cudaStreamDestroy(stream));
    return 0;
}
