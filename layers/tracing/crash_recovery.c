#include "layers/tracing/crash_recovery.h"

#include "layers/tracing/line_buffer.h"
#include "layers/tracing/output.h"
#include "util/file.h"
#include "util/process.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int channel = -1; // To the process.

// Returns 0 or an errno.
static int start_process(const char *path) {
    int ends[2];
    if (line_buffers_file() < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return errno;
    }
    channel = file_make_private(ends[0]);
    int its_end = file_make_private(ends[1]);
    const int descriptors[RECOVERY_DESCRIPTOR_COUNT] = {
        [RECOVERY_PROGRAM] = its_end,
        [RECOVERY_OUTPUT] = output_descriptor(),
        [STDERR_FILENO] = -1,
        [RECOVERY_BUFFERS] = line_buffers_file(),
    };
    // With no environment, nothing is preloaded into it.
    const char *const arguments[] = {path, output_is_file() ? RECOVERY_OWN_FILE : NULL, NULL};
    int cause = channel < 0 || its_end < 0 ? EMFILE
                                           : process_run_on(arguments, (char *[]){NULL},
                                                            descriptors, RECOVERY_DESCRIPTOR_COUNT);
    close(its_end);
    return cause;
}

void crash_recovery_start(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%syoke-trace-rescuer", folder);
    int cause = start_process(path);
    if (cause != 0) {
        crash_recovery_disown();
        output_complain("cannot start %s (%s); a crash would lose the timeline's last calls", path,
                        strerror(cause));
    }
}

void crash_recovery_stop(void) {
    if (channel >= 0 && file_write_all(channel, "", 1)) {
        while (read(channel, &(char){0}, 1) < 0 && errno == EINTR) {
        }
    }
    crash_recovery_disown();
}

void crash_recovery_disown(void) {
    if (channel >= 0) {
        close(channel);
    }
    channel = -1;
}
