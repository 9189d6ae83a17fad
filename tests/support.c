#include "tests/support.h"

#include "engine/verify/selftest.h"

#include "base/file.h"
#include "engine/decision.h"
#include "wisdom/shelf.h"

#include <limits.h>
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

Device support_device(const char *id) {
    Device device;
    Error error;
    ASSERT_OK(device_find(&device, cases_drivers(), id, &error) &&
              device.driver->open(&device, &error));
    return device;
}
