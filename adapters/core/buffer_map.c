// Mapping buffers. The client gets the device's own memory where the host can use it, else its own
// host pointer, else scratch memory; the last two are copied.
#include "adapters/core/buffer.h"
#include "adapters/core/copy.h"

#include <stdlib.h>

static void add_mapping(struct buffer_store *store, struct mapping *mapping) {
    pthread_mutex_lock(&store->lock);
    list_append(&store->mappings, &mapping->link);
    pthread_mutex_unlock(&store->lock);
}

static struct mapping *take_mapping(struct buffer_store *store, const void *pointer) {
    struct mapping *found = NULL;
    pthread_mutex_lock(&store->lock);
    LIST_FOR_EACH(link, &store->mappings) {
        struct mapping *mapping = CONTAINER_OF(link, struct mapping, link);
        found = mapping->pointer == pointer ? mapping : found;
    }
    if (found) {
        list_remove(&found->link);
    }
    pthread_mutex_unlock(&store->lock);
    return found;
}

ur_result_t core_enqueue_mem_buffer_map(ur_queue_handle_t queue, ur_mem_handle_t buffer,
                                        bool blocking, ur_map_flags_t flags, size_t offset,
                                        size_t size, uint32_t wait_count,
                                        const ur_event_handle_t *waits, ur_event_handle_t *event,
                                        void **mapped) {
    struct order order = ORDER(UR_COMMAND_MEM_BUFFER_MAP, .blocking = blocking);
    struct buffer_store *store = buffer->store;
    struct copy copy = {.width = size, .height = 1, .depth = 1};
    *mapped = NULL;
    TRY(buffer_resolve(buffer, queue, &order, (struct buffer_access){offset, size, false},
                       &copy.from));

    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping) {
        return fail_out_of_memory();
    }
    *mapping = (struct mapping){
        .offset = buffer->origin + offset, .size = size, .writes_back = flags != UR_MAP_FLAG_READ};
    if (queue->device->facts.device_memory_is_host_memory) {
        mapping->pointer = copy.from.pointer;
    } else if (store->host_pointer) {
        mapping->pointer = store->host_pointer + mapping->offset;
    } else {
        mapping->pointer = retire_allocate_scratch(size);
        mapping->is_scratch = mapping->pointer != NULL;
    }
    copy.to.pointer = mapping->pointer;
    copy.width = flags == UR_MAP_FLAG_WRITE_INVALIDATE_REGION ? 0 : size;

    ur_result_t result = mapping->pointer ? copy_submit(queue, &order, copy) : fail_out_of_memory();
    if (result != UR_RESULT_SUCCESS) {
        mapping_destroy(buffer->context, mapping);
        return result;
    }
    *mapped = mapping->pointer;
    add_mapping(store, mapping);
    return UR_RESULT_SUCCESS;
}

static ur_result_t write_back(ur_queue_handle_t queue, const struct order *order,
                              ur_mem_handle_t buffer, const struct mapping *mapping) {
    struct copy copy = {.from.pointer = mapping->pointer, .height = 1, .depth = 1};
    if (mapping->writes_back) {
        struct buffer_access access = {mapping->offset - buffer->origin, mapping->size, true};
        TRY(buffer_resolve(buffer, queue, order, access, &copy.to));
        copy.width = mapping->size;
    }
    return copy_submit(queue, order, copy);
}

ur_result_t core_enqueue_mem_unmap(ur_queue_handle_t queue, ur_mem_handle_t buffer, void *mapped,
                                   uint32_t wait_count, const ur_event_handle_t *waits,
                                   ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_MEM_UNMAP);
    TRY(buffer_check(buffer));
    struct mapping *mapping = take_mapping(buffer->store, mapped);
    if (!mapping) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is not a mapping of this buffer",
                    mapped);
    }
    ur_result_t result = write_back(queue, &order, buffer, mapping);
    if (result == UR_RESULT_SUCCESS) {
        mapping_destroy(buffer->context, mapping);
    } else {
        add_mapping(buffer->store, mapping);
    }
    return result;
}
