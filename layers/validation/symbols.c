#include "layers/validation/symbols.h"

#include "util/numbers.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct search {
    uintptr_t address;
    struct segment found;
};

static int search_library(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &library->dlpi_phdr[i];
        struct range range = {library->dlpi_addr + header->p_vaddr, header->p_memsz};
        if (header->p_type == PT_LOAD && search->address - range.start < range.size) {
            search->found = (struct segment){range, library->dlpi_addr, library->dlpi_name};
            return 1;
        }
    }
    return 0;
}

struct segment segment_around(uintptr_t address) {
    struct search search = {.address = address, .found = {.path = ""}};
    dl_iterate_phdr(search_library, &search);
    return search.found;
}

struct elf_file {
    const char *bytes;
    size_t size;
};

// Null when it does not lie in the file, which may have been replaced since it was loaded.
static const void *part_of(struct elf_file file, size_t offset, size_t size, size_t alignment) {
    return range_fits(offset, size, file.size) && offset % alignment == 0 ? file.bytes + offset
                                                                          : NULL;
}

static const char *find_in_table(struct elf_file file, const Elf64_Shdr *table,
                                 const Elf64_Shdr *strings, uintptr_t offset) {
    const Elf64_Sym *symbols = part_of(file, table->sh_offset, table->sh_size, _Alignof(Elf64_Sym));
    const char *names = part_of(file, strings->sh_offset, strings->sh_size, 1);
    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0') {
        return NULL;
    }
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            offset - symbol->st_value < symbol->st_size && symbol->st_name < strings->sh_size) {
            return names + symbol->st_name;
        }
    }
    return NULL;
}

// dladdr knows only exported symbols, and so hardly any of a program's own.
static const char *find_function(struct elf_file file, uintptr_t offset) {
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header, 1);
    const Elf64_Shdr *sections =
        header ? part_of(file, header->e_shoff, header->e_shnum * sizeof *sections,
                         _Alignof(Elf64_Shdr))
               : NULL;
    const char *name = NULL;
    for (size_t i = 0; sections && !name && i < header->e_shnum; i++) {
        const Elf64_Shdr *table = &sections[i];
        if ((table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM) &&
            table->sh_link < header->e_shnum) {
            name = find_in_table(file, table, &sections[table->sh_link], offset);
        }
    }
    return name;
}

// A program that has C++ names has the demangler too.
static void add_demangled(struct text *text, const char *name) {
    char *(*demangle)(const char *, char *, size_t *, int *) =
        dlsym(RTLD_DEFAULT, "__cxa_demangle");
    char *plain =
        demangle && strncmp(name, "_Z", 2) == 0 ? demangle(name, NULL, NULL, &(int){0}) : NULL;
    text_add(text, plain ? plain : name);
    free(plain);
}

static bool add_function(struct text *text, const char *path, uintptr_t offset) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED) {
        return false;
    }
    const char *name = find_function((struct elf_file){bytes, size}, offset);
    if (name) {
        add_demangled(text, name);
    }
    munmap(bytes, size);
    return name != NULL;
}

void symbols_describe(struct text *text, const void *return_address) {
    // The instruction after a call may belong to the next line, or to the next function.
    uintptr_t address = (uintptr_t)return_address - 1;
    struct segment segment = segment_around(address);
    if (segment.range.size == 0) {
        text_format(text, "%p", return_address);
        return;
    }
    bool is_program = segment.path[0] == '\0';
    uintptr_t offset = address - segment.base;
    bool is_named = add_function(text, is_program ? "/proc/self/exe" : segment.path, offset);
    text_format(text, is_named ? " (%s+%#" PRIxPTR ")" : "%s+%#" PRIxPTR,
                is_program ? program_invocation_short_name : basename(segment.path), offset);
}
