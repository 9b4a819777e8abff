#include "test/drivers/images/image.h"

#include "test/drivers/cuda/result.h"
#include "test/drivers/images/sections.h"
#include "util/decompress.h"
#include "util/numbers.h"

#include <stdlib.h>

#define FATBIN_MAGIC "\x50\xED\x55\xBA"
// The simulated linker's own kind of entry: not an alternative, but one part of the whole.
#define FATBIN_KIND_LINKED 0x594B
#define FATBIN_KIND_PTX 1
#define FATBIN_KIND_CUBIN 2
#define FATBIN_FLAG_LZ4 0x2000
#define FATBIN_FLAG_ZSTD 0x8000
// In a symbol's st_other.
#define CUBIN_ENTRY 0x10
// A kernel's .nv.info section is a run of attributes. Only this format has bytes after its header.
#define ATTRIBUTE_FORMAT_SIZED 4
#define ATTRIBUTE_FORMAT_HALF 3
#define ATTRIBUTE_PARAMETER_BYTES 0x19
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
    uint32_t compressed_size;
    uint32_t unread[2];
    uint32_t architecture;
    uint64_t name;
    uint64_t flags;
    uint64_t unused;
    uint64_t plain_size;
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
    Elf64_Shdr declarations = section_find(image, DECLARATIONS_SECTION, "");
    Elf64_Shdr host_code = section_find(image, HOST_CODE_SECTION, "");
    if (declarations.sh_size > 0) {
        return ptx_read(image + declarations.sh_offset,
                        host_code.sh_size > 0 ? image + host_code.sh_offset : NULL, visit, user);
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

static CUresult read_entry(const char *start, symbol_visitor *visit, void *user) {
    struct fatbin_entry entry = READ(struct fatbin_entry, start);
    const char *payload = start + entry.header_size;
    if ((entry.flags & (FATBIN_FLAG_LZ4 | FATBIN_FLAG_ZSTD)) == 0) {
        return image_read(payload, visit, user);
    }
    struct text plain = {0};
    struct bytes packed = {(const unsigned char *)payload, entry.compressed_size};
    REQUIRE(decompress(entry.flags & FATBIN_FLAG_LZ4 ? COMPRESSION_LZ4 : COMPRESSION_ZSTD, packed,
                       entry.plain_size, &plain) == UR_RESULT_SUCCESS,
            CUDA_ERROR_INVALID_IMAGE);
    CUresult result = image_read(plain.data, visit, user);
    text_deinit(&plain);
    return result;
}

// Of a compiler's entries, takes the first cubin or else the first PTX, whatever GPU it is for.
static CUresult read_fatbin(const char *image, symbol_visitor *visit, void *user) {
    struct fatbin_header header = READ(struct fatbin_header, image);
    const char *entries = image + header.header_size;
    const char *ptx = NULL;
    for (size_t at = 0; range_fits(at, sizeof(struct fatbin_entry), header.size);) {
        const char *start = entries + at;
        struct fatbin_entry entry = READ(struct fatbin_entry, start);
        at += entry.header_size;
        REQUIRE(entry.header_size >= sizeof entry && range_fits(at, entry.size, header.size),
                CUDA_ERROR_INVALID_IMAGE);
        at += entry.size;
        if (entry.kind == FATBIN_KIND_PTX) {
            ptx = ptx != NULL ? ptx : start;
            continue;
        }
        TRY(read_entry(start, visit, user));
        if (entry.kind != FATBIN_KIND_LINKED || at == header.size) {
            return CUDA_SUCCESS;
        }
    }
    return ptx != NULL ? read_entry(ptx, visit, user) : CUDA_ERROR_NO_BINARY_FOR_GPU;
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

static void add_entry(struct text *fatbin, struct fatbin_entry entry, const void *payload,
                      size_t size) {
    struct fatbin_header header = {READ(uint32_t, FATBIN_MAGIC), 1, sizeof header, 0};
    if (fatbin->size == 0) {
        text_append(fatbin, &header, sizeof header);
    }
    entry.header_size = sizeof entry;
    entry.size = size + 1; // The zero byte ends PTX.
    text_append(fatbin, &entry, sizeof entry);
    text_append(fatbin, payload, size);
    text_append(fatbin, "", 1);
    if (!fatbin->failed) {
        header.size = fatbin->size - sizeof header;
        memcpy(fatbin->data, &header, sizeof header);
    }
}

void image_add_linked(struct text *linked, const void *image, size_t size) {
    add_entry(linked, (struct fatbin_entry){.kind = FATBIN_KIND_LINKED}, image, size);
}

void image_add_compressed(struct text *fatbin, const void *image, size_t size,
                          unsigned architecture) {
    // An LZ4 block may hold all of its bytes as they are, after their count.
    const size_t short_count = 15;
    struct text block = {0};
    text_append(&block, &(uint8_t){short_count << 4}, 1);
    for (size_t left = size - short_count;; left -= UINT8_MAX) {
        text_append(&block, &(uint8_t){size_min(left, UINT8_MAX)}, 1);
        if (left < UINT8_MAX) {
            break;
        }
    }
    text_append(&block, image, size);
    struct fatbin_entry entry = {
        .kind = image_input_type(image) == CU_JIT_INPUT_PTX ? FATBIN_KIND_PTX : FATBIN_KIND_CUBIN,
        .compressed_size = (uint32_t)block.size,
        .architecture = architecture,
        .flags = FATBIN_FLAG_LZ4,
        .plain_size = size,
    };
    add_entry(fatbin, entry, text_string(&block), block.size);
    fatbin->failed |= block.failed;
    text_deinit(&block);
}

// A list of struct section, which owns their names and bytes.
static CUresult add_info_section(void *sections, const struct symbol *symbol) {
    struct text name = {0};
    struct text info = {0};
    text_format(&name, ".nv.info.%.*s", (int)symbol->name_size, symbol->name);
    uint32_t end = 0;
    for (uint32_t i = 0; i < symbol->parameter_count; i++) {
        struct parameter parameter = symbol->parameters[i];
        uint32_t words[] = {0, parameter.offset << 16 | i, parameter.size << 18};
        text_append(&info,
                    &(struct attribute){ATTRIBUTE_FORMAT_SIZED, ATTRIBUTE_PARAMETER, sizeof words},
                    sizeof(struct attribute));
        text_append(&info, words, sizeof words);
        end = parameter.offset + parameter.size;
    }
    text_append(&info, &(struct attribute){ATTRIBUTE_FORMAT_HALF, ATTRIBUTE_PARAMETER_BYTES, end},
                sizeof(struct attribute));
    struct section *section =
        name.failed || info.failed ? NULL : text_extend(sections, sizeof *section);
    if (section == NULL) {
        text_deinit(&name);
        text_deinit(&info);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *section = (struct section){name.data, SHT_LOPROC, info.data, info.size};
    return CUDA_SUCCESS;
}

CUresult image_write_cubin(struct text *cubin, const char *declarations,
                           const struct text *host_code) {
    struct text sections = {0};
    CUresult result = ptx_read(declarations, NULL, add_info_section, &sections);
    size_t info_count = sections.size / sizeof(struct section);
    const struct section others[] = {
        {DECLARATIONS_SECTION, SHT_PROGBITS, declarations, strlen(declarations) + 1},
        {HOST_CODE_SECTION, SHT_PROGBITS, text_string(host_code), host_code->size},
    };
    text_append(&sections, others, sizeof others);
    const struct section *all = (const void *)sections.data;
    sections_write(cubin, EM_CUDA, all, sections.size / sizeof *all);
    for (size_t i = 0; i < info_count; i++) {
        free((void *)all[i].name);
        free((void *)all[i].bytes);
    }
    bool failed = sections.failed || cubin->failed;
    text_deinit(&sections);
    return failed ? CUDA_ERROR_OUT_OF_MEMORY : result;
}
