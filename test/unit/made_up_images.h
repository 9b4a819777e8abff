// Lists of images as DPC++ lays them out, and a libsycl that only remembers them.
#ifndef YOKE_TEST_UNIT_MADE_UP_IMAGES_H
#define YOKE_TEST_UNIT_MADE_UP_IMAGES_H

#include "tools/hook/registry.h"
#include "util/sycl_image.h"

enum {
    MOST_IMAGES = 8,
    MOST_LISTS = 8
};

struct made_up_list {
    struct image_list list;
    void *room[MOST_IMAGES * 12];
};

static const struct image_list *registered[MOST_LISTS];
static size_t registered_count;

static void remember(const struct image_list *list) {
    registered[registered_count++] = list;
}

// Leaves the count wrong for a list that it never had.
static void forget(const struct image_list *list) {
    for (size_t i = 0; i < registered_count; i++) {
        if (registered[i] == list) {
            registered[i] = registered[--registered_count];
            return;
        }
    }
    registered_count = MOST_LISTS;
}

static const struct libsycl made_up_libsycl = {remember, forget};

// The words are counted here, so that the hook's structs are checked too.
static inline struct image_head *add_image(struct made_up_list *made, struct image_head head,
                                           struct image_tail tail) {
    size_t words = head.version == 2 ? 12 : 10;
    void **image = made->room + made->list.count++ * words;
    made->list.version = 1;
    made->list.images = made->room;
    memcpy((void *)(image + words - 6), &tail, sizeof tail);
    return memcpy((void *)image, &head, sizeof head);
}

// As an adapter does. False for an image that is not a copy.
static inline bool follow_link(const struct image_head *copy, struct sycl_image *contents) {
    struct property_set metadata = image_find_set(copy, SET_METADATA);
    *contents = (struct sycl_image){0};
    if (copy->format != FORMAT_NATIVE || set_count(metadata) != 1 ||
        !strstr(metadata.begin->name, SYCL_IMAGE_SUFFIX)) {
        return false;
    }
    const struct sycl_image_link *link = metadata.begin->value;
    return link->read(link->source, contents);
}

#endif
