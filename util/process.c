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
    STATUS,
    CHANNEL_COUNT,
};

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

void command_line_add(struct command_line *line, const char *const *words) {
    while (ARRAY_PUSH(line, *words) && *words) {
        words++;
    }
    line->count -= !line->failed;
}

void command_line_add_words(struct command_line *line, const struct text *words) {
    line->failed |= words->failed;
    for (size_t at = 0; at < words->size; at += strlen(words->data + at) + 1) {
        ARRAY_PUSH(line, words->data + at);
    }
    command_line_add(line, (const char *[]){NULL});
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
    char target[PATH_MAX];
    text_format(identity, "%s %s %lld %lld.%09ld\n", path, realpath(path, target) ? target : "",
                (long long)file.st_size, (long long)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

void process_add_variables(struct text *identity, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        for (char **variable = environ; variable && *variable; variable++) {
            if (strncmp(*variable, *prefixes, strlen(*prefixes)) == 0) {
                text_format(identity, "%zu %s\n", strlen(*variable), *variable);
            }
        }
    }
}

static int open_channels(int *channels, const struct text *input, bool messages_join_output) {
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        channels[i] = i == MESSAGES && messages_join_output
                          ? fcntl(channels[OUTPUT], F_DUPFD_CLOEXEC, FILE_FIRST_PRIVATE)
                          : file_make_private(memfd_create("yoke-process", MFD_CLOEXEC));
        if (channels[i] < 0) {
            return errno;
        }
    }
    if (input && !file_write_all(channels[INPUT], input->data, input->size)) {
        return errno;
    }
    return lseek(channels[INPUT], 0, SEEK_SET) == 0 ? 0 : errno;
}

int process_run_on(const char *const *arguments, char *const *environment, const int *descriptors,
                   int descriptor_count) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = 0;
    for (int i = 0; i < descriptor_count && cause == 0; i++) {
        if (descriptors[i] >= 0) {
            cause = posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
        }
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
    pid_t child = 0;
    if (cause == 0) {
        cause = posix_spawn(&child, arguments[0], &actions, &attributes, (char *const *)arguments,
                            environment);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    // ECHILD, too, comes only once the child has ended.
    while (cause == 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    return cause;
}

// A process that ignores SIGCHLD, or reaps every child, cannot learn a child's status. So the
// program's parent is a shell, which writes it to STATUS. The script never changes.
static int run_for_status(const char *program, const char *const *arguments, const int *channels) {
    SCOPED_ARRAY struct command_line command = {0};
    command_line_add(&command, (const char *[]){"/bin/sh", "-c", "\"$@\" 3>&-; echo $? >&3", "sh",
                                                program, NULL});
    command_line_add(&command, arguments + 1);
    return command.failed ? ENOMEM
                          : process_run_on(command.items, environ, channels, CHANNEL_COUNT);
}

static int read_channel(int channel, struct text *text) {
    return lseek(channel, 0, SEEK_SET) == 0 && file_read_all(channel, text) ? 0 : errno;
}

// There is none when the shell itself was killed.
static int read_status(int channel) {
    char digits[8] = "";
    return pread(channel, digits, sizeof digits - 1, 0) > 0 ? (int)strtol(digits, NULL, 10)
                                                            : -ECANCELED;
}

int process_run(const char *const *arguments, const struct text *input, struct text *output,
                struct text *messages) {
    int channels[CHANNEL_COUNT] = {-1, -1, -1, -1};
    SCOPED_TEXT(program);
    int cause = process_find(arguments[0], &program);
    cause = cause ? cause : open_channels(channels, input, messages == output);
    cause = cause ? cause : run_for_status(text_string(&program), arguments, channels);
    cause = cause ? cause : read_channel(channels[OUTPUT], output);
    cause = cause || messages == output ? cause : read_channel(channels[MESSAGES], messages);
    int status = cause ? -cause : read_status(channels[STATUS]);

    for (int i = 0; i < CHANNEL_COUNT && channels[i] >= 0; i++) {
        close(channels[i]);
    }
    return status;
}
