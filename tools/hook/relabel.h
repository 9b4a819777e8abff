// Copies of a list's SPIR-V images, which libsycl takes for a GPU's native code. One thread at a
// time for each.
#ifndef YOKE_TOOLS_HOOK_RELABEL_H
#define YOKE_TOOLS_HOOK_RELABEL_H

#include "tools/hook/descriptor.h"
#include "util/sycl_image.h"

struct relabel_request {
    const char *target;
    // The original will not be registered. The copy then has its other images too, as they are.
    bool replaces_original;
    // The `read` of each image's link. Its source is the original image.
    bool (*read)(const void *source, struct sycl_image *image);
};

// Starts as {0}. It points into the original.
struct relabelled {
    struct image_list list;
    struct ARRAY_OF(void *) allocations;
};

// Images with neither kernels nor functions are not, and so neither are libsycl's own libraries.
bool image_is_relabelled(const struct image_head *image);

// False when memory ran out, and `copy` is then empty.
bool relabel(const struct image_list *original, const struct relabel_request *request,
             struct relabelled *copy);
// From now on no device takes the copies. Unregistering them would make libsycl forget the device
// globals that they share with other images.
void relabelled_withdraw(struct relabelled *copy);
void relabelled_deinit(struct relabelled *copy);

#endif
