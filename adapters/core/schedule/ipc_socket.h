// How one process asks another for what a handle stands for. Descriptors cannot travel as bytes,
// and taking them with pidfd_getfd needs the right to trace the owner. So the owner listens on an
// abstract Unix socket, which ends with it and thereby also tells whether it lives. Both sides must
// be the same user's. A process is named by a random number.
#ifndef YOKE_CORE_SCHEDULE_IPC_SOCKET_H
#define YOKE_CORE_SCHEDULE_IPC_SOCKET_H

#include <stdbool.h>
#include <unistd.h>
#include <ur_api.h>

struct ipc_listener;

// Takes -1 too.
static inline void ipc_close_file(int file) {
    if (file >= 0) {
        close(file);
    }
}

// `answer` runs on the listener's thread for each connection, which is closed afterwards.
ur_result_t ipc_listener_start(uint64_t process, void (*answer)(int connection),
                               struct ipc_listener **listener);
// Waits for the thread.
void ipc_listener_destroy(struct ipc_listener *listener);

// One message of exactly that size, and a descriptor or -1. The sender keeps its own. `file` may be
// null where none is expected. False, with errno set, on failure.
bool ipc_send(int connection, const void *message, size_t size, int file);
bool ipc_receive(int connection, void *message, size_t size, int *file);

// Sends the question and receives the answer. INVALID_VALUE when the process no longer listens.
ur_result_t ipc_ask(uint64_t process, const void *question, size_t question_size, void *answer,
                    size_t answer_size, int *file);
// Connects without a question, and does not wait. True only when nothing listens.
bool ipc_has_ended(uint64_t process);

#endif
