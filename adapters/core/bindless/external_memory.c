#include "adapters/core/bindless/external_memory.h"

#include "adapters/core/bindless/descriptor.h"

#include <unistd.h>

static struct object_allocator external_allocator =
    OBJECT_ALLOCATOR_OF(struct ur_exp_external_mem_handle_t_);

static bool is_descriptor(ur_exp_external_mem_type_t type) {
    return type == UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD || type == UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF;
}

static bool imports(ur_device_handle_t device, ur_exp_external_mem_type_t type) {
    return is_descriptor(type) && backend_imports_memory(device->facts.device, type);
}

bool external_memory_is_supported(ur_device_handle_t device) {
    return imports(device, UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD) ||
           imports(device, UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF);
}

ur_result_t core_bindless_images_supports_importing_handle_type_exp(ur_device_handle_t device,
                                                                    ur_exp_external_mem_type_t type,
                                                                    ur_bool_t *is_supported) {
    *is_supported = imports(device, type);
    return UR_RESULT_SUCCESS;
}

void external_memory_drop(ur_exp_external_mem_handle_t memory) {
    if (object_drop(&memory->object)) {
        if (memory->block.pointer) {
            backend_free(memory->context->backend, &memory->block);
        }
        backend_external_release(memory->backend);
        object_destroy(&external_allocator, &memory->object);
    }
}

static void end_retirement(ur_context_handle_t context, struct retired_item *retired) {
    (void)context;
    external_memory_drop(CONTAINER_OF(retired, struct ur_exp_external_mem_handle_t_, retired));
}

ur_result_t core_bindless_images_import_external_memory_exp(ur_context_handle_t context,
                                                            ur_device_handle_t device, size_t size,
                                                            ur_exp_external_mem_type_t type,
                                                            ur_exp_external_mem_desc_t *description,
                                                            ur_exp_external_mem_handle_t *handle) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    if (!imports(device, type)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s imports no memory by %s",
                    device->facts.name,
                    !is_descriptor(type)                       ? "handles of Windows"
                    : type == UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF ? "dma-buf"
                                                               : "opaque file descriptor");
    }
    if (size == 0) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "the memory's size is 0");
    }
    struct external_request request = {.context = context->backend,
                                       .device = context_backend_device(context, member),
                                       .type = type,
                                       .size = size};
    TRY(descriptor_find(description->pNext, size, &request.descriptor));
    struct backend_external_memory *backend;
    TRY(backend_external_import(&request, &backend));
    ur_exp_external_mem_handle_t memory =
        object_create(&external_allocator, HANDLE_EXP_EXTERNAL_MEM);
    if (!memory) {
        backend_external_release(backend);
        return fail_out_of_memory();
    }
    close(request.descriptor);
    object_hold(&context->object);
    context->members[member].in_use = true;
    memory->context = context;
    memory->member = member;
    memory->backend = backend;
    memory->retired.end = end_retirement;
    memory->block = (struct memory_block){UR_USM_TYPE_DEVICE, request.device, size, NULL};
    *handle = memory;
    return UR_RESULT_SUCCESS;
}

ur_result_t external_memory_check_place(ur_exp_external_mem_handle_t memory,
                                        ur_context_handle_t context, ur_device_handle_t device) {
    if (memory->context != context) {
        return fail(UR_RESULT_ERROR_INVALID_CONTEXT, "the memory was imported in another context");
    }
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    if (memory->member != member) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE, "the memory was imported on another device, %s",
                    context->members[memory->member].device->facts.name);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_bindless_images_release_external_memory_exp(ur_context_handle_t context,
                                                             ur_device_handle_t device,
                                                             ur_exp_external_mem_handle_t memory) {
    TRY(external_memory_check_place(memory, context, device));
    if (object_release(&memory->object)) {
        retire(context, &memory->retired);
        context_drop(context);
    }
    return UR_RESULT_SUCCESS;
}
