// The handles that this process has given out. A handle's bytes only name the process and hold a
// random key, for which the process gives the contents while the handle lasts. So no driver ever
// sees bytes that are stale, damaged or another's. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_IPC_HANDLE_H
#define YOKE_CORE_SCHEDULE_IPC_HANDLE_H

#include "adapters/backend/sharing.h"

#define IPC_HANDLE_BYTES 48
#define IPC_PROCESS_BITS 40

enum ipc_kind {
    IPC_MEMORY,
    IPC_PHYSICAL_MEMORY,
    IPC_EVENT,
};

// What a handle stands for. Physical memory has only a size and a file, and an event only a file.
struct ipc_contents {
    uint64_t block_address; // In the owner's process.
    uint64_t block_size;
    uint64_t start; // Of the allocation, in its block.
    uint64_t size;
    uint64_t offset; // Of the client's pointer, in the allocation.
    struct memory_ticket ticket;
};

// From the first of these until the second, the process answers others under the number that it
// gives. The second also ends the context's handles, and takes any context.
ur_result_t ipc_add_context(ur_context_handle_t context, uint64_t *process);
void ipc_remove_context(ur_context_handle_t context);

// Takes the ticket's file over, also on failure. `subject` is null, or names it to the next.
ur_result_t ipc_handle_create(ur_context_handle_t context, enum ipc_kind kind, const void *subject,
                              const struct ipc_contents *contents, void **bytes);
// The subject's handles no longer open, but can still be put. It may have the context's lock.
void ipc_handles_revoke(const void *subject);
// `bytes` may be any pointer.
ur_result_t ipc_handle_put(ur_context_handle_t context, enum ipc_kind kind, const void *bytes);

// The ticket's file is the caller's. `is_own` may be null, or tells whether this process gave it.
ur_result_t ipc_handle_open(enum ipc_kind kind, const void *bytes, size_t size,
                            struct ipc_contents *contents, bool *is_own);

#endif
