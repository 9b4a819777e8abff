// Images and samplers, which are the OpenCL runtime's unless they are bindless.
#include "test/drivers/level_zero/image.h"

#include "test/drivers/level_zero/command_list.h"

#include <stdlib.h>
#include <string.h>

struct _ze_sampler_handle_t {
    struct object object;
};

static struct list objects = LIST_INITIALIZER(objects);

void object_add(struct object *object, ze_context_handle_t context, ze_device_handle_t device,
                void *opencl) {
    *object = (struct object){.context = context, .device = device, .opencl = opencl};
    context->children++;
    pthread_mutex_lock(&driver.lock);
    list_append(&objects, &object->link);
    pthread_mutex_unlock(&driver.lock);
}

static void destroy_object(struct object *object) {
    pthread_mutex_lock(&driver.lock);
    list_remove(&object->link);
    pthread_mutex_unlock(&driver.lock);
    object->context->children--;
    free(object);
}

void *opencl_object_at(const void *value) {
    void *found = NULL;
    pthread_mutex_lock(&driver.lock);
    LIST_FOR_EACH(link, &objects) {
        const struct object *object = CONTAINER_OF(link, struct object, link);
        found = memcmp(&object, value, sizeof(void *)) == 0 ? object->opencl : found;
    }
    pthread_mutex_unlock(&driver.lock);
    return found;
}

ze_result_t driver_DeviceGetImageProperties(ze_device_handle_t device,
                                            ze_device_image_properties_t *properties) {
    (void)device;
    TYPED(properties, DEVICE_IMAGE_PROPERTIES);
    *properties = (ze_device_image_properties_t){.stype = properties->stype,
                                                 .pNext = properties->pNext,
                                                 .maxImageDims1D = 16384,
                                                 .maxImageDims2D = 16384,
                                                 .maxImageDims3D = 2048,
                                                 .maxImageBufferSize = 1 << 20,
                                                 .maxImageArraySlices = 2048,
                                                 .maxSamplers = 16,
                                                 .maxReadImageArgs = 128,
                                                 .maxWriteImageArgs = 128};
    for (ze_device_pitched_alloc_exp_properties_t *next = properties->pNext; next != NULL;
         next = next->pNext) {
        if (next->stype == ZE_STRUCTURE_TYPE_PITCHED_ALLOC_DEVICE_EXP_PROPERTIES) {
            next->maxImageLinearWidth = properties->maxImageDims2D;
            next->maxImageLinearHeight = properties->maxImageDims2D;
        } else if (!level_zero_counters.lacks_pitch_limits) {
            TYPED(next, PITCHED_ALLOC_2DIMAGE_LINEAR_PITCH_EXP_INFO);
            ze_pitched_alloc_2dimage_linear_pitch_exp_info_t *pitches = (void *)next;
            pitches->pitchAlign = PITCH_ALIGNMENT;
            pitches->maxSupportedPitch = LARGEST_PITCH;
        }
    }
    return ZE_RESULT_SUCCESS;
}

// Four channels, in the two orders that OpenCL always has. Leaves the type 0 for any other format.
static cl_image_format opencl_format(const ze_image_format_t *format) {
    static const cl_channel_type types[][ZE_IMAGE_FORMAT_TYPE_FLOAT + 1] = {
        [ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8] = {CL_UNSIGNED_INT8, CL_SIGNED_INT8, CL_UNORM_INT8,
                                            CL_SNORM_INT8},
        [ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16] = {CL_UNSIGNED_INT16, CL_SIGNED_INT16, CL_UNORM_INT16,
                                                CL_SNORM_INT16, CL_HALF_FLOAT},
        [ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32] = {CL_UNSIGNED_INT32, CL_SIGNED_INT32, 0, 0, CL_FLOAT},
    };
    bool is_rgba = format->x == ZE_IMAGE_FORMAT_SWIZZLE_R && format->z == ZE_IMAGE_FORMAT_SWIZZLE_B;
    bool is_bgra = format->x == ZE_IMAGE_FORMAT_SWIZZLE_B && format->z == ZE_IMAGE_FORMAT_SWIZZLE_R;
    bool is_known = (is_rgba || is_bgra) && format->y == ZE_IMAGE_FORMAT_SWIZZLE_G &&
                    format->w == ZE_IMAGE_FORMAT_SWIZZLE_A && format->layout < COUNT_OF(types);
    return (cl_image_format){is_rgba ? CL_RGBA : CL_BGRA,
                             is_known ? types[format->layout][format->type] : 0};
}

ze_image_handle_t image_allocate(const ze_image_desc_t *description) {
    ze_image_handle_t image = allocate(sizeof *image);
    image->type = description->type;
    image->extent[0] = description->width;
    image->extent[1] =
        image->type == ZE_IMAGE_TYPE_1DARRAY ? description->arraylevels : description->height;
    image->extent[2] =
        image->type == ZE_IMAGE_TYPE_2DARRAY ? description->arraylevels : description->depth;
    return image;
}

ze_result_t driver_ImageCreate(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_image_desc_t *description, ze_image_handle_t *made) {
    static const cl_mem_object_type types[] = {
        [ZE_IMAGE_TYPE_1D] = CL_MEM_OBJECT_IMAGE1D,
        [ZE_IMAGE_TYPE_1DARRAY] = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        [ZE_IMAGE_TYPE_2D] = CL_MEM_OBJECT_IMAGE2D,
        [ZE_IMAGE_TYPE_2DARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
        [ZE_IMAGE_TYPE_3D] = CL_MEM_OBJECT_IMAGE3D};
    TYPED(description, IMAGE_DESC);
    RULE(description->type < COUNT_OF(types), INVALID_ENUMERATION);
    if (description->pNext != NULL) {
        return bindless_create(context, device, description, NULL, made);
    }
    const cl_image_format format = opencl_format(&description->format);
    const cl_image_desc shape = {.image_type = types[description->type],
                                 .image_width = description->width,
                                 .image_height = description->height,
                                 .image_depth = description->depth,
                                 .image_array_size = description->arraylevels};
    cl_mem_flags access =
        description->flags & ZE_IMAGE_FLAG_KERNEL_WRITE ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_mem opencl = clCreateImage(driver.context, access, &format, &shape, NULL, NULL);
    if (opencl == NULL) {
        return ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
    }
    ze_image_handle_t image = image_allocate(description);
    clGetImageInfo(opencl, CL_IMAGE_ELEMENT_SIZE, sizeof image->pixel_size, &image->pixel_size,
                   NULL);
    object_add(&image->object, context, device, opencl);
    *made = image;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_ImageDestroy(ze_image_handle_t image) {
    RULE(image->copies == 0 && image->bindless.views == 0, HANDLE_OBJECT_IN_USE);
    if (image->object.opencl != NULL) {
        clReleaseMemObject(image->object.opencl);
    }
    bindless_deinit(&image->bindless);
    destroy_object(&image->object);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_SamplerCreate(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_sampler_desc_t *description, ze_sampler_handle_t *made) {
    static const cl_addressing_mode modes[] = {
        [ZE_SAMPLER_ADDRESS_MODE_NONE] = CL_ADDRESS_NONE,
        [ZE_SAMPLER_ADDRESS_MODE_REPEAT] = CL_ADDRESS_REPEAT,
        [ZE_SAMPLER_ADDRESS_MODE_CLAMP] = CL_ADDRESS_CLAMP_TO_EDGE,
        [ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER] = CL_ADDRESS_CLAMP,
        [ZE_SAMPLER_ADDRESS_MODE_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT};
    TYPED(description, SAMPLER_DESC);
    RULE(description->addressMode < COUNT_OF(modes), INVALID_ENUMERATION);
    const cl_sampler_properties properties[] = {
        CL_SAMPLER_NORMALIZED_COORDS,
        description->isNormalized,
        CL_SAMPLER_ADDRESSING_MODE,
        modes[description->addressMode],
        CL_SAMPLER_FILTER_MODE,
        description->filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR ? CL_FILTER_LINEAR
                                                                 : CL_FILTER_NEAREST,
        0};
    cl_sampler opencl = clCreateSamplerWithProperties(driver.context, properties, NULL);
    if (opencl == NULL) {
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    }
    *made = allocate(sizeof **made);
    object_add(&(*made)->object, context, device, opencl);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_SamplerDestroy(ze_sampler_handle_t sampler) {
    clReleaseSampler(sampler->object.opencl);
    destroy_object(&sampler->object);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_window(ze_command_list_handle_t list, ze_image_handle_t image,
                              const ze_image_region_t *window, struct operation *copy,
                              struct region *side) {
    RULE(root_of(image->object.device) == root_of(list->device), INVALID_ARGUMENT);
    *side = (struct region){.image = image,
                            .origin = {window->originX, window->originY, window->originZ}};
    const size_t sizes[] = {window->width, window->height, window->depth};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        RULE(sizes[i] > 0 && range_fits(side->origin[i], sizes[i], size_max(1, image->extent[i])),
             INVALID_ARGUMENT);
    }
    copy->kind = OPERATION_IMAGE_COPY;
    copy->width = window->width * image->pixel_size;
    copy->height = window->height;
    copy->depth = window->depth;
    return ZE_RESULT_SUCCESS;
}

static void count_uses(const struct operation *copy, int change) {
    if (copy->to.image != NULL) {
        copy->to.image->copies += change;
    }
    if (copy->from.image != NULL) {
        copy->from.image->copies += change;
    }
}

static ze_result_t append(ze_command_list_handle_t list, ze_image_handle_t image,
                          const struct operation *copy, ze_event_handle_t signal,
                          uint32_t wait_count, ze_event_handle_t *waits) {
    // For an array of rows, Intel's driver steps by the row pitch and sizes the memory by the
    // other.
    const struct region *memory = copy->to.image == NULL ? &copy->to : &copy->from;
    RULE(image->type != ZE_IMAGE_TYPE_1DARRAY || memory->slice_pitch == memory->row_pitch,
         INVALID_ARGUMENT);
    count_uses(copy, 1);
    ze_result_t result = command_list_append(list, copy, signal, wait_count, waits);
    count_uses(copy, result == ZE_RESULT_SUCCESS ? 0 : -1);
    return result;
}

ze_result_t driver_CommandListAppendImageCopyFromMemoryExt(
    ze_command_list_handle_t list, ze_image_handle_t to, const void *from,
    const ze_image_region_t *window, uint32_t row_pitch, uint32_t slice_pitch,
    ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits) {
    struct operation copy = {
        .from = {.start = (char *)from, .row_pitch = row_pitch, .slice_pitch = slice_pitch}};
    ze_result_t result = set_window(list, to, window, &copy, &copy.to);
    return result == ZE_RESULT_SUCCESS ? append(list, to, &copy, signal, wait_count, waits)
                                       : result;
}

ze_result_t driver_CommandListAppendImageCopyToMemoryExt(
    ze_command_list_handle_t list, void *to, ze_image_handle_t from,
    const ze_image_region_t *window, uint32_t row_pitch, uint32_t slice_pitch,
    ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits) {
    struct operation copy = {
        .to = {.start = to, .row_pitch = row_pitch, .slice_pitch = slice_pitch}};
    ze_result_t result = set_window(list, from, window, &copy, &copy.from);
    return result == ZE_RESULT_SUCCESS ? append(list, from, &copy, signal, wait_count, waits)
                                       : result;
}

ze_result_t driver_CommandListAppendImageCopyRegion(ze_command_list_handle_t list,
                                                    ze_image_handle_t to, ze_image_handle_t from,
                                                    const ze_image_region_t *to_window,
                                                    const ze_image_region_t *from_window,
                                                    ze_event_handle_t signal, uint32_t wait_count,
                                                    ze_event_handle_t *waits) {
    RULE(to_window->width == from_window->width && to_window->height == from_window->height &&
             to_window->depth == from_window->depth,
         INVALID_ARGUMENT);
    struct operation copy = {0};
    ze_result_t result = set_window(list, to, to_window, &copy, &copy.to);
    if (result == ZE_RESULT_SUCCESS) {
        result = set_window(list, from, from_window, &copy, &copy.from);
    }
    return result == ZE_RESULT_SUCCESS ? append(list, to, &copy, signal, wait_count, waits)
                                       : result;
}

static cl_mem opencl_image(const struct region *side) {
    return side->image != NULL ? side->image->object.opencl : NULL;
}

// Null for an image of OpenCL's.
static char *bytes_of_row(const struct region *side, size_t y, size_t z) {
    const struct _ze_image_handle_t *image = side->image;
    if (image == NULL) {
        return (char *)host_address(side->start) + z * side->slice_pitch + y * side->row_pitch;
    }
    size_t row = (side->origin[2] + z) * image->extent[1] + side->origin[1] + y;
    return image->bindless.pixels == NULL
               ? NULL
               : image->bindless.pixels + row * image->bindless.row_pitch +
                     side->origin[0] * image->pixel_size;
}

// A row at a time, because OpenCL has rules of its own for pitches.
static cl_int copy_row(const struct operation *copy, size_t y, size_t z, cl_command_queue queue) {
    const struct region *to = &copy->to;
    const struct region *from = &copy->from;
    const size_t to_origin[] = {to->origin[0], to->origin[1] + y, to->origin[2] + z};
    const size_t from_origin[] = {from->origin[0], from->origin[1] + y, from->origin[2] + z};
    const size_t row[] = {copy->width / (to->image != NULL ? to : from)->image->pixel_size, 1, 1};
    char *to_bytes = bytes_of_row(to, y, z);
    const char *from_bytes = bytes_of_row(from, y, z);
    if (to_bytes != NULL && from_bytes != NULL) {
        memmove(to_bytes, from_bytes, copy->width);
        return CL_SUCCESS;
    }
    if (to_bytes != NULL) {
        return clEnqueueReadImage(queue, opencl_image(from), CL_FALSE, from_origin, row, 0, 0,
                                  to_bytes, 0, NULL, NULL);
    }
    return from_bytes != NULL ? clEnqueueWriteImage(queue, opencl_image(to), CL_FALSE, to_origin,
                                                    row, 0, 0, from_bytes, 0, NULL, NULL)
                              : clEnqueueCopyImage(queue, opencl_image(from), opencl_image(to),
                                                   from_origin, to_origin, row, 0, NULL, NULL);
}

ze_result_t image_copy_run(const struct operation *copy, cl_command_queue queue) {
    cl_int error = CL_SUCCESS;
    for (size_t row = 0; row < copy->height * copy->depth && error == CL_SUCCESS; row++) {
        error = copy_row(copy, row % copy->height, row / copy->height, queue);
    }
    clFinish(queue);
    count_uses(copy, -1);
    RULE(error == CL_SUCCESS, DEVICE_LOST);
    return ZE_RESULT_SUCCESS;
}
