#include "adapters/core/bindless/descriptor.h"

#include "util/error.h"

#include <sys/stat.h>

ur_result_t descriptor_find(const void *chain, size_t size, int *descriptor) {
    const ur_base_desc_t *link = chain;
    while (link && link->stype != UR_STRUCTURE_TYPE_EXP_FILE_DESCRIPTOR) {
        link = link->pNext;
    }
    if (!link) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "the description's chain has no ur_exp_file_descriptor_t");
    }
    *descriptor = ((const ur_exp_file_descriptor_t *)link)->fd;
    struct stat file;
    if (fstat(*descriptor, &file) != 0) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "file descriptor %d is not open; an import that succeeds closes its descriptor",
                    *descriptor);
    }
    if (file.st_size > 0 && (size_t)file.st_size < size) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "file descriptor %d has %zu bytes, and not %zu",
                    *descriptor, (size_t)file.st_size, size);
    }
    return UR_RESULT_SUCCESS;
}
