// Reads ELF files: libraries, and the binaries in which vendors ship machine code. Drivers believe
// those headers, and some take them without a size. Thread-safe.
#ifndef YOKE_UTIL_ELF_FILE_H
#define YOKE_UTIL_ELF_FILE_H

#include "util/array.h"
#include "util/bytes.h"

#include <stdint.h>
#include <ur_api.h>

bool elf_has_magic(struct bytes file);
// Whether it is an ELF file that ends before one of its segments does.
bool elf_is_cut_short(struct bytes file);

// INVALID_BINARY unless every table, segment and section lies within the file. Which machine the
// code is for is left to the driver.
ur_result_t elf_check(struct bytes file);

// The contents of a note of that owner and type, after `index` others. Safe on any bytes.
bool elf_find_note(struct bytes file, const char *owner, uint32_t type, size_t index,
                   struct bytes *contents);

// The contents of the section whose name is `prefix` and then `name`. Safe on any bytes.
bool elf_find_section(struct bytes file, const char *prefix, const char *name,
                      struct bytes *contents);

// The name, within the file, of the function around the address, or null. Safe on any bytes.
const char *elf_find_function(struct bytes file, uint64_t address);

struct elf_names ARRAY_OF(const char *);

// Appends the names, within the file, of the functions that it exports. Safe on any bytes.
void elf_list_exports(struct bytes file, struct elf_names *names);

#endif
