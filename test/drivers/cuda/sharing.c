// Handles for device memory. One names the owner's arena, which another process opens through
// /proc. As on a real device, the opener sees all pages that the allocation touches, its owner
// cannot open it, and a second open gives the first's address.
#include "test/drivers/cuda/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct handle {
    pid_t owner;
    int file;
    struct range part;
};

CUresult cuIpcGetMemHandle(CUipcMemHandle *bytes, CUdeviceptr address) {
    ENTER(cuIpcGetMemHandle, NEEDS_CONTEXT);
    const struct allocation *allocation = memory_find(address);
    REQUIRE(bytes != NULL && allocation != NULL && allocation->kind == MEMORY_DEVICE &&
                allocation->pages.size == 0,
            CUDA_ERROR_INVALID_VALUE);
    struct handle handle = {.owner = getpid(), .part.size = allocation->range.size};
    handle.file = arena_locate(allocation->object.context, &allocation->extent, &handle.part.start);
    *bytes = (CUipcMemHandle){{0}};
    memcpy(bytes, &handle, sizeof handle);
    return CUDA_SUCCESS;
}

static struct allocation *find_opened(const CUipcMemHandle *bytes) {
    LIST_FOR_EACH(link, &current_context->objects) {
        struct object *object = CONTAINER_OF(link, struct object, link);
        struct allocation *allocation = (struct allocation *)object;
        if (object->kind == OBJECT_ALLOCATION && allocation->opens > 0 &&
            memcmp(&allocation->handle, bytes, sizeof *bytes) == 0) {
            return allocation;
        }
    }
    return NULL;
}

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *address, CUipcMemHandle bytes, unsigned flags) {
    ENTER(cuIpcOpenMemHandle_v2, NEEDS_CONTEXT);
    REQUIRE(address != NULL && flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS,
            CUDA_ERROR_INVALID_VALUE);
    struct handle handle;
    memcpy(&handle, &bytes, sizeof handle);
    REQUIRE(handle.owner != getpid(), CUDA_ERROR_INVALID_CONTEXT);
    struct allocation *allocation = find_opened(&bytes);
    if (allocation == NULL) {
        char path[48];
        snprintf(path, sizeof path, "/proc/%d/fd/%d", handle.owner, handle.file);
        int file = open(path, O_RDWR | O_CLOEXEC);
        REQUIRE(file >= 0, CUDA_ERROR_INVALID_VALUE);
        CUresult result = memory_map_file(file, handle.part, PAGE_BYTES, &allocation);
        close(file);
        TRY(result);
        allocation->handle = bytes;
    }
    allocation->opens++;
    *address = allocation->range.start;
    return CUDA_SUCCESS;
}

// Waits for nothing, so work that still uses the memory crashes.
CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
    ENTER(cuIpcCloseMemHandle, NEEDS_CONTEXT);
    struct allocation *allocation = memory_find(address);
    REQUIRE(allocation != NULL && allocation->opens > 0 && allocation->range.start == address,
            CUDA_ERROR_INVALID_VALUE);
    if (--allocation->opens == 0) {
        allocation->object.destroy(&allocation->object);
    }
    return CUDA_SUCCESS;
}
