// Physical memory, and the granularity of it and of address ranges.
#include "adapters/core/memory/virtual_memory.h"
#include "util/numbers.h"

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

ur_result_t core_physical_mem_create(ur_context_handle_t context, ur_device_handle_t device,
                                     size_t size, const ur_physical_mem_properties_t *properties,
                                     ur_physical_mem_handle_t *handle) {
    if (properties && (properties->flags & UR_PHYSICAL_MEM_FLAG_ENABLE_IPC)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "other processes cannot share physical memory");
    }
    size_t granularity;
    TRY(virtual_granularity(context, device, &granularity));
    if (size == 0 || size % granularity != 0) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "%zu bytes are not a positive multiple of the granularity, %zu", size,
                    granularity);
    }
    struct physical_block block = {
        .context = context->backend, .device = device->facts.device, .size = size};
    TRY(MAKING_ROOM(backend_physical_create(&block)));
    ur_physical_mem_handle_t memory = object_create(&physical_allocator, HANDLE_PHYSICAL_MEM);
    if (!memory) {
        backend_physical_release(&block);
        return fail_out_of_memory();
    }
    object_hold(&context->object);
    memory->context = context;
    memory->device = device;
    memory->flags = properties ? properties->flags : 0;
    memory->block = block;
    *handle = memory;
    return UR_RESULT_SUCCESS;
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
