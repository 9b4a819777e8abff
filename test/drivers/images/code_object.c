#include "test/drivers/images/code_object.h"

#include "test/drivers/images/image.h"
#include "test/drivers/images/sections.h"
#include "util/numbers.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define HOST_TARGET "host-x86_64-unknown-linux-gnu-"
#define DEVICE_TARGET "hipv4-amdgcn-amd-amdhsa--"
#define OBJECT_OFFSET 4096
#define CODE_SECTION ".yoke.cuda"
#define METADATA_NOTE 32
#define USUAL_VERSION 5
// The ELF header counts ABI versions from this code object version.
#define FIRST_VERSION 2

// MessagePack's first bytes.
#define SMALL_MAP 0x80
#define SMALL_ARRAY 0x90
#define INTEGER_32 0xCE
#define STRING_32 0xDB
#define ARRAY_32 0xDD

// Its target's name follows it.
struct entry {
    uint64_t offset;
    uint64_t size;
    uint64_t name_size;
};

static void pack_byte(struct text *to, uint8_t byte) {
    text_append(to, &byte, 1);
}

static void pack_wide(struct text *to, uint8_t kind, size_t value) {
    pack_byte(to, kind);
    text_append(to, &(uint32_t){__builtin_bswap32((uint32_t)value)}, sizeof(uint32_t));
}

static void pack_string(struct text *to, const char *string) {
    pack_wide(to, STRING_32, strlen(string));
    text_add(to, string);
}

static void pack_number(struct text *to, const char *key, size_t value) {
    pack_string(to, key);
    pack_wide(to, INTEGER_32, value);
}

static void pack_name(struct text *to, const char *key, const struct symbol *symbol,
                      const char *suffix) {
    pack_string(to, key);
    pack_wide(to, STRING_32, symbol->name_size + strlen(suffix));
    text_format(to, "%.*s%s", (int)symbol->name_size, symbol->name, suffix);
}

static void pack_argument(struct text *to, struct parameter parameter, const char *kind) {
    pack_byte(to, SMALL_MAP | 3);
    pack_number(to, ".offset", parameter.offset);
    pack_number(to, ".size", parameter.size);
    pack_string(to, ".value_kind");
    pack_string(to, kind);
}

static void pack_kernel(struct text *to, const struct symbol *symbol) {
    pack_byte(to, SMALL_MAP | 4);
    pack_string(to, ".args");
    pack_wide(to, ARRAY_32, symbol->parameter_count + 1);
    uint32_t end = 0;
    for (uint32_t i = 0; i < symbol->parameter_count; i++) {
        pack_argument(to, symbol->parameters[i], "by_value");
        end = symbol->parameters[i].offset + symbol->parameters[i].size;
    }
    // AMD's compiler adds arguments that the runtime fills, and a client must not count.
    pack_argument(to, (struct parameter){(uint32_t)align_up(end, 8), 4}, "hidden_block_count_x");
    pack_number(to, ".group_segment_fixed_size", symbol->static_shared_bytes);
    pack_name(to, ".name", symbol, "");
    pack_name(to, ".symbol", symbol, ".kd");
}

// `kernel` may be null.
static void write_note(struct text *notes, const struct symbol *kernel) {
    struct text metadata = {0};
    pack_byte(&metadata, SMALL_MAP | 2);
    pack_string(&metadata, "amdhsa.kernels");
    pack_wide(&metadata, ARRAY_32, kernel != NULL);
    if (kernel != NULL) {
        pack_kernel(&metadata, kernel);
    }
    pack_string(&metadata, "amdhsa.version");
    text_append(&metadata, (uint8_t[]){SMALL_ARRAY | 2, 1, 2}, 3);

    static const char owner[8] = "AMDGPU";
    Elf64_Nhdr header = {sizeof "AMDGPU", (uint32_t)metadata.size, METADATA_NOTE};
    text_append(notes, &header, sizeof header);
    text_append(notes, owner, sizeof owner);
    text_append(notes, text_string(&metadata), metadata.size);
    text_append(notes, &(uint32_t){0}, align_up(metadata.size, 4) - metadata.size);
    notes->failed |= metadata.failed;
    text_deinit(&metadata);
}

// The linker leaves a note for each of the parts that it compiles, and DPC++ asks for several.
static CUresult write_own_note(void *notes, const struct symbol *symbol) {
    if (symbol->variable_size == 0) {
        write_note(notes, symbol);
    }
    return CUDA_SUCCESS;
}

static void write_entry(struct text *bundle, const char *target, size_t size) {
    text_append(bundle, &(struct entry){OBJECT_OFFSET, size, strlen(target)}, sizeof(struct entry));
    text_add(bundle, target);
}

void code_object_set_version(struct text *bundle, int version) {
    bundle->data[OBJECT_OFFSET + EI_ABIVERSION] = (char)(version - FIRST_VERSION);
}

CUresult code_object_wrap(struct text *bundle, const void *code, size_t size) {
    struct text note = {0};
    CUresult result = image_read(code, write_own_note, &note);
    if (note.size == 0) {
        write_note(&note, NULL);
    }
    const struct section sections[] = {
        {".note", SHT_NOTE, text_string(&note), note.size},
        {CODE_SECTION, SHT_PROGBITS, code, size},
    };
    struct text object = {0};
    sections_write(&object, EM_AMDGPU, sections, COUNT_OF(sections));

    static const char padding[OBJECT_OFFSET];
    text_add(bundle, BUNDLE_MAGIC);
    text_append(bundle, &(uint64_t){2}, sizeof(uint64_t));
    write_entry(bundle, HOST_TARGET, 0);
    write_entry(bundle, DEVICE_TARGET FRONT_ARCHITECTURE, object.size);
    text_append(bundle, padding, OBJECT_OFFSET - bundle->size);
    text_append(bundle, text_string(&object), object.size);
    bool failed = note.failed || object.failed || bundle->failed;
    if (!failed) {
        code_object_set_version(bundle, USUAL_VERSION);
    }
    text_deinit(&note);
    text_deinit(&object);
    return failed ? CUDA_ERROR_OUT_OF_MEMORY : result;
}

// A Zstandard frame may hold one block of up to 128 KiB as it is.
void code_object_compress(struct text *compressed, const struct text *bundle) {
    const uint32_t size = (uint32_t)bundle->size;
    const uint32_t last_raw_block = size << 3 | 1;
    const size_t block_header_size = 3;
    static const char frame_start[] = "\x28\xB5\x2F\xFD\xA0";
    struct {
        char magic[4];
        uint16_t version;
        uint16_t method;
        uint32_t total_size;
        uint32_t plain_size;
        uint64_t hash;
    } header = {{'C', 'C', 'O', 'B'}, 2, 1, 0, size, 0};
    header.total_size =
        sizeof header + strlen(frame_start) + sizeof size + block_header_size + size;
    text_append(compressed, &header, sizeof header);
    text_add(compressed, frame_start);
    text_append(compressed, &size, sizeof size);
    text_append(compressed, &last_raw_block, block_header_size);
    text_append(compressed, bundle->data, size);
}

static const char *find_in_bundle(const char *bundle) {
    static const char wanted[] = DEVICE_TARGET FRONT_PROCESSOR;
    size_t length = strlen(wanted);
    const char *at = bundle + strlen(BUNDLE_MAGIC) + sizeof(uint64_t);
    for (uint64_t left = READ(uint64_t, at - sizeof(uint64_t)); left > 0; left--) {
        struct entry entry = READ(struct entry, at);
        const char *name = at + sizeof entry;
        if (entry.name_size >= length && memcmp(name, wanted, length) == 0 &&
            (entry.name_size == length || name[length] == ':')) {
            return bundle + entry.offset;
        }
        at = name + entry.name_size;
    }
    return NULL;
}

static const char *find_object(const char *image) {
    return strncmp(image, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC)) == 0 ? find_in_bundle(image) : image;
}

int code_object_version(const char *image) {
    return find_object(image)[EI_ABIVERSION] + FIRST_VERSION;
}

CUresult code_object_unwrap(const char *image, const void **code) {
    image = find_object(image);
    if (image == NULL) {
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    if (!is_elf_for(image, EM_AMDGPU)) {
        return CUDA_ERROR_INVALID_IMAGE;
    }
    // One without this section has AMD's own machine code, which nothing here can run.
    Elf64_Shdr section = section_find(image, CODE_SECTION, "");
    *code = image + section.sh_offset;
    return section.sh_size > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_BINARY_FOR_GPU;
}
