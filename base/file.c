#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_errno(Error *error, const char *action, const char *path) {
    return FAIL(error, errno == ENOMEM ? HONE_NO_MEMORY : HONE_FILE_ERROR, "cannot %s %s: %s",
                action, path, strerror(errno));
}

bool file_read(const char *path, size_t limit, Text *contents, Error *error) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file)
        return fail_errno(error, "read", path);
    char block[1 << 14];
    text_append(contents, "", 0);
    while (contents->length <= limit && !contents->failed && !feof(file) && !ferror(file))
        text_append(contents, block, fread(block, 1, sizeof block, file));
    bool ok = !ferror(file) || fail_errno(error, "read", path);
    if (file != stdin)
        fclose(file);
    if (ok && contents->length > limit)
        return FAIL(error, HONE_FILE_ERROR, "%s is larger than %zu bytes", path, limit);
    return ok && (!contents->failed || FAIL_MEMORY(error));
}

bool file_read_text(const char *path, size_t limit, Text *contents, Error *error) {
    if (!file_read(path, limit, contents, error))
        return false;
    if (strncmp(contents->data, "\xef\xbb\xbf", 3) == 0) {
        contents->length -= 3;
        memmove(contents->data, contents->data + 3, contents->length + 1);
    }
    return strlen(contents->data) == contents->length ||
           FAIL(error, HONE_FILE_ERROR, "%s has zero bytes, as UTF-16 does: save it as UTF-8 text",
                path);
}

static bool write_all(const char *path, bool fresh, const void *bytes, size_t count) {
    FILE *file = fopen(path, fresh ? "wbxe" : "wbe");
    if (!file)
        return false;
    bool ok = fwrite(bytes, 1, count, file) == count && fflush(file) == 0 &&
              (!fresh || fsync(fileno(file)) == 0);
    return fclose(file) == 0 && ok;
}

bool file_replace(const char *path, const void *bytes, size_t count, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_all(path, false, bytes, count) || fail_errno(error, "write", path);
    /* Replace what a symbolic link points to, not the link. */
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path;
    /* Process numbers repeat across the nodes that share a folder. */
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return fail_errno(error, "write", path);
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%016" PRIx64 ".tmp", target, unique);
    if (write_all(draft, true, bytes, count) && rename(draft, target) == 0)
        return true;
    fail_errno(error, "write", path);
    unlink(draft);
    return false;
}

bool file_same(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

bool file_make_folder(const char *path, Error *error) {
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        snprintf(prefix, sizeof prefix, "%.*s", (int)end, path);
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return fail_errno(error, "create the folder", prefix);
    }
    snprintf(prefix, sizeof prefix, "%s/.", path);
    return access(prefix, W_OK) == 0 || fail_errno(error, "write to the folder", path);
}

int file_lock(const char *path, Error *error) {
    int file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (file >= 0 && TEMP_FAILURE_RETRY(fcntl(file, F_OFD_SETLKW, &lock)) == 0)
        return file;
    fail_errno(error, "lock", path);
    if (file >= 0)
        close(file);
    return -1;
}

bool file_write(int file, const char *path, const void *bytes, size_t count, Error *error) {
    for (ssize_t done = 0; count; count -= (size_t)done, bytes = (const char *)bytes + done)
        if ((done = write(file, bytes, count)) < 0)
            return fail_errno(error, "write", path);
    return true;
}

bool file_append(const char *path, const void *bytes, size_t count, Error *error) {
    int file = file_lock(path, error);
    bool ok = file >= 0 && file_write(file, path, bytes, count, error);
    if (file >= 0)
        close(file);
    return ok;
}
