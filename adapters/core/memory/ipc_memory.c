// Handles by which other processes open a client's device USM.
#include "adapters/core/memory/allocation.h"
#include "adapters/core/memory/foreign_memory.h"
#include "adapters/core/memory/sharing.h"
#include "adapters/core/schedule/ipc_handle.h"
#include "adapters/core/schedule/ipc_socket.h"
#include "util/log.h"

#include <stdlib.h>

static const char what[] = "memory with other processes";

// Gives a copy of the record, whose block is all that the driver gave, and its address in
// `subject`.
static ur_result_t find_shareable(ur_context_handle_t context, const void *pointer,
                                  struct allocation *found, struct allocation **subject) {
    const ur_result_t code = UR_RESULT_ERROR_INVALID_VALUE;
    SCOPED_QUICK_LOCK(&context->lock);
    struct allocation *allocation = allocation_find(context, pointer);
    const struct foreign_memory *foreign = foreign_memory_at(context, pointer);
    if (!allocation && foreign) {
        return fail(code, "%p is %s, which has no handle", pointer, foreign->kind->name);
    }
    if (!allocation || !allocation->live ||
        (uintptr_t)pointer - (uintptr_t)allocation->start.key >= allocation->size) {
        return fail(code, "%p is in no live allocation of this context", pointer);
    }
    if (allocation->block.type != UR_USM_TYPE_DEVICE || allocation->owner != MEMORY_OWNER_CLIENT) {
        return fail(code, "%p is %s; only device USM has a handle", pointer,
                    allocation->owner != MEMORY_OWNER_CLIENT     ? "a buffer's"
                    : allocation->block.type == UR_USM_TYPE_HOST ? "host USM"
                                                                 : "shared USM");
    }
    *found = *allocation;
    found->block.size = allocation->range.size;
    *subject = allocation;
    return device_check_sharing(allocation->device, SHARES_BLOCKS, what);
}

// The rest of the block may hold what an earlier allocation left there, and one that was freed in a
// queue's order may still be in use.
static ur_result_t clear_rest(ur_context_handle_t context, const struct allocation *allocation,
                              size_t start) {
    if (allocation->is_retired) {
        TRY(retire_wait(context));
    }
    const struct memory_block *block = &allocation->block;
    size_t end = start + allocation->size;
    TRY(block_zero(context, allocation->member, block, 0, start));
    TRY(block_zero(context, allocation->member, block, end, block->size - end));
    size_t granule = backend_sharing_granule(block->device);
    if (block->size < granule) {
        log_warning("the handle for the %zu bytes at %p also exposes whatever else the driver puts "
                    "in the same %zu bytes; YOKE_MEMORY_ISOLATION=on prevents that",
                    allocation->size, allocation->start.key, granule);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t create_handle(ur_context_handle_t context, const void *pointer,
                                 const struct allocation *allocation, struct allocation *subject,
                                 void **bytes) {
    const struct memory_block *block = &allocation->block;
    struct ipc_contents contents = {
        .block_address = (uintptr_t)block->pointer,
        .block_size = block->size,
        .start = (uintptr_t)allocation->start.key - (uintptr_t)block->pointer,
        .size = allocation->size,
        .offset = (uintptr_t)pointer - (uintptr_t)allocation->start.key,
        .ticket.file = -1,
    };
    if (!allocation->is_shared) {
        TRY(clear_rest(context, allocation, contents.start));
        quick_lock(&context->lock);
        subject->is_shared = subject->is_single_use = true;
        quick_unlock(&context->lock);
    }
    TRY(backend_block_share(context->backend, block, &contents.ticket));
    return ipc_handle_create(context, IPC_MEMORY, subject, &contents, bytes);
}

ur_result_t core_ipc_get_mem_handle_exp(ur_context_handle_t context, void *pointer, void **bytes,
                                        size_t *size) {
    TRY(device_check_sharing(context->members[0].device, SHARES_BLOCKS, what));
    struct allocation allocation;
    struct allocation *subject = NULL;
    TRY(find_shareable(context, pointer, &allocation, &subject));
    if (bytes) {
        TRY(create_handle(context, pointer, &allocation, subject, bytes));
    }
    if (size) {
        *size = IPC_HANDLE_BYTES;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_ipc_put_mem_handle_exp(ur_context_handle_t context, void *bytes) {
    TRY(device_check_sharing(context->members[0].device, SHARES_BLOCKS, what));
    return ipc_handle_put(context, IPC_MEMORY, bytes);
}

struct opened_memory {
    struct foreign_memory foreign;
    struct memory_block block;
    bool is_owners; // The block is this process's own, at the owner's address.
};

static void end_opened(ur_context_handle_t context, struct foreign_memory *foreign) {
    struct opened_memory *opened = CONTAINER_OF(foreign, struct opened_memory, foreign);
    if (!opened->is_owners) {
        backend_block_close(context->backend, &opened->block);
    }
    free(opened);
}

static const struct foreign_kind opened_kind = {.name = "memory opened from a handle",
                                                .ended_with = "urIPCCloseMemHandleExp",
                                                .end = end_opened};

static ur_result_t open_block(ur_context_handle_t context, ur_device_handle_t device,
                              const struct ipc_contents *contents, bool is_own, void **pointer) {
    struct opened_memory *opened = malloc(sizeof *opened);
    if (!opened) {
        return fail_out_of_memory();
    }
    *opened = (struct opened_memory){
        .block = {UR_USM_TYPE_DEVICE, device->facts.device, contents->block_size,
                  (void *)(uintptr_t)contents->block_address},
        .is_owners = is_own && !device_shares(device, SHARES_BLOCKS_AS_FILES)};
    ur_result_t result =
        opened->is_owners ? UR_RESULT_SUCCESS
                          : backend_block_open(context->backend, &contents->ticket, &opened->block);
    if (result != UR_RESULT_SUCCESS) {
        free(opened);
        return result;
    }
    uintptr_t start = (uintptr_t)opened->block.pointer + contents->start;
    opened->foreign = (struct foreign_memory){
        .range = {start, contents->size}, .device = device, .kind = &opened_kind};
    TRY(foreign_memory_enter(context, &opened->foreign));
    *pointer = (void *)(start + contents->offset);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_ipc_open_mem_handle_exp(ur_context_handle_t context, ur_device_handle_t device,
                                         void *bytes, size_t size, void **pointer) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    TRY(device_check_sharing(device, SHARES_BLOCKS, what));
    struct ipc_contents contents;
    bool is_own;
    TRY(ipc_handle_open(IPC_MEMORY, bytes, size, &contents, &is_own));
    context->members[member].in_use = true;
    ur_result_t result = open_block(context, device, &contents, is_own, pointer);
    ipc_close_file(contents.ticket.file);
    return result;
}

// A handle may have been for a pointer into its allocation, and so any such pointer closes it.
ur_result_t core_ipc_close_mem_handle_exp(ur_context_handle_t context, void *pointer) {
    TRY(device_check_sharing(context->members[0].device, SHARES_BLOCKS, what));
    quick_lock(&context->lock);
    const struct foreign_memory *found = foreign_memory_at(context, pointer);
    const void *start = found ? (void *)found->range.start : pointer;
    quick_unlock(&context->lock);
    return foreign_memory_leave(context, start, &opened_kind);
}
