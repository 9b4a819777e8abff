#include "adapters/core/storage/buffer.h"

#include "adapters/core/storage/image.h"
#include "util/numbers.h"

#include <inttypes.h>

#define ACCESS_FLAGS (UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_WRITE_ONLY | UR_MEM_FLAG_READ_ONLY)

static struct object_allocator buffer_allocator = OBJECT_ALLOCATOR_OF(struct ur_mem_handle_t_);

ur_mem_handle_t buffer_create_blank(ur_context_handle_t context) {
    ur_mem_handle_t buffer = object_create(&buffer_allocator, HANDLE_MEM);
    if (buffer) {
        object_hold(&context->object);
        buffer->context = context;
    }
    return buffer;
}

// Takes over a hold on the store, also when it fails.
static ur_result_t create_window(struct buffer_store *store, ur_mem_flags_t flags, size_t origin,
                                 size_t size, ur_mem_handle_t *handle) {
    ur_mem_handle_t buffer = buffer_create_blank(store->context);
    if (!buffer) {
        buffer_store_drop(store);
        return fail_out_of_memory();
    }
    buffer->store = store;
    buffer->flags = flags;
    buffer->origin = origin;
    buffer->size = size;
    *handle = buffer;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_mem_buffer_create(ur_context_handle_t context, ur_mem_flags_t flags, size_t size,
                                   const ur_buffer_properties_t *properties,
                                   ur_mem_handle_t *handle) {
    uint64_t limit = 0;
    for (uint32_t i = 0; i < context->member_count; i++) {
        const struct device_facts *facts = &context->members[i].device->facts;
        limit = size_max(limit, facts->max_allocation_size);
        limit = size_max(limit, facts->max_tried_sizes[UR_USM_TYPE_DEVICE]);
    }
    if (size == 0 || size > limit) {
        return fail(UR_RESULT_ERROR_INVALID_BUFFER_SIZE,
                    "%zu bytes were asked for; a buffer in this context takes 1 to %" PRIu64, size,
                    limit);
    }
    void *host = properties ? properties->pHost : NULL;
    struct buffer_store *store;
    TRY(buffer_store_create(context, size, host,
                            (flags & UR_MEM_FLAG_USE_HOST_POINTER) ? host : NULL, &store));
    return create_window(store, flags, 0, size, handle);
}

ur_result_t core_mem_buffer_partition(ur_mem_handle_t parent, ur_mem_flags_t flags,
                                      ur_buffer_create_type_t type,
                                      const ur_buffer_region_t *region, ur_mem_handle_t *handle) {
    (void)type;
    TRY(buffer_check(parent));
    if (parent->is_sub_buffer) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "a sub-buffer has no sub-buffers");
    }
    if (region->size == 0 || !range_fits(region->origin, region->size, parent->size)) {
        return fail(UR_RESULT_ERROR_INVALID_BUFFER_SIZE,
                    "%zu bytes at offset %zu are not a part of the buffer's %zu", region->size,
                    region->origin, parent->size);
    }
    ur_mem_flags_t limit = parent->flags & (UR_MEM_FLAG_WRITE_ONLY | UR_MEM_FLAG_READ_ONLY);
    if ((flags & ~ACCESS_FLAGS) || (limit && (flags & ~limit))) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "a sub-buffer's flags (%#x) can only narrow its parent's access (%#x)", flags,
                    parent->flags & ACCESS_FLAGS);
    }
    parent->store->holds++;
    TRY(create_window(parent->store, flags ? flags : parent->flags, region->origin, region->size,
                      handle));
    (*handle)->is_sub_buffer = true;
    return UR_RESULT_SUCCESS;
}

void buffer_drop(ur_mem_handle_t buffer) {
    if (object_drop(&buffer->object)) {
        object_destroy(&buffer_allocator, &buffer->object);
    }
}

ur_result_t core_mem_retain(ur_mem_handle_t buffer) {
    return object_retain(&buffer->object);
}

ur_result_t core_mem_release(ur_mem_handle_t buffer) {
    if (object_release(&buffer->object)) {
        if (buffer->image) {
            image_retire(buffer);
        } else {
            buffer_store_drop(buffer->store);
        }
        context_drop(buffer->context);
        buffer_drop(buffer);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_mem_get_info(ur_mem_handle_t buffer, ur_mem_info_t query,
                              const struct reply *reply) {
    switch (query) {
    case UR_MEM_INFO_SIZE:
        return reply_number(reply, buffer->size);
    case UR_MEM_INFO_CONTEXT:
        return reply_pointer(reply, buffer->context);
    case UR_MEM_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&buffer->object));
    default:
        return reply_unsupported(query);
    }
}
