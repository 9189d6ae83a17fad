/* The interpreter must notice what it promises to, or the tests that rest on it prove little. */
#include "tests/support.h"

enum { THREADS = 8, BLOCKS = 2 };

typedef enum { SOUND, NO_BARRIER, SAME_PLACE, SAME_BLOCK_PLACE, UNWRITTEN, BEYOND, ASKEW } Flaw;

/* Each block reverses its numbers through shared memory. A thread stores where its neighbour
 * has loaded. */
static void generate(Ir *ir, Flaw flaw, int barriers) {
    int global = ir_add_buffer(ir, IR_GLOBAL, IR_FLOAT, true);
    int tile = ir_add_buffer(ir, IR_SHARED, IR_FLOAT, true);
    ir->shared_count = THREADS + 1;
    Value yes = ir_integer(ir, 1);
    Value first = ir_affine(ir, ir_block(ir), flaw == SAME_BLOCK_PLACE ? 0 : THREADS, 0);
    Value own = ir_accumulate(ir, first, ir_thread(ir), 1);
    Value value = ir_load(ir, global, ir_affine(ir, own, 1, flaw == BEYOND ? -1 : 0));
    ir_store(ir, tile, flaw == SAME_PLACE ? yes : ir_thread(ir), value, yes);
    for (int i = 0; flaw != NO_BARRIER && i < barriers; i++)
        ir_barrier(ir);
    Value next = ir_remainder(ir, ir_affine(ir, ir_thread(ir), 1, 1), THREADS);
    value = ir_load(ir, tile, ir_affine(ir, next, -1, THREADS - (flaw != UNWRITTEN)));
    ir_store(ir, global, ir_accumulate(ir, first, next, 1), value, yes);
}

static bool run(Flaw flaw, int barriers, float numbers[THREADS * BLOCKS], Error *result) {
    const size_t bytes = sizeof(float) * THREADS * BLOCKS;
    const Launch launch = {.threads = THREADS, .shared_bytes = 64, .blocks = BLOCKS};
    Device device = support_device("interpreter:0");
    const Driver *driver = device.driver;
    Ir ir;
    Text binary = {0};
    Buffer buffer = {0};
    void *function = NULL;
    Error error;
    ASSERT_OK(ir_start(&ir, IR_FLOAT, THREADS, BLOCKS, &error));
    generate(&ir, flaw, barriers);
    ASSERT_OK(ir_finish(&ir, &error) && driver->compile(&device, &ir, &binary, &error) &&
              driver->load(&device, &binary, &launch, &function, &error) &&
              device_allocate(&device, bytes, &buffer.memory, &error) &&
              driver->write(&device, buffer, numbers, bytes, &error));
    buffer.offset = flaw == ASKEW ? 2 : 0;
    bool ok = driver->launch(&device, NULL, function, &launch, &buffer, 1, result) &&
              driver->read(&device, numbers, buffer, bytes, result);
    device_release(&device, buffer.memory);
    driver->unload(&device, function);
    text_free(&binary);
    ir_free(&ir);
    return ok;
}

TEST(a_sound_kernel_runs) {
    for (int barriers = 1; barriers <= 1024; barriers *= 2) {
        float numbers[THREADS * BLOCKS] = {1, 2, [8] = 3};
        const float reversed[THREADS * BLOCKS] = {[6] = 2, [7] = 1, [15] = 3};
        Error error;
        ASSERT_OK(run(SOUND, barriers, numbers, &error));
        assert_memory_equal(numbers, reversed, sizeof numbers);
    }
}

TEST(each_flaw_is_named) {
    static const char *const messages[] = {[NO_BARRIER] = "a race in shared",
                                           [SAME_PLACE] = "a race in shared",
                                           [SAME_BLOCK_PLACE] = "a race in global",
                                           [UNWRITTEN] = "unwritten",
                                           [BEYOND] = "out of range",
                                           [ASKEW] = "misaligned"};
    for (Flaw flaw = NO_BARRIER; flaw <= ASKEW; flaw++) {
        float numbers[THREADS * BLOCKS] = {0};
        Error error = {0};
        assert_false(run(flaw, 1, numbers, &error));
        ASSERT_HAS(error.message, messages[flaw]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sound_kernel_runs),
                                       cmocka_unit_test(each_flaw_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
