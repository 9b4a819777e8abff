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

static int rescuer = -1;

// Returns 0 or an errno.
static int start_process(const char *path) {
    int ends[2];
    if (stages_file() < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return errno;
    }
    rescuer = file_make_private(ends[0]);
    int its_end = file_make_private(ends[1]);
    const int descriptors[RESCUE_DESCRIPTOR_COUNT] = {
        [RESCUE_PROGRAM] = its_end,
        [RESCUE_OUTPUT] = output_descriptor(),
        [STDERR_FILENO] = -1,
        [RESCUE_STAGES] = stages_file(),
    };
    // With no environment, nothing is preloaded into it.
    const char *const arguments[] = {path, output_is_file() ? RESCUE_OWN_FILE : NULL, NULL};
    int cause = rescuer < 0 || its_end < 0 ? EMFILE
                                           : process_run_on(arguments, (char *[]){NULL},
                                                            descriptors, RESCUE_DESCRIPTOR_COUNT);
    close(its_end);
    return cause;
}

void rescue_start(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%syoke-trace-rescuer", folder);
    int cause = start_process(path);
    if (cause != 0) {
        rescue_disown();
        output_complain("cannot start %s (%s); a crash would lose the timeline's last calls", path,
                        strerror(cause));
    }
}

void rescue_dismiss(void) {
    if (rescuer >= 0 && file_write_all(rescuer, "", 1)) {
        while (read(rescuer, &(char){0}, 1) < 0 && errno == EINTR) {
        }
    }
    rescue_disown();
}

void rescue_disown(void) {
    if (rescuer >= 0) {
        close(rescuer);
    }
    rescuer = -1;
}
