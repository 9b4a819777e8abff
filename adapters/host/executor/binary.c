#include "adapters/host/executor/binary.h"

#include "adapters/host/executor/cpu_info.h"
#include "adapters/host/executor/executor.h"
#include "adapters/prelude/host_binary.h"
#include "util/error.h"
#include "util/hash.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(offsetof(struct yoke_host_group, grid_barrier) == 25 * sizeof(size_t),
               "binaries of version 1 have this layout");

#define MAGIC "YOKECPU"

static uint64_t this_cpu(void) {
    return hash_bytes(HASH_START, cpu_info_signature(), strlen(cpu_info_signature()));
}

void executor_binary_append(struct text *binary, const struct text *object) {
    struct executor_binary_header header = {
        .magic = MAGIC,
        .version = YOKE_HOST_BINARY_VERSION,
        .cpu = this_cpu(),
        .object_size = object->size,
        .object_hash = hash_bytes(HASH_START, object->data, object->size),
    };
    text_append(binary, &header, sizeof(header));
    text_append(binary, object->data, object->size);
}

size_t executor_binary_size(const void *bytes) {
    if (strncmp(bytes, MAGIC, sizeof(MAGIC)) != 0) {
        return 0;
    }
    struct executor_binary_header header;
    memcpy(&header, bytes, sizeof(header));
    return sizeof(header) + header.object_size;
}

ur_result_t executor_check_binary(const void *bytes, size_t size) {
    struct executor_binary_header header;
    if (size < sizeof(header) || memcmp(bytes, MAGIC, sizeof(MAGIC)) != 0) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "these %zu bytes are no host binary: the host runs portable source, and the "
                    "binaries that it made from it",
                    size);
    }
    memcpy(&header, bytes, sizeof(header));
    if (header.version == 0 || header.version > YOKE_HOST_BINARY_VERSION) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "the host binary has format %" PRIu64 ", and this Yoke reads format %d",
                    header.version, YOKE_HOST_BINARY_VERSION);
    }
    if (header.object_size > size - sizeof(header)) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "the host binary claims %" PRIu64 " bytes of code, and has %zu",
                    header.object_size, size - sizeof(header));
    }
    if (header.object_hash !=
        hash_bytes(HASH_START, (const char *)bytes + sizeof(header), header.object_size)) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY, "the host binary is damaged");
    }
    if (header.cpu != this_cpu()) {
        return fail(
            UR_RESULT_ERROR_INVALID_BINARY,
            "the host binary was compiled for another kind of CPU; build it from source here");
    }
    return UR_RESULT_SUCCESS;
}
