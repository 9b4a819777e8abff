// Imported memory. Level Zero has no object for it: each allocation or image is made from a
// descriptor of its own, which the driver keeps when it succeeds.
#include "adapters/level_zero/external.h"

#include "adapters/level_zero/image.h"
#include "adapters/level_zero/sharing.h"
#include "util/descriptor.h"

#include <stdlib.h>
#include <unistd.h>

struct backend_external_memory {
    struct external_request import; // With this object's own descriptor.
};

ur_result_t external_refuse(ur_result_t result, int descriptor, const char *expected) {
    if (result == UR_RESULT_ERROR_DEVICE_LOST || result == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
        result == UR_RESULT_ERROR_OUT_OF_RESOURCES) {
        return result;
    }
    return fail(UR_RESULT_ERROR_INVALID_VALUE,
                "file descriptor %d is not %s that the device can import: %s", descriptor, expected,
                error_last()->message);
}

static uint32_t flag_of(ur_exp_external_mem_type_t type) {
    return type == UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF ? ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF
                                                    : ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD;
}

bool backend_imports_memory(struct backend_device *device, ur_exp_external_mem_type_t type) {
    ze_device_external_memory_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES};
    return ze.DeviceGetExternalMemoryProperties(device->handle, &properties) == ZE_RESULT_SUCCESS &&
           (properties.memoryAllocationImportTypes & flag_of(type)) != 0;
}

// The driver would else first see the file when it is mapped, and the client has lost it by then.
static ur_result_t try_out(const struct external_request *import) {
    struct memory_block block = {UR_USM_TYPE_DEVICE, import->device, import->size, NULL};
    ur_result_t result = sharing_import_allocation(import->context, import->descriptor,
                                                   flag_of(import->type), &block);
    if (result != UR_RESULT_SUCCESS) {
        return external_refuse(result, import->descriptor, "memory");
    }
    ze.MemFree(import->context->handle, block.pointer);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_external_import(const struct external_request *request,
                                    struct backend_external_memory **memory) {
    TRY(context_open(request->context));
    TRY(try_out(request));
    struct backend_external_memory *made = malloc(sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    made->import = *request;
    ur_result_t result = descriptor_duplicate(request->descriptor, 0, &made->import.descriptor);
    if (result == UR_RESULT_SUCCESS) {
        *memory = made;
    } else {
        free(made);
    }
    return result;
}

void backend_external_release(struct backend_external_memory *memory) {
    close(memory->import.descriptor);
    free(memory);
}

ur_result_t backend_external_map(struct backend_external_memory *memory,
                                 struct memory_block *block) {
    const struct external_request *import = &memory->import;
    return sharing_import_block(import->context, import->descriptor, flag_of(import->type), block);
}

ur_result_t backend_external_image(struct backend_external_memory *memory,
                                   const struct image_shape *shape, struct backend_image **image) {
    const struct external_request *import = &memory->import;
    ze_external_memory_import_fd_t request;
    struct drivers_file duplicate;
    TRY(sharing_import_request(import->descriptor, flag_of(import->type), &request, &duplicate));
    ur_result_t result = image_create_in(import->context, import->device, shape, &request, image);
    if (result != UR_RESULT_SUCCESS) {
        drivers_file_close(duplicate);
    }
    return result;
}
