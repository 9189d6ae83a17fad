#include "tests/support.h"

#include "base/file.h"
#include "engine/decision.h"
#include "engine/plan/propose.h"
#include "engine/verify/selftest.h"
#include "tuner/record.h"
#include "wisdom/shelf.h"

#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static Text output;

int scratch_enter(void **state) {
    static const char *const settings[] = {"HONEFFT_WISDOM", "HONEFFT_LOG",   "HONEFFT_MISSES",
                                           "HONEFFT_CACHE",  "XDG_DATA_HOME", "FAULT",
                                           "COMPILER"};
    for (int i = 0; i < COUNT(settings); i++)
        unsetenv(settings[i]);
    shelf_clear();
    umask(022);
    char *folder = *state = strdup(P_tmpdir "/honefft-test-XXXXXX");
    return !folder || !mkdtemp(folder) || chmod(folder, 0755) || chdir(folder) ||
           setenv("HOME", folder, 1);
}

int scratch_leave(void **state) {
    SHELL(0, "chmod -R u+w . && rm -r '%s'", (char *)*state);
    free(*state);
    return chdir("/");
}

void support_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void support_assert_has(const char *text, const char *part, bool wanted, const char *file,
                        int line) {
    if ((strstr(text, part) != NULL) != wanted)
        support_fail(file, line, "'%s' is %s in: %s", part, wanted ? "missing" : "present", text);
}

const char *support_shell(const char *file, int line, int status, const char *format, ...) {
    char command[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    char script[sizeof command + 3 * (size_t)PATH_MAX];
    snprintf(script, sizeof script,
             "exec 2>&1; export PATH='%s/tests/bin':\"$PATH\" PROGRAM='%s/honefft' SOURCE='%s'; %s",
             BUILD_FOLDER, BUILD_FOLDER, SOURCE_FOLDER, command);
    FILE *pipe = popen(script, "r"); /* NOLINT(cert-env33-c): the tests' own commands */
    output.length = 0;
    text_append(&output, "", 0);
    for (char block[4096]; pipe && !feof(pipe);)
        text_append(&output, block, fread(block, 1, sizeof block, pipe));
    int result = pipe ? pclose(pipe) : -1;
    if (!WIFEXITED(result) || WEXITSTATUS(result) != status)
        support_fail(file, line, "%s\nended with %d, not %d:\n%s", command, WEXITSTATUS(result),
                     status, text_string(&output));
    return text_string(&output);
}

void support_write(const char *path, const char *text) {
    Error error;
    ASSERT_OK(file_replace(path, text, strlen(text), &error));
}

int support_count(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

Request support_request(const char *format, ...) {
    Spelling spelling;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(spelling.text, sizeof spelling.text, format, arguments);
    va_end(arguments);
    Request request;
    Error error;
    ASSERT_OK(spelling_parse(spelling.text, &request, &error));
    return request;
}

bool support_lower(Lowered *lowered, const Request *request, const char *recipe,
                   const Limits *limits, Error *error) {
    char text[1024];
    snprintf(text, sizeof text, "%s", recipe);
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    cJSON *json = cJSON_Parse(text);
    Problem problem = problem_normalise(request);
    bool ok = decision_lower_entry(&(Entry){.recipe = json}, &problem, limits, lowered, error);
    cJSON_Delete(json);
    return ok;
}

bool support_check(Lowered *lowered, const Driver *driver, const char *problem, const char *recipe,
                   Error *error) {
    Device device = support_device("interpreter:0");
    Request request = support_request("%s", problem);
    Executable executable = {0};
    Difference difference = {0};
    Accuracy accuracy;
    device.driver = driver;
    bool ok =
        support_lower(lowered, &request, recipe, &device.limits, error) &&
        executable_load(&executable, &device, lowered, (Stores){0}, error) &&
        check_executable(&executable, &request, &device.limits, &difference, &accuracy, error) &&
        selftest_run(&executable, lowered, &request, error);
    difference_free(&difference);
    executable_free(&executable);
    return ok;
}

void support_store_default(const Device *device, const Request *request, double rival_ratio) {
    static Lowered lowered;
    Problem problem = problem_normalise(request);
    Text packed[MAX_KERNELS] = {{0}};
    Executable executable = {0};
    Recipe recipe;
    char folder[PATH_MAX];
    Error error;
    ASSERT_OK(propose_default(&problem, &device->limits, NULL, &recipe, &lowered, &error) &&
              executable_load(&executable, device, &lowered, (Stores){.packed = packed}, &error) &&
              record_choose_folder(NULL, NULL, folder, &error) &&
              record_save(device, &lowered, packed,
                          (Measured){.time_us = 10, .rival_ratio = rival_ratio}, folder, &error));
    executable_free(&executable);
    executable_free_packed(packed);
}

void support_in_threads(void *(*work)(void *context), void *context) {
    pthread_t threads[4];
    int failures = 0;
    for (int i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, context), 0);
    for (int i = 0; i < COUNT(threads); i++) {
        void *result = NULL;
        failures += pthread_join(threads[i], &result) || result != context;
    }
    assert_int_equal(failures, 0);
}

/* Each call undoes the last. */
static void swap_streams(int spare[2]) {
    fflush(NULL);
    for (int i = 0; i < 2; i++) {
        int old = dup(STDOUT_FILENO + i);
        dup2(spare[i], STDOUT_FILENO + i);
        close(spare[i]);
        spare[i] = old;
    }
}

void support_assert_quiet(void (*work)(void)) {
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    assert_non_null(setlocale(LC_ALL, "C.UTF-8"));
    int spare[2] = {creat("out", 0600), creat("err", 0600)};
    swap_streams(spare);
    work();
    swap_streams(spare);
    close(spare[0]);
    close(spare[1]);
    assert_string_equal(SHELL(0, "cat out err"), "");
    assert_string_equal(setlocale(LC_ALL, NULL), "C.UTF-8");
    setlocale(LC_ALL, "C");
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        if (after.sa_handler != before[number].sa_handler)
            FAIL_TEST("the handler of signal %d was changed", number);
    }
}

Device support_device(const char *id) {
    Device device;
    Error error;
    ASSERT_OK(device_find(&device, cases_drivers(), id, &error) &&
              device.driver->open(&device, &error));
    return device;
}
