// Images, as cl_mem objects.
#include "adapters/backend/images.h"
#include "adapters/opencl/call_chain.h"

#include <stdlib.h>

struct backend_image {
    cl_mem memory;
    ur_mem_type_t type;
};

static const cl_channel_order orders[] = {
    [UR_IMAGE_CHANNEL_ORDER_A] = CL_A,
    [UR_IMAGE_CHANNEL_ORDER_R] = CL_R,
    [UR_IMAGE_CHANNEL_ORDER_RG] = CL_RG,
    [UR_IMAGE_CHANNEL_ORDER_RA] = CL_RA,
    [UR_IMAGE_CHANNEL_ORDER_RGB] = CL_RGB,
    [UR_IMAGE_CHANNEL_ORDER_RGBA] = CL_RGBA,
    [UR_IMAGE_CHANNEL_ORDER_BGRA] = CL_BGRA,
    [UR_IMAGE_CHANNEL_ORDER_ARGB] = CL_ARGB,
    [UR_IMAGE_CHANNEL_ORDER_ABGR] = CL_ABGR,
    [UR_IMAGE_CHANNEL_ORDER_INTENSITY] = CL_INTENSITY,
    [UR_IMAGE_CHANNEL_ORDER_LUMINANCE] = CL_LUMINANCE,
    [UR_IMAGE_CHANNEL_ORDER_RX] = CL_Rx,
    [UR_IMAGE_CHANNEL_ORDER_RGX] = CL_RGx,
    [UR_IMAGE_CHANNEL_ORDER_RGBX] = CL_RGBx,
    [UR_IMAGE_CHANNEL_ORDER_SRGBA] = CL_sRGBA,
};

static const cl_mem_object_type types[] = {
    [UR_MEM_TYPE_IMAGE1D] = CL_MEM_OBJECT_IMAGE1D,
    [UR_MEM_TYPE_IMAGE1D_ARRAY] = CL_MEM_OBJECT_IMAGE1D_ARRAY,
    [UR_MEM_TYPE_IMAGE2D] = CL_MEM_OBJECT_IMAGE2D,
    [UR_MEM_TYPE_IMAGE2D_ARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
    [UR_MEM_TYPE_IMAGE3D] = CL_MEM_OBJECT_IMAGE3D,
};

// UR lists channel types, addressing modes and filters in OpenCL's order.
_Static_assert(CL_SNORM_INT8 + UR_IMAGE_CHANNEL_TYPE_FLOAT == CL_FLOAT, "channel types");

ur_result_t backend_image_limits(struct backend_device *device, struct image_limits *limits) {
    if (opencl_device_number(device, CL_DEVICE_IMAGE_SUPPORT)) {
        *limits = (struct image_limits){
            .has_images = true,
            // OpenCL 2 demands the format. OpenCL 3 tells only a context whether it has it.
            .has_srgb =
                device->version < 300 || opencl_device_has(device, "cl_khr_srgb_image_writes"),
            .spans_context = true,
            .max_2d = {opencl_device_number(device, CL_DEVICE_IMAGE2D_MAX_WIDTH),
                       opencl_device_number(device, CL_DEVICE_IMAGE2D_MAX_HEIGHT)},
            .max_3d = {opencl_device_number(device, CL_DEVICE_IMAGE3D_MAX_WIDTH),
                       opencl_device_number(device, CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                       opencl_device_number(device, CL_DEVICE_IMAGE3D_MAX_DEPTH)},
            .max_layers = opencl_device_number(device, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
            .max_buffer_pixels = opencl_device_number(device, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE),
            .read_arguments = (uint32_t)opencl_device_number(device, CL_DEVICE_MAX_READ_IMAGE_ARGS),
            .write_arguments =
                (uint32_t)opencl_device_number(device, CL_DEVICE_MAX_WRITE_IMAGE_ARGS),
            .read_write_arguments =
                (uint32_t)opencl_device_number(device, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS),
            .samplers = (uint32_t)opencl_device_number(device, CL_DEVICE_MAX_SAMPLERS),
        };
    }
    return UR_RESULT_SUCCESS;
}

// Takes over a reference to `memory` when it succeeds.
static ur_result_t wrap(cl_mem memory, const struct image_shape *shape,
                        struct backend_image **image) {
    *image = malloc(sizeof(**image));
    if (!*image) {
        return fail_out_of_memory();
    }
    **image = (struct backend_image){memory, shape->type};
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_image_create(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, struct backend_image **image) {
    TRY(opencl_context_open(context));
    const cl_image_format format = {orders[shape->format.channelOrder],
                                    CL_SNORM_INT8 + shape->format.channelType};
    cl_image_desc description = {.image_type = types[shape->type], .image_width = shape->extent[0]};
    if (shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY) {
        description.image_array_size = shape->extent[1];
    } else if (shape->type != UR_MEM_TYPE_IMAGE1D) {
        description.image_height = shape->extent[1];
        description.image_depth = shape->type == UR_MEM_TYPE_IMAGE3D ? shape->extent[2] : 0;
        description.image_array_size =
            shape->type == UR_MEM_TYPE_IMAGE2D_ARRAY ? shape->extent[2] : 0;
    }
    cl_mem_flags flags = shape->access == UR_MEM_FLAG_READ_ONLY    ? CL_MEM_READ_ONLY
                         : shape->access == UR_MEM_FLAG_WRITE_ONLY ? CL_MEM_WRITE_ONLY
                                                                   : CL_MEM_READ_WRITE;
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateImage(context->handle, flags, &format, &description, NULL, &status);
    // PoCL gives CL_INVALID_OPERATION when no device has the format.
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_OPERATION ||
        status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) {
        return fail_vendor(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT, status,
                           "%s has no images of channel order %d and channel type %d", device->name,
                           shape->format.channelOrder, shape->format.channelType);
    }
    TRY(opencl_check(status, "clCreateImage"));
    ur_result_t result = wrap(memory, shape, image);
    if (result != UR_RESULT_SUCCESS) {
        clReleaseMemObject(memory);
    }
    return result;
}

void backend_image_destroy(struct backend_image *image) {
    clReleaseMemObject(image->memory);
    free(image);
}

ur_native_handle_t backend_image_export(struct backend_image *image) {
    return (ur_native_handle_t)image->memory;
}

ur_result_t backend_image_import(struct backend_context *context, struct backend_device *device,
                                 const struct image_shape *shape, ur_native_handle_t native,
                                 bool is_owned, struct backend_image **image) {
    (void)device;
    cl_mem memory = (cl_mem)native;
    cl_context owner = NULL;
    size_t pixel_size = 0;
    TRY(CL(clGetMemObjectInfo, memory, CL_MEM_CONTEXT, sizeof(owner), &owner, NULL));
    TRY(CL(clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE, sizeof(pixel_size), &pixel_size, NULL));
    if (owner != context->handle) {
        return fail(UR_RESULT_ERROR_INVALID_CONTEXT, "the image is of another cl_context");
    }
    if (pixel_size != shape->pixel_size) {
        return fail(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                    "the image's pixels have %zu bytes, and the format's %zu", pixel_size,
                    shape->pixel_size);
    }
    TRY(wrap(memory, shape, image));
    if (!is_owned) {
        clRetainMemObject(memory);
    }
    return UR_RESULT_SUCCESS;
}

static size_t slice_pitch_for(const struct backend_image *image, const struct operand *memory) {
    if (image->type == UR_MEM_TYPE_IMAGE1D || image->type == UR_MEM_TYPE_IMAGE2D) {
        return 0;
    }
    return image->type == UR_MEM_TYPE_IMAGE1D_ARRAY ? memory->row_pitch : memory->slice_pitch;
}

static ur_result_t enqueue_copy(struct call_chain *chain, const struct image_copy *copy) {
    const struct image_operand *to = &copy->to;
    const struct image_operand *from = &copy->from;
    cl_int status;
    if (!to->image) {
        status = clEnqueueReadImage(chain->handle, from->image->memory, CL_FALSE, from->origin,
                                    copy->region, to->memory.row_pitch,
                                    slice_pitch_for(from->image, &to->memory), to->memory.pointer,
                                    CHAIN_LINK(chain));
    } else if (!from->image) {
        status = clEnqueueWriteImage(chain->handle, to->image->memory, CL_FALSE, to->origin,
                                     copy->region, from->memory.row_pitch,
                                     slice_pitch_for(to->image, &from->memory),
                                     from->memory.pointer, CHAIN_LINK(chain));
    } else {
        status = clEnqueueCopyImage(chain->handle, from->image->memory, to->image->memory,
                                    from->origin, to->origin, copy->region, CHAIN_LINK(chain));
    }
    return opencl_chain_advance(chain, status, "the image copy");
}

// NVIDIA takes only slices that are a whole number of rows apart, so others go one at a time.
ur_result_t opencl_copy_image(struct call_chain *chain, struct image_copy copy) {
    struct image_operand *image = copy.to.image ? &copy.to : &copy.from;
    struct image_operand *other = copy.to.image ? &copy.from : &copy.to;
    size_t slice_pitch = other->memory.slice_pitch;
    if (other->image || slice_pitch % other->memory.row_pitch == 0) {
        return enqueue_copy(chain, &copy);
    }
    size_t depth = copy.region[2];
    copy.region[2] = 1;
    other->memory.slice_pitch = other->memory.row_pitch * copy.region[1];
    for (size_t z = 0; z < depth; z++) {
        TRY(enqueue_copy(chain, &copy));
        image->origin[2]++;
        other->memory.pointer = (char *)other->memory.pointer + slice_pitch;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_image_argument(struct backend_image *image,
                                   const struct backend_function *function, uint64_t *value) {
    (void)function;
    *value = (uintptr_t)image->memory;
    return UR_RESULT_SUCCESS;
}
