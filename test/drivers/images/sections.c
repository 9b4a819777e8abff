#include "test/drivers/images/sections.h"

#include "util/numbers.h"

#include <stdlib.h>

bool is_elf_for(const char *file, uint16_t machine) {
    if (strncmp(file, ELFMAG, SELFMAG) != 0) {
        return false;
    }
    Elf64_Ehdr header = READ(Elf64_Ehdr, file);
    return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == machine &&
           header.e_shstrndx < header.e_shnum;
}

Elf64_Shdr section_at(const char *file, size_t index) {
    return READ(Elf64_Shdr, file + READ(Elf64_Ehdr, file).e_shoff + index * sizeof(Elf64_Shdr));
}

Elf64_Shdr section_find(const char *file, const char *prefix, const char *suffix) {
    Elf64_Ehdr header = READ(Elf64_Ehdr, file);
    const char *names = file + section_at(file, header.e_shstrndx).sh_offset;
    size_t length = strlen(prefix);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_at(file, i);
        const char *name = names + section.sh_name;
        if (strncmp(name, prefix, length) == 0 && strcmp(name + length, suffix) == 0) {
            return section;
        }
    }
    return (Elf64_Shdr){0};
}

static void pad(struct text *file) {
    text_append(file, &(uint64_t){0}, align_up(file->size, sizeof(uint64_t)) - file->size);
}

void sections_write(struct text *file, uint16_t machine, const struct section *sections,
                    size_t count) {
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = machine,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)(count + 2),
        .e_shstrndx = 1,
    };
    text_append(file, &header, sizeof header);

    // The null section and the names come first.
    Elf64_Shdr *table = calloc(count + 2, sizeof *table);
    if (table == NULL) {
        file->failed = true;
        return;
    }
    table[1] = (Elf64_Shdr){.sh_name = 1, .sh_type = SHT_STRTAB, .sh_offset = sizeof header};
    static const char first_names[] = "\0.shstrtab";
    text_append(file, first_names, sizeof first_names);
    for (size_t i = 0; i < count; i++) {
        table[2 + i].sh_name = (uint32_t)(file->size - sizeof header);
        text_append(file, sections[i].name, strlen(sections[i].name) + 1);
    }
    table[1].sh_size = file->size - sizeof header;
    for (size_t i = 0; i < count; i++) {
        pad(file);
        table[2 + i].sh_type = sections[i].type;
        table[2 + i].sh_offset = file->size;
        table[2 + i].sh_size = sections[i].size;
        text_append(file, sections[i].bytes, sections[i].size);
    }
    pad(file);
    header.e_shoff = file->size;
    text_append(file, table, header.e_shnum * sizeof *table);
    free(table);
    if (!file->failed) {
        memcpy(file->data, &header, sizeof header);
    }
}
