/* Needs a CUDA device. The drop-in against cuFFT itself: a plain call is the drop-in's, and REAL
 * reaches cuFFT with the same handle. Both must give what the reference gives for the problem that
 * the drop-in made of the plan. */
#include "check/inspection.h"
#include "dropin/handles.h"
#include "dropin/real.h"
#include "tests/support.h"

#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PASSES(call) assert_int_equal(call, 0)

typedef enum { BASIC, MANY, MAKE, MANY64, XT } Form;

typedef struct {
    Form form;
    cufftType type; /* for XT, that of the same kind in single precision; it runs in half */
    int n[3], batch;
    int embeds[2][3], strides[2], distances[2]; /* by Side; no stride: the basic layout */
} Case;

static const Case cases[] = {
    {BASIC, CUFFT_C2C, {1000}, 5, {{0}}, {0}, {0}},
    {BASIC, CUFFT_R2C, {250}, 20, {{0}}, {0}, {0}},
    {BASIC, CUFFT_Z2D, {75}, 60, {{0}}, {0}, {0}},
    {BASIC, CUFFT_D2Z, {60, 77}, 1, {{0}}, {0}, {0}},
    {BASIC, CUFFT_C2R, {20, 18, 24}, 1, {{0}}, {0}, {0}},
    {MANY, CUFFT_Z2Z, {96}, 50, {{96}, {96}}, {50, 50}, {1, 1}},
    {MANY, CUFFT_R2C, {30, 40}, 4, {{30, 44}, {33, 22}}, {1, 1}, {1400, 700}},
    {MANY, CUFFT_C2R, {12, 10, 16}, 3, {{12, 11, 9}, {12, 11, 18}}, {1, 1}, {1200, 2400}},
    {MANY, CUFFT_R2C, {400}, 30, {{400}, {201}}, {1, 1}, {160, 201}},
    {MAKE, CUFFT_C2C, {1 << 20}, 1, {{0}}, {0}, {0}},
    {MAKE, CUFFT_C2R, {700, 900}, 1, {{0}}, {0}, {0}},
    {MANY64, CUFFT_C2C, {24, 36}, 6, {{24, 40}, {24, 40}}, {2, 2}, {2000, 2000}},
    {XT, CUFFT_C2C, {512}, 16, {{0}}, {0}, {0}},
    {XT, CUFFT_R2C, {32, 64}, 4, {{0}}, {0}, {0}}};

static Device device;

/* Gives the work size, where the form leaves the area to the caller. */
static cufftHandle make_plan(Case it, size_t *size) {
    int rank = 1 + !!it.n[1] + !!it.n[2];
    long long n[3];
    long long embeds[2][3];
    for (int i = 0; i < 3; i++) {
        n[i] = it.n[i];
        embeds[0][i] = it.embeds[0][i];
        embeds[1][i] = it.embeds[1][i];
    }
#define LAYOUT(embeds, side)                                                                       \
    *it.strides ? (embeds)[side] : NULL, it.strides[side], it.distances[side]
    cufftHandle plan = 0;
    *size = 0;
    if (it.form >= MAKE)
        PASSES(cufftCreate(&plan) || cufftSetAutoAllocation(plan, 0));
    if (it.form == BASIC)
        PASSES(rank == 1   ? cufftPlan1d(&plan, *it.n, it.type, it.batch)
               : rank == 2 ? cufftPlan2d(&plan, it.n[0], it.n[1], it.type)
                           : cufftPlan3d(&plan, it.n[0], it.n[1], it.n[2], it.type));
    else if (it.form == MANY)
        PASSES(cufftPlanMany(&plan, rank, it.n, LAYOUT(it.embeds, 0), LAYOUT(it.embeds, 1), it.type,
                             it.batch));
    else if (it.form == MAKE)
        PASSES(cufftMakePlanMany(plan, rank, it.n, LAYOUT(it.embeds, 0), LAYOUT(it.embeds, 1),
                                 it.type, it.batch, size));
    else if (it.form == MANY64)
        PASSES(cufftMakePlanMany64(plan, rank, n, LAYOUT(embeds, 0), LAYOUT(embeds, 1), it.type,
                                   it.batch, size));
    else
        PASSES(cufftXtMakePlanMany(plan, rank, n, LAYOUT(embeds, 0),
                                   it.type == CUFFT_R2C ? CUDA_R_16F : CUDA_C_16F,
                                   LAYOUT(embeds, 1), CUDA_C_16F, it.batch, size, CUDA_C_16F));
    PASSES(cufftSetStream(plan, device.queue));
    return plan;
}

static cufftHandle make_tuned_plan(Case it, size_t *size) {
    cufftHandle plan = make_plan(it, size);
    for (int i = 0; i < VARIANTS; i++)
        if (handles_find(plan)->variants[i].missed)
            support_store_default(&device, &handles_find(plan)->variants[i].request, 2);
    PASSES(cufftDestroy(plan));
    return make_plan(it, size);
}

static cufftResult execute(cufftHandle plan, const Request *request, void *input, void *output) {
    bool single = request->precision == HONE_F32;
    int direction = request->inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    if (request->precision == HONE_F16)
        return cufftXtExec(plan, input, output, direction);
    if (request->kind == HONE_C2C)
        return single ? cufftExecC2C(plan, input, output, direction)
                      : cufftExecZ2Z(plan, input, output, direction);
    if (request->kind == HONE_R2C)
        return single ? cufftExecR2C(plan, input, output) : cufftExecD2Z(plan, input, output);
    return single ? cufftExecC2R(plan, input, output) : cufftExecZ2D(plan, input, output);
}

/* The drop-in's execution is replayed from a graph. */
static void compare_variant(cufftHandle plan, const Request *request) {
    Trial trial;
    Tally theirs = {0};
    Tally ours = {0};
    Error error;
    ASSERT_OK(
        trial_open(&trial, &device, request, (Scope){.threads = 1, .hermitian = true}, &error) &&
        trial_draw(&trial, &(Random){1}, &error) && trial_send(&trial, &error));
    hone_buffers buffers = trial_buffers(&trial);
    void *input = (char *)buffers.input.memory + buffers.input.offset;
    void *output = (char *)buffers.output.memory + buffers.output.offset;
    PASSES(REAL(cufftXtExec, plan, input, output,
                request->inverse || request->kind == HONE_C2R ? CUFFT_INVERSE : CUFFT_FORWARD));
    ASSERT_OK(trial_fetch(&trial, &theirs, &error) && trial_send(&trial, &error));
    if (!(accuracy_of(&theirs).l2 < 4 * accuracy_limit(request).l2))
        FAIL_TEST("cuFFT did not compute %s", spelling_format(request).text);

    cudaGraph_t graph = NULL;
    cudaGraphExec_t instance = NULL;
    handles_find(plan)->ran = false;
    PASSES(cudaStreamBeginCapture(device.queue, cudaStreamCaptureModeGlobal) ||
           execute(plan, request, input, output) || cudaStreamEndCapture(device.queue, &graph) ||
           cudaGraphInstantiate(&instance, graph, 0) || cudaGraphLaunch(instance, device.queue));
    assert_true(handles_find(plan)->ran);
    ASSERT_OK(trial_fetch(&trial, &ours, &error) &&
              accuracy_check(accuracy_of(&ours), request, &error) &&
              inspection_check_surroundings(&trial, &error));
    PASSES(cudaGraphExecDestroy(instance) || cudaGraphDestroy(graph));
    trial_close(&trial);
}

TEST(both_compute_the_same_problem) {
    enum { GUARD = 4096 };
    int compared = 0;
    for (int i = 0; i < COUNT(cases); i++) {
        size_t size = 0;
        size_t least = 0;
        char *area = NULL;
        char guard[GUARD];
        cufftHandle plan = make_tuned_plan(cases[i], &size);
        PASSES(cudaMalloc((void **)&area, size + GUARD) || cudaMemset(area, 1, size + GUARD) ||
               cudaDeviceSynchronize() || REAL(cufftGetSize, plan, &least));
        if (cases[i].form >= MAKE) {
            assert_true(size >= least);
            PASSES(cufftSetWorkArea(plan, area));
        }
        const Variant *variants = handles_find(plan)->variants;
        for (const Variant *it = variants; it < variants + VARIANTS; it++)
            if (it->request.rank) {
                compare_variant(plan, &it->request);
                compared++;
            }
        PASSES(cufftDestroy(plan) || cudaMemcpy(guard, area + size, GUARD, cudaMemcpyDefault) ||
               cudaFree(area));
        assert_true(*guard == 1 && memcmp(guard, guard + 1, GUARD - 1) == 0);
    }
    assert_int_equal(compared, 37);
}

#define SAME(function, ...) assert_int_equal(function(__VA_ARGS__), REAL(function, __VA_ARGS__))

TEST(wrong_calls_have_the_same_status) {
    size_t size = 0;
    cufftHandle other = 0;
    cufftHandle plan = make_tuned_plan(cases[1], &size);
    cufftReal *data = NULL;
    PASSES(cudaMalloc((void **)&data, 1 << 20));
    cufftComplex *output = (void *)(data + (1 << 16));
    SAME(cufftPlan1d, &other, 0, CUFFT_C2C, 1);
    SAME(cufftPlan1d, &other, 8, (cufftType)3, 1);
    SAME(cufftPlanMany, &other, 4, (int[]){2, 2, 2, 2}, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1);
    SAME(cufftGetSize, 99999, &size);
    SAME(cufftExecR2C, 99999, data, output);
    SAME(cufftExecR2C, plan, data + 1, output);
    assert_false(handles_find(plan)->ran);
    SAME(cufftMakePlan1d, plan, 8, CUFFT_C2C, 1, &size);
    PASSES(cufftDestroy(plan));
    SAME(cufftExecR2C, plan, data, output);
    PASSES(cudaFree(data));
}

TEST(a_callback_reaches_cufft) {
    static char code[1 << 16];
    const char *options[] = {"-arch=compute_75", "-dlto", "-rdc=true"};
    nvrtcProgram program = NULL;
    size_t bytes = 0;
    size_t size = 0;
    PASSES(nvrtcCreateProgram(&program,
                              "__device__ float2 ones(void *, unsigned long long, void *, void *) "
                              "{ return make_float2(1, 0); }",
                              "ones.cu", 0, NULL, NULL) ||
           nvrtcCompileProgram(program, COUNT(options), options) ||
           nvrtcGetLTOIRSize(program, &bytes) || bytes > sizeof code ||
           nvrtcGetLTOIR(program, code) || nvrtcDestroyProgram(&program));
    cufftHandle plan = make_tuned_plan(cases[0], &size);
    cufftComplex *data = NULL;
    cufftComplex sum = {0};
    PASSES(cufftDestroy(plan) || cufftCreate(&plan) ||
           cudaMalloc((void **)&data, 5000 * sizeof *data));
    PASSES(cufftXtSetJITCallback(plan, "ones", code, bytes, CUFFT_CB_LD_COMPLEX, NULL));
    PASSES(cufftMakePlan1d(plan, 1000, CUFFT_C2C, 5, &size));
    PASSES(cufftExecC2C(plan, data, data, CUFFT_FORWARD) ||
           cudaMemcpy(&sum, data, sizeof sum, cudaMemcpyDefault) || cufftDestroy(plan) ||
           cudaFree(data));
    assert_float_equal(sum.x, 1000, 1e-3F);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(both_compute_the_same_problem),
                                       IN_SCRATCH(a_callback_reaches_cufft),
                                       IN_SCRATCH(wrong_calls_have_the_same_status)};
    int version = 0;
    device = support_device("cuda:0");
    return cufftGetVersion(&version) || cmocka_run_group_tests(tests, NULL, NULL);
}
