// Primary contexts, and the objects that they own.
#include "test/drivers/cuda/stream.h"

#include <stdio.h>
#include <stdlib.h>

static struct range_map handles;

bool object_add(struct object *object, enum object_kind kind, CUcontext context,
                void (*destroy)(struct object *object)) {
    *object = (struct object){
        .range = {(uintptr_t)object, 1}, .kind = kind, .context = context, .destroy = destroy};
    if (!range_map_insert(&handles, &object->range)) {
        return false;
    }
    list_append(&context->objects, &object->link);
    simulator.live[kind]++;
    return true;
}

void object_remove(struct object *object) {
    range_map_remove(&handles, &object->range);
    list_remove(&object->link);
    simulator.live[object->kind]--;
}

CUresult object_check(const void *handle, enum object_kind kind) {
    const struct object *object = (const struct object *)range_map_find(&handles, handle);
    if (object == NULL && handle != NULL && simulator.has_reset) {
        fputs("simulated CUDA driver: a handle was used after a reset destroyed it\n", stderr);
        abort();
    }
    REQUIRE(object != NULL && object->kind == kind, CUDA_ERROR_INVALID_HANDLE);
    return object->context->fault;
}

static bool is_context(CUcontext context) {
    for (int device = 0; is_device(device); device++) {
        if (context == &simulator.contexts[device]) {
            return true;
        }
    }
    return false;
}

static void destroy_context(CUcontext context) {
    // Oldest first, so that a module takes its functions with it.
    while (!list_is_empty(&context->objects)) {
        struct object *object = CONTAINER_OF(context->objects.next, struct object, link);
        simulator.abandoned +=
            context->fault == CUDA_SUCCESS && (CUstream)object != context->null_stream;
        object->destroy(object);
    }
    context->null_stream = NULL;
    context->fault = CUDA_SUCCESS;
    context->peers = 0;
    for (int device = 0; is_device(device); device++) {
        simulator.contexts[device].peers &= ~(1U << context->device);
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER(cuDevicePrimaryCtxRetain, NEEDS_INIT);
    REQUIRE(context != NULL, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(is_device(device), CUDA_ERROR_INVALID_DEVICE);
    *context = &simulator.contexts[device];
    static unsigned long long lives;
    if ((*context)->references++ == 0) {
        (*context)->id = ++lives;
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    ENTER(cuDevicePrimaryCtxRelease_v2, NEEDS_INIT);
    REQUIRE(is_device(device), CUDA_ERROR_INVALID_DEVICE);
    CUcontext context = &simulator.contexts[device];
    if (context->references == 1) {
        context_wait(context);
    }
    REQUIRE(context->references > 0, CUDA_ERROR_INVALID_CONTEXT);
    if (--context->references == 0) {
        destroy_context(context);
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
    ENTER(cuDevicePrimaryCtxReset_v2, NEEDS_INIT);
    REQUIRE(is_device(device), CUDA_ERROR_INVALID_DEVICE);
    CUcontext context = &simulator.contexts[device];
    size_t abandoned = simulator.abandoned;
    context_wait(context);
    destroy_context(context);
    context->references = 0;
    simulator.abandoned = abandoned;
    simulator.has_reset = true;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    ENTER(cuCtxGetId, NEEDS_INIT);
    context = context != NULL ? context : current_context;
    REQUIRE(id != NULL && is_context(context), CUDA_ERROR_INVALID_CONTEXT);
    REQUIRE(context->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    *id = context->id;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    ENTER(cuCtxGetCurrent, NEEDS_INIT);
    REQUIRE(context != NULL, CUDA_ERROR_INVALID_VALUE);
    *context = current_context;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ENTER(cuCtxSetCurrent, NEEDS_INIT);
    REQUIRE(context == NULL || is_context(context), CUDA_ERROR_INVALID_CONTEXT);
    current_context = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    ENTER(cuCtxSynchronize, NEEDS_CONTEXT);
    context_wait(current_context);
    return current_context->fault;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    ENTER(cuCtxGetStreamPriorityRange, NEEDS_CONTEXT);
    if (least != NULL) {
        *least = 0;
    }
    if (greatest != NULL) {
        *greatest = GREATEST_PRIORITY;
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    ENTER(cuCtxEnablePeerAccess, NEEDS_CONTEXT);
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(is_context(peer) && peer->references > 0, CUDA_ERROR_INVALID_CONTEXT);
    REQUIRE(peer != current_context && simulator.configuration.peer_access,
            CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    unsigned bit = 1U << peer->device;
    REQUIRE((current_context->peers & bit) == 0, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    current_context->peers |= bit;
    return CUDA_SUCCESS;
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
    ENTER(cuCtxDisablePeerAccess, NEEDS_CONTEXT);
    REQUIRE(is_context(peer), CUDA_ERROR_INVALID_CONTEXT);
    unsigned bit = 1U << peer->device;
    REQUIRE((current_context->peers & bit) != 0, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
    current_context->peers &= ~bit;
    return CUDA_SUCCESS;
}
