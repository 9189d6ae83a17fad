#include "plots/gnuplot.h"

#include "base/file.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PICTURE_BYTES = 256 << 20 };

/* Within single quotes there are no escapes, macros or commands. A quote ends them, so it becomes
 * the typographic one. */
void gnuplot_quote(Text *script, const char *string) {
    text_print(script, "'");
    for (; *string; string++)
        text_print(script,
                   *string == '\''                                   ? "\xe2\x80\x99"
                   : (unsigned char)*string < ' ' || *string == '\\' ? " "
                                                                     : "%c",
                   *string);
    text_print(script, "'");
}

bool gnuplot_set_terminal(Text *script, const char *extension) {
    static const char *const terminals[][2] = {
        {".png", "pngcairo size 1200,720 font 'sans,13'"},
        {".svg", "svg size 1000,600 dynamic font 'sans-serif,14' background 'white'"},
        {".pdf", "pdfcairo size 10in,6in font 'sans,14'"}};
    for (size_t i = 0; i < sizeof terminals / sizeof *terminals; i++)
        if (strcasecmp(extension, terminals[i][0]) == 0) {
            text_print(script, "set encoding utf8\nset terminal %s\n", terminals[i][1]);
            return true;
        }
    return false;
}

/* The script and the picture are files in memory, so no name of the user's enters the script. */
static bool spawn(int input, int output, Error *error) {
    char program[] = "gnuplot";
    char no_settings[] = "--default-settings";
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    int status = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int cause = posix_spawnp(&pid, program, &actions, NULL, (char *[]){program, no_settings, NULL},
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        return FAIL(error, HONE_FILE_ERROR,
                    "cannot run gnuplot (%s); install it, as with 'apt-get install gnuplot-nox'",
                    strerror(cause));
    return (waitpid(pid, &status, 0) == pid && status == 0) ||
           FAIL(error, HONE_FILE_ERROR, "gnuplot failed");
}

bool gnuplot_run(const Text *script, Text *picture, Error *error) {
    int input = memfd_create("script", MFD_CLOEXEC);
    int output = memfd_create("picture", MFD_CLOEXEC);
    char name[64];
    snprintf(name, sizeof name, "/proc/self/fd/%d", output);
    bool ok = ((input >= 0 && output >= 0 && !script->failed) || FAIL_MEMORY(error)) &&
              file_write(input, "the script", script->data, script->length, error) &&
              lseek(input, 0, SEEK_SET) == 0 && spawn(input, output, error) &&
              file_read(name, MAX_PICTURE_BYTES, picture, error);
    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);
    return ok;
}
