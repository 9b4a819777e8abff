// Bindless images and their views.
#include "test/drivers/level_zero/image.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define OWN_PITCH_STEP 128
#define SLOT_BYTES 320

// What an image's description has in its chain.
struct extensions {
    uint32_t flags;
    bool has_sampler;
    void *usm;
    size_t pitch;
    const ze_external_memory_import_fd_t *import;
};

static ze_result_t read_extensions(const ze_image_desc_t *description, struct extensions *found) {
    for (const ze_image_bindless_exp_desc_t *next = description->pNext; next != NULL;
         next = next->pNext) {
        if (next->stype == ZE_STRUCTURE_TYPE_BINDLESS_IMAGE_EXP_DESC) {
            found->flags = next->flags;
        } else if (next->stype == ZE_STRUCTURE_TYPE_SAMPLER_DESC) {
            found->has_sampler = true;
        } else if (next->stype == ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD) {
            found->import = (const ze_external_memory_import_fd_t *)next;
        } else if (next->stype == ZE_STRUCTURE_TYPE_PITCHED_IMAGE_EXP_DESC) {
            found->usm = ((const ze_image_pitched_exp_desc_t *)next)->ptr;
        } else if (next->stype == ZE_STRUCTURE_TYPE_CUSTOM_PITCH_EXP_DESC &&
                   !level_zero_counters.lacks_custom_pitches) {
            found->pitch = ((const ze_custom_pitch_exp_desc_t *)next)->rowPitch;
        } else {
            return ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
        }
    }
    RULE(!driver.is_old && (found->flags & ZE_IMAGE_BINDLESS_EXP_FLAG_BINDLESS), INVALID_ARGUMENT);
    RULE(found->has_sampler == !!(found->flags & ZE_IMAGE_BINDLESS_EXP_FLAG_SAMPLED_IMAGE),
         INVALID_ARGUMENT);
    RULE(found->pitch % PITCH_ALIGNMENT == 0 && found->pitch <= LARGEST_PITCH, INVALID_ARGUMENT);
    return ZE_RESULT_SUCCESS;
}

// 0 for a layout that the driver lacks.
static size_t pixel_size_of(uint32_t layout) {
    static const size_t sizes[] = {
        [ZE_IMAGE_FORMAT_LAYOUT_8] = 1,
        [ZE_IMAGE_FORMAT_LAYOUT_8_8] = 2,
        [ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8] = 4,
        [ZE_IMAGE_FORMAT_LAYOUT_16] = 2,
        [ZE_IMAGE_FORMAT_LAYOUT_16_16] = 4,
        [ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16] = 8,
        [ZE_IMAGE_FORMAT_LAYOUT_32] = 4,
        [ZE_IMAGE_FORMAT_LAYOUT_32_32] = 8,
        [ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32] = 16,
        [ZE_IMAGE_FORMAT_LAYOUT_8_8_8] = 3,
        [ZE_IMAGE_FORMAT_LAYOUT_16_16_16] = 6,
        [ZE_IMAGE_FORMAT_LAYOUT_10_10_10_2] = 4,
        [ZE_IMAGE_FORMAT_LAYOUT_5_6_5] = 2,
        [ZE_IMAGE_FORMAT_LAYOUT_5_5_5_1] = 2,
    };
    return layout < COUNT_OF(sizes) ? sizes[layout] : 0;
}

static size_t own_pitch(size_t row_bytes) {
    return divide_up(row_bytes, OWN_PITCH_STEP) * OWN_PITCH_STEP;
}

ze_result_t driver_MemGetPitchFor2dImage(ze_context_handle_t context, ze_device_handle_t device,
                                         size_t width, size_t height, unsigned pixel_size,
                                         size_t *pitch) {
    (void)context, (void)device;
    RULE(width > 0 && height > 0 && pixel_size > 0 && pixel_size <= 16, INVALID_ARGUMENT);
    *pitch = own_pitch(width * pixel_size);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t place_in_usm(ze_image_handle_t image, ze_device_handle_t device,
                                const struct extensions *extensions) {
    size_t row = image->extent[0] * image->pixel_size;
    size_t pitch = extensions->pitch != 0 ? extensions->pitch : own_pitch(row);
    pthread_mutex_lock(&driver.lock);
    bool is_in_usm =
        (memory_is_allocated(extensions->usm) || memory_is_mapped(extensions->usm)) &&
        memory_is_reachable(device, extensions->usm, (image->extent[1] - 1) * pitch + row);
    pthread_mutex_unlock(&driver.lock);
    RULE(is_in_usm && pitch >= row && image->extent[2] == 1, INVALID_ARGUMENT);
    image->bindless.pixels = host_address(extensions->usm);
    image->bindless.row_pitch = pitch;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t place_in_source(ze_image_handle_t image, ze_device_handle_t device,
                                   ze_image_handle_t source) {
    RULE(source->bindless.pixels != NULL && source->object.device == device, INVALID_ARGUMENT);
    RULE(image->type == source->type && image->pixel_size == source->pixel_size, INVALID_ARGUMENT);
    for (size_t i = 0; i < COUNT_OF(image->extent); i++) {
        RULE(image->extent[i] == source->extent[i], INVALID_ARGUMENT);
    }
    image->bindless.pixels = source->bindless.pixels;
    image->bindless.row_pitch = source->bindless.row_pitch;
    image->bindless.source = source;
    source->bindless.views++;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t place(ze_image_handle_t image, ze_device_handle_t device,
                         const struct extensions *extensions, ze_image_handle_t source) {
    RULE(image->pixel_size > 0, UNSUPPORTED_IMAGE_FORMAT);
    RULE(source == NULL || extensions->usm == NULL, INVALID_ARGUMENT);
    if (source != NULL) {
        return place_in_source(image, device, source);
    }
    if (extensions->usm != NULL) {
        return place_in_usm(image, device, extensions);
    }
    struct bindless *own = &image->bindless;
    own->row_pitch = image->extent[0] * image->pixel_size;
    size_t size = own->row_pitch * image->extent[1] * image->extent[2];
    if (extensions->import != NULL) {
        own->file = extensions->import->fd;
        RULE(lseek(own->file, 0, SEEK_END) >= (off_t)size, INVALID_ARGUMENT);
        own->pixels = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, own->file, 0);
        own->mapped_size = size;
        return own->pixels != MAP_FAILED ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
    }
    own->pixels = allocate(size);
    own->owns_pixels = true;
    return ZE_RESULT_SUCCESS;
}

ze_result_t bindless_create(ze_context_handle_t context, ze_device_handle_t device,
                            const ze_image_desc_t *description, ze_image_handle_t source,
                            ze_image_handle_t *made) {
    static _Atomic uint64_t slots;
    struct extensions extensions = {0};
    ze_result_t result = read_extensions(description, &extensions);
    if (result != ZE_RESULT_SUCCESS) {
        return result;
    }
    ze_image_handle_t image = image_allocate(description);
    image->pixel_size = pixel_size_of(description->format.layout);
    result = place(image, device, &extensions, source);
    if (result != ZE_RESULT_SUCCESS) {
        free(image);
        return result;
    }
    image->bindless.offset = ++slots * SLOT_BYTES;
    object_add(&image->object, context, device, NULL);
    *made = image;
    return ZE_RESULT_SUCCESS;
}

void bindless_deinit(struct bindless *bindless) {
    if (bindless->source != NULL) {
        bindless->source->bindless.views--;
    }
    if (bindless->mapped_size > 0) {
        munmap(bindless->pixels, bindless->mapped_size);
        close(bindless->file);
    }
    if (bindless->owns_pixels) {
        free(bindless->pixels);
    }
}

ze_result_t driver_ImageViewCreateExt(ze_context_handle_t context, ze_device_handle_t device,
                                      const ze_image_desc_t *description, ze_image_handle_t source,
                                      ze_image_handle_t *made) {
    TYPED(description, IMAGE_DESC);
    return bindless_create(context, device, description, source, made);
}

ze_result_t driver_ContextMakeImageResident(ze_context_handle_t context, ze_device_handle_t device,
                                            ze_image_handle_t image) {
    RULE(image->object.context == context && root_of(image->object.device) == root_of(device),
         INVALID_ARGUMENT);
    if (level_zero_counters.refuses_resident_images) {
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    image->bindless.is_resident = true;
    return ZE_RESULT_SUCCESS;
}

// A real driver would give the offset, and the kernel that used it would fault.
ze_result_t driver_ImageGetDeviceOffsetExp(ze_image_handle_t image, uint64_t *offset) {
    RULE(image->bindless.pixels != NULL && image->bindless.is_resident, NOT_AVAILABLE);
    *offset = image->bindless.offset;
    return ZE_RESULT_SUCCESS;
}
