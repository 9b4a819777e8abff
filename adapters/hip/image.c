#include "adapters/hip/image.h"

#include "util/elf_image.h"
#include "util/error.h"

#include <elf.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_BUNDLE_MAGIC "CCOB"
#define METADATA_OWNER "AMDGPU"
#define METADATA_TYPE 32
#define FIRST_CODE_OBJECT_VERSION 2

struct bundle_reader {
    struct bytes bundle;
    size_t offset;
    uint64_t entries_left;
};

struct bundle_entry {
    struct bytes target; // Such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
    struct bytes code;
};

static bool bundle_open(struct bytes bundle, struct bundle_reader *reader) {
    size_t count_offset = strlen(BUNDLE_MAGIC);
    *reader = (struct bundle_reader){bundle, count_offset + sizeof(uint64_t), 0};
    return bytes_start_with(bundle, BUNDLE_MAGIC) &&
           bytes_read(bundle, count_offset, &reader->entries_left, sizeof(uint64_t));
}

// False at the end, and at a damaged entry, which leaves entries_left above 0.
static bool bundle_next(struct bundle_reader *reader, struct bundle_entry *entry) {
    struct {
        uint64_t code_offset;
        uint64_t code_size;
        uint64_t target_size;
    } header;
    if (reader->entries_left == 0 ||
        !bytes_read(reader->bundle, reader->offset, &header, sizeof header) ||
        !bytes_slice(reader->bundle, reader->offset + sizeof header, header.target_size,
                     &entry->target) ||
        !bytes_slice(reader->bundle, header.code_offset, header.code_size, &entry->code)) {
        return false;
    }
    reader->offset += sizeof header + header.target_size;
    reader->entries_left--;
    return true;
}

static ur_result_t damaged(struct bytes bundle) {
    return fail(UR_RESULT_ERROR_INVALID_BINARY,
                "the offload bundle of %zu bytes is truncated or damaged", bundle.size);
}

static ur_result_t check_bundle(struct bytes bundle) {
    struct bundle_reader reader;
    struct bundle_entry entry;
    if (!bundle_open(bundle, &reader) || reader.entries_left == 0) {
        return damaged(bundle);
    }
    while (bundle_next(&reader, &entry)) {
        if (elf_has_magic(entry.code)) {
            TRY(elf_check(entry.code));
        }
    }
    return reader.entries_left == 0 ? UR_RESULT_SUCCESS : damaged(bundle);
}

// The total size has 32 bits in version 2 and 64 in version 3. Version 1 has none to check.
static ur_result_t check_compressed_bundle(struct bytes bundle) {
    const size_t version_offset = 4;
    const size_t size_offset = 8;
    const size_t least_size = 24;
    uint16_t version = 0;
    uint64_t size = 0;
    bool is_whole = bytes_read(bundle, version_offset, &version, sizeof version) && version >= 2 &&
                    bytes_read(bundle, size_offset, &size, version == 2 ? 4 : 8) &&
                    size > least_size && size <= bundle.size;
    return is_whole ? UR_RESULT_SUCCESS : damaged(bundle);
}

ur_result_t hip_image_check(struct bytes image) {
    if (elf_has_magic(image)) {
        return elf_check(image);
    }
    if (bytes_start_with(image, BUNDLE_MAGIC)) {
        return check_bundle(image);
    }
    if (bytes_start_with(image, COMPRESSED_BUNDLE_MAGIC)) {
        return check_compressed_bundle(image);
    }
    return fail(UR_RESULT_ERROR_INVALID_BINARY,
                "the image of %zu bytes is neither an AMD code object nor an offload bundle",
                image.size);
}

static bool is_for(struct bytes target, const char *architecture) {
    const unsigned char *features = memchr(target.data, ':', target.size);
    size_t end = features != NULL ? (size_t)(features - target.data) : target.size;
    size_t size = strlen(architecture);
    return end > size && target.data[end - size - 1] == '-' &&
           memcmp(target.data + end - size, architecture, size) == 0;
}

// The image itself, unless it is a bundle.
static bool find_code_object(struct bytes image, const char *architecture, struct bytes *object) {
    struct bundle_reader reader;
    struct bundle_entry entry;
    *object = image;
    if (!bundle_open(image, &reader)) {
        return elf_has_magic(image);
    }
    while (bundle_next(&reader, &entry)) {
        if (is_for(entry.target, architecture)) {
            *object = entry.code;
            return true;
        }
    }
    return false;
}

int hip_image_version(struct bytes image, const char *architecture) {
    struct bytes object;
    unsigned char abi_version = 0;
    return find_code_object(image, architecture, &object) &&
                   bytes_read(object, EI_ABIVERSION, &abi_version, sizeof abi_version)
               ? FIRST_CODE_OBJECT_VERSION + abi_version
               : 0;
}

bool hip_image_metadata(struct bytes image, const char *architecture, size_t index,
                        struct bytes *metadata) {
    struct bytes object;
    return find_code_object(image, architecture, &object) &&
           elf_find_note(object, METADATA_OWNER, METADATA_TYPE, index, metadata);
}

enum kernel_search hip_image_find_kernel(struct bytes image, const char *architecture,
                                         const char *kernel_name, struct bytes *metadata) {
    size_t index = 0;
    for (; hip_image_metadata(image, architecture, index, metadata); index++) {
        enum kernel_search search = metadata_search(*metadata, kernel_name);
        if (search != KERNEL_ABSENT) {
            return search;
        }
    }
    return index > 0 ? KERNEL_ABSENT : KERNEL_UNKNOWN;
}

bool hip_image_kernel_names(struct bytes image, const char *architecture, struct text *names) {
    struct bytes metadata;
    size_t index = 0;
    for (; hip_image_metadata(image, architecture, index, &metadata); index++) {
        if (!metadata_kernel_names(metadata, names)) {
            return false;
        }
    }
    return index > 0;
}
