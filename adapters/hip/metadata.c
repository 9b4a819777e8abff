#include "adapters/hip/metadata.h"

#include "adapters/hip/msgpack.h"

static bool find_string(struct bytes map, const char *key, struct bytes *string) {
    struct bytes value;
    return msgpack_find(map, key, &value) && msgpack_string(value, string);
}

static bool find_kernels(struct bytes metadata, uint64_t *count, struct bytes *first) {
    struct bytes value;
    return msgpack_find(metadata, "amdhsa.kernels", &value) && msgpack_array(value, count, first);
}

bool metadata_kernel_names(struct bytes metadata, struct text *names) {
    uint64_t count = 0;
    struct bytes kernel;
    if (!find_kernels(metadata, &count, &kernel)) {
        return false;
    }
    for (; count > 0; count--) {
        struct bytes name;
        if (!find_string(kernel, ".name", &name) || !msgpack_skip(&kernel)) {
            return false;
        }
        text_append(names, name.data, name.size);
        text_add(names, ";");
    }
    return true;
}

// `kernel` is a whole map.
static bool append_sizes(struct bytes kernel, struct parameter_sizes *sizes) {
    uint64_t count = 0;
    struct bytes parameter;
    if (msgpack_find(kernel, ".args", &parameter) &&
        !msgpack_array(parameter, &count, &parameter)) {
        return false;
    }
    for (; count > 0; count--) {
        struct bytes kind;
        struct bytes value;
        uint64_t size = 0;
        if (!find_string(parameter, ".value_kind", &kind) ||
            !msgpack_find(parameter, ".size", &value) || !msgpack_unsigned(value, &size) ||
            size > UINT32_MAX || !msgpack_skip(&parameter)) {
            return false;
        }
        // The runtime fills in the hidden ones.
        if (!bytes_start_with(kind, "hidden_")) {
            ARRAY_PUSH(sizes, (uint32_t)size);
        }
    }
    return true;
}

static enum kernel_search find_kernel(struct bytes metadata, const char *kernel_name,
                                      struct bytes *found) {
    uint64_t count = 0;
    struct bytes next;
    if (!find_kernels(metadata, &count, &next)) {
        return KERNEL_UNKNOWN;
    }
    for (; count > 0; count--) {
        struct bytes kernel = next;
        struct bytes name;
        if (!find_string(kernel, ".name", &name) || !msgpack_skip(&next)) {
            return KERNEL_UNKNOWN;
        }
        if (bytes_equal(name, kernel_name)) {
            *found = kernel;
            return KERNEL_FOUND;
        }
    }
    return KERNEL_ABSENT;
}

enum kernel_search metadata_search(struct bytes metadata, const char *kernel_name) {
    struct bytes kernel;
    return find_kernel(metadata, kernel_name, &kernel);
}

bool metadata_parameter_sizes(struct bytes metadata, const char *kernel_name,
                              struct parameter_sizes *sizes) {
    struct bytes kernel;
    return find_kernel(metadata, kernel_name, &kernel) == KERNEL_FOUND &&
           append_sizes(kernel, sizes);
}

void metadata_required_group_size(struct bytes metadata, const char *kernel_name,
                                  uint32_t size[3]) {
    struct bytes next;
    uint64_t count = 0;
    if (find_kernel(metadata, kernel_name, &next) != KERNEL_FOUND ||
        !msgpack_find(next, ".reqd_workgroup_size", &next) || !msgpack_array(next, &count, &next) ||
        count != 3) {
        return;
    }
    uint64_t number = 0;
    for (int axis = 0; axis < 3 && msgpack_unsigned(next, &number) && msgpack_skip(&next); axis++) {
        size[axis] = (uint32_t)number;
    }
}

void metadata_wavefront_size(struct bytes metadata, const char *kernel_name, uint32_t *size) {
    struct bytes next;
    uint64_t items = 0;
    if (find_kernel(metadata, kernel_name, &next) == KERNEL_FOUND &&
        msgpack_find(next, ".wavefront_size", &next) && msgpack_unsigned(next, &items) &&
        (items == 32 || items == 64)) {
        *size = (uint32_t)items;
    }
}
