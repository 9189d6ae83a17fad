/* Kernel text: real compilers take it, and it does not depend on the locale. */
#include "tests/support.h"

#include "engine/plan/propose.h"
#include "wisdom/document.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* Each algorithm, storage type and index width, a cluster and a pipeline. Each r2c has callbacks,
 * and the last reads ahead. */
static const char *const sample[] = {
    "c2c:60x12:batch=3",         "c2c:139:f64:batch=5",       "c2c:47:planar:batch=64",
    "r2c:100:f16:batch=4",       "c2r:15x9:inplace",          "dct4xdst1:9x6:f64:norm=ortho",
    "dct2:64:batch=99999999",    "c2c:65536:inverse:inplace", "c2c:256x256:batch=1000",
    "rconv:30x20:ilength=15x10", "c2c:1024x1024:batch=64",    "r2c:24000:batch=999",
};

static Lowered lowered;

static Subject first_subject(const Device *device, const char *text) {
    Request request = support_request("%s", text);
    Problem problem = problem_normalise(&request);
    hone_options callbacks = {.load.source = "re *= data[i0];",
                              .store.source = "data[index] = re * re + im * im;"};
    Recipe recipe;
    Error error;
    ASSERT_OK(
        (request.kind != HONE_R2C || problem_attach(&problem, &request, &callbacks, &error)) &&
        propose_default(&problem, &device->limits, NULL, &recipe, &lowered, &error));
    return (Subject){device, &lowered, 0, -1};
}

TEST(clang_compiles_the_opencl_text_for_amd) {
    Device device = support_device("interpreter:0");
    device.limits.shared = 64 << 10;
    device.limits.threads = 256;
    device.limits.warp = 64;
    device.limits.cluster = 0;
    device.limits.orders_blocks = device.limits.overlaps_launches = device.limits.reads_ahead =
        false;
    device.driver = &driver_opencl;
    for (int i = 0; i < COUNT(sample); i++)
        for (Subject subject = first_subject(&device, sample[i]); subject_next(&subject);) {
            Text source = {0};
            Error error;
            ASSERT_OK(image_source(&subject, &source, &error));
            support_write("kernel.cl", source.data);
            text_free(&source);
            ASSERT_HAS(SHELL(0, "clang -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=gfx90a "
                                "-nogpulib -Werror -O1 -S kernel.cl -o - | grep amdhsa_kernel"),
                       KERNEL_NAME);
        }
}

TEST(nvrtc_compiles_the_cuda_text) {
#ifdef HONE_WITH_CUDA
    Device device = support_device("interpreter:0");
    device.driver = &driver_cuda;
    for (int i = 0; i < COUNT(sample); i++) {
        bool recent = i % 2 == 0 || i == COUNT(sample) - 1;
        device.limits.overlaps_launches = device.limits.prefetches = device.limits.reads_ahead =
            recent;
        device.limits.cluster = recent ? 16 : 0;
        snprintf(device.identity.architecture, sizeof device.identity.architecture,
                 recent ? "sm_90" : "sm_75");
        for (Subject subject = first_subject(&device, sample[i]); subject_next(&subject);) {
            Image image;
            Error error;
            ASSERT_OK(image_compile(&image, &subject, &error));
            assert_memory_equal(image.binary.data, "\177ELF", 4);
            image_free(&image);
        }
    }
#else
    skip();
#endif
}

/* PoCL 3.1 garbled a vector of conditions that these kernels kept across a barrier: the first for
 * an index, and the second for the signs of held values. */
TEST(conditions_survive_barriers) {
    static const char *const cases[][2] = {
        {"dct3xdst4xdst4xdct2:5x10x8x4:f64",
         "{'axes':[{'factors':'5','real':'paired'},{'factors':'5'},{'factors':'4'},"
         "{'factors':'2','real':'packed'}],"
         "'uploads':[{'stages':'3,3,2,1,0','lines':1,'threads':64}]}"},
        {"dct4:1951:f64:inplace", "{'axes':[{'factors':'1951(rader:15*13*10)','real':'callback'}],"
                                  "'uploads':[{'stages':'0,0,0,0,0','lines':1,'threads':200,"
                                  "'stage_input':'yes','stage_output':'yes'}]}"}};
    Device device = support_device("opencl:0");
    for (int i = 0; i < COUNT(cases); i++) {
        Request request = support_request("%s", cases[i][0]);
        Executable executable;
        Accuracy accuracy;
        Error error;
        ASSERT_OK(support_lower(&lowered, &request, cases[i][1], &device.limits, &error) &&
                  executable_load(&executable, &device, &lowered, (Stores){0}, &error) &&
                  check_executable(&executable, &request, &device.limits, NULL, &accuracy, &error));
        executable_free(&executable);
    }
    device.driver->close(&device);
}

/* The sample's kernels, and a wisdom file on its way in and out. */
static Text write_everything(void) {
    Device device = support_device("interpreter:0");
    Text text = {0};
    Error error;
    for (int i = 0; i < COUNT(sample); i++)
        for (Subject subject = first_subject(&device, sample[i]); subject_next(&subject);)
            ASSERT_OK(image_source(&subject, &text, &error));
    Document document;
    cJSON *recipe = recipe_to_json(&lowered.recipe);
    Entry entry = {.problem = "c2c:2",
                   .recipe = recipe,
                   .time_ns = 999999999999999,
                   .driver = "",
                   .compiler = ""};
    ASSERT_OK(document_read(&document, SOURCE_FOLDER "/tests/fixtures/format-1.json", &error) &&
              document_put(&document, &entry, &error) && document_print(&document, &text, &error));
    cJSON_Delete(recipe);
    document_free(&document);
    return text;
}

TEST(a_decimal_comma_changes_no_text) {
    Text plain = write_everything();
    SHELL(0, "localedef -i de_DE -f UTF-8 ./de_DE.UTF-8");
    setenv("LOCPATH", *state, 1);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE.UTF-8"));
    assert_string_equal(localeconv()->decimal_point, ",");
    Text german = write_everything();
    setlocale(LC_NUMERIC, "C");
    ASSERT_HAS(german.data, "\"time_ns\":999999999999999,");
    assert_string_equal(plain.data, german.data);
    text_free(&plain);
    text_free(&german);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(clang_compiles_the_opencl_text_for_amd),
                                       cmocka_unit_test(nvrtc_compiles_the_cuda_text),
                                       cmocka_unit_test(conditions_survive_barriers),
                                       IN_SCRATCH(a_decimal_comma_changes_no_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
