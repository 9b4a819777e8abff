#include "adapters/core/code/arguments.h"

#include "util/error.h"

#include <limits.h>
#include <string.h>

ur_result_t signature_check(const struct signature *signature, uint32_t index, size_t size) {
    if (index >= signature->count) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                    "there is no argument %u: %s takes %u", index, signature->name,
                    signature->count);
    }
    if (index >= ARGUMENT_COUNT_LIMIT) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                    "argument %u of %s is past the limit of %u arguments", index, signature->name,
                    ARGUMENT_COUNT_LIMIT);
    }
    uint32_t expected = signature->sizes ? signature->sizes[index] : 0;
    if (expected != 0 && size != expected) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u of %s takes %u bytes, and was given %zu", index, signature->name,
                    expected, size);
    }
    if (size == 0 || size > signature->byte_limit) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                    "argument %u of %s was given %zu bytes; an argument has 1 to %zu", index,
                    signature->name, size, signature->byte_limit);
    }
    return UR_RESULT_SUCCESS;
}

// CUDA and HIP read as many bytes as the parameter has, so programs that were written for them get
// away with a size_t for an int.
size_t signature_narrowed_size(const struct signature *signature, uint32_t index, const void *value,
                               size_t size) {
    if (!signature->narrows_values || !signature->sizes || index >= signature->count) {
        return size;
    }
    size_t expected = signature->sizes[index];
    if (expected == 0 || size <= expected || size > sizeof(uint64_t)) {
        return size;
    }
    uint64_t word = 0;
    memcpy(&word, value, size);
    return word >> (CHAR_BIT * expected) == 0 ? expected : size;
}
