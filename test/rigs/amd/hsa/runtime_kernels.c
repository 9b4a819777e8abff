// Each struct here is a kernel's parameter list, as the release's code object lays it out.
#include "test/rigs/amd/hsa/runtime_kernels.h"

#include "test/rigs/amd/hsa/image.h"
#include "util/numbers.h"

#define KERNEL_PREFIX "__amd_rocclr_"
#define ANY_COUNT 0

// OpenCL C's vectors of four.
#define WIDE_VECTOR(name) _Alignas(32) uint64_t name[4]
#define VECTOR(name) _Alignas(16) int32_t name[4]

static void copy(const void *arguments) {
    const struct {
        const char *from;
        char *to;
        uint64_t size;
    } *given = arguments;
    memmove(given->to, given->from, given->size);
}

static void copy_of_rocm_6_0(const void *arguments) {
    const struct {
        const char *from;
        char *to;
        uint64_t from_offset;
        uint64_t to_offset;
        uint64_t item_count; // One for each whole word, and one for the tail.
        uint32_t tail_bytes;
    } *given = arguments;
    memmove(given->to + given->to_offset, given->from + given->from_offset,
            (given->item_count - 1) * sizeof(uint32_t) + given->tail_bytes);
}

static void copy_rectangle(const void *arguments) {
    const struct {
        char *from;
        char *to;
        WIDE_VECTOR(source); // The row pitch, the slice pitch and the offset, in elements.
        WIDE_VECTOR(target);
        WIDE_VECTOR(size); // The fourth is an element's.
    } *given = arguments;
    size_t unit = given->size[3];
    box_copy_run(&(struct box_copy){
        {given->to + given->target[2] * unit, given->target[0] * unit, given->target[1] * unit},
        {given->from + given->source[2] * unit, given->source[0] * unit, given->source[1] * unit},
        given->size[0] * unit,
        given->size[1],
        given->size[2],
    });
}

static void repeat(char *to, size_t size, const void *pattern, size_t pattern_size) {
    memcpy(to, pattern, size_min(pattern_size, size));
    for (size_t done = pattern_size; done < size; done *= 2) {
        memcpy(to + done, to, size_min(done, size - done));
    }
}

static void fill(const void *arguments) {
    const struct {
        char *to;
        const void *pattern;
        uint32_t pattern_elements;
        uint32_t element_size;
        const char *end;
    } *given = arguments;
    repeat(given->to, (size_t)(given->end - given->to), given->pattern,
           (size_t)given->pattern_elements * given->element_size);
}

// The start of the two other fills' parameters.
struct typed_fill {
    char *to[4]; // One is set, for elements of 1, 2, 4 or 8 bytes.
    const void *pattern;
    uint32_t pattern_elements;
    uint64_t offset; // In elements, like all that follows.
};

static void fill_elements(const struct typed_fill *fill, size_t first, size_t count) {
    size_t shift = COUNT_OF(fill->to) - 1;
    while (shift > 0 && fill->to[shift] == NULL) {
        shift--;
    }
    repeat(fill->to[shift] + ((fill->offset + first) << shift), count << shift, fill->pattern,
           (size_t)fill->pattern_elements << shift);
}

static void fill_of_rocm_6_0(const void *arguments) {
    const struct {
        struct typed_fill fill;
        uint64_t pattern_count;
    } *given = arguments;
    fill_elements(&given->fill, 0, given->pattern_count * given->fill.pattern_elements);
}

static void fill_rows(const void *arguments) {
    const struct {
        struct typed_fill fill;
        uint64_t width;
        uint64_t height;
        uint64_t pitch;
    } *given = arguments;
    for (size_t y = 0; y < given->height; y++) {
        fill_elements(&given->fill, y * given->pitch, given->width);
    }
}

static void copy_pixels(struct box_side to, struct box_side from, const struct image *image,
                        const int32_t size[3]) {
    box_copy_run(&(struct box_copy){to, from, (size_t)size[0] * image->pixel_size, (size_t)size[1],
                                    (size_t)size[2]});
}

// The offset counts words, or pixels where those are smaller. The pitches count pixels.
static struct box_side locate_in_buffer(char *buffer, const struct image *image, uint64_t offset,
                                        const uint64_t pitches[2]) {
    size_t pixel_size = image->pixel_size;
    return (struct box_side){buffer + offset * size_min(pixel_size, sizeof(uint32_t)),
                             pitches[0] * pixel_size, pitches[1] * pixel_size};
}

static void copy_buffer_to_image(const void *arguments) {
    // NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is the kernel's.
    const struct {
        char *from;
        const struct image *to;
        WIDE_VECTOR(offset);
        VECTOR(origin);
        VECTOR(size);
        VECTOR(format);
        WIDE_VECTOR(pitches);
    } *given = arguments;
    copy_pixels(image_locate(given->to, given->origin, given->size),
                locate_in_buffer(given->from, given->to, given->offset[0], given->pitches),
                given->to, given->size);
}

static void copy_image_to_buffer(const void *arguments) {
    const struct {
        const struct image *from;
        char *to[3]; // The same buffer, as words, half words and bytes.
        VECTOR(origin);
        WIDE_VECTOR(offset);
        VECTOR(size);
        VECTOR(format);
        WIDE_VECTOR(pitches);
    } *given = arguments;
    copy_pixels(locate_in_buffer(given->to[0], given->from, given->offset[0], given->pitches),
                image_locate(given->from, given->origin, given->size), given->from, given->size);
}

static void copy_image(const void *arguments) {
    const struct {
        const struct image *from;
        const struct image *to;
        VECTOR(from_origin);
        VECTOR(to_origin);
        VECTOR(size);
    } *given = arguments;
    copy_pixels(image_locate(given->to, given->to_origin, given->size),
                image_locate(given->from, given->from_origin, given->size), given->to, given->size);
}

// What it prepares serves only kernels that run.
static void prepare_device(const void *arguments) {
    (void)arguments;
}

// ROCm 6.0's kernels have the later ones' names, and other parameters.
static const struct {
    const char *name;
    size_t parameter_count;
    void (*run)(const void *arguments);
} kernels[] = {
    {"copyBuffer", 6, copy_of_rocm_6_0},
    {"copyBuffer", ANY_COUNT, copy},
    {"copyBufferRect", ANY_COUNT, copy_rectangle},
    {"copyBufferRectAligned", ANY_COUNT, copy_rectangle},
    {"fillBufferAligned", 8, fill_of_rocm_6_0},
    {"fillBufferAligned", ANY_COUNT, fill},
    {"fillBufferAligned2D", ANY_COUNT, fill_rows},
    {"copyBufferToImage", ANY_COUNT, copy_buffer_to_image},
    {"copyImageToBuffer", ANY_COUNT, copy_image_to_buffer},
    {"copyImage", ANY_COUNT, copy_image},
    {"copyImage1DA", ANY_COUNT, copy_image},
    {"initHeap", ANY_COUNT, prepare_device},
    {"gwsInit", ANY_COUNT, prepare_device},
};

bool runtime_kernel_run(const struct symbol *kernel, const void *arguments) {
    if (strncmp(kernel->kernel_name, KERNEL_PREFIX, strlen(KERNEL_PREFIX)) != 0) {
        return false;
    }
    size_t count = kernel->parameter_sizes.count;
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        if (strcmp(kernel->kernel_name + strlen(KERNEL_PREFIX), kernels[i].name) == 0 &&
            (kernels[i].parameter_count == ANY_COUNT || kernels[i].parameter_count == count)) {
            kernels[i].run(arguments);
            return true;
        }
    }
    fault("HIP's kernel %s is not emulated", kernel->kernel_name);
}
