// The driver's objects, going out and coming in.
#include "adapters/backend/native.h"
#include "adapters/level_zero/queue.h"

#include <stdlib.h>

// A queue's native data is an int32_t that tells a command queue, 0, from this.
#define IMMEDIATE_LIST 1

const bool backend_has_native_handles = true;

ur_result_t backend_context_export(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t *native) {
    (void)device;
    TRY(context_open(context));
    *native = (ur_native_handle_t)context->handle;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_context_import(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t native, bool is_owned) {
    (void)device;
    context->handle = (ze_context_handle_t)native;
    context->is_borrowed = !is_owned;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_context_inspect(ur_native_handle_t native, struct native_devices *devices) {
    (void)native, (void)devices;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_queue_export(struct backend_queue *queue, void *data,
                                 ur_native_handle_t *native) {
    TRY(queue_expose(queue));
    if (data != NULL) {
        *(int32_t *)data = IMMEDIATE_LIST;
    }
    *native = (ur_native_handle_t)queue->list;
    return UR_RESULT_SUCCESS;
}

// The list may not be one that the driver keeps in order.
ur_result_t backend_queue_import(struct backend_queue *queue, ur_native_handle_t native,
                                 const void *data, bool is_owned) {
    if (data != NULL && *(const int32_t *)data != IMMEDIATE_LIST) {
        return fail(
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "the Level Zero adapter shares no command queues, only immediate command lists");
    }
    ze.CommandListDestroy(queue->list);
    queue->list = (ze_command_list_handle_t)native;
    queue->is_borrowed = !is_owned;
    queue->is_exposed = true;
    queue->driver_keeps_order = false;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_event_export(struct backend_event *event, ur_native_handle_t *native) {
    TRY(event_start(event));
    *native = (ur_native_handle_t)event->handle;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_event_import(struct backend_queue *queue, ur_native_handle_t native,
                                 bool is_owned, struct backend_event **event) {
    (void)queue;
    return event_import((ze_event_handle_t)native, is_owned, event);
}

ur_native_handle_t backend_module_export(struct backend_module *module) {
    return (ur_native_handle_t)module->handle;
}

void backend_module_adopt(struct backend_module *module) {
    module->is_borrowed = false;
}

// Level Zero does not tell a kernel's module.
ur_result_t backend_function_inspect(ur_native_handle_t native, struct text *symbol,
                                     ur_native_handle_t *module) {
    (void)module;
    ze_kernel_handle_t kernel = (ze_kernel_handle_t)native;
    size_t size = 0;
    TRY(ZE(KernelGetName, kernel, &size, NULL));
    char *name = calloc(1, size + 1);
    if (name == NULL) {
        return fail_out_of_memory();
    }
    ur_result_t result = ZE(KernelGetName, kernel, &size, name);
    text_add(symbol, name);
    free(name);
    return result;
}

bool backend_find_allocation(struct backend_context *context, const void *address,
                             struct memory_block *block) {
    mutex_lock(&context->lock);
    ze_context_handle_t handle = context->handle;
    mutex_unlock(&context->lock);
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t owner = NULL;
    if (handle == NULL || address == NULL ||
        ze.MemGetAllocProperties(handle, address, &properties, &owner) != ZE_RESULT_SUCCESS ||
        properties.type == ZE_MEMORY_TYPE_UNKNOWN ||
        ze.MemGetAddressRange(handle, address, &block->pointer, &block->size) !=
            ZE_RESULT_SUCCESS) {
        return false;
    }
    block->type = properties.type == ZE_MEMORY_TYPE_DEVICE   ? UR_USM_TYPE_DEVICE
                  : properties.type == ZE_MEMORY_TYPE_SHARED ? UR_USM_TYPE_SHARED
                                                             : UR_USM_TYPE_HOST;
    const struct context_member *member = context_member_for(context, owner);
    block->device = member != NULL ? member->device : NULL;
    return true;
}

ur_result_t backend_buffer_borrow(struct backend_context *context, ur_native_handle_t native,
                                  struct memory_block *block) {
    if (!backend_find_allocation(context, (void *)native, block)) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "%p is no memory of the context's ze_context_handle_t", (void *)native);
    }
    block->size -= native - (uintptr_t)block->pointer;
    block->pointer = (void *)native;
    return UR_RESULT_SUCCESS;
}

void backend_buffer_return(struct backend_context *context, ur_native_handle_t native,
                           const struct memory_block *block, bool is_owned) {
    (void)native;
    if (is_owned) {
        backend_free(context, block);
    } else {
        // The client may free it now.
        atomic_fetch_add(&context->frees, 1);
    }
}

ur_result_t backend_function_address(struct backend_module *module, const char *symbol,
                                     void **address) {
    ze_module_handle_t handle = NULL;
    TRY(module_for_launches(module, &handle));
    *address = NULL; // Intel's driver looks only while this is null.
    return ZE(ModuleGetFunctionPointer, handle, symbol, address);
}
