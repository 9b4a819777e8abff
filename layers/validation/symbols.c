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
