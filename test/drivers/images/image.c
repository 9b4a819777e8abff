#include "test/drivers/images/image.h"

#include "test/drivers/cuda/result.h"
#include "test/drivers/images/sections.h"
#include "util/numbers.h"

#define FATBIN_MAGIC "\x50\xED\x55\xBA"
// The simulated linker's own kind of entry: not an alternative, but one part of the whole.
#define FATBIN_KIND_LINKED 0x594B
#define FATBIN_COMPRESSION_FLAGS 0xA000
// In a symbol's st_other.
#define CUBIN_ENTRY 0x10
// A kernel's .nv.info section is a run of attributes. Only this format has bytes after its header.
#define ATTRIBUTE_FORMAT_SIZED 4
#define ATTRIBUTE_MAX_THREADS 0x05
#define ATTRIBUTE_PARAMETER 0x17
#define ATTRIBUTE_LARGE_PARAMETER 0x45

struct fatbin_header {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t size;
};

struct fatbin_entry {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unread[6];
    uint64_t flags;
};

struct attribute {
    uint8_t format;
    uint8_t kind;
    uint16_t size;
};

static bool starts_with(const char *bytes, const char *prefix) {
    return strncmp(bytes, prefix, strlen(prefix)) == 0;
}

static CUresult read_attribute(uint8_t kind, const char *bytes, struct symbol *kernel) {
    if (kind != ATTRIBUTE_MAX_THREADS && kind != ATTRIBUTE_PARAMETER &&
        kind != ATTRIBUTE_LARGE_PARAMETER) {
        return CUDA_SUCCESS;
    }
    uint32_t words[3];
    memcpy(words, bytes, sizeof words);
    if (kind == ATTRIBUTE_MAX_THREADS) {
        kernel->max_threads = words[0] * words[1] * words[2];
        return CUDA_SUCCESS;
    }
    uint32_t index = words[1] & 0xFFFF;
    REQUIRE(index < MAX_PARAMETERS, CUDA_ERROR_INVALID_IMAGE);
    kernel->parameters[index] = (struct parameter){
        words[1] >> 16, kind == ATTRIBUTE_PARAMETER ? words[2] >> 18 : words[2] & 0xFFFF};
    kernel->parameter_count = (uint32_t)size_max(kernel->parameter_count, index + 1);
    return CUDA_SUCCESS;
}

static CUresult read_kernel(const char *image, struct symbol *kernel) {
    kernel->static_shared_bytes = section_find(image, ".nv.shared.", kernel->name).sh_size;
    // From sm_90 on, the section also has the driver's share, which is not reported as the
    // kernel's.
    if (section_find(image, ".nv.shared.reserved.0", "").sh_type != SHT_NULL) {
        kernel->static_shared_bytes -= size_min(kernel->static_shared_bytes, RESERVED_SHARED_BYTES);
    }
    Elf64_Shdr info = section_find(image, ".nv.info.", kernel->name);
    for (size_t at = info.sh_offset; at < info.sh_offset + info.sh_size;) {
        struct attribute attribute = READ(struct attribute, image + at);
        at += sizeof attribute;
        if (attribute.format == ATTRIBUTE_FORMAT_SIZED) {
            TRY(read_attribute(attribute.kind, image + at, kernel));
            at += attribute.size;
        }
    }
    return CUDA_SUCCESS;
}

static CUresult read_cubin(const char *image, symbol_visitor *visit, void *user) {
    REQUIRE(is_elf_for(image, EM_CUDA), CUDA_ERROR_INVALID_IMAGE);
    Elf64_Shdr host_code = section_find(image, HOST_CODE_SECTION, "");
    if (host_code.sh_size > 0) {
        return ptx_read(image + section_find(image, DECLARATIONS_SECTION, "").sh_offset,
                        image + host_code.sh_offset, visit, user);
    }
    Elf64_Shdr table = section_find(image, ".symtab", "");
    const char *names = image + section_at(image, table.sh_link).sh_offset;
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym entry = READ(Elf64_Sym, image + table.sh_offset + at);
        struct symbol symbol = {.name = names + entry.st_name};
        symbol.name_size = strlen(symbol.name);
        if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC && (entry.st_other & CUBIN_ENTRY) != 0) {
            TRY(read_kernel(image, &symbol));
            TRY(visit(user, &symbol));
        } else if (ELF64_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_size > 0 &&
                   entry.st_shndx != SHN_UNDEF) {
            symbol.variable_size = entry.st_size;
            TRY(visit(user, &symbol));
        }
    }
    return CUDA_SUCCESS;
}

// Of a compiler's entries, takes the first that is not compressed, whatever GPU it is for.
static CUresult read_fatbin(const char *image, symbol_visitor *visit, void *user) {
    struct fatbin_header header = READ(struct fatbin_header, image);
    const char *entries = image + header.header_size;
    for (size_t at = 0; range_fits(at, sizeof(struct fatbin_entry), header.size);) {
        struct fatbin_entry entry = READ(struct fatbin_entry, entries + at);
        at += entry.header_size;
        REQUIRE(entry.header_size >= sizeof entry && range_fits(at, entry.size, header.size),
                CUDA_ERROR_INVALID_IMAGE);
        if ((entry.flags & FATBIN_COMPRESSION_FLAGS) == 0) {
            TRY(image_read(entries + at, visit, user));
            if (entry.kind != FATBIN_KIND_LINKED || at + entry.size == header.size) {
                return CUDA_SUCCESS;
            }
        }
        at += entry.size;
    }
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

int image_input_type(const void *image) {
    if (starts_with(image, ELFMAG)) {
        return CU_JIT_INPUT_CUBIN;
    }
    return starts_with(image, FATBIN_MAGIC) ? CU_JIT_INPUT_FATBINARY : CU_JIT_INPUT_PTX;
}

CUresult image_read(const void *image, symbol_visitor *visit, void *user) {
    switch (image_input_type(image)) {
    case CU_JIT_INPUT_CUBIN:
        return read_cubin(image, visit, user);
    case CU_JIT_INPUT_FATBINARY:
        return read_fatbin(image, visit, user);
    default:
        return ptx_read(image, NULL, visit, user);
    }
}

void image_add_linked(struct text *linked, const void *image, size_t size) {
    struct fatbin_header header = {READ(uint32_t, FATBIN_MAGIC), 1, sizeof header, 0};
    if (linked->size == 0) {
        text_append(linked, &header, sizeof header);
    }
    // The zero byte ends PTX.
    struct fatbin_entry entry = {
        .kind = FATBIN_KIND_LINKED, .header_size = sizeof entry, .size = size + 1};
    text_append(linked, &entry, sizeof entry);
    text_append(linked, image, size);
    text_append(linked, "", 1);
    if (!linked->failed) {
        header.size = linked->size - sizeof header;
        memcpy(linked->data, &header, sizeof header);
    }
}
