#include "wisdom/misses.h"

#include "base/file.h"

#include <string.h>
#include <unistd.h>

enum { MAX_MISSES_BYTES = 64 << 20 };

bool misses_add(const char *path, const char *problem, Error *error) {
    int file = file_lock(path, error);
    if (file < 0)
        return false;
    Text known = {0};
    Text line = {0};
    text_print(&known, "\n");
    text_print(&line, "\n%s\n", problem);
    bool ok =
        file_read(path, MAX_MISSES_BYTES, &known, error) && (!line.failed || FAIL_MEMORY(error));
    if (ok && !strstr(known.data, line.data)) {
        size_t skipped = known.data[known.length - 1] == '\n';
        ok = file_write(file, path, line.data + skipped, line.length - skipped, error);
    }
    text_free(&known);
    text_free(&line);
    close(file);
    return ok;
}
