#include "util/code_image.h"

#include "util/numbers.h"

#include <elf.h>
#include <stdint.h>
#include <string.h>

bool image_read_at(const struct image *image, size_t offset, void *value, size_t size) {
    if (!range_fits(offset, size, image->size)) {
        return false;
    }
    memcpy(value, (const char *)image->bytes + offset, size);
    return true;
}

bool image_starts_with(const struct image *image, const void *magic, size_t size) {
    return image->size >= size && memcmp(image->bytes, magic, size) == 0;
}

bool image_is_spirv(const struct image *image) {
    static const uint32_t magic = 0x07230203;
    return image_starts_with(image, &magic, sizeof(magic));
}

bool image_is_whole_spirv(const struct image *image) {
    enum {
        HEADER_WORDS = 5,
        MEMORY_MODEL = 14,
        ENTRY_POINT = 15,
        FUNCTION = 54,
        FUNCTION_END = 56
    };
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
    Elf64_Ehdr header;
    if (!image_read_at(image, 0, &header, sizeof(header)) ||
        !image_starts_with(image, ELFMAG, SELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_shentsize != sizeof(Elf64_Shdr) || header.e_shstrndx >= header.e_shnum) {
        return false;
    }
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        if (!image_read_at(image, header.e_shoff + i * sizeof(section), &section,
                           sizeof(section)) ||
            (section.sh_type != SHT_NOBITS &&
             !range_fits(section.sh_offset, section.sh_size, image->size))) {
            return false;
        }
    }
    return true;
}
