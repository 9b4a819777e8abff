#include "util/process.h"

#include "util/file.h"
#include "util/span.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// The child's descriptors. They are files in memory, which unlike pipes never fill up or break.
enum channel {
    INPUT,
    OUTPUT,
    MESSAGES,
    CHANNEL_COUNT,
};

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

int process_find(const char *name, struct text *path) {
    if (strchr(name, '/')) {
        if (!is_program(name)) {
            return access(name, F_OK) == 0 ? EACCES : errno;
        }
        text_add(path, name);
        return path->failed ? ENOMEM : 0;
    }
    const char *folders = secure_getenv("PATH");
    for (struct span rest = span_of(folders ? folders : "/usr/bin:/bin"); rest.length > 0;) {
        struct span folder = span_take(&rest, ":");
        char candidate[PATH_MAX];
        int length = snprintf(candidate, sizeof candidate, "%.*s/%s", SPAN_FORMAT(folder), name);
        if (folder.length > 0 && length < PATH_MAX && is_program(candidate)) {
            text_add(path, candidate);
            return path->failed ? ENOMEM : 0;
        }
    }
    return ENOENT;
}

void process_add_identity(struct text *identity, const char *path) {
    struct stat file = {0};
    stat(path, &file);
    text_format(identity, "%s %lld %lld\n", path, (long long)file.st_size,
                (long long)file.st_mtime);
}

// Numbered above the channels, so that moving one into place cannot overwrite another.
static int open_channel(void) {
    int first = memfd_create("yoke-process", MFD_CLOEXEC);
    if (first < 0 || first >= CHANNEL_COUNT) {
        return first;
    }
    int moved = fcntl(first, F_DUPFD_CLOEXEC, CHANNEL_COUNT);
    close(first);
    return moved;
}

static int open_channels(int *channels, const struct text *input, bool messages_join_output) {
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        channels[i] = i == MESSAGES && messages_join_output
                          ? fcntl(channels[OUTPUT], F_DUPFD_CLOEXEC, CHANNEL_COUNT)
                          : open_channel();
        if (channels[i] < 0) {
            return errno;
        }
    }
    if (input && !file_write_all(channels[INPUT], input->data, input->size)) {
        return errno;
    }
    return lseek(channels[INPUT], 0, SEEK_SET) == 0 ? 0 : errno;
}

static int spawn(const char *program, const char *const *arguments, const int *channels,
                 pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = 0;
    for (int i = 0; i < CHANNEL_COUNT && cause == 0; i++) {
        cause = posix_spawn_file_actions_adddup2(&actions, channels[i], i);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    if (cause == 0) {
        cause =
            posix_spawn(child, program, &actions, &attributes, (char *const *)arguments, environ);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// ECHILD, too, comes only once the child has ended.
static int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static int read_channel(int channel, struct text *text) {
    return lseek(channel, 0, SEEK_SET) == 0 && file_read_all(channel, text) ? 0 : errno;
}

int process_run(const char *const *arguments, const struct text *input, struct text *output,
                struct text *messages) {
    int channels[CHANNEL_COUNT] = {-1, -1, -1};
    struct text program = {0};
    pid_t child = 0;
    int cause = process_find(arguments[0], &program);
    cause = cause ? cause : open_channels(channels, input, messages == output);
    cause = cause ? cause : spawn(text_string(&program), arguments, channels, &child);
    int status = cause ? 0 : wait_for(child);
    cause = cause ? cause : read_channel(channels[OUTPUT], output);
    cause = cause || messages == output ? cause : read_channel(channels[MESSAGES], messages);

    for (int i = 0; i < CHANNEL_COUNT && channels[i] >= 0; i++) {
        close(channels[i]);
    }
    text_finish(&program);
    return cause ? -cause : status;
}
