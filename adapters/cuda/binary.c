#include "adapters/cuda/binary.h"

#include "adapters/cuda/api.h"
#include "adapters/stream/binding.h"
#include "util/decompress.h"
#include "util/elf_file.h"
#include "util/error.h"

#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define FAULTY_LIST_MAGIC "YokeRoot"

struct fatbin_header {
    char magic[4];
    uint16_t version;
    uint16_t header_size;
    uint64_t contents_size;
};

// How each entry's header begins.
struct fatbin_entry {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t compressed_size; // 0 when it is not compressed.
    uint32_t unused_offset;
    // From here on, 0 in a header that is too short.
    uint32_t code_version;
    int32_t architecture;
    uint64_t name;
    uint64_t flags;
    uint64_t unused;
    uint64_t plain_size;
};

enum {
    ENTRY_PTX = 1,
    ENTRY_CUBIN = 2,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
};

// The names come before it.
struct faulty_list_end {
    uint64_t size;
    char magic[8];
};

int cuda_binary_kind(const struct binary *binary) {
    struct bytes bytes = binary_bytes(binary);
    if (elf_has_magic(bytes)) {
        return CU_JIT_INPUT_CUBIN;
    }
    return bytes_start_with(bytes, FATBIN_MAGIC) ? CU_JIT_INPUT_FATBINARY : CU_JIT_INPUT_PTX;
}

static ur_result_t damaged(struct bytes file) {
    return fail(UR_RESULT_ERROR_INVALID_BINARY, "the fatbin of %zu bytes is truncated or damaged",
                file.size);
}

static bool find_entries(struct bytes file, struct bytes *entries) {
    struct fatbin_header header;
    return bytes_start_with(file, FATBIN_MAGIC) && bytes_read(file, 0, &header, sizeof header) &&
           header.header_size >= sizeof header &&
           bytes_slice(file, header.header_size, header.contents_size, entries);
}

// Takes the first off `entries`. False at their end, and at a damaged one, which stays.
static bool take_entry(struct bytes *entries, struct fatbin_entry *entry, struct bytes *payload) {
    const size_t least_size = offsetof(struct fatbin_entry, code_version);
    *entry = (struct fatbin_entry){0};
    if (!bytes_read(*entries, 0, entry, least_size) || entry->header_size < least_size ||
        !bytes_slice(*entries, entry->header_size, entry->payload_size, payload) ||
        entry->compressed_size > payload->size) {
        return false;
    }
    memcpy(entry, entries->data, size_min(sizeof *entry, entry->header_size));
    size_t size = entry->header_size + payload->size;
    return bytes_slice(*entries, size, entries->size - size, entries);
}

// Sets `cubin` to the first uncompressed one, if there is any.
static ur_result_t check_fatbin(struct bytes file, struct bytes *cubin) {
    struct bytes entries;
    struct bytes payload;
    if (!find_entries(file, &entries) || entries.size == 0) {
        return damaged(file);
    }
    for (struct fatbin_entry entry; take_entry(&entries, &entry, &payload);) {
        if (entry.compressed_size == 0 && elf_has_magic(payload)) {
            TRY(elf_check(payload));
            *cubin = cubin->size == 0 ? payload : *cubin;
        }
    }
    return entries.size == 0 ? UR_RESULT_SUCCESS : damaged(file);
}

struct bytes cuda_binary_cubin(const struct binary *binary) {
    struct bytes bytes = binary_bytes(binary);
    struct bytes cubin = {0};
    if (cuda_binary_kind(binary) == CU_JIT_INPUT_FATBINARY) {
        (void)check_fatbin(bytes, &cubin);
    }
    return elf_has_magic(bytes) ? bytes : cubin;
}

// Leaves both alone when there is none.
static void choose_entry(struct bytes file, uint16_t kind, int architecture,
                         struct fatbin_entry *chosen, struct bytes *chosen_payload) {
    struct bytes entries = {0};
    struct bytes payload;
    (void)find_entries(file, &entries);
    for (struct fatbin_entry entry; take_entry(&entries, &entry, &payload);) {
        if (entry.kind == kind && entry.architecture <= architecture &&
            entry.architecture >= chosen->architecture) {
            *chosen = entry;
            *chosen_payload = payload;
        }
    }
}

ur_result_t cuda_binary_extract(const struct binary *binary, int kind, int architecture,
                                struct text *code) {
    struct bytes file = binary_bytes(binary);
    struct fatbin_entry entry = {0};
    struct bytes payload = cuda_binary_kind(binary) == kind ? file : (struct bytes){0};
    choose_entry(file, kind == CU_JIT_INPUT_PTX ? ENTRY_PTX : ENTRY_CUBIN, architecture, &entry,
                 &payload);
    ur_result_t result = UR_RESULT_SUCCESS;
    if (entry.compressed_size == 0 && payload.size > 0) {
        text_append(code, payload.data, payload.size);
    } else if (entry.flags & (FLAG_LZ4 | FLAG_ZSTD)) {
        payload.size = entry.compressed_size;
        result = decompress(entry.flags & FLAG_LZ4 ? COMPRESSION_LZ4 : COMPRESSION_ZSTD, payload,
                            entry.plain_size, code);
    }
    if (code->failed || result == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY) {
        return fail_out_of_memory();
    }
    // A fatbin's PTX may be enciphered.
    if (kind == CU_JIT_INPUT_PTX && strstr(text_string(code), ".version") == NULL) {
        text_deinit(code);
    }
    return UR_RESULT_SUCCESS;
}

void cuda_binary_add_faulty_list(struct text *binary, const struct text *faulty) {
    text_append(binary, text_string(faulty), faulty->size);
    text_append(binary, &(uint64_t){faulty->size}, sizeof(uint64_t));
    text_add(binary, FAULTY_LIST_MAGIC);
}

bool cuda_binary_faulty_list(const struct binary *binary, struct bytes *faulty) {
    struct bytes file = binary_bytes(binary);
    struct faulty_list_end end;
    size_t end_offset = file.size - sizeof end;
    return bytes_read(file, end_offset, &end, sizeof end) &&
           memcmp(end.magic, FAULTY_LIST_MAGIC, sizeof end.magic) == 0 && end.size <= end_offset &&
           bytes_slice(file, end_offset - end.size, end.size, faulty);
}

// The driver reads PTX up to the zero byte that follows the binary, and reports mistakes in it.
static ur_result_t check_ptx(const struct binary *binary) {
    if (strstr(binary->bytes, ".version") == NULL || strstr(binary->bytes, ".target") == NULL) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "the binary of %zu bytes is not PTX, a cubin or a fatbin", binary->size);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t binding_check_binary(const struct binary *binary) {
    struct bytes bytes = binary_bytes(binary);
    switch (cuda_binary_kind(binary)) {
    case CU_JIT_INPUT_CUBIN:
        return elf_check(bytes);
    case CU_JIT_INPUT_FATBINARY:
        return check_fatbin(bytes, &(struct bytes){0});
    default:
        return check_ptx(binary);
    }
}
