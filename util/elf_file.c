#include "util/elf_file.h"

#include "util/error.h"

#include <elf.h>

bool elf_has_magic(struct bytes file) {
    return bytes_start_with(file, ELFMAG);
}

static bool table_fits(struct bytes file, size_t offset, size_t count, size_t entry_size,
                       size_t expected_size) {
    return count == 0 || (entry_size == expected_size && count <= file.size / entry_size &&
                          range_fits(offset, count * entry_size, file.size));
}

static bool read_section(struct bytes file, const Elf64_Ehdr *header, size_t index,
                         Elf64_Shdr *section) {
    return bytes_read(file, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

// Gives false unless both tables lie within the file.
static bool read_header(struct bytes file, Elf64_Ehdr *header, size_t *section_count) {
    if (!elf_has_magic(file) || !bytes_read(file, 0, header, sizeof *header) ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB) {
        return false;
    }
    // A count too large for the header is kept in the first section.
    Elf64_Shdr first;
    *section_count = header->e_shnum;
    if (*section_count == 0 && header->e_shoff != 0 && read_section(file, header, 0, &first)) {
        *section_count = first.sh_size;
    }
    return *section_count != 0 &&
           table_fits(file, header->e_shoff, *section_count, header->e_shentsize,
                      sizeof(Elf64_Shdr)) &&
           table_fits(file, header->e_phoff, header->e_phnum, header->e_phentsize,
                      sizeof(Elf64_Phdr));
}

// NVIDIA's own section types include some that, like NOBITS, have a size and no bytes.
static bool has_bytes(const Elf64_Shdr *section) {
    return section->sh_type != SHT_NULL && section->sh_type != SHT_NOBITS &&
           !(section->sh_type >= SHT_LOPROC && (section->sh_flags & SHF_WRITE));
}

static ur_result_t damaged(struct bytes file, const char *part) {
    return fail(UR_RESULT_ERROR_INVALID_BINARY,
                "the ELF file of %zu bytes is truncated or damaged in its %s", file.size, part);
}

bool elf_is_cut_short(struct bytes file) {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (!elf_has_magic(file) || !bytes_read(file, 0, &header, sizeof header) ||
        header.e_phentsize != sizeof segment) {
        return false;
    }
    for (size_t i = 0; i < header.e_phnum; i++) {
        if (!bytes_read(file, header.e_phoff + i * sizeof segment, &segment, sizeof segment) ||
            !range_fits(segment.p_offset, segment.p_filesz, file.size)) {
            return true;
        }
    }
    return false;
}

ur_result_t elf_check(struct bytes file) {
    Elf64_Ehdr header;
    size_t section_count = 0;
    if (!read_header(file, &header, &section_count)) {
        return damaged(file, "header");
    }
    if (elf_is_cut_short(file)) {
        return damaged(file, "segments");
    }
    Elf64_Shdr names;
    if (!read_section(file, &header, 0, &names)) {
        return damaged(file, "sections");
    }
    size_t names_index = header.e_shstrndx == SHN_XINDEX ? names.sh_link : header.e_shstrndx;
    if (names_index >= section_count || !read_section(file, &header, names_index, &names) ||
        names.sh_type != SHT_STRTAB) {
        return damaged(file, "section names");
    }
    for (size_t i = 1; i < section_count; i++) {
        Elf64_Shdr section;
        if (!read_section(file, &header, i, &section) || section.sh_name >= names.sh_size ||
            section.sh_link >= section_count ||
            (has_bytes(&section) && !range_fits(section.sh_offset, section.sh_size, file.size))) {
            return damaged(file, "sections");
        }
    }
    return UR_RESULT_SUCCESS;
}

static bool find_among_notes(struct bytes notes, const char *owner, uint32_t type, size_t *skipped,
                             struct bytes *contents) {
    Elf64_Nhdr note;
    for (size_t offset = 0; bytes_read(notes, offset, &note, sizeof note);) {
        struct bytes name;
        size_t contents_offset = offset + sizeof note + align_up(note.n_namesz, 4);
        if (!bytes_slice(notes, offset + sizeof note, note.n_namesz, &name) ||
            !bytes_slice(notes, contents_offset, note.n_descsz, contents)) {
            return false;
        }
        if (note.n_type == type && name.size == strlen(owner) + 1 &&
            bytes_start_with(name, owner) && (*skipped)-- == 0) {
            return true;
        }
        offset = contents_offset + align_up(note.n_descsz, 4);
    }
    return false;
}

bool elf_find_note(struct bytes file, const char *owner, uint32_t type, size_t index,
                   struct bytes *contents) {
    Elf64_Ehdr header;
    size_t section_count = 0;
    if (!read_header(file, &header, &section_count)) {
        return false;
    }
    for (size_t i = 0; i < section_count; i++) {
        Elf64_Shdr section;
        struct bytes notes;
        if (read_section(file, &header, i, &section) && section.sh_type == SHT_NOTE &&
            bytes_slice(file, section.sh_offset, section.sh_size, &notes) &&
            find_among_notes(notes, owner, type, &index, contents)) {
            return true;
        }
    }
    return false;
}

static bool has_name(struct bytes names, size_t offset, const char *prefix, const char *name) {
    struct bytes start;
    struct bytes rest;
    return bytes_slice(names, offset, strlen(prefix), &start) && bytes_equal(start, prefix) &&
           bytes_slice(names, offset + start.size, strlen(name) + 1, &rest) &&
           memcmp(rest.data, name, rest.size) == 0;
}

bool elf_find_section(struct bytes file, const char *prefix, const char *name,
                      struct bytes *contents) {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    size_t section_count = 0;
    struct bytes names;
    if (!read_header(file, &header, &section_count) ||
        !read_section(file, &header, header.e_shstrndx, &section) ||
        !bytes_slice(file, section.sh_offset, section.sh_size, &names)) {
        return false;
    }
    for (size_t i = 0; i < section_count && read_section(file, &header, i, &section); i++) {
        if (has_name(names, section.sh_name, prefix, name)) {
            return bytes_slice(file, section.sh_offset, section.sh_size, contents);
        }
    }
    return false;
}

// Calls `visit` for each function that the file defines, until that gives true, and gives its name.
static const char *
find_function(struct bytes file, bool only_exported,
              bool (*visit)(const Elf64_Sym *symbol, const char *name, void *data), void *data) {
    Elf64_Ehdr header;
    size_t section_count = 0;
    if (!read_header(file, &header, &section_count)) {
        return NULL;
    }
    for (size_t i = 0; i < section_count; i++) {
        Elf64_Shdr table;
        Elf64_Shdr strings;
        struct bytes symbols;
        struct bytes names;
        if (!read_section(file, &header, i, &table) ||
            (table.sh_type != SHT_DYNSYM && (table.sh_type != SHT_SYMTAB || only_exported)) ||
            !read_section(file, &header, table.sh_link, &strings) ||
            !bytes_slice(file, table.sh_offset, table.sh_size, &symbols) ||
            !bytes_slice(file, strings.sh_offset, strings.sh_size, &names)) {
            continue;
        }
        Elf64_Sym symbol;
        for (size_t at = 0; bytes_read(symbols, at, &symbol, sizeof symbol); at += sizeof symbol) {
            if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
                symbol.st_name < names.size && names.data[names.size - 1] == '\0' &&
                visit(&symbol, (const char *)names.data + symbol.st_name, data)) {
                return (const char *)names.data + symbol.st_name;
            }
        }
    }
    return NULL;
}

static bool is_around(const Elf64_Sym *symbol, const char *name, void *address) {
    (void)name;
    return *(uint64_t *)address - symbol->st_value < symbol->st_size;
}

const char *elf_find_function(struct bytes file, uint64_t address) {
    return find_function(file, false, is_around, &address);
}

static bool add_name(const Elf64_Sym *symbol, const char *name, void *names) {
    (void)symbol;
    return !ARRAY_PUSH((struct elf_names *)names, name);
}

void elf_list_exports(struct bytes file, struct elf_names *names) {
    find_function(file, true, add_name, names);
}
