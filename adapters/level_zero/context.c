// Contexts and their memory.
#include "adapters/level_zero/context.h"

#include "adapters/level_zero/event.h"
#include "adapters/level_zero/hold_bans.h"
#include "adapters/level_zero/sampler.h"
#include "adapters/level_zero/sharing.h"

#include <stdlib.h>

ur_result_t backend_context_create(struct backend_device *const *devices, uint32_t count,
                                   struct backend_context **context) {
    struct backend_context *made =
        calloc(1, sizeof *made + count * (sizeof made->devices[0] + sizeof *made->members));
    if (made == NULL) {
        return fail_out_of_memory();
    }
    made->driver = devices[0]->driver;
    made->device_count = count;
    made->members = (struct context_member *)&made->devices[count];
    bool has_peers = false;
    for (uint32_t i = 0; i < count; i++) {
        has_peers |= devices[i]->root != devices[0]->root;
        made->members[i].device = devices[i];
        made->devices[i] = devices[i]->handle;
    }
    residency_init(&made->residency, has_peers);
    *context = made;
    return UR_RESULT_SUCCESS;
}

ur_result_t context_open(struct backend_context *context) {
    SCOPED_LOCK(&context->lock);
    if (context->handle == NULL) {
        const ze_context_desc_t description = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
        ze_context_handle_t handle = NULL;
        TRY(ZE(ContextCreate, context->driver->handle, &description, &handle));
        context->handle = handle;
    }
    return UR_RESULT_SUCCESS;
}

struct context_member *context_member_for(const struct backend_context *context,
                                          ze_device_handle_t device) {
    for (uint32_t i = 0; i < context->device_count; i++) {
        if (context->devices[i] == device) {
            return &context->members[i];
        }
    }
    ze_device_handle_t whole = NULL;
    bool is_tile = device != NULL && context->driver->has_api_1_7 &&
                   ze.DeviceGetRootDevice != NULL &&
                   ze.DeviceGetRootDevice(device, &whole) == ZE_RESULT_SUCCESS && whole != NULL;
    return is_tile ? context_member_for(context, whole) : NULL;
}

void backend_context_destroy(struct backend_context *context) {
    event_stores_destroy(context);
    samplers_destroy(context);
    residency_deinit(&context->residency);
    if (context->handle != NULL && !context->is_borrowed) {
        ze.ContextDestroy(context->handle);
    }
    free(context);
}

ur_result_t backend_allocate(struct backend_context *context, struct memory_block *block) {
    TRY(context_open(context));
    const ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        .stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
        .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    const void *limits = context->driver->relaxes_limits ? &relaxed : NULL;
    const ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                              .pNext =
                                                  block->type == UR_USM_TYPE_HOST ? limits : NULL};
    // Intel's driver would else put small blocks together in one dma-buf, and not tell where.
    const ze_external_memory_export_desc_t exportable = sharing_export_request(limits);
    bool may_be_shared = block->type == UR_USM_TYPE_DEVICE && block->device->has_dma_bufs;
    const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                                  .pNext = may_be_shared ? &exportable : limits};
    if (block->type == UR_USM_TYPE_HOST) {
        return ZE(MemAllocHost, context->handle, &on_host, block->size, ALLOCATION_ALIGNMENT,
                  &block->pointer);
    }
    ze_device_handle_t device = block->device->handle;
    if (block->type == UR_USM_TYPE_SHARED) {
        TRY(ZE(MemAllocShared, context->handle, &on_device, &on_host, block->size,
               ALLOCATION_ALIGNMENT, device, &block->pointer));
        hold_bans_add();
        return UR_RESULT_SUCCESS;
    }
    TRY(ZE(MemAllocDevice, context->handle, &on_device, block->size, ALLOCATION_ALIGNMENT, device,
           &block->pointer));
    ur_result_t result = residency_add_block(context, block);
    if (result != UR_RESULT_SUCCESS) {
        backend_free(context, block);
        block->pointer = NULL;
    }
    return result;
}

void backend_free(struct backend_context *context, const struct memory_block *block) {
    residency_remove_block(&context->residency, block->pointer);
    atomic_fetch_add(&context->frees, 1);
    ze.MemFree(context->handle, block->pointer);
    if (block->type == UR_USM_TYPE_SHARED) {
        hold_bans_remove();
    }
}
