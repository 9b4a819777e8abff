// What a kernel takes, and the arguments that one launch carries.
#ifndef YOKE_CORE_CODE_ARGUMENTS_H
#define YOKE_CORE_CODE_ARGUMENTS_H

#include "adapters/backend/command.h"

#define ARGUMENT_COUNT_LIMIT 512
#define ARGUMENT_BYTES_LIMIT 4096
#define ARGUMENT_ALIGNMENT 16

// As far as is known. A portable kernel's frame is left out. It never changes.
struct signature {
    const char *name;
    uint32_t count; // Or PARAMETER_COUNT_UNKNOWN.
    const uint32_t *sizes;
    size_t byte_limit;
    bool takes_scratch;  // A local argument just past the last is scratch memory.
    bool narrows_values; // A word that is too wide is cut to size, if that loses only zeros.
};

// Whether the kernel takes `size` bytes as that argument.
ur_result_t signature_check(const struct signature *signature, uint32_t index, size_t size);
// How many of a value's `size` bytes the kernel gets.
size_t signature_narrowed_size(const struct signature *signature, uint32_t index, const void *value,
                               size_t size);

// A buffer or an image. Its value is a word that the launch fills in.
struct memory_argument {
    ur_mem_handle_t memory;
    uint32_t index;
    bool is_written;
};

// Checked against the signature. All of it is the caller's, and the launch may write to it.
struct launch_arguments {
    uint32_t count;
    struct argument *kinds; // With room for one more.
    void **values;          // With room for two more.
    bool are_all_values;    // None is local memory, a memory argument, or unset.
    size_t scratch_bytes;
    const struct memory_argument *memories;
    uint32_t memory_count;
};

#endif
