// The backend interface: memory and semaphores that another API has exported.
//
// A descriptor is open, and stays core's whatever the result. A backend whose driver takes
// descriptors over gives it a duplicate. One that the driver refuses is INVALID_VALUE.
#ifndef YOKE_BACKEND_EXTERNAL_H
#define YOKE_BACKEND_EXTERNAL_H

#include "adapters/backend/images.h"
#include "adapters/backend/memory.h"

struct backend_external_memory;

struct external_request {
    struct backend_context *context;
    struct backend_device *device;
    ur_exp_external_mem_type_t type;
    int descriptor;
    size_t size;
};

// Optional feature external_memory: "imports no memory".

// For OPAQUE_FD or DMA_BUF.
bool backend_imports_memory(struct backend_device *device, ur_exp_external_mem_type_t type);
ur_result_t backend_external_import(const struct external_request *request,
                                    struct backend_external_memory **memory);
// What was mapped of it has gone.
void backend_external_release(struct backend_external_memory *memory);

// Sets the pointer of a block of device memory that is all of it. backend_free ends that. Core has
// one such block at most.
ur_result_t backend_external_map(struct backend_external_memory *memory,
                                 struct memory_block *block);
// A bindless image at its start, in the driver's tiling, as backend_image_create would give it.
// UNSUPPORTED_FEATURE from a driver that maps only linear memory.
ur_result_t backend_external_image(struct backend_external_memory *memory,
                                   const struct image_shape *shape, struct backend_image **image);

// Optional feature semaphores: "imports no semaphores".

bool backend_imports_semaphores(struct backend_device *device);
ur_result_t backend_semaphore_import(struct backend_device *device, int descriptor,
                                     bool is_timeline, struct backend_semaphore **semaphore);
void backend_semaphore_release(struct backend_device *device, struct backend_semaphore *semaphore);

#endif
