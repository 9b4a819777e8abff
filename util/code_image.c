#include "util/code_image.h"

#include "util/elf_image.h"
#include "util/numbers.h"

#include <stdint.h>
#include <string.h>

static struct bytes bytes_of(const struct image *image) {
    return (struct bytes){image->bytes, image->size};
}

bool image_read_at(const struct image *image, size_t offset, void *value, size_t size) {
    return bytes_read(bytes_of(image), offset, value, size);
}

bool image_starts_with(const struct image *image, const void *magic, size_t size) {
    return image->size >= size && memcmp(image->bytes, magic, size) == 0;
}

bool image_is_spirv(const struct image *image) {
    static const uint32_t magic = 0x07230203;
    return image_starts_with(image, &magic, sizeof(magic));
}

// SPIR-V's numbers.
enum {
    HEADER_WORDS = 5,
    MEMORY_MODEL = 14,
    ENTRY_POINT = 15,
    TYPE_BOOL = 20,
    TYPE_FLOAT = 22,
    SPEC_CONSTANT_TRUE = 48,
    SPEC_CONSTANT_FALSE = 49,
    SPEC_CONSTANT = 50,
    FUNCTION = 54,
    FUNCTION_END = 56,
    DECORATE = 71,
    DECORATION_SPEC_ID = 1,
    VALUE_WORD = 3, // Of a SPEC_CONSTANT.
};

// Reads the first four words of the first instruction that has an operation from `first` to `last`,
// and `wanted` in its words from `position` on, and gives its offset, or 0 when there is none.
// Declarations end at the first function.
static size_t find_declaration(const struct image *image, uint32_t first, uint32_t last,
                               size_t position, const uint32_t *wanted, size_t wanted_count,
                               uint32_t words[4]) {
    for (size_t offset = HEADER_WORDS * sizeof *words;
         image_read_at(image, offset, words, 4 * sizeof *words) && words[0] >> 16 != 0;
         offset += (words[0] >> 16) * sizeof *words) {
        uint32_t operation = words[0] & 0xFFFF;
        if (operation == FUNCTION) {
            break;
        }
        if (operation >= first && operation <= last &&
            memcmp(words + position, wanted, wanted_count * sizeof *words) == 0) {
            return offset;
        }
    }
    return 0;
}

struct spirv_constant image_find_spirv_constant(const struct image *image, uint32_t id) {
    uint32_t decoration[4];
    uint32_t constant[4];
    uint32_t type[4];
    size_t offset = 0;
    if (!image_is_spirv(image) ||
        !find_declaration(image, DECORATE, DECORATE, 2, (uint32_t[]){DECORATION_SPEC_ID, id}, 2,
                          decoration) ||
        !(offset = find_declaration(image, SPEC_CONSTANT_TRUE, SPEC_CONSTANT, 2, &decoration[1], 1,
                                    constant)) ||
        !find_declaration(image, TYPE_BOOL, TYPE_FLOAT, 1, &constant[1], 1, type)) {
        return (struct spirv_constant){0};
    }
    if ((constant[0] & 0xFFFF) != SPEC_CONSTANT) {
        return (struct spirv_constant){offset, .size = 1, .is_bool = true};
    }
    size_t size = type[2] / 8;
    bool has_room = (constant[0] >> 16) == VALUE_WORD + divide_up(size, sizeof(uint32_t));
    return (struct spirv_constant){offset, has_room ? size : 0, .is_bool = false};
}

void spirv_constant_set(const struct spirv_constant *constant, void *image, const void *value) {
    char *instruction = (char *)image + constant->offset;
    if (constant->is_bool) {
        uint16_t operation = *(const uint8_t *)value ? SPEC_CONSTANT_TRUE : SPEC_CONSTANT_FALSE;
        memcpy(instruction, &operation, sizeof operation);
    } else {
        // Kernels have no signed types, so the rest of a narrow value's word is zero, and stays so.
        memcpy(instruction + VALUE_WORD * sizeof(uint32_t), value, constant->size);
    }
}

bool image_is_whole_spirv(const struct image *image) {
    size_t offset = HEADER_WORDS * sizeof(uint32_t);
    unsigned models = 0;
    uint32_t last_kernel = 0; // Until its function comes.
    bool in_function = false;
    for (uint32_t word = 0; image_read_at(image, offset, &word, sizeof(word));) {
        uint32_t operation = word & 0xFFFF;
        if (word >> 16 == 0) {
            return false;
        }
        // For both of these instructions, the third word is the function's id.
        uint32_t id = 0;
        image_read_at(image, offset + 2 * sizeof(word), &id, sizeof(id));
        if (operation == ENTRY_POINT) {
            last_kernel = id;
        } else if (operation == FUNCTION && id == last_kernel) {
            last_kernel = 0;
        }
        models += operation == MEMORY_MODEL;
        in_function = operation == FUNCTION || (in_function && operation != FUNCTION_END);
        offset += (word >> 16) * sizeof(word);
    }
    return offset == image->size && models == 1 && !in_function && !last_kernel;
}

bool image_is_whole_elf(const struct image *image) {
    return elf_check(bytes_of(image)) == UR_RESULT_SUCCESS;
}
