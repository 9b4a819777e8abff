#include "adapters/cuda/parameters.h"

#include "adapters/cuda/api.h"
#include "adapters/cuda/image.h"
#include "util/elf_image.h"

#include <ctype.h>
#include <stdlib.h>

#define SPACES " \t\r\n"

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
static bool read_attributes(struct bytes info, struct text *sizes) {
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
            size_t place = parameter.index * sizeof size;
            while (sizes->size <= place && !sizes->failed) {
                text_append(sizes, &(uint32_t){0}, sizeof size);
            }
            if (!sizes->failed) {
                memcpy(sizes->data + place, &size, sizeof size);
            }
            end = size_max(end, parameter.offset + size);
        }
    }
    return end == total;
}

static bool read_cubin(struct bytes cubin, const char *symbol, struct text *sizes) {
    struct bytes info;
    return elf_find_section(cubin, ".nv.info.", symbol, &info) && read_attributes(info, sizes);
}

// From a declaration such as ".param .align 4 .b8 name[12]", which ends at `end`.
static uint32_t declared_size(const char *word, const char *end) {
    unsigned long bits = 0;
    unsigned long count = 1;
    for (; word < end; word++) {
        if (word[0] == '.' && strchr("bsuf", word[1]) && isdigit((unsigned char)word[2])) {
            bits = strtoul(word + 2, NULL, 10);
        } else if (word[0] == '[') {
            count = strtoul(word + 1, NULL, 0);
        }
    }
    return (uint32_t)(bits / 8 * count);
}

static bool read_declarations(const char *list, struct text *sizes) {
    size_t length = strcspn(list, ")/");
    // A comment in the list might hide anything.
    if (list[length] != ')') {
        return false;
    }
    for (const char *next = list + strspn(list, SPACES); next < list + length; next++) {
        const char *end = next + strcspn(next, ",)");
        text_append(sizes, &(uint32_t){declared_size(next, end)}, sizeof(uint32_t));
        next = end;
    }
    return true;
}

// What follows the parenthesis that opens the kernel's parameters, or null.
static const char *find_ptx_entry(const char *text, const char *symbol) {
    while ((text = strstr(text, ".entry"))) {
        text += strlen(".entry");
        text += strspn(text, SPACES);
        if (strncmp(text, symbol, strlen(symbol)) == 0) {
            text += strlen(symbol);
            text += strspn(text, SPACES);
            if (*text == '(') {
                return text + 1;
            }
        }
    }
    return NULL;
}

static bool read_ptx(const char *text, const char *symbol, struct text *sizes) {
    const char *list = find_ptx_entry(text, symbol);
    return list != NULL && read_declarations(list, sizes);
}

bool cuda_read_parameter_sizes(const struct image *image, const char *symbol, struct text *sizes) {
    bool is_known = cuda_image_kind(image) == CU_JIT_INPUT_PTX
                        ? read_ptx(image->bytes, symbol, sizes)
                        : read_cubin(cuda_image_cubin(image), symbol, sizes);
    if (!is_known && !sizes->failed) {
        text_finish(sizes);
    }
    return is_known;
}

// A directive stands between the parameters and the body.
static void read_ptx_group_size(const char *text, const char *symbol, uint32_t size[3]) {
    const char *list = find_ptx_entry(text, symbol);
    const char *next =
        list ? memmem(list, strcspn(list, "{;/"), ".reqntid", strlen(".reqntid")) : NULL;
    if (next == NULL) {
        return;
    }
    next += strlen(".reqntid");
    size[1] = size[2] = 1;
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        size[axis] = (uint32_t)strtoul(next, &end, 0);
        next = end + strspn(end, SPACES);
        if (*next++ != ',') {
            return;
        }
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

void cuda_read_required_group_size(const struct image *image, const char *symbol,
                                   uint32_t size[3]) {
    if (cuda_image_kind(image) == CU_JIT_INPUT_PTX) {
        read_ptx_group_size(image->bytes, symbol, size);
    } else {
        read_cubin_group_size(cuda_image_cubin(image), symbol, size);
    }
}
