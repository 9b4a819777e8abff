#include "adapters/hip/binary.h"

#include "util/decompress.h"
#include "util/elf_file.h"
#include "util/error.h"

#include <elf.h>
#include <stdio.h>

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

struct compressed_bundle {
    enum compression compression;
    uint64_t plain_size;
    struct bytes packed;
};

// The header has the magic, a version, the method, the total size, the plain size and a hash. The
// sizes have 32 bits in version 2 and 64 in version 3. Version 1 has no total to check.
static bool open_compressed_bundle(struct bytes file, struct compressed_bundle *bundle) {
    enum {
        METHOD_ZLIB,
        METHOD_ZSTD
    };
    struct {
        char magic[4];
        uint16_t version;
        uint16_t method;
    } start;
    if (!bytes_read(file, 0, &start, sizeof start) || start.version < 2 ||
        start.method > METHOD_ZSTD) {
        return false;
    }
    size_t width = start.version == 2 ? sizeof(uint32_t) : sizeof(uint64_t);
    size_t header_size = sizeof start + 2 * width + sizeof(uint64_t);
    uint64_t total = 0;
    *bundle = (struct compressed_bundle){
        .compression = start.method == METHOD_ZLIB ? COMPRESSION_ZLIB : COMPRESSION_ZSTD};
    return bytes_read(file, sizeof start, &total, width) &&
           bytes_read(file, sizeof start + width, &bundle->plain_size, width) &&
           total > header_size &&
           bytes_slice(file, header_size, total - header_size, &bundle->packed);
}

ur_result_t hip_binary_unpack(struct bytes binary, struct text *bundle) {
    struct compressed_bundle compressed;
    if (!bytes_start_with(binary, COMPRESSED_BUNDLE_MAGIC)) {
        return UR_RESULT_SUCCESS;
    }
    if (!open_compressed_bundle(binary, &compressed)) {
        return damaged(binary);
    }
    TRY(decompress(compressed.compression, compressed.packed, compressed.plain_size, bundle));
    return check_bundle((struct bytes){(unsigned char *)bundle->data, bundle->size});
}

ur_result_t hip_binary_check(struct bytes binary) {
    if (elf_has_magic(binary)) {
        return elf_check(binary);
    }
    if (bytes_start_with(binary, BUNDLE_MAGIC)) {
        return check_bundle(binary);
    }
    if (bytes_start_with(binary, COMPRESSED_BUNDLE_MAGIC)) {
        return open_compressed_bundle(binary, &(struct compressed_bundle){0}) ? UR_RESULT_SUCCESS
                                                                              : damaged(binary);
    }
    return fail(UR_RESULT_ERROR_INVALID_BINARY,
                "the binary of %zu bytes is neither an AMD code object nor an offload bundle",
                binary.size);
}

static bool is_for(struct bytes target, const char *architecture) {
    const unsigned char *features = memchr(target.data, ':', target.size);
    size_t end = features != NULL ? (size_t)(features - target.data) : target.size;
    size_t size = strlen(architecture);
    return end > size && target.data[end - size - 1] == '-' &&
           memcmp(target.data + end - size, architecture, size) == 0;
}

static bool find_entry(struct bundle_reader reader, const char *processor, struct bytes *object) {
    for (struct bundle_entry entry; bundle_next(&reader, &entry);) {
        if (is_for(entry.target, processor)) {
            *object = entry.code;
            return true;
        }
    }
    return false;
}

// The binary itself, unless it is a bundle. A gfx1031 also runs the code for gfx10-3-generic, and a
// gfx1100 that for gfx11-generic.
static bool find_code_object(struct bytes binary, const char *architecture, struct bytes *object) {
    struct bundle_reader reader;
    *object = binary;
    if (!bundle_open(binary, &reader)) {
        return elf_has_magic(binary);
    }
    int major_length = (int)size_max(strlen(architecture), 2) - 2;
    char near[64];
    char far[64];
    snprintf(near, sizeof near, "%.*s-%.1s-generic", major_length, architecture,
             architecture + major_length);
    snprintf(far, sizeof far, "%.*s-generic", major_length, architecture);
    return find_entry(reader, architecture, object) || find_entry(reader, near, object) ||
           find_entry(reader, far, object);
}

int hip_binary_version(struct bytes binary, const char *architecture) {
    struct bytes object;
    unsigned char abi_version = 0;
    return find_code_object(binary, architecture, &object) &&
                   bytes_read(object, EI_ABIVERSION, &abi_version, sizeof abi_version)
               ? FIRST_CODE_OBJECT_VERSION + abi_version
               : 0;
}

bool hip_binary_metadata(struct bytes binary, const char *architecture, size_t index,
                         struct bytes *metadata) {
    struct bytes object;
    return find_code_object(binary, architecture, &object) &&
           elf_find_note(object, METADATA_OWNER, METADATA_TYPE, index, metadata);
}

enum kernel_search hip_binary_find_kernel(struct bytes binary, const char *architecture,
                                          const char *kernel_name, struct bytes *metadata) {
    size_t index = 0;
    for (; hip_binary_metadata(binary, architecture, index, metadata); index++) {
        enum kernel_search search = metadata_search(*metadata, kernel_name);
        if (search != KERNEL_ABSENT) {
            return search;
        }
    }
    return index > 0 ? KERNEL_ABSENT : KERNEL_UNKNOWN;
}

bool hip_binary_kernel_names(struct bytes binary, const char *architecture, struct text *names) {
    struct bytes metadata;
    size_t index = 0;
    for (; hip_binary_metadata(binary, architecture, index, &metadata); index++) {
        if (!metadata_kernel_names(metadata, names)) {
            return false;
        }
    }
    return index > 0;
}
