// yoke-trace-rescuer, which the tracing layer starts. See crash_recovery.h.
#include "layers/tracing/crash_recovery.h"
#include "layers/tracing/line_buffer_memory.h"
#include "util/file.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Whoever is at the other end of the program's pipes and sockets must see it close them.
static void close_inherited(void) {
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor >= RECOVERY_DESCRIPTOR_COUNT && descriptor != dirfd(folder)) {
            close(descriptor);
        }
    }
    if (folder) {
        closedir(folder);
    }
}

// Writes the buffers that the program was in the middle of writing, or else the others.
static bool write_buffers(bool is_own_file, bool interrupted) {
    static struct line_buffer_memory memory;
    static char block[LINE_BUFFER_SIZE];
    for (off_t at = 0; pread(RECOVERY_BUFFERS, &memory, sizeof memory, at) == sizeof memory;
         at += (off_t)LINE_BUFFER_STRIDE) {
        size_t end = memory.used;
        if (end <= memory.written || end > LINE_BUFFER_SIZE ||
            (memory.destination > 0) != interrupted) {
            continue;
        }
        line_buffer_copy(&memory, end, block);
        off_t place = interrupted   ? memory.destination
                      : is_own_file ? lseek(RECOVERY_OUTPUT, 0, SEEK_END)
                                    : -1;
        if (!file_write_at(RECOVERY_OUTPUT, block, is_own_file ? LINE_BUFFER_SIZE : end, place)) {
            return false;
        }
    }
    return true;
}

int main(int count, char **arguments) {
    if (lseek(RECOVERY_BUFFERS, 0, SEEK_CUR) < 0) {
        fputs("yoke-trace-rescuer is started by Yoke, for a timeline\n", stderr);
        return EXIT_FAILURE;
    }
    // What ends the program, from a terminal or a job's manager, is not meant for this process.
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    close_inherited();
    // The program has no child that it did not start.
    pid_t child = fork();
    if (child != 0) {
        _exit(child < 0);
    }

    if (read(RECOVERY_PROGRAM, &(char){0}, 1) != 1) {
        // A pipe does not tell how much of an interrupted buffer it has had.
        bool is_own_file = count > 1 && strcmp(arguments[1], RECOVERY_OWN_FILE) == 0;
        if ((is_own_file && !write_buffers(true, true)) || !write_buffers(is_own_file, false)) {
            perror("yoke: cannot write the timeline's last calls");
        }
    }
    close(RECOVERY_OUTPUT);
    _exit(EXIT_SUCCESS);
}
