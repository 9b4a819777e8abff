#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

bool file_read_all(int descriptor, struct text *contents) {
    char chunk[8192];
    while (!contents->failed) {
        ssize_t count = read(descriptor, chunk, sizeof chunk);
        if (count > 0) {
            text_append(contents, chunk, (size_t)count);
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

struct bytes file_map(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return (struct bytes){0};
    }
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    return data == MAP_FAILED ? (struct bytes){0} : (struct bytes){data, size};
}

void file_unmap(struct bytes file) {
    if (file.data) {
        munmap((void *)file.data, file.size);
    }
}

static int write_fully(int descriptor, const char *bytes, size_t size, off_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t count = offset < 0
                            ? write(descriptor, bytes + done, size - done)
                            : pwrite(descriptor, bytes + done, size - done, offset + (off_t)done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            return count == 0 ? EIO : errno;
        }
    }
    return 0;
}

bool file_write_at(int descriptor, const void *bytes, size_t size, off_t offset) {
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int cause = write_fully(descriptor, bytes, size, offset);
    if (cause == EPIPE || cause == EFBIG) {
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause != 0) {
        errno = cause;
    }
    return cause == 0;
}

bool file_write_all(int descriptor, const void *bytes, size_t size) {
    return file_write_at(descriptor, bytes, size, -1);
}

int file_make_private(int descriptor) {
    if (descriptor < 0 || descriptor >= FILE_FIRST_PRIVATE) {
        return descriptor;
    }
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FILE_FIRST_PRIVATE);
    close(descriptor);
    return moved;
}
