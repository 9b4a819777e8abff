#include "layers/tracing/output.h"

#include "layers/tracing/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_TIMELINE "yoke-timeline-%p.json"

static struct {
    pthread_mutex_t lock;
    int descriptor;
    enum trace_mode mode;
    struct text asked_path; // Empty for stderr.
    struct text path;
    bool is_file;
    atomic_bool has_failed;
    bool has_ended;
    off_t size;
} output = {.lock = PTHREAD_MUTEX_INITIALIZER, .descriptor = -1};

int output_write_quietly(int descriptor, const void *bytes, size_t size, off_t offset) {
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int cause = 0;
    for (size_t done = 0; done < size && cause == 0;) {
        const char *rest = (const char *)bytes + done;
        ssize_t count = offset < 0 ? write(descriptor, rest, size - done)
                                   : pwrite(descriptor, rest, size - done, offset + (off_t)done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            cause = count == 0 ? EIO : errno;
        }
    }
    if (cause == EPIPE || cause == EFBIG) {
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

void output_complain(const char *format, ...) {
    char line[PATH_MAX + 256] = "yoke: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length] = '\n';
    output_write_quietly(STDERR_FILENO, line, length + 1, -1);
}

static bool check(int cause) {
    if (cause != 0 && !atomic_exchange(&output.has_failed, true)) {
        output_complain("cannot write the trace to %s (%s); the program runs on without it",
                        output.path.size > 0 ? output.path.data : "stderr", strerror(cause));
    }
    return cause == 0;
}

// Whether a process holds the file, or an earlier process of this run wrote it. If not, it is now
// locked.
static bool is_taken(int descriptor) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return true;
    }
    char heading[256];
    ssize_t size = pread(descriptor, heading, sizeof heading, 0);
    struct text run = {0};
    identity_add_run(&run);
    bool found = size > 0 && run.size > 0 && memmem(heading, (size_t)size, run.data, run.size);
    text_finish(&run);
    return found;
}

// trace.json becomes trace.PID.json.
static void add_process_to_path(void) {
    const char *asked = output.asked_path.data;
    const char *slash = strrchr(asked, '/');
    const char *extension = strrchr(slash ? slash : asked, '.');
    extension = extension ? extension : asked + output.asked_path.size;
    text_finish(&output.path);
    text_format(&output.path, "%.*s.%d%s", (int)(extension - asked), asked, getpid(), extension);
}

// These return an errno, or 0.
static int open_file(bool names_itself) {
    const int flags = O_RDWR | O_CREAT | O_CLOEXEC;
    output.descriptor = open(output.path.data, flags, 0666);
    if (output.descriptor >= 0 && is_taken(output.descriptor)) {
        close(output.descriptor);
        add_process_to_path();
        names_itself = true;
        output.descriptor = open(text_string(&output.path), flags, 0666);
    }
    if (output.descriptor < 0 || ftruncate(output.descriptor, 0) != 0) {
        return errno;
    }
    if (names_itself) {
        output_complain("process %d writes its trace to %s", getpid(), output.path.data);
    }
    output.is_file = true;
    return 0;
}

static int share_descriptor(int descriptor) {
    output.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return output.descriptor < 0 ? errno : 0;
}

static int open_path(bool names_itself) {
    struct stat target;
    if (stat(output.path.data, &target) != 0) {
        return open_file(names_itself);
    }
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat own;
        if (fstat(descriptor, &own) == 0 && own.st_dev == target.st_dev &&
            own.st_ino == target.st_ino) {
            return share_descriptor(descriptor);
        }
    }
    if (S_ISREG(target.st_mode)) {
        return open_file(names_itself);
    }
    // A pipe with no reader fails, where it would otherwise stop the program.
    output.descriptor = open(output.path.data, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return output.descriptor < 0 || fcntl(output.descriptor, F_SETFL, 0) != 0 ? errno : 0;
}

static enum output_opening open_locked(const struct trace_request *request) {
    bool is_default = request->file.length == 0 && request->mode == TRACE_TIMELINE;
    struct text path = {0};
    identity_expand(&path, is_default ? span_of(DEFAULT_TIMELINE) : request->file);
    bool is_same = output.mode == request->mode &&
                   strcmp(text_string(&path), text_string(&output.asked_path)) == 0;
    text_finish(&output.asked_path);
    output.asked_path = path;
    output.mode = request->mode;
    output.has_ended = false;
    if (is_same && output.has_failed) {
        return OUTPUT_FAILED;
    }
    struct stat status;
    if (is_same && output.is_file && fstat(output.descriptor, &status) == 0 &&
        status.st_nlink > 0 && status.st_size >= output.size &&
        ftruncate(output.descriptor, output.size) == 0) {
        return OUTPUT_CONTINUED;
    }
    if (output.descriptor >= 0) {
        // Threads may still have it mapped, which would keep the lock.
        flock(output.descriptor, LOCK_UN);
        close(output.descriptor);
    }
    output.descriptor = -1;
    output.is_file = false;
    output.has_failed = false;
    output.size = 0;
    text_finish(&output.path);
    text_add(&output.path, text_string(&path));
    int cause = path.failed || output.path.failed ? ENOMEM
                : path.size == 0                  ? share_descriptor(STDERR_FILENO)
                                                  : open_path(is_default);
    return check(cause) ? OUTPUT_NEW : OUTPUT_FAILED;
}

enum output_opening output_open(const struct trace_request *request) {
    pthread_mutex_lock(&output.lock);
    enum output_opening opening = open_locked(request);
    pthread_mutex_unlock(&output.lock);
    return opening;
}

void output_disown(void) {
    close(output.descriptor);
    output.descriptor = -1;
    output.has_failed = true;
}

bool output_is_file(void) {
    return output.is_file;
}

static int write_at_end(const void *bytes, size_t size) {
    int cause =
        output_write_quietly(output.descriptor, bytes, size, output.is_file ? output.size : -1);
    if (cause != 0 && output.is_file && ftruncate(output.descriptor, output.size) != 0) {
        return errno;
    }
    return cause;
}

static bool append(const void *bytes, size_t size, off_t *offset) {
    pthread_mutex_lock(&output.lock);
    *offset = output.size;
    bool done = !output.has_failed && !output.has_ended && check(write_at_end(bytes, size));
    output.size += done ? (off_t)size : 0;
    pthread_mutex_unlock(&output.lock);
    return done;
}

bool output_append(const void *bytes, size_t size) {
    return append(bytes, size, &(off_t){0});
}

void output_end(const void *bytes, size_t size) {
    pthread_mutex_lock(&output.lock);
    if (!output.has_failed || (output.is_file && output.size > 0)) {
        check(write_at_end(bytes, size));
    }
    output.has_ended = true;
    pthread_mutex_unlock(&output.lock);
}

void *output_append_mapped(const void *bytes, size_t size, off_t *offset) {
    if (!append(bytes, size, offset)) {
        return NULL;
    }
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, output.descriptor, *offset);
    return pages == MAP_FAILED ? NULL : pages;
}

bool output_overwrite(const void *bytes, size_t size, off_t offset) {
    return check(output_write_quietly(output.descriptor, bytes, size, offset));
}
