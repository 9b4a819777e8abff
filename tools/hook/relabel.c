#include "tools/hook/relabel.h"

#include <limits.h>
#include <stdio.h>

// Not the SPIR-V: an adapter that knows nothing of the link would leave out its constants.
static const unsigned char placeholder[] = "SPIR-V, which only Yoke's own adapters can find";

// What one copied image has of its own.
struct own_part {
    struct property metadata;
    struct sycl_image_link link;
    // libsycl refuses to link two images that have different values under one name.
    char name[2 * sizeof(uintptr_t) + sizeof SYCL_IMAGE_SUFFIX];
    struct property_set sets[];
};

static void *allocate(struct relabelled *copy, size_t size) {
    void *memory = ARRAY_RESERVE(&copy->allocations, 1) ? calloc(1, size_max(size, 1)) : NULL;
    if (memory) {
        ARRAY_PUSH(&copy->allocations, memory);
    }
    return memory;
}

bool image_is_relabelled(const struct image_head *image) {
    const struct image_tail *tail = image_tail(image);
    return image_is_spirv(image) && tail->entries != tail->entries_end;
}

static bool keep_last_arguments(struct relabelled *copy, const struct image_head *image,
                                struct property_set *set) {
    struct property *kept = allocate(copy, set_count(*set) * sizeof *kept);
    if (!kept) {
        return false;
    }
    struct property *next = kept;
    SET_FOR_EACH(dropped, *set) {
        *next = *dropped;
        if (kernel_gets_surplus(image, dropped)) {
            unsigned char *mask = allocate(copy, dropped->size);
            if (!mask) {
                return false;
            }
            uint64_t count;
            next->value = memcpy(mask, dropped->value, dropped->size);
            memcpy(&count, mask, sizeof count);
            mask[sizeof count + (count - 1) / CHAR_BIT] ^= 1U << (count - 1) % CHAR_BIT;
        }
        next++;
    }
    *set = (struct property_set){set->name, kept, next};
    return true;
}

// libsycl links no native code, so the hook resolves imports. It would link an image with virtual
// functions into the programs of every device.
static bool is_left_out(const struct property_set *set) {
    return strcmp(set->name, SET_IMPORTS) == 0 || strcmp(set->name, SET_METADATA) == 0 ||
           strcmp(set->name, SET_VIRTUAL_FUNCTIONS) == 0;
}

static bool relabel_image(struct relabelled *copy, const struct relabel_request *request,
                          const struct image_head *original, struct image_head *head) {
    const struct image_tail *from = image_tail(original);
    size_t set_bytes = (uintptr_t)from->sets_end - (uintptr_t)from->sets;
    struct own_part *own = allocate(copy, sizeof *own + set_bytes + sizeof *own->sets);
    if (!own) {
        return false;
    }
    snprintf(own->name, sizeof own->name, "%zx" SYCL_IMAGE_SUFFIX, (size_t)(uintptr_t)original);
    own->link = (struct sycl_image_link){(sizeof own->link - sizeof own->link.bits) * CHAR_BIT,
                                         request->read, original};
    own->metadata = (struct property){own->name, &own->link, PROPERTY_BYTES, sizeof own->link};

    bool has_constants = set_count(image_find_set(original, SET_CONSTANTS)) > 0;
    struct property_set *next = own->sets;
    *next++ = (struct property_set){SET_METADATA, &own->metadata, &own->metadata + 1};
    for (const struct property_set *set = from->sets; set != from->sets_end; set++) {
        if (is_left_out(set)) {
            continue;
        }
        *next = *set;
        if (has_constants && strcmp(set->name, SET_DROPPED_ARGUMENTS) == 0 &&
            !keep_last_arguments(copy, original, next)) {
            return false;
        }
        next++;
    }

    head->format = FORMAT_NATIVE;
    head->target = request->target;
    struct image_tail *tail = (struct image_tail *)image_tail(head);
    tail->code = placeholder;
    tail->code_end = placeholder + sizeof placeholder;
    tail->sets = own->sets;
    tail->sets_end = next;
    return true;
}

bool relabel(const struct image_list *original, const struct relabel_request *request,
             struct relabelled *copy) {
    size_t size = image_size(original->images);
    char *images = allocate(copy, original->count * size);
    copy->list = (struct image_list){.version = original->version, .images = images};
    bool is_whole = images != NULL;
    for (size_t i = 0; is_whole && i < original->count; i++) {
        const struct image_head *image = list_image(original, i);
        bool is_relabelled = image_is_relabelled(image);
        if (is_relabelled || request->replaces_original) {
            struct image_head *head = memcpy(images + copy->list.count++ * size, image, size);
            is_whole = !is_relabelled || relabel_image(copy, request, image, head);
        }
    }
    if (!is_whole) {
        relabelled_deinit(copy);
    }
    return is_whole;
}

// libsycl reads an image's target each time that it chooses one.
void relabelled_withdraw(struct relabelled *copy) {
    for (size_t i = 0; i < copy->list.count; i++) {
        struct image_head *image = (struct image_head *)list_image(&copy->list, i);
        if (image_tail(image)->code == placeholder) {
            image->target = "<unknown>";
        }
    }
}

void relabelled_deinit(struct relabelled *copy) {
    ARRAY_FOR_EACH(allocation, &copy->allocations) {
        free(*allocation);
    }
    ARRAY_DEINIT(&copy->allocations);
    *copy = (struct relabelled){0};
}
