// Looks at code in memory, before a driver that trusts it does. Thread-safe.
#ifndef YOKE_UTIL_BINARY_H
#define YOKE_UTIL_BINARY_H

#include "util/bytes.h"

// SPIR-V or a native binary, told apart by content. A zero byte follows the `size` bytes.
struct binary {
    const void *bytes;
    size_t size;
};

static inline struct bytes binary_bytes(const struct binary *binary) {
    return (struct bytes){binary->bytes, binary->size};
}

bool binary_starts_with(const struct binary *binary, const void *magic, size_t size);

bool binary_is_spirv(const struct binary *binary);
// Every instruction has its words, there is one memory model, and every function ends.
bool binary_is_whole_spirv(const struct binary *binary);

// The bytes of each of a kernel's `count` parameters: 0 for all but scalars and global pointers.
// False when the binary is not SPIR-V, or has no such kernel.
bool binary_spirv_parameter_sizes(const struct binary *binary, const char *kernel, uint32_t count,
                                  uint32_t *sizes);

// The bytes that specialization constant `id` takes in whole SPIR-V. 0 when there is no such one,
// as in any other binary.
size_t binary_spirv_constant_size(const struct binary *binary, uint32_t id);
// Makes `value`, which has that size, the constant's default.
void spirv_set_constant(void *spirv, size_t spirv_size, uint32_t id, const void *value,
                        size_t size);

// Whether a kernel uses, in itself or through a call, the global variable that the host knows by
// that name; or if that is null, any specialization constant. False is certain. A number that
// happens to equal an id counts as a use, and so does running out of memory.
bool binary_spirv_kernel_may_use(const struct binary *binary, const char *kernel,
                                 const char *variable);

#endif
