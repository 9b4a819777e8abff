#include "adapters/cuda/image.h"

#include "adapters/cuda/api.h"
#include "util/elf_image.h"
#include "util/error.h"

#define FATBIN_MAGIC "\x50\xed\x55\xba"

struct fatbin_header {
    char magic[4];
    uint16_t version;
    uint16_t header_size;
    uint64_t contents_size;
};

// How each member's header begins.
struct fatbin_member {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t compressed_size; // 0 when it is not compressed.
};

int cuda_image_kind(const struct image *image) {
    struct bytes bytes = {image->bytes, image->size};
    if (elf_has_magic(bytes)) {
        return CU_JIT_INPUT_CUBIN;
    }
    return bytes_start_with(bytes, FATBIN_MAGIC) ? CU_JIT_INPUT_FATBINARY : CU_JIT_INPUT_PTX;
}

static ur_result_t damaged(struct bytes file) {
    return fail(UR_RESULT_ERROR_INVALID_BINARY, "the fatbin of %zu bytes is truncated or damaged",
                file.size);
}

// Sets `cubin` to the first uncompressed one, if there is any.
static ur_result_t check_fatbin(struct bytes file, struct bytes *cubin) {
    struct fatbin_header header;
    struct bytes contents;
    if (!bytes_read(file, 0, &header, sizeof header) || header.header_size < sizeof header ||
        !bytes_slice(file, header.header_size, header.contents_size, &contents) ||
        contents.size == 0) {
        return damaged(file);
    }
    for (size_t offset = 0; offset < contents.size;) {
        struct fatbin_member member;
        struct bytes payload;
        if (!bytes_read(contents, offset, &member, sizeof member) ||
            member.header_size < sizeof member ||
            !bytes_slice(contents, offset + member.header_size, member.payload_size, &payload) ||
            member.compressed_size > payload.size) {
            return damaged(file);
        }
        if (member.compressed_size == 0 && elf_has_magic(payload)) {
            TRY(elf_check(payload));
            *cubin = cubin->size == 0 ? payload : *cubin;
        }
        offset += member.header_size + payload.size;
    }
    return UR_RESULT_SUCCESS;
}

struct bytes cuda_image_cubin(const struct image *image) {
    struct bytes bytes = {image->bytes, image->size};
    struct bytes cubin = {0};
    if (cuda_image_kind(image) == CU_JIT_INPUT_FATBINARY) {
        (void)check_fatbin(bytes, &cubin);
    }
    return elf_has_magic(bytes) ? bytes : cubin;
}

// The driver reads PTX up to the zero byte that follows the image, and reports mistakes in it.
static ur_result_t check_ptx(const struct image *image) {
    if (strstr(image->bytes, ".version") == NULL || strstr(image->bytes, ".target") == NULL) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "the image of %zu bytes is not PTX, a cubin or a fatbin", image->size);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_check_image(struct backend_device *device, const struct image *image) {
    (void)device;
    struct bytes bytes = {image->bytes, image->size};
    switch (cuda_image_kind(image)) {
    case CU_JIT_INPUT_CUBIN:
        return elf_check(bytes);
    case CU_JIT_INPUT_FATBINARY:
        return check_fatbin(bytes, &(struct bytes){0});
    default:
        return check_ptx(image);
    }
}
