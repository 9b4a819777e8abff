// The driver's objects, going out and coming in.
#include "adapters/backend/native.h"
#include "adapters/level_zero/queue.h"

#include <stdlib.h>

// A queue's native data is an int32_t that tells a command queue, 0, from this.
#define IMMEDIATE_LIST 1

const bool backend_has_native_handles = true;

static ur_result_t refuse(const char *what) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the Level Zero adapter does not share %s",
                what);
}

ur_result_t backend_native_export(const struct native_subject *subject,
                                  ur_native_handle_t *native) {
    ze_command_list_handle_t list = NULL;
    ze_kernel_handle_t kernel = NULL;
    void *handle = NULL;
    switch (subject->kind) {
    case NATIVE_PLATFORM:
        handle = subject->device->driver->handle;
        break;
    case NATIVE_DEVICE:
        handle = subject->device->handle;
        break;
    case NATIVE_CONTEXT:
        TRY(context_open(subject->context));
        handle = subject->context->handle;
        break;
    case NATIVE_QUEUE:
        TRY(queue_export(subject->object, &list));
        if (subject->queue_data != NULL) {
            *(int32_t *)subject->queue_data = IMMEDIATE_LIST;
        }
        handle = list;
        break;
    case NATIVE_EVENT:
        handle = ((struct backend_event *)subject->object)->handle;
        break;
    case NATIVE_MODULE:
        handle = ((struct backend_module *)subject->object)->handle;
        break;
    case NATIVE_FUNCTION:
        TRY(kernel_export(subject->object, &kernel));
        handle = kernel;
        break;
    case NATIVE_VIEW:
        handle = ((struct memory_block *)subject->object)->pointer;
        break;
    case NATIVE_SAMPLER:
        return refuse("samplers");
    }
    *native = (ur_native_handle_t)handle;
    return UR_RESULT_SUCCESS;
}

static ur_result_t read_symbol(ze_kernel_handle_t kernel, struct text *symbol) {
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

// Level Zero tells neither an object's devices nor a kernel's module.
ur_result_t backend_native_inspect(enum native_kind kind, ur_native_handle_t native,
                                   struct native_facts *facts) {
    switch (kind) {
    case NATIVE_FUNCTION:
        return read_symbol((ze_kernel_handle_t)native, &facts->symbol);
    case NATIVE_MODULE:
        return native != 0 ? UR_RESULT_SUCCESS
                           : fail(UR_RESULT_ERROR_INVALID_NULL_HANDLE,
                                  "the module is null, or a kernel came in without its program");
    case NATIVE_SAMPLER:
        return refuse("samplers");
    default:
        return UR_RESULT_SUCCESS;
    }
}

void backend_module_adopt(struct backend_module *module) {
    module->is_borrowed = false;
}

ur_result_t backend_native_import(struct native_subject *subject, ur_native_handle_t native,
                                  bool is_owned) {
    const int32_t *queue_form = subject->queue_data;
    struct backend_event *event = NULL;
    struct backend_module *module = NULL;
    switch (subject->kind) {
    case NATIVE_CONTEXT:
        subject->context->handle = (ze_context_handle_t)native;
        subject->context->is_borrowed = !is_owned;
        return UR_RESULT_SUCCESS;
    case NATIVE_QUEUE:
        if (queue_form != NULL && *queue_form != IMMEDIATE_LIST) {
            return refuse("command queues, only immediate command lists");
        }
        queue_import(subject->object, (ze_command_list_handle_t)native, is_owned);
        return UR_RESULT_SUCCESS;
    case NATIVE_EVENT:
        TRY(event_import((ze_event_handle_t)native, is_owned, &event));
        subject->object = event;
        return UR_RESULT_SUCCESS;
    case NATIVE_MODULE:
        TRY(module_import(subject->context, subject->device, (ze_module_handle_t)native, &module));
        subject->object = module;
        return UR_RESULT_SUCCESS;
    case NATIVE_FUNCTION:
        kernel_import(subject->object, (ze_kernel_handle_t)native, is_owned);
        return UR_RESULT_SUCCESS;
    default:
        return refuse("this kind of object that way");
    }
}

// A view is only an address, and devices are not counted.
void backend_native_release(enum native_kind kind, ur_native_handle_t native) {
    (void)kind, (void)native;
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
