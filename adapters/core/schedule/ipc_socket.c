#include "adapters/core/schedule/ipc_socket.h"

#include "util/error.h"
#include "util/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// A process that is stopped must not hold the other up for good.
#define QUESTION_SECONDS 1
#define ANSWER_SECONDS 10
#define RETRY_MILLISECONDS 10

struct ipc_listener {
    int socket;
    int stop;
    pthread_t thread;
    void (*answer)(int connection);
};

// For a forked child to close, since its copy would keep a dead parent's name alive.
static atomic_int listening_socket = -1;

static void close_in_child(void) {
    ipc_close_file(atomic_exchange(&listening_socket, -1));
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, close_in_child);
}

// Binds or connects a new socket. -1, with errno set, on failure.
static int open_socket(uint64_t process, int flags, bool listens) {
    int made = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0);
    if (made < 0) {
        return -1;
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length =
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "yoke-%" PRIx64, process);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)length;
    // This one bounds a connect too.
    setsockopt(made, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ANSWER_SECONDS, 0},
               sizeof(struct timeval));
    int status = listens
                     ? bind(made, (struct sockaddr *)&address, size) || listen(made, SOMAXCONN)
                     : (int)TEMP_FAILURE_RETRY(connect(made, (struct sockaddr *)&address, size));
    if (status != 0) {
        int error = errno;
        close(made);
        errno = error;
        return -1;
    }
    return made;
}

// Whether the other end is this user's. A receive then waits for so long.
static bool admit(int connection, time_t seconds) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){seconds, 0},
               sizeof(struct timeval));
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

static void *serve(void *argument) {
    const struct ipc_listener *listener = argument;
    struct pollfd sources[] = {{listener->stop, POLLIN, 0}, {listener->socket, POLLIN, 0}};
    while (poll(sources, 2, -1) < 0 || sources[0].revents == 0) {
        int connection = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0) {
            poll(sources, 1, RETRY_MILLISECONDS); // Descriptors have run out.
            continue;
        }
        if (admit(connection, QUESTION_SECONDS)) {
            listener->answer(connection);
        }
        close(connection);
    }
    return NULL;
}

ur_result_t ipc_listener_start(uint64_t process, void (*answer)(int connection),
                               struct ipc_listener **started) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    struct ipc_listener *listener = malloc(sizeof *listener);
    if (!listener) {
        return fail_out_of_memory();
    }
    listener->answer = answer;
    listener->stop = eventfd(0, EFD_CLOEXEC);
    listener->socket = listener->stop < 0 ? -1 : open_socket(process, SOCK_NONBLOCK, true);
    int error =
        listener->socket < 0 ? errno : thread_start(&listener->thread, serve, listener, "yoke-ipc");
    if (error != 0) {
        ipc_close_file(listener->stop);
        ipc_close_file(listener->socket);
        free(listener);
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "cannot start the thread that answers other processes: %s", strerror(error));
    }
    listening_socket = listener->socket;
    *started = listener;
    return UR_RESULT_SUCCESS;
}

void ipc_listener_destroy(struct ipc_listener *listener) {
    eventfd_write(listener->stop, 1);
    pthread_join(listener->thread, NULL);
    atomic_compare_exchange_strong(&listening_socket, &(int){listener->socket}, -1);
    close(listener->socket);
    close(listener->stop);
    free(listener);
}

union file_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool ipc_send(int connection, const void *message, size_t size, int file) {
    union file_space space = {.bytes = {0}};
    space.header.cmsg_len = CMSG_LEN(sizeof file);
    space.header.cmsg_level = SOL_SOCKET;
    space.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&space.header), &file, sizeof file);
    struct msghdr header = {.msg_iov = &(struct iovec){(void *)message, size},
                            .msg_iovlen = 1,
                            .msg_control = file >= 0 ? &space : NULL,
                            .msg_controllen = file >= 0 ? sizeof space : 0};
    return sendmsg(connection, &header, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size;
}

bool ipc_receive(int connection, void *message, size_t size, int *file) {
    union file_space space = {.bytes = {0}};
    struct msghdr header = {.msg_iov = &(struct iovec){message, size},
                            .msg_iovlen = 1,
                            .msg_control = file ? &space : NULL,
                            .msg_controllen = file ? CMSG_LEN(sizeof *file) : 0};
    ssize_t received = TEMP_FAILURE_RETRY(recvmsg(connection, &header, MSG_CMSG_CLOEXEC));
    if (received < 0) {
        return false;
    }
    int given = -1;
    if (space.header.cmsg_type == SCM_RIGHTS && space.header.cmsg_len == CMSG_LEN(sizeof given)) {
        memcpy(&given, CMSG_DATA(&space.header), sizeof given);
    }
    if (received != (ssize_t)size || (header.msg_flags & (MSG_TRUNC | MSG_CTRUNC))) {
        ipc_close_file(given);
        errno = header.msg_flags & MSG_CTRUNC ? EMFILE : ECONNRESET;
        return false;
    }
    if (file) {
        *file = given;
    }
    return true;
}

static ur_result_t refuse_silence(int error) {
    if (error == ECONNREFUSED || error == ECONNRESET || error == EPIPE) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "the handle's owner has died or has released its context, or is on another "
                    "machine or in another network namespace");
    }
    if (error == EAGAIN) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "the handle's owner did not answer in %d seconds; it may be stopped",
                    ANSWER_SECONDS);
    }
    return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot ask the handle's owner: %s",
                strerror(error));
}

ur_result_t ipc_ask(uint64_t process, const void *question, size_t question_size, void *answer,
                    size_t answer_size, int *file) {
    int connection = open_socket(process, 0, false);
    if (connection < 0) {
        return refuse_silence(errno);
    }
    ur_result_t result = UR_RESULT_SUCCESS;
    if (!admit(connection, ANSWER_SECONDS)) {
        result =
            fail(UR_RESULT_ERROR_INVALID_VALUE, "the handle's owner is another user's process");
    } else if (!ipc_send(connection, question, question_size, -1) ||
               !ipc_receive(connection, answer, answer_size, file)) {
        result = refuse_silence(errno);
    }
    close(connection);
    return result;
}

bool ipc_has_ended(uint64_t process) {
    int connection = open_socket(process, SOCK_NONBLOCK, false);
    bool has_ended = connection < 0 && errno == ECONNREFUSED;
    ipc_close_file(connection);
    return has_ended;
}
