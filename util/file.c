#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool file_read_all(int descriptor, struct text *contents) {
    char piece[8192];
    while (!contents->failed) {
        ssize_t count = read(descriptor, piece, sizeof piece);
        if (count > 0) {
            text_append(contents, piece, (size_t)count);
        } else if (count == 0 || errno != EINTR) {
            return count == 0;
        }
    }
    errno = ENOMEM;
    return false;
}

bool file_read_path(const char *path, struct text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    bool complete = file_read_all(descriptor, contents);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return complete;
}

bool file_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}
