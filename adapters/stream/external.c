#include "adapters/stream/external.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/image.h"
#include "adapters/stream/status.h"
#include "util/descriptor.h"

#include <stdlib.h>
#include <unistd.h>

struct backend_external_memory {
    struct backend_device *device;
    struct driver_external_memory *handle;
    int descriptor; // What the driver reads from but does not own, or -1.
};

// Neither driver has an error for a file that it does not know. AMD's says that memory ran out.
static ur_result_t refuse_import(struct backend_device *device, int status, int descriptor,
                                 const char *expected) {
    ur_result_t result = driver_result(device, status, "importing it");
    if (result == UR_RESULT_ERROR_DEVICE_LOST || result == UR_RESULT_ERROR_UNINITIALIZED) {
        return result;
    }
    bool may_be_full = status == DRIVER_OUT_OF_MEMORY;
    return fail_vendor(may_be_full ? result : UR_RESULT_ERROR_INVALID_VALUE, status,
                       "file descriptor %d is not %s that was exported on %s%s: %s", descriptor,
                       expected, device->name, may_be_full ? ", or memory has run out" : "",
                       error_last()->message);
}

bool backend_imports_memory(struct backend_device *device, ur_exp_external_mem_type_t type) {
    (void)device;
    return type == UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD;
}

static ur_result_t import_memory(const struct external_request *request,
                                 struct backend_external_memory *memory) {
    struct driver_memory_import import = {.type = DRIVER_EXTERNAL_MEMORY_FD, .size = request->size};
    TRY(device_enter(request->device));
    TRY(descriptor_lend(request->descriptor, &import.handle.descriptor));
    int status = driver.external_import(&memory->handle, &import);
    descriptor_end_loan(request->descriptor, import.handle.descriptor, status == DRIVER_SUCCESS);
    if (status != DRIVER_SUCCESS) {
        return refuse_import(request->device, status, request->descriptor, "memory");
    }
    memory->device = request->device;
    memory->descriptor = binding.takes_descriptors ? -1 : import.handle.descriptor;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_external_import(const struct external_request *request,
                                    struct backend_external_memory **memory) {
    struct backend_external_memory *made = malloc(sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    ur_result_t result = import_memory(request, made);
    if (result == UR_RESULT_SUCCESS) {
        *memory = made;
    } else {
        free(made);
    }
    return result;
}

void backend_external_release(struct backend_external_memory *memory) {
    device_activate(memory->device);
    driver.external_destroy(memory->handle);
    if (memory->descriptor >= 0) {
        close(memory->descriptor);
    }
    free(memory);
}

ur_result_t backend_external_map(struct backend_external_memory *memory,
                                 struct memory_block *block) {
    TRY(device_enter(memory->device));
    const struct driver_external_range range = {.size = block->size};
    int status = driver.external_map(&block->pointer, memory->handle, &range);
    if (status == DRIVER_INVALID_VALUE) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_SIZE, status,
                           "the memory is smaller than the %zu bytes that its import stated",
                           block->size);
    }
    return driver_result(memory->device, status, "mapping imported memory");
}

ur_result_t backend_external_image(struct backend_external_memory *memory,
                                   const struct image_shape *shape, struct backend_image **image) {
    if (driver.external_mipmap == NULL) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "%s maps imported memory as linear memory, but not as an image",
                    binding.driver_name);
    }
    struct driver_external_mipmap description = {.levels = shape->levels};
    struct driver_mipmap *mipmap = NULL;
    TRY(image_describe(shape, &description.shape));
    TRY(device_enter(memory->device));
    int status = driver.external_mipmap(&mipmap, memory->handle, &description);
    if (status == DRIVER_INVALID_VALUE) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_IMAGE_SIZE, status,
                           "in the GPU's tiling, such an image does not fit the imported memory");
    }
    TRY(driver_result(memory->device, status, "mapping imported memory as an image"));
    return image_adopt_mipmap(memory->device, shape, mipmap, image);
}

bool backend_imports_semaphores(struct backend_device *device) {
    (void)device;
    return driver.semaphore_import != NULL;
}

ur_result_t backend_semaphore_import(struct backend_device *device, int descriptor,
                                     bool is_timeline, struct backend_semaphore **semaphore) {
    struct driver_semaphore_import import = {.type = is_timeline ? DRIVER_SEMAPHORE_TIMELINE_FD
                                                                 : DRIVER_SEMAPHORE_FD};
    struct driver_semaphore *handle = NULL;
    TRY(device_enter(device));
    TRY(descriptor_lend(descriptor, &import.handle.descriptor));
    int status = driver.semaphore_import(&handle, &import);
    descriptor_end_loan(descriptor, import.handle.descriptor, status == DRIVER_SUCCESS);
    if (status != DRIVER_SUCCESS) {
        return refuse_import(device, status, descriptor,
                             is_timeline ? "a timeline semaphore" : "a binary semaphore");
    }
    *semaphore = (struct backend_semaphore *)handle;
    return UR_RESULT_SUCCESS;
}

void backend_semaphore_release(struct backend_device *device, struct backend_semaphore *semaphore) {
    device_activate(device);
    driver.semaphore_destroy((struct driver_semaphore *)semaphore);
}

ur_result_t semaphore_run(const struct semaphore_use *use, struct queue_stream *stream) {
    struct driver_semaphore *handle = (struct driver_semaphore *)use->semaphore;
    const struct driver_semaphore_value value = {.value = use->value};
    if (use->is_signal) {
        return driver_result(stream->device,
                             driver.semaphore_signal(&handle, &value, 1, stream->handle),
                             "signalling a semaphore");
    }
    // The signal may come from a thread, or be work, that the device has yet to see. Neither may be
    // kept behind this wait.
    stream->device->has_several_submitters = true;
    stream->device->has_semaphore_waits = true;
    return driver_result(stream->device, driver.semaphore_wait(&handle, &value, 1, stream->handle),
                         "waiting for a semaphore");
}
