#include "adapters/core/buffer_store.h"

#include "adapters/core/copy.h"
#include "adapters/core/native.h"

#include <stdlib.h>
#include <string.h>

static void point_at(const struct buffer_store *store, uint32_t member, struct operand *operand) {
    char *pointer = store->replicas[member].pointer;
    bool is_ours = pointer != store->host_pointer;
    operand->pointer = pointer;
    operand->type = is_ours ? UR_USM_TYPE_DEVICE : UR_USM_TYPE_UNKNOWN;
    operand->device = is_ours ? store->context->members[member].device->facts.device : NULL;
}

static struct copy whole_copy_to(const struct buffer_store *store, uint32_t member) {
    struct copy copy = {.width = store->size, .height = 1, .depth = 1};
    point_at(store, member, &copy.to);
    return copy;
}

static ur_result_t allocate(struct buffer_store *store, uint32_t member) {
    struct replica *replica = &store->replicas[member];
    if (replica->pointer) {
        return UR_RESULT_SUCCESS;
    }
    if (store->host_pointer &&
        store->context->members[member].device->facts.device_memory_is_host_memory) {
        replica->pointer = store->host_pointer;
        return UR_RESULT_SUCCESS;
    }
    struct memory_request request = {
        .type = UR_USM_TYPE_DEVICE,
        .member = member,
        .size = store->size,
        .owner = MEMORY_OWNER_BUFFER,
    };
    void *pointer;
    TRY(memory_allocate(store->context, &request, &pointer));
    replica->pointer = pointer;
    return UR_RESULT_SUCCESS;
}

// The first contents depend on no command, so they go ahead of whatever the queues hold.
static ur_result_t start_replica(struct buffer_store *store, uint32_t member,
                                 const void *contents) {
    TRY(allocate(store, member));
    struct copy copy = whole_copy_to(store, member);
    if (contents && contents != copy.to.pointer) {
        TRY(copy_resolve(store->context, &copy, &copy.from, contents));
        TRY(context_copy_now(store->context, member, &copy));
    }
    store->replicas[member].is_current = true;
    return UR_RESULT_SUCCESS;
}

static ur_result_t save_contents(struct buffer_store *store, const void *contents) {
    store->saved_contents = malloc(store->size);
    if (!store->saved_contents) {
        return fail_out_of_memory();
    }
    memcpy(store->saved_contents, contents, store->size);
    return UR_RESULT_SUCCESS;
}

struct buffer_store *buffer_store_create_empty(ur_context_handle_t context, size_t size) {
    struct buffer_store *store =
        calloc(1, sizeof *store + context->member_count * sizeof(struct replica));
    if (!store) {
        return NULL;
    }
    store->holds = 1;
    store->context = context;
    store->size = size;
    pthread_mutex_init(&store->lock, NULL);
    list_init(&store->mappings);
    return store;
}

ur_result_t buffer_store_create(ur_context_handle_t context, size_t size, const void *contents,
                                void *host_pointer, struct buffer_store **created) {
    struct buffer_store *store = buffer_store_create_empty(context, size);
    if (!store) {
        return fail_out_of_memory();
    }
    store->host_pointer = host_pointer;

    ur_result_t result = UR_RESULT_SUCCESS;
    if (context->member_count == 1) {
        result = start_replica(store, 0, host_pointer ? host_pointer : contents);
    } else if (contents && !host_pointer) {
        result = save_contents(store, contents);
    }
    if (result != UR_RESULT_SUCCESS) {
        buffer_store_drop(store);
        return result;
    }
    *created = store;
    return UR_RESULT_SUCCESS;
}

void mapping_destroy(ur_context_handle_t context, struct mapping *mapping) {
    if (mapping->is_scratch) {
        retire_scratch(context, mapping->pointer);
    }
    free(mapping);
}

void buffer_store_drop(struct buffer_store *store) {
    if (atomic_fetch_sub(&store->holds, 1) != 1) {
        return;
    }
    native_finish_store(store);
    for (uint32_t i = 0; i < store->context->member_count; i++) {
        char *pointer = store->replicas[i].pointer;
        if (pointer && pointer != store->host_pointer) {
            (void)memory_free(store->context, pointer, MEMORY_OWNER_BUFFER);
        }
    }
    LIST_FOR_EACH(link, &store->mappings) {
        mapping_destroy(store->context, CONTAINER_OF(link, struct mapping, link));
    }
    pthread_mutex_destroy(&store->lock);
    free(store->saved_contents);
    free(store);
}

// The copy takes the command's place in the order, which is what puts it after the last writer. It
// blocks so that other queues of the device may count on the replica at once.
static ur_result_t migrate(struct buffer_store *store, uint32_t from, ur_queue_handle_t queue,
                           const struct order *order) {
    TRY(allocate(store, queue->member));
    struct copy copy = whole_copy_to(store, queue->member);
    point_at(store, from, &copy.from);
    struct order same_place = {
        .wait_count = order->wait_count, .waits = order->waits, .blocking = true};
    TRY(copy_submit(queue, &same_place, copy));
    store->replicas[queue->member].is_current = true;
    return UR_RESULT_SUCCESS;
}

static ur_result_t bring_up_to_date(struct buffer_store *store, ur_queue_handle_t queue,
                                    const struct order *order) {
    if (store->replicas[queue->member].is_current) {
        return UR_RESULT_SUCCESS;
    }
    for (uint32_t i = 0; i < store->context->member_count; i++) {
        if (store->replicas[i].is_current) {
            return migrate(store, i, queue, order);
        }
    }
    TRY(start_replica(store, queue->member,
                      store->host_pointer ? store->host_pointer : store->saved_contents));
    free(store->saved_contents);
    store->saved_contents = NULL;
    return UR_RESULT_SUCCESS;
}

ur_result_t buffer_store_place(struct buffer_store *store, ur_queue_handle_t queue,
                               const struct order *order, bool will_write,
                               struct operand *operand) {
    uint32_t member_count = store->context->member_count;
    if (member_count == 1) {
        point_at(store, 0, operand);
        return UR_RESULT_SUCCESS;
    }
    pthread_mutex_lock(&store->lock);
    ur_result_t result = bring_up_to_date(store, queue, order);
    for (uint32_t i = 0; i < member_count && will_write && result == UR_RESULT_SUCCESS; i++) {
        store->replicas[i].is_current = i == queue->member;
    }
    point_at(store, queue->member, operand);
    pthread_mutex_unlock(&store->lock);
    return result;
}

ur_result_t buffer_store_reserve(struct buffer_store *store, uint32_t member,
                                 struct operand *operand) {
    pthread_mutex_lock(&store->lock);
    ur_result_t result = allocate(store, member);
    point_at(store, member, operand);
    pthread_mutex_unlock(&store->lock);
    return result;
}
