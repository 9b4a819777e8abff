// Physical memory, its handles for other processes, and the granularity of it and of address
// ranges.
#include "adapters/core/memory/sharing.h"
#include "adapters/core/memory/virtual_memory.h"
#include "adapters/core/schedule/ipc_handle.h"
#include "util/numbers.h"

#include <unistd.h>

static struct object_allocator physical_allocator =
    OBJECT_ALLOCATOR_OF(struct ur_physical_mem_handle_t_);

static ur_result_t find_granularity(ur_context_handle_t context, ur_device_handle_t device,
                                    bool recommended, size_t *bytes) {
    uint32_t member;
    if (device) {
        TRY(context_find_member(context, device, &member));
    }
    *bytes = 0;
    for (uint32_t i = 0; i < context->member_count; i++) {
        struct backend_device *backend = context_backend_device(context, i);
        if ((!device || i == member) && backend_has_virtual_memory(backend)) {
            size_t own = 0;
            TRY(backend_virtual_granularity(context->backend, backend, recommended, &own));
            *bytes = size_max(*bytes, own);
        }
    }
    if (*bytes == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no virtual memory",
                    (device ? device : context->members[0].device)->facts.name);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t virtual_granularity(ur_context_handle_t context, ur_device_handle_t device,
                                size_t *bytes) {
    return find_granularity(context, device, false, bytes);
}

ur_result_t core_virtual_mem_granularity_get_info(ur_context_handle_t context,
                                                  ur_device_handle_t device, size_t allocation_size,
                                                  ur_virtual_mem_granularity_info_t query,
                                                  const struct reply *reply) {
    (void)allocation_size;
    size_t bytes;
    TRY(find_granularity(context, device, query == UR_VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED,
                         &bytes));
    return reply_number(reply, bytes);
}

static ur_result_t check_sharing(ur_device_handle_t device) {
    return device_check_sharing(device, SHARES_PHYSICAL_MEMORY,
                                "physical memory with other processes");
}

// Takes the block over.
static ur_result_t wrap(ur_context_handle_t context, ur_device_handle_t device,
                        ur_physical_mem_flags_t flags, const struct physical_block *block,
                        ur_physical_mem_handle_t *handle) {
    ur_physical_mem_handle_t memory = object_create(&physical_allocator, HANDLE_PHYSICAL_MEM);
    if (!memory) {
        backend_physical_release(block);
        return fail_out_of_memory();
    }
    object_hold(&context->object);
    memory->context = context;
    memory->device = device;
    memory->flags = flags;
    memory->block = *block;
    *handle = memory;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_physical_mem_create(ur_context_handle_t context, ur_device_handle_t device,
                                     size_t size, const ur_physical_mem_properties_t *properties,
                                     ur_physical_mem_handle_t *handle) {
    ur_physical_mem_flags_t flags = properties ? properties->flags : 0;
    struct physical_block block = {.context = context->backend,
                                   .device = device->facts.device,
                                   .size = size,
                                   .is_shareable = flags & UR_PHYSICAL_MEM_FLAG_ENABLE_IPC};
    if (block.is_shareable) {
        TRY(check_sharing(device));
    }
    size_t granularity;
    TRY(virtual_granularity(context, device, &granularity));
    if (size == 0 || size % granularity != 0) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "%zu bytes are not a positive multiple of the granularity, %zu", size,
                    granularity);
    }
    TRY(MAKING_ROOM(backend_physical_create(&block)));
    return wrap(context, device, flags, &block, handle);
}

ur_result_t core_physical_mem_retain(ur_physical_mem_handle_t memory) {
    return object_retain(&memory->object);
}

ur_result_t core_physical_mem_release(ur_physical_mem_handle_t memory) {
    if (object_release(&memory->object)) {
        ur_context_handle_t context = memory->context;
        backend_physical_release(&memory->block);
        object_destroy(&physical_allocator, &memory->object);
        context_drop(context);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_physical_mem_get_info(ur_physical_mem_handle_t memory,
                                       ur_physical_mem_info_t query, const struct reply *reply) {
    switch (query) {
    case UR_PHYSICAL_MEM_INFO_CONTEXT:
        return reply_pointer(reply, memory->context);
    case UR_PHYSICAL_MEM_INFO_DEVICE:
        return reply_pointer(reply, memory->device);
    case UR_PHYSICAL_MEM_INFO_SIZE:
        return reply_number(reply, memory->block.size);
    case UR_PHYSICAL_MEM_INFO_PROPERTIES: {
        ur_physical_mem_properties_t properties = {
            .stype = UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES, .flags = memory->flags};
        return reply_bytes(reply, &properties, sizeof properties);
    }
    case UR_PHYSICAL_MEM_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&memory->object));
    default:
        return reply_unsupported(query);
    }
}

static ur_result_t check_context(ur_context_handle_t context, ur_physical_mem_handle_t memory) {
    TRY(check_sharing(memory->device));
    return memory->context == context
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_INVALID_CONTEXT, "the physical memory is of another context");
}

// The handle keeps the memory until it is put.
ur_result_t core_ipc_get_phys_mem_handle_exp(ur_context_handle_t context,
                                             ur_physical_mem_handle_t memory, void **bytes,
                                             size_t *size) {
    TRY(check_context(context, memory));
    if (!memory->block.is_shareable) {
        return fail(UR_RESULT_ERROR_INVALID_ARGUMENT,
                    "the physical memory was not made with UR_PHYSICAL_MEM_FLAG_ENABLE_IPC");
    }
    struct ipc_contents contents = {.size = memory->block.size};
    TRY(backend_physical_export(&memory->block, &contents.ticket.file));
    TRY(ipc_handle_create(context, IPC_PHYSICAL_MEMORY, NULL, &contents, bytes));
    *size = IPC_HANDLE_BYTES;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_ipc_put_phys_mem_handle_exp(ur_context_handle_t context, const void *bytes) {
    TRY(check_sharing(context->members[0].device));
    return ipc_handle_put(context, IPC_PHYSICAL_MEMORY, bytes);
}

ur_result_t core_ipc_open_phys_mem_handle_exp(ur_context_handle_t context,
                                              ur_device_handle_t device, const void *bytes,
                                              size_t size, ur_physical_mem_handle_t *handle) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    TRY(check_sharing(device));
    struct ipc_contents contents;
    TRY(ipc_handle_open(IPC_PHYSICAL_MEMORY, bytes, size, &contents, NULL));
    struct physical_block block = {
        .context = context->backend, .device = device->facts.device, .size = contents.size};
    ur_result_t result = backend_physical_import(&block, contents.ticket.file);
    close(contents.ticket.file);
    TRY(result);
    TRY(wrap(context, device, 0, &block, handle));
    (*handle)->was_opened = true;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_ipc_close_phys_mem_handle_exp(ur_context_handle_t context,
                                               ur_physical_mem_handle_t memory) {
    TRY(check_context(context, memory));
    if (!memory->was_opened) {
        return fail(UR_RESULT_ERROR_INVALID_ARGUMENT,
                    "the physical memory was not opened from a handle; release it instead");
    }
    return core_physical_mem_release(memory);
}
