/* Needs a CUDA device. Pipelines, clusters and overlapped launches must give the same bits as a
 * lone, awaited execution: back to back, on streams that compete for the device, and replayed from
 * a graph. And plans must give back all their memory. */
#include "tests/support.h"

#include <cuda_runtime_api.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define CUDA(call) assert_int_equal(call, cudaSuccess)

enum { STREAMS = 4, TURNS = 12 };

/* Each is in place and keeps the size of its data, so that every turn depends on the last. */
typedef struct {
    hone_plan *plan;
    size_t bytes;
    float *input, *wanted, *got;
    cudaStream_t streams[STREAMS];
    hone_buffers buffers[STREAMS];
} Rig;

static void execute(const Rig *rig, int i) {
    hone_error error;
    ASSERT_OK(!hone_plan_execute_on(rig->plan, (hone_queue){HONE_CUDA, rig->streams[i], 0},
                                    &rig->buffers[i], &error));
}

static void send_inputs(const Rig *rig) {
    for (int i = 0; i < STREAMS; i++)
        CUDA(cudaMemcpy(rig->buffers[i].input.memory, rig->input, rig->bytes, cudaMemcpyDefault));
    CUDA(cudaDeviceSynchronize());
}

static void assert_results(const Rig *rig) {
    CUDA(cudaDeviceSynchronize());
    for (int i = 0; i < STREAMS; i++) {
        CUDA(cudaMemcpy(rig->got, rig->buffers[i].input.memory, rig->bytes, cudaMemcpyDefault));
        assert_int_equal(memcmp((void *)rig->got, (void *)rig->wanted, rig->bytes), 0);
    }
}

static void open_rig(Rig *rig, const char *text) {
    hone_problem problem;
    hone_options options = {.no_wisdom = true, .caller_workspace = true};
    hone_error error;
    ASSERT_OK(!hone_problem_parse(text, &problem, &error) &&
              !hone_problem_bytes(&problem, &rig->bytes, &rig->bytes, &error) &&
              !hone_plan_create(&rig->plan, &problem, (hone_queue){.backend = HONE_CUDA}, &options,
                                &error));
    rig->input = malloc(3 * rig->bytes);
    if (!rig->input)
        FAIL_TEST("out of memory");
    size_t count = rig->bytes / sizeof(float);
    rig->wanted = rig->input + count;
    rig->got = rig->wanted + count;
    Random random = {1};
    for (size_t i = 0; i < count; i++)
        rig->input[i] = (float)(random_unit(&random) - 0.5);
    for (int i = 0; i < STREAMS; i++) {
        CUDA(cudaStreamCreateWithPriority(&rig->streams[i], cudaStreamNonBlocking, -i));
        CUDA(cudaMalloc(&rig->buffers[i].input.memory, rig->bytes));
        CUDA(cudaMalloc(&rig->buffers[i].workspace.memory,
                        hone_plan_describe(rig->plan).workspace_bytes + 1));
    }
    send_inputs(rig);
    for (int turn = 0; turn < TURNS; turn++) {
        execute(rig, 0);
        CUDA(cudaDeviceSynchronize());
    }
    CUDA(cudaMemcpy(rig->wanted, rig->buffers->input.memory, rig->bytes, cudaMemcpyDefault));
}

static void close_rig(Rig *rig) {
    for (int i = 0; i < STREAMS; i++) {
        CUDA(cudaFree(rig->buffers[i].input.memory));
        CUDA(cudaFree(rig->buffers[i].workspace.memory));
        CUDA(cudaStreamDestroy(rig->streams[i]));
    }
    free(rig->input);
    hone_plan_destroy(rig->plan);
}

/* Edges that let launches overlap can hang the driver. */
static void assert_plain_edges(cudaGraph_t graph) {
    enum { MOST = 64 };
    cudaGraphNode_t ends[2][MOST];
    cudaGraphEdgeData edges[MOST];
    size_t count = MOST;
#if CUDART_VERSION < 13000
#define cudaGraphGetEdges cudaGraphGetEdges_v2
#endif
    CUDA(cudaGraphGetEdges(graph, ends[0], ends[1], edges, &count));
    assert_in_range(count, 1, MOST - 1);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(edges[i].type, cudaGraphDependencyTypeDefault);
}

static void replay(const Rig *rig, int i) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t instance = NULL;
    CUDA(cudaStreamBeginCapture(rig->streams[i], cudaStreamCaptureModeGlobal));
    execute(rig, i);
    execute(rig, i);
    CUDA(cudaStreamEndCapture(rig->streams[i], &graph));
    assert_plain_edges(graph);
    CUDA(cudaGraphInstantiate(&instance, graph, 0));
    for (int turn = 0; turn < TURNS; turn += 2)
        CUDA(cudaGraphLaunch(instance, rig->streams[i]));
    CUDA(cudaGraphExecDestroy(instance));
    CUDA(cudaGraphDestroy(graph));
}

TEST(streams_and_graphs_change_no_bit) {
    static const char *const problems[] = {
        "c2c:256x256:batch=300:inplace:norm=ortho", "c2c:1024x512:batch=40:inplace:norm=ortho",
        "c2c:65537:batch=200:inplace:norm=ortho", "c2c:96x96x96:inplace:norm=ortho",
        "c2c:1000:batch=500:inplace:norm=ortho"};
    for (int p = 0; p < COUNT(problems); p++) {
        Rig rig = {0};
        open_rig(&rig, problems[p]);
        send_inputs(&rig);
        for (int turn = 0; turn < TURNS * STREAMS; turn++)
            execute(&rig, turn % STREAMS);
        assert_results(&rig);
        send_inputs(&rig);
        for (int i = 0; i < STREAMS; i++)
            replay(&rig, i);
        assert_results(&rig);
        close_rig(&rig);
    }
}

static void *cycle(void *data) {
    hone_problem problem = {.rank = 1, .length = {4096}, .inplace = true};
    hone_plan *plan = NULL;
    bool ok = !hone_plan_create(&plan, &problem, (hone_queue){HONE_CUDA, cudaStreamPerThread, 0},
                                NULL, NULL) &&
              !hone_plan_execute(plan, &(hone_buffers){.input = {data, 0}}, NULL) &&
              !cudaStreamSynchronize(cudaStreamPerThread);
    hone_plan_destroy(plan);
    return ok ? data : NULL;
}

/* A leak of one allocation in a cycle would be 320,000 bytes on the host, and 5 MB on the device.
 * No other process may use the device. */
TEST(ten_thousand_cycles_leak_nothing) {
    void *data = NULL;
    size_t device_free[2];
    size_t host_used[2];
    size_t total = 0;
    /* A recipe for a small device has tables and a workspace. */
    Device small = support_device("cuda:0");
    Request request = support_request("c2c:4096:inplace");
    small.limits.shared = 8 << 10;
    small.limits.cluster = 0;
    support_store_default(&small, &request, 0);
    setenv("HONEFFT_CACHE", "cache", 1);
    CUDA(cudaMalloc(&data, 8 << 12));
    support_in_threads(cycle, data);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < (round ? 10000 : 300); i++)
            assert_non_null(cycle(data));
        CUDA(cudaMemGetInfo(&device_free[round], &total));
        host_used[round] = mallinfo2().uordblks + mallinfo2().hblkhd;
    }
    assert_int_equal(device_free[1], device_free[0]);
    assert_in_range(host_used[1], 0, host_used[0] + 100000);
    CUDA(cudaFree(data));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(streams_and_graphs_change_no_bit),
                                       IN_SCRATCH(ten_thousand_cycles_leak_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
