// Reads and writes the sections of 64-bit ELF files. A file's own headers are trusted.
#ifndef YOKE_TEST_DRIVERS_IMAGES_SECTIONS_H
#define YOKE_TEST_DRIVERS_IMAGES_SECTIONS_H

#include "util/text.h"

#include <elf.h>
#include <string.h>

// Files need not be aligned, so every header is read by copying it.
#define READ(type, bytes) (*(type *)memcpy(&(type){0}, bytes, sizeof(type)))

struct section {
    const char *name;
    uint32_t type;
    const void *bytes;
    size_t size;
};

bool is_elf_for(const char *file, uint16_t machine);
Elf64_Shdr section_at(const char *file, size_t index);
// The section whose name is the two parts joined; all zeros when there is none.
Elf64_Shdr section_find(const char *file, const char *prefix, const char *suffix);

// Fills the empty `file`.
void sections_write(struct text *file, uint16_t machine, const struct section *sections,
                    size_t count);

#endif
