#include "layers/tracing/output.h"

#include "layers/tracing/identity.h"
#include "util/file.h"
#include "util/mutex.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_TIMELINE "yoke-timeline-%p.json"
// A cause that is no errno.
#define CUT_SHORT (-1)

static struct {
    struct mutex lock;
    int descriptor;
    enum trace_mode mode;
    struct text asked_path; // Empty for stderr.
    struct text path;
    bool is_file;
    atomic_bool has_failed;
    bool has_ended;
    off_t size;
} output = {.descriptor = -1};

void output_complain(const char *format, ...) {
    char line[PATH_MAX + 256] = "yoke: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length] = '\n';
    file_write_all(STDERR_FILENO, line, length + 1);
}

static bool check(int cause) {
    if (cause != 0 && !atomic_exchange(&output.has_failed, true)) {
        output_complain("cannot write the trace to %s (%s); the program runs on without it",
                        output.path.size > 0 ? output.path.data : "stderr",
                        cause == CUT_SHORT ? "something else has cut the file short"
                                           : strerror(cause));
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
    text_deinit(&run);
    return found;
}

// trace.json becomes trace.PID.json, or with a label trace.rank3.json.
static void add_number_to_path(const char *label, long number) {
    const char *old = text_string(&output.path);
    const char *slash = strrchr(old, '/');
    const char *extension = strrchr(slash ? slash : old, '.');
    extension = extension ? extension : old + output.path.size;
    struct text path = {0};
    text_format(&path, "%.*s.%s%ld%s", (int)(extension - old), old, label, number, extension);
    text_deinit(&output.path);
    output.path = path;
}

static int open_own(void) {
    return file_make_private(open(text_string(&output.path), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
}

// These return an errno, or 0.
static int open_file(struct span pattern, bool names_itself) {
    // Between hosts, process ids repeat and locks may not reach.
    if (identity_rank() > 0 && !identity_names_rank(pattern)) {
        add_number_to_path("rank", identity_rank());
    }
    output.descriptor = open_own();
    while (output.descriptor >= 0 && is_taken(output.descriptor)) {
        close(output.descriptor);
        add_number_to_path("", getpid());
        names_itself = true;
        output.descriptor = open_own();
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
    output.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, FILE_FIRST_PRIVATE);
    return output.descriptor < 0 ? errno : 0;
}

static int open_path(struct span pattern, bool names_itself) {
    struct stat target;
    if (stat(output.path.data, &target) != 0) {
        return open_file(pattern, names_itself);
    }
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat own;
        if (fstat(descriptor, &own) == 0 && own.st_dev == target.st_dev &&
            own.st_ino == target.st_ino) {
            return share_descriptor(descriptor);
        }
    }
    if (S_ISREG(target.st_mode)) {
        return open_file(pattern, names_itself);
    }
    // A pipe with no reader fails, where it would otherwise stop the program.
    output.descriptor =
        file_make_private(open(output.path.data, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    return output.descriptor < 0 || fcntl(output.descriptor, F_SETFL, 0) != 0 ? errno : 0;
}

static enum output_opening open_locked(const struct trace_request *request) {
    ASSERT_LOCKED(&output.lock);
    bool is_default = request->file.length == 0 && request->mode == TRACE_TIMELINE;
    struct text path = {0};
    identity_expand(&path, is_default ? span_of(DEFAULT_TIMELINE) : request->file);
    bool is_same = output.mode == request->mode &&
                   strcmp(text_string(&path), text_string(&output.asked_path)) == 0;
    text_deinit(&output.asked_path);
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
        close(output.descriptor);
    }
    output.descriptor = -1;
    output.is_file = false;
    output.has_failed = false;
    output.size = 0;
    text_deinit(&output.path);
    text_add(&output.path, text_string(&path));
    int cause = path.failed || output.path.failed ? ENOMEM
                : path.size == 0                  ? share_descriptor(STDERR_FILENO)
                                                  : open_path(request->file, is_default);
    return check(cause) ? OUTPUT_NEW : OUTPUT_FAILED;
}

enum output_opening output_open(const struct trace_request *request) {
    mutex_lock(&output.lock);
    enum output_opening opening = open_locked(request);
    mutex_unlock(&output.lock);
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

int output_descriptor(void) {
    return output.descriptor;
}

// A write past its end would leave a hole. The question must not go to a file server.
static bool is_cut_short(void) {
    struct statx status;
    return statx(output.descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_SIZE, &status) ==
               0 &&
           (off_t)status.stx_size < output.size;
}

static int write_at_end(const void *bytes, size_t size) {
    ASSERT_LOCKED(&output.lock);
    if (!output.is_file) {
        return file_write_all(output.descriptor, bytes, size) ? 0 : errno;
    }
    if (is_cut_short()) {
        return CUT_SHORT;
    }
    int cause = file_write_at(output.descriptor, bytes, size, output.size) ? 0 : errno;
    return cause != 0 && ftruncate(output.descriptor, output.size) != 0 ? errno : cause;
}

bool output_append_noting(const void *bytes, size_t size, _Atomic off_t *place) {
    mutex_lock(&output.lock);
    *place = output.size;
    bool done = !output.has_failed && !output.has_ended && check(write_at_end(bytes, size));
    output.size += done ? (off_t)size : 0;
    mutex_unlock(&output.lock);
    return done;
}

bool output_append(const void *bytes, size_t size) {
    _Atomic off_t place;
    return output_append_noting(bytes, size, &place);
}

void output_end(const void *bytes, size_t size) {
    mutex_lock(&output.lock);
    if (!output.has_failed || (output.is_file && output.size > 0)) {
        check(write_at_end(bytes, size));
    }
    output.has_ended = true;
    mutex_unlock(&output.lock);
}
