#include "layers/tracing/work.h"

#include "layers/tracing/kernels.h"
#include "layers/tracing/print_tables.h"
#include "util/image_format.h"
#include "util/numbers.h"

#include <string.h>

#define LAUNCH_ARGUMENTS(call, function)                                                           \
    ARGUMENT(call, function, hKernel), ARGUMENT(call, function, workDim),                          \
        ARGUMENT(call, function, pGlobalWorkSize), ARGUMENT(call, function, pLocalWorkSize)

#define BINDLESS_ARGUMENTS(call, function)                                                         \
    ARGUMENT(call, function, pSrc), ARGUMENT(call, function, pDst),                                \
        ARGUMENT(call, function, imageCopyFlags), ARGUMENT(call, function, pCopyRegion)

static struct work launch_of(ur_kernel_handle_t kernel, uint32_t dimensions,
                             const size_t *global_size, const size_t *group_size) {
    const char *name = kernels_name(kernel);
    struct work work = {.kernel = name ? name : "\"(unknown kernel)\""};
    // Sizes that the adapter will refuse are not read.
    for (; global_size && dimensions <= 3 && work.dimensions < dimensions; work.dimensions++) {
        uint32_t i = work.dimensions;
        work.global_size[i] = global_size[i];
        work.group_size[i] = group_size ? group_size[i] : 0;
    }
    return work;
}

static struct work transfer(enum memory_kind source, enum memory_kind destination, uint64_t bytes) {
    return (struct work){.source = source, .destination = destination, .bytes = bytes};
}

static struct work reading(const void *destination, uint64_t bytes) {
    return transfer(MEMORY_DEVICE, allocations_kind_of(destination), bytes);
}

static struct work writing(const void *source, uint64_t bytes) {
    return transfer(allocations_kind_of(source), MEMORY_DEVICE, bytes);
}

static uint64_t volume(ur_rect_region_t region) {
    return region.width * region.height * region.depth;
}

static uint64_t image_bytes(ur_mem_handle_t image, ur_rect_region_t region) {
    size_t element_size = 0;
    tracing.next->Mem.pfnImageGetInfo(image, UR_IMAGE_INFO_ELEMENT_SIZE, sizeof element_size,
                                      &element_size, NULL);
    return element_size * volume(region);
}

// `unit` is what the region counts in x.
static struct work bindless_copy_of(const void *from, const void *to,
                                    ur_exp_image_copy_flags_t direction,
                                    const ur_exp_image_copy_region_t *region, size_t unit) {
    ur_exp_image_copy_flags_t within = UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE;
    ur_rect_region_t size = region ? region->copyExtent : (ur_rect_region_t){0};
    return transfer(
        direction & (within | UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST) ? MEMORY_DEVICE
                                                                     : allocations_kind_of(from),
        direction & (within | UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE) ? MEMORY_DEVICE
                                                                     : allocations_kind_of(to),
        unit * size.width * size_max(size.height, 1) * size_max(size.depth, 1));
}

struct work work_of_launch(const struct call *call) {
    switch ((unsigned)call->function) {
    case UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH:
        return launch_of(LAUNCH_ARGUMENTS(call, enqueue_kernel_launch));
    case UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_2026:
        return launch_of(LAUNCH_ARGUMENTS(call, enqueue_kernel_launch_2026));
    case UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP:
        return launch_of(LAUNCH_ARGUMENTS(call, enqueue_kernel_launch_with_args_exp));
    default:
        return (struct work){0};
    }
}

static struct work describe(const struct call *call) {
    switch ((unsigned)call->function) {
    case UR_FUNCTION_ENQUEUE_USM_MEMCPY:
        return transfer(allocations_kind_of(ARGUMENT(call, enqueue_usm_memcpy, pSrc)),
                        allocations_kind_of(ARGUMENT(call, enqueue_usm_memcpy, pDst)),
                        ARGUMENT(call, enqueue_usm_memcpy, size));
    case UR_FUNCTION_ENQUEUE_USM_MEMCPY_2D:
        return transfer(allocations_kind_of(ARGUMENT(call, enqueue_usm_memcpy_2d, pSrc)),
                        allocations_kind_of(ARGUMENT(call, enqueue_usm_memcpy_2d, pDst)),
                        ARGUMENT(call, enqueue_usm_memcpy_2d, width) *
                            ARGUMENT(call, enqueue_usm_memcpy_2d, height));
    case UR_FUNCTION_ENQUEUE_USM_FILL:
        return transfer(MEMORY_NONE, allocations_kind_of(ARGUMENT(call, enqueue_usm_fill, pMem)),
                        ARGUMENT(call, enqueue_usm_fill, size));
    case UR_FUNCTION_ENQUEUE_USM_FILL_2D:
        return transfer(MEMORY_NONE, allocations_kind_of(ARGUMENT(call, enqueue_usm_fill_2d, pMem)),
                        ARGUMENT(call, enqueue_usm_fill_2d, width) *
                            ARGUMENT(call, enqueue_usm_fill_2d, height));
    case UR_FUNCTION_ENQUEUE_MEM_BUFFER_FILL:
        return transfer(MEMORY_NONE, MEMORY_DEVICE, ARGUMENT(call, enqueue_mem_buffer_fill, size));
    case UR_FUNCTION_ENQUEUE_MEM_BUFFER_READ:
        return reading(ARGUMENT(call, enqueue_mem_buffer_read, pDst),
                       ARGUMENT(call, enqueue_mem_buffer_read, size));
    case UR_FUNCTION_ENQUEUE_MEM_BUFFER_WRITE:
        return writing(ARGUMENT(call, enqueue_mem_buffer_write, pSrc),
                       ARGUMENT(call, enqueue_mem_buffer_write, size));
    case UR_FUNCTION_ENQUEUE_MEM_BUFFER_COPY:
        return transfer(MEMORY_DEVICE, MEMORY_DEVICE,
                        ARGUMENT(call, enqueue_mem_buffer_copy, size));
    case UR_FUNCTION_ENQUEUE_MEM_BUFFER_READ_RECT:
        return reading(ARGUMENT(call, enqueue_mem_buffer_read_rect, pDst),
                       volume(ARGUMENT(call, enqueue_mem_buffer_read_rect, region)));
    case UR_FUNCTION_ENQUEUE_MEM_BUFFER_WRITE_RECT:
        return writing(ARGUMENT(call, enqueue_mem_buffer_write_rect, pSrc),
                       volume(ARGUMENT(call, enqueue_mem_buffer_write_rect, region)));
    case UR_FUNCTION_ENQUEUE_MEM_BUFFER_COPY_RECT:
        return transfer(MEMORY_DEVICE, MEMORY_DEVICE,
                        volume(ARGUMENT(call, enqueue_mem_buffer_copy_rect, region)));
    case UR_FUNCTION_ENQUEUE_MEM_IMAGE_READ:
        return reading(ARGUMENT(call, enqueue_mem_image_read, pDst),
                       image_bytes(ARGUMENT(call, enqueue_mem_image_read, hImage),
                                   ARGUMENT(call, enqueue_mem_image_read, region)));
    case UR_FUNCTION_ENQUEUE_MEM_IMAGE_WRITE:
        return writing(ARGUMENT(call, enqueue_mem_image_write, pSrc),
                       image_bytes(ARGUMENT(call, enqueue_mem_image_write, hImage),
                                   ARGUMENT(call, enqueue_mem_image_write, region)));
    case UR_FUNCTION_ENQUEUE_MEM_IMAGE_COPY:
        return transfer(MEMORY_DEVICE, MEMORY_DEVICE,
                        image_bytes(ARGUMENT(call, enqueue_mem_image_copy, hImageSrc),
                                    ARGUMENT(call, enqueue_mem_image_copy, region)));
    case UR_FUNCTION_BINDLESS_IMAGES_IMAGE_COPY_EXP: {
        const ur_image_format_t *format =
            ARGUMENT(call, bindless_images_image_copy_exp, pSrcImageFormat);
        return bindless_copy_of(BINDLESS_ARGUMENTS(call, bindless_images_image_copy_exp),
                                format ? image_pixel_size(format) : 0);
    }
    case UR_FUNCTION_BINDLESS_IMAGES_IMAGE_COPY_EXP_2026:
        return bindless_copy_of(BINDLESS_ARGUMENTS(call, bindless_images_image_copy_exp_2026), 1);
    case UR_FUNCTION_ENQUEUE_DEVICE_GLOBAL_VARIABLE_READ:
        return reading(ARGUMENT(call, enqueue_device_global_variable_read, pDst),
                       ARGUMENT(call, enqueue_device_global_variable_read, count));
    case UR_FUNCTION_ENQUEUE_DEVICE_GLOBAL_VARIABLE_WRITE:
        return writing(ARGUMENT(call, enqueue_device_global_variable_write, pSrc),
                       ARGUMENT(call, enqueue_device_global_variable_write, count));
    default:
        return work_of_launch(call);
    }
}

struct work work_of(const struct call *call) {
    struct work work = describe(call);
    work.function = work.kernel ? UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH
                                : (ur_function_t)print_functions[call->function].exported_id;
    return work;
}

void work_add_name(struct text *text, const struct work *work) {
    if (work->kernel) {
        text_append(text, work->kernel + 1, strlen(work->kernel) - 2);
    } else if (work->source != MEMORY_NONE) {
        text_format(text, "copy %s to %s", memory_kind_name(work->source),
                    memory_kind_name(work->destination));
    } else if (work->destination != MEMORY_NONE) {
        text_format(text, "fill %s", memory_kind_name(work->destination));
    } else {
        // Without "urEnqueue", to tell the command from the call that enqueued it.
        static const char prefix[] = "urEnqueue";
        const char *name = print_function_name(work->function);
        text_add(text, name + (strncmp(name, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 2));
    }
}

void work_add_size(struct text *text, const struct work *work, const size_t size[3]) {
    if (size == work->group_size && size[0] == 0) {
        text_add(text, "auto");
        return;
    }
    for (uint32_t i = 0; i < work->dimensions; i++) {
        text_format(text, "%s%zu", i > 0 ? "x" : "", size[i]);
    }
}
