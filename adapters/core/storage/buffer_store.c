#include "adapters/core/storage/buffer_store.h"

#include "adapters/backend/native.h"
#include "adapters/core/memory/copy.h"
#include "adapters/core/schedule/retire.h"

#include <stdlib.h>
#include <string.h>

static void point_at(const struct buffer_store *store, uint32_t member, struct operand *operand) {
    const struct memory_block *imported = &store->imported.block;
    operand->pointer = store->pointers[member];
    if (operand->pointer == imported->pointer) {
        operand->type = imported->type == UR_USM_TYPE_UNKNOWN ? UR_USM_TYPE_DEVICE : imported->type;
        operand->device = imported->type == UR_USM_TYPE_HOST ? NULL : imported->device;
    } else if (operand->pointer == store->host_pointer) {
        operand->type = UR_USM_TYPE_UNKNOWN;
        operand->device = NULL;
    } else {
        operand->type = UR_USM_TYPE_DEVICE;
        operand->device = context_backend_device(store->context, member);
    }
}

// Between replicas that are the same memory, this is a marker.
static ur_result_t move_bytes(struct replica_set *replicas, uint32_t from, struct span span,
                              const struct claim *claim, const struct order *order) {
    const struct buffer_store *store = CONTAINER_OF(replicas, struct buffer_store, replicas);
    struct copy copy = {.width = span.end - span.start, .height = 1, .depth = 1};
    point_at(store, from, &copy.from);
    point_at(store, claim->member, &copy.to);
    copy.from.pointer = (char *)copy.from.pointer + span.start;
    copy.to.pointer = (char *)copy.to.pointer + span.start;
    struct command command;
    return claim_run(claim, order, &command, copy_command(&copy, &command));
}

// An allocation may wait for the device, so threads race for it instead of taking the lock.
static ur_result_t allocate(struct buffer_store *store, uint32_t member) {
    if (store->host_pointer &&
        store->context->members[member].device->facts.device_memory_is_host_memory) {
        store->pointers[member] = store->host_pointer;
        return UR_RESULT_SUCCESS;
    }
    struct memory_request request = {
        .type = UR_USM_TYPE_DEVICE,
        .member = member,
        .size = store->size,
        .owner = MEMORY_OWNER_BUFFER,
    };
    void *pointer;
    char *none = NULL;
    TRY(memory_allocate(store->context, &request, &pointer));
    return atomic_compare_exchange_strong(&store->pointers[member], &none, pointer)
               ? UR_RESULT_SUCCESS
               : memory_free(store->context, pointer, MEMORY_OWNER_BUFFER);
}

// The first contents depend on no command, so they go ahead of whatever the queues hold. No claim
// names the store yet.
static ur_result_t upload(struct buffer_store *store, uint32_t member, const void *contents) {
    struct copy copy = {.width = store->size, .height = 1, .depth = 1};
    point_at(store, member, &copy.to);
    if (contents != copy.to.pointer) {
        TRY(copy_resolve(store->context, &copy, &copy.from, contents));
        TRY(copy_now(store->context, member, &copy));
    }
    return replica_set_assign(&store->replicas, member, (struct span){0, store->size});
}

static void forget_first_contents(struct buffer_store *store) {
    void *contents = atomic_exchange(&store->first_contents, NULL);
    if (contents != store->host_pointer) {
        free(contents);
    }
}

static ur_result_t upload_once(struct buffer_store *store, uint32_t member) {
    mutex_lock(&store->lock);
    while (store->is_uploading) {
        mutex_wait(&store->lock, &store->ready);
    }
    void *contents = store->first_contents;
    store->is_uploading = contents != NULL;
    mutex_unlock(&store->lock);
    if (!contents) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = upload(store, member, contents);
    if (result == UR_RESULT_SUCCESS) {
        forget_first_contents(store);
    }
    mutex_lock(&store->lock);
    store->is_uploading = false;
    pthread_cond_broadcast(&store->ready);
    mutex_unlock(&store->lock);
    return result;
}

ur_result_t buffer_store_locate(struct buffer_store *store, uint32_t member,
                                struct operand *operand) {
    if (!store->pointers[member]) {
        TRY(allocate(store, member));
    }
    if (store->first_contents) {
        TRY(upload_once(store, member));
    }
    point_at(store, member, operand);
    return UR_RESULT_SUCCESS;
}

// A driver moves a buffer of its own as a whole, so two devices must not write to it at once.
struct replica_use buffer_store_use(struct buffer_store *store, struct span span, bool writes) {
    if (store->imported.native && store->imported.block.type == UR_USM_TYPE_UNKNOWN) {
        span = (struct span){0, store->size};
    }
    return (struct replica_use){&store->replicas, span, writes};
}

struct buffer_store *buffer_store_create_empty(ur_context_handle_t context, size_t size) {
    struct buffer_store *store =
        calloc(1, sizeof *store + context->member_count * sizeof store->pointers[0]);
    if (!store) {
        return NULL;
    }
    store->holds = 1;
    store->context = context;
    store->size = size;
    pthread_cond_init(&store->ready, NULL);
    list_init(&store->mappings);
    if (replica_set_init(&store->replicas, context->member_count, move_bytes) !=
        UR_RESULT_SUCCESS) {
        buffer_store_drop(store);
        return NULL;
    }
    return store;
}

// With several devices, none has memory until a command shows which one needs it.
static ur_result_t take_contents(struct buffer_store *store, const void *contents) {
    if (store->context->member_count == 1) {
        TRY(allocate(store, 0));
        return contents ? upload(store, 0, contents) : UR_RESULT_SUCCESS;
    }
    if (contents == store->host_pointer) {
        store->first_contents = store->host_pointer;
        return UR_RESULT_SUCCESS;
    }
    void *saved = malloc(store->size);
    if (!saved) {
        return fail_out_of_memory();
    }
    store->first_contents = memcpy(saved, contents, store->size);
    return UR_RESULT_SUCCESS;
}

ur_result_t buffer_store_create(ur_context_handle_t context, size_t size, const void *contents,
                                void *host_pointer, struct buffer_store **created) {
    struct buffer_store *store = buffer_store_create_empty(context, size);
    if (!store) {
        return fail_out_of_memory();
    }
    store->host_pointer = host_pointer;
    ur_result_t result = take_contents(store, host_pointer ? host_pointer : contents);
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

bool block_serves_all_members(ur_context_handle_t context, const struct memory_block *block) {
    if (block->type != UR_USM_TYPE_SHARED) {
        return block->type != UR_USM_TYPE_DEVICE;
    }
    bool serves = true;
    for (uint32_t i = 0; block->device && i < context->member_count; i++) {
        const struct device_facts *facts = &context->members[i].device->facts;
        serves &= facts->device == block->device || facts->cross_device_usm;
    }
    return serves;
}

// Brings back what other devices have written. A release has nobody to tell of a failure, which
// means that a device is lost.
static void return_imported(struct buffer_store *store) {
    ur_context_handle_t context = store->context;
    const struct imported_buffer *imported = &store->imported;
    // Memory that work may still be using is never freed, unless the driver's free waits.
    bool may_free = retire_wait(context) == UR_RESULT_SUCCESS ||
                    context->members[0].device->facts.releases_wait;
    if (!imported->is_owned && !block_serves_all_members(context, &imported->block)) {
        (void)claim_now(context, context_member_with(context, imported->block.device),
                        buffer_store_use(store, (struct span){0, store->size}, false));
    }
    backend_buffer_return(context->backend, imported->native, &imported->block,
                          imported->is_owned && !imported->is_usm && may_free);
    if (imported->is_owned && imported->is_usm) {
        (void)memory_free(context, imported->block.pointer, MEMORY_OWNER_CLIENT);
    }
}

void buffer_store_drop(struct buffer_store *store) {
    if (atomic_fetch_sub(&store->holds, 1) != 1) {
        return;
    }
    ARRAY_FOR_EACH(exported, &store->exports) {
        backend_buffer_release(exported->native);
    }
    ARRAY_DEINIT(&store->exports);
    if (store->imported.native) {
        return_imported(store);
    }
    replica_set_deinit(&store->replicas);
    for (uint32_t i = 0; i < store->context->member_count; i++) {
        char *pointer = store->pointers[i];
        if (pointer && pointer != store->host_pointer && pointer != store->imported.block.pointer) {
            (void)memory_free(store->context, pointer, MEMORY_OWNER_BUFFER);
        }
    }
    LIST_FOR_EACH(link, &store->mappings) {
        mapping_destroy(store->context, CONTAINER_OF(link, struct mapping, link));
    }
    forget_first_contents(store);
    pthread_cond_destroy(&store->ready);
    free(store);
}
