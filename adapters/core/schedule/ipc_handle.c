#include "adapters/core/schedule/ipc_handle.h"

#include "adapters/core/schedule/ipc_event.h"
#include "adapters/core/schedule/ipc_socket.h"
#include "util/hash.h"
#include "util/mutex.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

// It changes with any layout that processes exchange: these, the contents, and an event's signals.
#define FORMAT "YOKEipc1"
#define KEY_BYTES 16

struct handle_bytes {
    char format[sizeof FORMAT - 1];
    uint32_t backend;
    uint32_t kind;
    uint64_t process;
    unsigned char key[KEY_BYTES];
    uint64_t checksum;
};
_Static_assert(sizeof(struct handle_bytes) == IPC_HANDLE_BYTES, "it has no padding");

enum verdict {
    HANDLE_IS_VALID,
    HANDLE_WAS_PUT,
    HANDLE_WAS_REVOKED,
};

struct answer {
    enum verdict verdict;
    struct ipc_contents contents;
};

struct given_handle {
    struct list link;
    ur_context_handle_t context;
    const void *subject;
    struct answer answer;
    struct handle_bytes bytes;
    struct handle_bytes clients_copy;
};

static const char *const kind_names[] = {
    [IPC_MEMORY] = "memory", [IPC_PHYSICAL_MEMORY] = "physical memory", [IPC_EVENT] = "an event"};

static struct mutex lock; // Guards all that follows.
static struct list handles = LIST_INITIALIZER(handles);
static struct ARRAY_OF(ur_context_handle_t) contexts;
static struct ipc_listener *listener; // While there are contexts.
static uint64_t own_process;          // New with each listener.

static struct given_handle *handle_of(struct list *link) {
    return CONTAINER_OF(link, struct given_handle, link);
}

static uint64_t checksum_of(const struct handle_bytes *bytes) {
    return hash_bytes(HASH_START, bytes, offsetof(struct handle_bytes, checksum));
}

static ur_result_t draw_random(void *bytes, size_t size) {
    return TEMP_FAILURE_RETRY(getrandom(bytes, size, 0)) == (ssize_t)size
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "no random numbers: %s", strerror(errno));
}

static void answer_connection(int connection) {
    struct handle_bytes asked;
    // Only a process that has long waited for a signal of this one's comes without a question.
    if (!ipc_receive(connection, &asked, sizeof asked, NULL)) {
        ipc_events_publish_failures();
        return;
    }
    static const struct answer unknown = {HANDLE_WAS_PUT, {.ticket.file = -1}};
    const struct answer *answer = &unknown;
    SCOPED_LOCK(&lock);
    LIST_FOR_EACH(link, &handles) {
        if (memcmp(&handle_of(link)->bytes, &asked, sizeof asked) == 0) {
            answer = &handle_of(link)->answer;
        }
    }
    (void)ipc_send(connection, answer, sizeof *answer, answer->contents.ticket.file);
}

static size_t index_of(ur_context_handle_t context) {
    ASSERT_LOCKED(&lock);
    size_t i = 0;
    while (i < contexts.count && contexts.items[i] != context) {
        i++;
    }
    return i;
}

ur_result_t ipc_add_context(ur_context_handle_t context, uint64_t *process) {
    SCOPED_LOCK(&lock);
    if (index_of(context) == contexts.count && !ARRAY_PUSH(&contexts, context)) {
        return fail_out_of_memory();
    }
    if (!listener) {
        TRY(draw_random(&own_process, sizeof own_process));
        own_process >>= 64 - IPC_PROCESS_BITS;
        TRY(ipc_listener_start(own_process, answer_connection, &listener));
    }
    *process = own_process;
    return UR_RESULT_SUCCESS;
}

static void destroy(struct given_handle *handle) {
    ASSERT_LOCKED(&lock);
    list_remove(&handle->link);
    ipc_close_file(handle->answer.contents.ticket.file);
    free(handle);
}

void ipc_remove_context(ur_context_handle_t context) {
    struct ipc_listener *idle = NULL;
    mutex_lock(&lock);
    LIST_FOR_EACH(link, &handles) {
        if (handle_of(link)->context == context) {
            destroy(handle_of(link));
        }
    }
    size_t index = index_of(context);
    if (index < contexts.count) {
        contexts.items[index] = contexts.items[--contexts.count];
    }
    if (contexts.count == 0) {
        ARRAY_DEINIT(&contexts);
        idle = listener;
        listener = NULL;
    }
    mutex_unlock(&lock);
    if (idle) {
        ipc_listener_destroy(idle);
    }
}

static ur_result_t write_bytes(ur_context_handle_t context, enum ipc_kind kind,
                               struct handle_bytes *bytes) {
    memcpy(bytes->format, FORMAT, sizeof bytes->format);
    bytes->backend = backend_identity.kind;
    bytes->kind = kind;
    TRY(ipc_add_context(context, &bytes->process));
    TRY(draw_random(bytes->key, sizeof bytes->key));
    bytes->checksum = checksum_of(bytes);
    return UR_RESULT_SUCCESS;
}

ur_result_t ipc_handle_create(ur_context_handle_t context, enum ipc_kind kind, const void *subject,
                              const struct ipc_contents *contents, void **bytes) {
    struct given_handle *handle = calloc(1, sizeof *handle);
    ur_result_t result = handle ? write_bytes(context, kind, &handle->bytes) : fail_out_of_memory();
    if (result != UR_RESULT_SUCCESS) {
        ipc_close_file(contents->ticket.file);
        free(handle);
        return result;
    }
    handle->context = context;
    handle->subject = subject;
    handle->answer.contents = *contents;
    handle->clients_copy = handle->bytes;
    *bytes = &handle->clients_copy;
    SCOPED_LOCK(&lock);
    list_append(&handles, &handle->link);
    return UR_RESULT_SUCCESS;
}

void ipc_handles_revoke(const void *subject) {
    SCOPED_LOCK(&lock);
    LIST_FOR_EACH(link, &handles) {
        struct given_handle *handle = handle_of(link);
        if (handle->subject == subject) {
            ipc_close_file(handle->answer.contents.ticket.file);
            handle->answer = (struct answer){HANDLE_WAS_REVOKED, {.ticket.file = -1}};
        }
    }
}

ur_result_t ipc_handle_put(ur_context_handle_t context, enum ipc_kind kind, const void *bytes) {
    SCOPED_LOCK(&lock);
    LIST_FOR_EACH(link, &handles) {
        struct given_handle *handle = handle_of(link);
        if (&handle->clients_copy != bytes || handle->bytes.kind != kind) {
            continue;
        }
        if (handle->context != context) {
            return fail(UR_RESULT_ERROR_INVALID_CONTEXT, "the handle is of another context");
        }
        destroy(handle);
        return UR_RESULT_SUCCESS;
    }
    return fail(UR_RESULT_ERROR_INVALID_VALUE,
                "%p is not a handle that this process was given for %s, or it has been put already",
                bytes, kind_names[kind]);
}

static ur_result_t read_bytes(enum ipc_kind kind, const void *given, size_t size,
                              struct handle_bytes *bytes) {
    const ur_result_t code = UR_RESULT_ERROR_INVALID_VALUE;
    if (size != sizeof *bytes) {
        return fail(code, "a handle has %zu bytes, not %zu", sizeof *bytes, size);
    }
    memcpy(bytes, given, size);
    if (memcmp(bytes->format, FORMAT, sizeof bytes->format) != 0) {
        return fail(code, "the bytes are not a handle of this version of Yoke");
    }
    if (bytes->checksum != checksum_of(bytes) || bytes->kind > IPC_EVENT) {
        return fail(code, "the handle is damaged");
    }
    if (bytes->backend != backend_identity.kind) {
        return fail(code, "the handle is of another adapter than %s", backend_identity.name);
    }
    if (bytes->kind != kind) {
        return fail(code, "the handle is for %s, not for %s", kind_names[bytes->kind],
                    kind_names[kind]);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t ipc_handle_open(enum ipc_kind kind, const void *given, size_t size,
                            struct ipc_contents *contents, bool *is_own) {
    struct handle_bytes bytes;
    TRY(read_bytes(kind, given, size, &bytes));
    struct answer answer;
    int file;
    TRY(ipc_ask(bytes.process, &bytes, sizeof bytes, &answer, sizeof answer, &file));
    if (answer.verdict != HANDLE_IS_VALID) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "the handle's owner has %s",
                    answer.verdict == HANDLE_WAS_PUT ? "put it" : "freed the memory");
    }
    *contents = answer.contents;
    contents->ticket.file = file;
    if (is_own) {
        SCOPED_LOCK(&lock);
        *is_own = bytes.process == own_process;
    }
    return UR_RESULT_SUCCESS;
}
