/* Output files that are replaced whole or not at all. */
#include "report/output.h"

#include "util/log.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_TEMPORARY_NAMES 1000

static bool fail(const char *path, int error)
{
    tp_log("cannot write %s: %s", path, strerror(error != 0 ? error : EIO));
    return false;
}

bool tp_output_is_stream(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return !S_ISREG(status.st_mode) || strncmp(path, "/dev/std", strlen("/dev/std")) == 0;
}

/* A symbolic link stays, and the file that it names is replaced. */
static void find_target(const char *path, char target[PATH_MAX])
{
    if (!realpath(path, target))
        snprintf(target, PATH_MAX, "%s", path);
}

static FILE *open_beside(const char *target, char temporary[PATH_MAX])
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof(copy), "%s", target);
    const char *folder = dirname(copy);
    for (uint32_t attempt = 0; attempt < MAX_TEMPORARY_NAMES; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%s/.tilepipe-%d-%u", folder, getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return NULL;
        }
        FILE *file = fopen(temporary, "wxe");
        if (file || errno != EEXIST)
            return file;
    }
    return NULL;
}

static bool write_and_close(FILE *file, tp_output_writer writer, const void *contents)
{
    errno = 0;
    const bool written = writer(file, contents) && !ferror(file);
    return fclose(file) == 0 && written;
}

bool tp_output_write(const char *path, tp_output_writer writer, const void *contents)
{
    if (tp_output_is_stream(path)) {
        FILE *stream = fopen(path, "ae");
        return (stream && write_and_close(stream, writer, contents)) || fail(path, errno);
    }

    char target[PATH_MAX];
    char temporary[PATH_MAX];
    find_target(path, target);
    FILE *file = open_beside(target, temporary);
    if (!file)
        return fail(path, errno);
    struct stat old;
    if (stat(target, &old) == 0)
        fchmod(fileno(file), old.st_mode & ACCESSPERMS);
    if (write_and_close(file, writer, contents) && rename(temporary, target) == 0)
        return true;
    const int error = errno;
    unlink(temporary);
    return fail(path, error);
}

bool tp_output_check(const char *path)
{
    struct stat status;
    const size_t length = strlen(path);
    if ((stat(path, &status) == 0 && S_ISDIR(status.st_mode)) || (length > 0 && path[length - 1] == '/'))
        return fail(path, EISDIR);
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return fail(path, errno);
    if (tp_output_is_stream(path))
        return true;

    char target[PATH_MAX];
    char temporary[PATH_MAX];
    find_target(path, target);
    FILE *file = open_beside(target, temporary);
    if (!file)
        return fail(path, errno);
    fclose(file);
    unlink(temporary);
    return true;
}
