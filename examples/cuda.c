/* Finds the pitch of a tone with a real transform on a CUDA stream. */
#include <honefft.h>

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 1000, BINS = SAMPLES / 2 + 1, PITCH = 42 };

static void require(bool ok, const char *message) {
    if (!ok) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

static void check(cudaError_t status) {
    require(status == cudaSuccess, cudaGetErrorString(status));
}

int main(void) {
    float tone[SAMPLES];
    float spectrum[BINS][2];
    for (int j = 0; j < SAMPLES; j++)
        tone[j] = (float)cos(2 * M_PI * PITCH * j / SAMPLES);

    cudaStream_t stream = NULL;
    hone_buffers buffers = {0};
    check(cudaStreamCreate(&stream));
    check(cudaMalloc(&buffers.input.memory, sizeof tone));
    check(cudaMalloc(&buffers.output.memory, sizeof spectrum));

    hone_problem problem = {.kind = HONE_R2C, .rank = 1, .length = {SAMPLES}, .norm = HONE_NORM_N};
    hone_queue queue = {.backend = HONE_CUDA, .handle = stream, .device = 0};
    hone_plan *plan = NULL;
    hone_error error;
    require(hone_plan_create(&plan, &problem, queue, NULL, &error) == HONE_OK, error.message);

    check(cudaMemcpyAsync(buffers.input.memory, tone, sizeof tone, cudaMemcpyDefault, stream));
    require(hone_plan_execute(plan, &buffers, &error) == HONE_OK, error.message);
    check(cudaMemcpyAsync(spectrum, buffers.output.memory, sizeof spectrum, cudaMemcpyDefault,
                          stream));
    check(cudaStreamSynchronize(stream));

    for (int k = 0; k < BINS; k++)
        if (hypotf(spectrum[k][0], spectrum[k][1]) > 1e-3F)
            printf("bin %d: %.3f\n", k, (double)spectrum[k][0]);
    hone_plan_destroy(plan);
    check(cudaFree(buffers.input.memory));
    check(cudaFree(buffers.output.memory));
    check(cudaStreamDestroy(stream));
    return 0;
}
