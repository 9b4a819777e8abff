// The lists of images that are registered, and what libsycl was given for each. Thread-safe.
#ifndef YOKE_TOOLS_HOOK_REGISTRY_H
#define YOKE_TOOLS_HOOK_REGISTRY_H

#include "tools/hook/descriptor.h"

// The two functions that the hook stands in front of.
struct libsycl {
    void (*add)(const struct image_list *list);
    void (*remove)(const struct image_list *list);
};

// `file` tells the program or library that holds the list from all others that are loaded. Reads
// ONEAPI_DEVICE_SELECTOR, and starts no driver.
void registry_add(const struct image_list *list, const void *file, struct libsycl libsycl);
// False for a list that it has no record of, which went to libsycl as it was.
bool registry_remove(const struct image_list *list);

// Gives the libsycl of the latest list, if that is of the same file.
bool registry_recall_libsycl(const void *file, struct libsycl *libsycl);

#endif
