// Lets a program from the compiler of oneAPI 2025.3 run on a runtime of 2026. That compiler gives
// each device image two pointers to a manifest, which the later libsycl does not expect. The linker
// sends the program's two calls here (--wrap), and libsycl gets a copy without those pointers.
#include <stdint.h>
#include <stdlib.h>

enum {
    IMAGE_VERSION_2026 = 3,
    MAX_LISTS = 3
};

struct image_head {
    uint16_t version;
    uint8_t kind, format;
    const char *target, *compile_options, *link_options;
};

struct image_tail {
    const void *binary[2], *entries[2], *property_sets[2];
};

struct image_2025 {
    struct image_head head;
    const char *manifest[2];
    struct image_tail tail;
};

struct image_2026 {
    struct image_head head;
    struct image_tail tail;
};

struct image_list {
    uint16_t version, count;
    void *images;
    const void *host_entries[2];
};

// The compiler makes one list for each target, in read-only memory.
static struct {
    const struct image_list *original;
    struct image_list copy;
} lists[MAX_LISTS];
static unsigned list_count;

void register_copy(struct image_list *list) __asm__("__wrap___sycl_register_lib");
void unregister_copy(struct image_list *list) __asm__("__wrap___sycl_unregister_lib");
void libsycl_register(struct image_list *list) __asm__("__real___sycl_register_lib");
void libsycl_unregister(struct image_list *list) __asm__("__real___sycl_unregister_lib");

void register_copy(struct image_list *list) {
    const struct image_2025 *from = list->images;
    struct image_2026 *to = calloc(list->count, sizeof *to);
    if (!to || list_count == MAX_LISTS) {
        abort();
    }
    for (unsigned i = 0; i < list->count; i++) {
        to[i] = (struct image_2026){from[i].head, from[i].tail};
        to[i].head.version = IMAGE_VERSION_2026;
    }
    lists[list_count].original = list;
    lists[list_count].copy = *list;
    lists[list_count].copy.images = to;
    libsycl_register(&lists[list_count++].copy);
}

void unregister_copy(struct image_list *list) {
    for (unsigned i = 0; i < list_count; i++) {
        if (lists[i].original == list) {
            libsycl_unregister(&lists[i].copy);
        }
    }
}
