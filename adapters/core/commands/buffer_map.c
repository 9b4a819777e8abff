// Mapping buffers. The client gets its own host pointer, else the device's memory where the host
// can use it, else scratch memory. What is not the device's memory is copied.
#include "adapters/core/commands/target.h"
#include "adapters/core/schedule/retire.h"

#include <stdlib.h>

static void add_mapping(struct buffer_store *store, struct mapping *mapping) {
    SCOPED_LOCK(&store->lock);
    list_append(&store->mappings, &mapping->link);
}

static struct mapping *take_mapping(struct buffer_store *store, const void *pointer) {
    struct mapping *found = NULL;
    SCOPED_LOCK(&store->lock);
    LIST_FOR_EACH(link, &store->mappings) {
        struct mapping *mapping = CONTAINER_OF(link, struct mapping, link);
        found = mapping->pointer == pointer ? mapping : found;
    }
    if (found) {
        list_remove(&found->link);
    }
    return found;
}

static ur_result_t read_out(struct target *target, ur_mem_handle_t buffer, ur_map_flags_t flags,
                            struct mapping *mapping) {
    struct buffer_access access = {mapping->offset - buffer->origin, mapping->size, false};
    struct copy copy = {.height = 1, .depth = 1};
    TRY(target_use_buffer(target, buffer, access, &copy.from));
    if (buffer->store->host_pointer) {
        mapping->pointer = buffer->store->host_pointer + mapping->offset;
    } else if (copy.from.device && target->device->facts.device_memory_is_host_memory) {
        mapping->pointer = copy.from.pointer;
    } else {
        mapping->pointer = retire_allocate_scratch(mapping->size);
        if (!mapping->pointer) {
            return fail_out_of_memory();
        }
        mapping->is_scratch = true;
    }
    copy.to.pointer = mapping->pointer;
    copy.width = flags == UR_MAP_FLAG_WRITE_INVALIDATE_REGION ? 0 : mapping->size;
    return target_submit_copy(target, &copy);
}

ur_result_t core_enqueue_mem_buffer_map(struct target *target, ur_mem_handle_t buffer,
                                        ur_map_flags_t flags, size_t offset, size_t size,
                                        void **mapped) {
    *mapped = NULL;
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping) {
        return fail_out_of_memory();
    }
    *mapping = (struct mapping){
        .offset = buffer->origin + offset, .size = size, .writes_back = flags != UR_MAP_FLAG_READ};
    ur_result_t result = read_out(target, buffer, flags, mapping);
    if (result != UR_RESULT_SUCCESS) {
        mapping_destroy(buffer->context, mapping);
        return result;
    }
    *mapped = mapping->pointer;
    add_mapping(buffer->store, mapping);
    return UR_RESULT_SUCCESS;
}

static ur_result_t write_back(struct target *target, ur_mem_handle_t buffer,
                              const struct mapping *mapping) {
    struct copy copy = {.from.pointer = mapping->pointer, .height = 1, .depth = 1};
    if (mapping->writes_back) {
        struct buffer_access access = {mapping->offset - buffer->origin, mapping->size, true};
        TRY(target_use_buffer(target, buffer, access, &copy.to));
        copy.width = mapping->size;
    }
    return target_submit_copy(target, &copy);
}

ur_result_t core_enqueue_mem_unmap(struct target *target, ur_mem_handle_t buffer, void *mapped) {
    TRY(buffer_check(buffer));
    struct mapping *mapping = take_mapping(buffer->store, mapped);
    if (!mapping) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is not a mapping of this buffer",
                    mapped);
    }
    ur_result_t result = write_back(target, buffer, mapping);
    if (result == UR_RESULT_SUCCESS) {
        mapping_destroy(buffer->context, mapping);
    } else {
        add_mapping(buffer->store, mapping);
    }
    return result;
}
