// Contexts, memory, queues and events. A command has ended when its call returns, so every event is
// complete, and nothing ever has to be waited for.
#include "heap.h"

#include <stdlib.h>
#include <string.h>

static void *new_object(void) {
    struct object *object = malloc(sizeof *object);
    if (object) {
        *object = (struct object){&table, 1};
    }
    return object;
}

static ur_result_t result_of_making(const void *made) {
    return made ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

#define COUNTED(name)                                                                              \
    static ur_result_t name##_retain(ur_##name##_handle_t handle) {                                \
        ((struct object *)handle)->references++;                                                   \
        return UR_RESULT_SUCCESS;                                                                  \
    }                                                                                              \
    static ur_result_t name##_release(ur_##name##_handle_t handle) {                               \
        if (--((struct object *)handle)->references == 0) {                                        \
            free(handle);                                                                          \
        }                                                                                          \
        return UR_RESULT_SUCCESS;                                                                  \
    }

COUNTED(context)
COUNTED(queue)
COUNTED(event)

static ur_result_t context_create(uint32_t count, const ur_device_handle_t *devices,
                                  const ur_context_properties_t *properties,
                                  ur_context_handle_t *context) {
    return result_of_making(*context = new_object());
}

static ur_result_t context_get_info(ur_context_handle_t context, ur_context_info_t query,
                                    size_t capacity, void *value, size_t *size) {
    switch (query) {
    case UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT:
    case UR_CONTEXT_INFO_USM_FILL2D_SUPPORT:
        return ANSWER(ur_bool_t, false);
    default:
        return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    }
}

static ur_result_t device_alloc(ur_context_handle_t context, ur_device_handle_t device,
                                const ur_usm_desc_t *description, ur_usm_pool_handle_t pool,
                                size_t size, void **memory) {
    size_t alignment = description && description->align > 64 ? description->align : 64;
    if (size == 0 || size > SIZE_MAX - alignment) {
        return UR_RESULT_ERROR_INVALID_USM_SIZE;
    }
    *memory = aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
    return result_of_making(*memory);
}

static ur_result_t usm_free(ur_context_handle_t context, void *memory) {
    free(memory);
    return UR_RESULT_SUCCESS;
}

static ur_result_t queue_create(ur_context_handle_t context, ur_device_handle_t device,
                                const ur_queue_properties_t *properties, ur_queue_handle_t *queue) {
    return result_of_making(*queue = new_object());
}

static ur_result_t queue_finish(ur_queue_handle_t queue) {
    return UR_RESULT_SUCCESS;
}

static ur_result_t event_wait(uint32_t count, const ur_event_handle_t *events) {
    return UR_RESULT_SUCCESS;
}

static ur_result_t complete(ur_event_handle_t *event) {
    return event ? result_of_making(*event = new_object()) : UR_RESULT_SUCCESS;
}

static ur_result_t enqueue_copy(ur_queue_handle_t queue, bool blocking, void *to, const void *from,
                                size_t size, uint32_t wait_count, const ur_event_handle_t *waits,
                                ur_event_handle_t *event) {
    memcpy(to, from, size);
    return complete(event);
}

static ur_result_t enqueue_fill(ur_queue_handle_t queue, void *to, size_t pattern_size,
                                const void *pattern, size_t size, uint32_t wait_count,
                                const ur_event_handle_t *waits, ur_event_handle_t *event) {
    for (size_t done = 0; done < size; done += pattern_size) {
        memcpy((char *)to + done, pattern, pattern_size);
    }
    return complete(event);
}

void add_queue_functions(void) {
    table.Context.pfnCreate = context_create;
    table.Context.pfnGetInfo = context_get_info;
    table.Context.pfnRetain = context_retain;
    table.Context.pfnRelease = context_release;
    table.USM.pfnDeviceAlloc = device_alloc;
    table.USM.pfnFree = usm_free;
    table.Queue.pfnCreate = queue_create;
    table.Queue.pfnRetain = queue_retain;
    table.Queue.pfnRelease = queue_release;
    table.Queue.pfnFinish = queue_finish;
    table.Queue.pfnFlush = queue_finish;
    table.Event.pfnWait = event_wait;
    table.Event.pfnRetain = event_retain;
    table.Event.pfnRelease = event_release;
    table.Enqueue.pfnUSMMemcpy = enqueue_copy;
    table.Enqueue.pfnUSMFill = enqueue_fill;
}
