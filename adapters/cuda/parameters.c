#include "adapters/cuda/parameters.h"

#include "adapters/cuda/api.h"
#include "adapters/cuda/binary.h"
#include "adapters/cuda/ptx.h"
#include "util/elf_file.h"

#include <ctype.h>
#include <stdlib.h>

// A kernel's .nv.info section is a run of these, and a sized one is followed by `value` bytes.
struct attribute_header {
    uint8_t format;
    uint8_t kind;
    uint16_t value;
};

struct parameter_attribute {
    uint32_t unused;
    uint16_t index;
    uint16_t offset;
    uint32_t size_and_flags;
};

enum {
    FORMAT_SIZED = 4,
    KIND_REQUIRED_SIZE = 0x10,
    KIND_PARAMETER = 0x17,
    KIND_PARAMETER_BYTES = 0x19,
    SIZE_SHIFT = 18,
};

static size_t attribute_size(struct attribute_header header) {
    return sizeof header + (header.format == FORMAT_SIZED ? header.value : 0);
}

// The last parameter comes first. Its end must be the total: huge lists have another format.
static bool read_cubin(struct bytes cubin, const char *symbol, struct parameter_sizes *sizes) {
    struct bytes info;
    if (!elf_find_section(cubin, ".nv.info.", symbol, &info)) {
        return false;
    }
    size_t total = 0;
    size_t end = 0;
    struct attribute_header header;
    for (size_t offset = 0; bytes_read(info, offset, &header, sizeof header);
         offset += attribute_size(header)) {
        struct parameter_attribute parameter;
        if (header.kind == KIND_PARAMETER_BYTES) {
            total = header.value;
        } else if (header.kind == KIND_PARAMETER &&
                   bytes_read(info, offset + sizeof header, &parameter, sizeof parameter)) {
            uint32_t size = parameter.size_and_flags >> SIZE_SHIFT;
            while (sizes->count <= parameter.index && !sizes->failed) {
                ARRAY_PUSH(sizes, 0);
            }
            if (!sizes->failed) {
                sizes->items[parameter.index] = size;
            }
            end = size_max(end, parameter.offset + size);
        }
    }
    return end == total;
}

// Takes a declaration such as ".param .align 4 .b8 name[12]", and gives the token after it.
static struct span take_parameter(const char **text, uint32_t *size) {
    unsigned long bits = 0;
    unsigned long count = 1;
    for (;;) {
        struct span token = ptx_take_token(text);
        const char *word = token.start;
        if (token.length == 0 || word[0] == ',' || word[0] == ')') {
            *size = (uint32_t)(bits / 8 * count);
            return token;
        }
        if (word[0] == '.' && token.length > 2 && strchr("bsuf", word[1]) &&
            isdigit((unsigned char)word[2])) {
            bits = strtoul(word + 2, NULL, 10);
        } else if (word[0] == '[') {
            count *= strtoul(word + 1, NULL, 0);
        }
    }
}

static bool find_ptx_kernel(const char *text, const char *symbol, struct ptx_function *kernel) {
    while (ptx_take_function(&text, kernel)) {
        if (kernel->is_kernel && ptx_is(kernel->name, symbol)) {
            return true;
        }
    }
    return false;
}

static bool read_ptx(const char *text, const char *symbol, struct parameter_sizes *sizes) {
    struct ptx_function kernel;
    if (!find_ptx_kernel(text, symbol, &kernel)) {
        return false;
    }
    text = kernel.name.start + kernel.name.length;
    bool has_list = ptx_is(ptx_take_token(&text), "(");
    if (!has_list || ptx_is(ptx_take_token(&(const char *){text}), ")")) {
        return true;
    }
    struct span separator;
    do {
        uint32_t size = 0;
        separator = take_parameter(&text, &size);
        ARRAY_PUSH(sizes, size);
    } while (ptx_is(separator, ","));
    return ptx_is(separator, ")");
}

bool cuda_read_parameter_sizes(const struct binary *binary, const char *symbol,
                               struct parameter_sizes *sizes) {
    bool is_known = cuda_binary_kind(binary) == CU_JIT_INPUT_PTX
                        ? read_ptx(binary->bytes, symbol, sizes)
                        : read_cubin(cuda_binary_cubin(binary), symbol, sizes);
    if (!is_known && !sizes->failed) {
        ARRAY_DEINIT(sizes);
    }
    return is_known;
}

// A directive stands between the parameters and the body.
static void read_ptx_group_size(const char *text, const char *symbol, uint32_t size[3]) {
    struct ptx_function kernel;
    if (!find_ptx_kernel(text, symbol, &kernel)) {
        return;
    }
    text = kernel.name.start;
    while (!ptx_is(ptx_take_token(&text), ".reqntid")) {
        if (text >= kernel.body.start) {
            return;
        }
    }
    size[1] = size[2] = 1;
    for (int axis = 0; axis < 3 && (axis == 0 || ptx_is(ptx_take_token(&text), ",")); axis++) {
        size[axis] = (uint32_t)strtoul(ptx_take_token(&text).start, NULL, 0);
    }
}

static void read_cubin_group_size(struct bytes cubin, const char *symbol, uint32_t size[3]) {
    struct bytes info;
    struct attribute_header header;
    if (!elf_find_section(cubin, ".nv.info.", symbol, &info)) {
        return;
    }
    for (size_t offset = 0; bytes_read(info, offset, &header, sizeof header);
         offset += attribute_size(header)) {
        if (header.kind == KIND_REQUIRED_SIZE) {
            (void)bytes_read(info, offset + sizeof header, size, sizeof(uint32_t[3]));
        }
    }
}

void cuda_read_required_group_size(const struct binary *binary, const char *symbol,
                                   uint32_t size[3]) {
    if (cuda_binary_kind(binary) == CU_JIT_INPUT_PTX) {
        read_ptx_group_size(binary->bytes, symbol, size);
    } else {
        read_cubin_group_size(cuda_binary_cubin(binary), symbol, size);
    }
}
