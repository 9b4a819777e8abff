#include "tools/hook/descriptor.h"

#include <limits.h>

static size_t tail_offset(const struct image_head *image) {
    return sizeof *image + (image->version == IMAGE_VERSION_2025 ? 2 * sizeof(void *) : 0);
}

size_t image_size(const struct image_head *image) {
    return tail_offset(image) + sizeof(struct image_tail);
}

const struct image_tail *image_tail(const struct image_head *image) {
    return (const void *)((const char *)image + tail_offset(image));
}

const struct image_head *list_image(const struct image_list *list, size_t index) {
    return (const void *)((const char *)list->images + index * image_size(list->images));
}

static bool is_range(const void *begin, const void *end, size_t item_size) {
    uintptr_t first = (uintptr_t)begin;
    uintptr_t last = (uintptr_t)end;
    return first == last || (first != 0 && first < last && (last - first) % item_size == 0);
}

static bool is_understood(const struct image_head *image) {
    const struct image_tail *tail = image_tail(image);
    if (image->kind != IMAGE_KIND_SYCL || !image->target ||
        !is_range(tail->code, tail->code_end, 1) ||
        !is_range(tail->sets, tail->sets_end, sizeof *tail->sets)) {
        return false;
    }
    for (const struct property_set *set = tail->sets; set != tail->sets_end; set++) {
        if (!set->name || !is_range(set->begin, set->end, sizeof *set->begin)) {
            return false;
        }
        SET_FOR_EACH(property, *set) {
            if (!property->name) {
                return false;
            }
        }
    }
    return true;
}

bool list_is_understood(const struct image_list *list) {
    if (!list || list->version != LIST_VERSION || list->count == 0 || !list->images) {
        return false;
    }
    uint16_t version = list_image(list, 0)->version;
    if (version != IMAGE_VERSION_2025 && version != IMAGE_VERSION_2026) {
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        const struct image_head *image = list_image(list, i);
        if (image->version != version || !is_understood(image)) {
            return false;
        }
    }
    return true;
}

bool image_is_spirv(const struct image_head *image) {
    return strcmp(image->target, "spir64") == 0 &&
           (image->format == FORMAT_UNSTATED || image->format == FORMAT_SPIRV ||
            image->format == FORMAT_COMPRESSED);
}

struct property_set image_find_set(const struct image_head *image, const char *name) {
    const struct image_tail *tail = image_tail(image);
    for (const struct property_set *set = tail->sets; set != tail->sets_end; set++) {
        if (strcmp(set->name, name) == 0) {
            return *set;
        }
    }
    return (struct property_set){.name = name};
}

const struct property *set_find(struct property_set set, const char *name) {
    SET_FOR_EACH(property, set) {
        if (strcmp(property->name, name) == 0) {
            return property;
        }
    }
    return NULL;
}

struct bytes property_bytes(const struct property *property) {
    if (!property || property->type != PROPERTY_BYTES || !property->value ||
        property->size < sizeof(uint64_t)) {
        return (struct bytes){0};
    }
    return (struct bytes){(const unsigned char *)property->value + sizeof(uint64_t),
                          property->size - sizeof(uint64_t)};
}

// The position is -1 for a kernel that never uses the memory.
bool kernel_takes_scratch(const struct image_head *image, const char *kernel) {
    const struct property *position =
        set_find(image_find_set(image, SET_SCRATCH_ARGUMENTS), kernel);
    return position && (uint32_t)position->size != UINT32_MAX;
}

// The value has a bit for each argument. libsycl puts scratch memory at a position that it has for
// the kernel's name and not for the image, so nothing can be put in before that.
bool kernel_gets_surplus(const struct image_head *image, const struct property *dropped) {
    struct bytes mask = property_bytes(dropped);
    if (mask.size == 0) {
        return false;
    }
    uint64_t count;
    memcpy(&count, dropped->value, sizeof count);
    uint64_t last = count - 1;
    return last / CHAR_BIT < mask.size && (mask.data[last / CHAR_BIT] >> last % CHAR_BIT & 1) &&
           !kernel_takes_scratch(image, dropped->name);
}
