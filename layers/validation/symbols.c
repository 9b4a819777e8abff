#include "layers/validation/symbols.h"

#include "util/demangle.h"
#include "util/elf_file.h"
#include "util/file.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

struct search {
    uintptr_t address;
    struct segment found;
    const char *string; // Or null.
    bool has_string;
};

// Not memmem, which a sanitizer would stop at the gaps between an instrumented program's constants.
__attribute__((no_sanitize_address)) static bool contains(const char *bytes, size_t size,
                                                          const char *string) {
    for (size_t start = 0; start < size; start++) {
        for (size_t i = 0; start + i < size && bytes[start + i] == string[i]; i++) {
            if (string[i + 1] == '\0') {
                return true;
            }
        }
    }
    return false;
}

static bool has_constant(const struct dl_phdr_info *library, const char *string) {
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &library->dlpi_phdr[i];
        if (header->p_type == PT_LOAD && (header->p_flags & (PF_R | PF_W)) == PF_R &&
            contains((const char *)(library->dlpi_addr + header->p_vaddr), header->p_filesz,
                     string)) {
            return true;
        }
    }
    return false;
}

static int search_library(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &library->dlpi_phdr[i];
        struct range range = {library->dlpi_addr + header->p_vaddr, header->p_memsz};
        if (header->p_type == PT_LOAD && search->address - range.start < range.size) {
            search->found = (struct segment){range, library->dlpi_addr, library->dlpi_name};
            search->has_string = search->string && has_constant(library, search->string);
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

bool library_has_string(uintptr_t address, const char *string) {
    struct search search = {.address = address, .string = string};
    dl_iterate_phdr(search_library, &search);
    return search.has_string;
}

// dladdr knows only exported symbols, and so hardly any of a program's own.
static bool add_function(struct text *text, const char *path, uintptr_t offset) {
    struct bytes file = file_map(path);
    const char *name = elf_find_function(file, offset);
    if (name) {
        char *plain = strncmp(name, "_Z", 2) == 0 ? demangle(name) : NULL;
        text_add(text, plain ? plain : name);
        free(plain);
    }
    file_unmap(file);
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
