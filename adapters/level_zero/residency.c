#include "adapters/level_zero/residency.h"

#include "adapters/level_zero/context.h"

#include <stdlib.h>

struct resident_block {
    struct range range;
    const struct backend_device *owner;
    struct list link;
};

void residency_init(struct residency *residency, bool has_peers) {
    *residency = (struct residency){
        .has_peers = has_peers,
    };
    list_init(&residency->blocks);
}

void residency_deinit(struct residency *residency) {
    ARRAY_DEINIT(&residency->devices);
}

static ur_result_t share(struct backend_context *context, const struct resident_block *block,
                         const struct backend_device *device) {
    return device->root != block->owner->root && device_reaches(device, block->owner)
               ? ZE(ContextMakeMemoryResident, context->handle, device->handle,
                    (void *)block->range.start, block->range.size)
               : UR_RESULT_SUCCESS;
}

static ur_result_t record_block(struct backend_context *context, const struct memory_block *block) {
    ASSERT_LOCKED(&context->residency.lock);
    struct residency *residency = &context->residency;
    struct resident_block *record = malloc(sizeof *record);
    if (record != NULL) {
        *record = (struct resident_block){.range = {(uintptr_t)block->pointer, block->size},
                                          .owner = block->device};
    }
    if (record == NULL || !range_map_insert(&residency->blocks_by_address, &record->range)) {
        free(record);
        return fail_out_of_memory();
    }
    list_append(&residency->blocks, &record->link);
    ARRAY_FOR_EACH(device, &residency->devices) {
        TRY(share(context, record, *device));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t record_device(struct backend_context *context,
                                 const struct backend_device *device) {
    ASSERT_LOCKED(&context->residency.lock);
    struct residency *residency = &context->residency;
    ARRAY_FOR_EACH(known, &residency->devices) {
        if (*known == device) {
            return UR_RESULT_SUCCESS;
        }
    }
    LIST_FOR_EACH(link, &residency->blocks) {
        TRY(share(context, CONTAINER_OF(link, struct resident_block, link), device));
    }
    return ARRAY_PUSH(&residency->devices, device) ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

ur_result_t residency_add_block(struct backend_context *context, const struct memory_block *block) {
    // A driver may put off finding the pages. Running out must show here, where core can empty its
    // cache and try again, and not in some later launch.
    ur_result_t result = ZE(ContextMakeMemoryResident, context->handle, block->device->handle,
                            block->pointer, block->size);
    if (result == UR_RESULT_SUCCESS && context->residency.has_peers) {
        mutex_lock(&context->residency.lock);
        result = record_block(context, block);
        mutex_unlock(&context->residency.lock);
    }
    return result;
}

void residency_remove_block(struct residency *residency, const void *pointer) {
    if (!residency->has_peers) {
        return;
    }
    SCOPED_LOCK(&residency->lock);
    struct range *range = range_map_find(&residency->blocks_by_address, pointer);
    if (range != NULL) {
        struct resident_block *record = CONTAINER_OF(range, struct resident_block, range);
        range_map_remove(&residency->blocks_by_address, range);
        list_remove(&record->link);
        free(record);
    }
}

ur_result_t residency_add_device(struct backend_context *context,
                                 const struct backend_device *device) {
    ur_result_t result = UR_RESULT_SUCCESS;
    if (context->residency.has_peers) {
        mutex_lock(&context->residency.lock);
        result = record_device(context, device);
        mutex_unlock(&context->residency.lock);
    }
    return result;
}
