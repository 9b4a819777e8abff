#include "test/rigs/amd/hsa/executable.h"

#include "adapters/hip/binary.h"
#include "adapters/hip/metadata.h"
#include "test/rigs/amd/hsa/memory.h"
#include "util/elf_file.h"
#include "util/list.h"

#include <elf.h>
#include <stdlib.h>

#define KERNEL_SUFFIX ".kd"
#define MACHINE_MASK 0xff

// It holds one code object, and does not change once that is loaded.
struct executable {
    char *base;
    struct symbol *symbols;
    size_t symbol_count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range_map kernels;

const struct symbol *executable_find_kernel(uint64_t kernel_object) {
    pthread_mutex_lock(&lock);
    struct range *range = range_map_find(&kernels, (const void *)kernel_object);
    pthread_mutex_unlock(&lock);
    return range != NULL ? CONTAINER_OF(range, struct symbol, range) : NULL;
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *code, size_t size,
                                                       hsa_code_object_reader_t *reader) {
    struct bytes *file = allocate_record(sizeof *file);
    *file = (struct bytes){code, size};
    reader->handle = (uintptr_t)file;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
    free((void *)reader.handle);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *created) {
    (void)profile, (void)rounding, (void)options;
    created->handle = (uintptr_t)allocate_record(sizeof(struct executable));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
    struct executable *executable = (struct executable *)handle.handle;
    for (size_t i = 0; i < executable->symbol_count; i++) {
        struct symbol *symbol = &executable->symbols[i];
        if (symbol->kernel_name != NULL) {
            pthread_mutex_lock(&lock);
            range_map_remove(&kernels, &symbol->range);
            pthread_mutex_unlock(&lock);
        }
        free(symbol->name);
        free(symbol->kernel_name);
        ARRAY_DEINIT(&symbol->parameter_sizes);
    }
    hsa_amd_memory_pool_free(executable->base);
    free(executable->symbols);
    free(executable);
    return HSA_STATUS_SUCCESS;
}

// The file has passed elf_check.
static char *load_segments(struct bytes file, const Elf64_Ehdr *header, hsa_agent_t agent) {
    Elf64_Phdr segment = {0};
    size_t size = 1;
    for (size_t i = 0; i < header->e_phnum; i++) {
        bytes_read(file, header->e_phoff + i * sizeof segment, &segment, sizeof segment);
        size = size_max(size, segment.p_vaddr + segment.p_memsz);
    }
    char *base = memory_allocate(agent, size);
    for (size_t i = 0; i < header->e_phnum && base != NULL; i++) {
        bytes_read(file, header->e_phoff + i * sizeof segment, &segment, sizeof segment);
        if (segment.p_type == PT_LOAD) {
            memcpy(base + segment.p_vaddr, file.data + segment.p_offset, segment.p_filesz);
        }
    }
    return base;
}

static char *copy_name(const char *name, size_t size) {
    return memcpy(allocate_record(size + 1), name, size);
}

static void describe_kernel(struct symbol *symbol, struct bytes file) {
    struct bytes metadata;
    if (hip_binary_find_kernel(file, settings.model->name, symbol->kernel_name, &metadata) !=
            KERNEL_FOUND ||
        !metadata_parameter_sizes(metadata, symbol->kernel_name, &symbol->parameter_sizes)) {
        fault("the code object's notes do not describe %s", symbol->kernel_name);
    }
    pthread_mutex_lock(&lock);
    if (!range_map_insert(&kernels, &symbol->range)) {
        fault("out of memory");
    }
    pthread_mutex_unlock(&lock);
}

static void add_symbol(struct executable *executable, struct bytes file, hsa_agent_t agent,
                       const Elf64_Sym *entry, const char *name) {
    struct symbol *symbol = &executable->symbols[executable->symbol_count++];
    size_t size = strlen(name);
    *symbol = (struct symbol){
        .range = {(uintptr_t)executable->base + entry->st_value, entry->st_size},
        .name = copy_name(name, size),
        .agent = agent,
    };
    size_t stem = size - size_min(size, strlen(KERNEL_SUFFIX));
    if (strcmp(name + stem, KERNEL_SUFFIX) == 0) {
        symbol->kernel_name = copy_name(name, stem);
        describe_kernel(symbol, file);
    }
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader,
                                                   const char *options,
                                                   hsa_loaded_code_object_t *loaded) {
    (void)options, (void)loaded;
    struct executable *executable = (struct executable *)handle.handle;
    struct bytes file = *(const struct bytes *)reader.handle;
    struct bytes table;
    struct bytes names;
    Elf64_Ehdr header;
    if (elf_check(file) != UR_RESULT_SUCCESS || !bytes_read(file, 0, &header, sizeof header) ||
        !elf_find_section(file, ".dynsym", "", &table) ||
        !elf_find_section(file, ".dynstr", "", &names)) {
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    }
    if (executable->base != NULL || (header.e_flags & MACHINE_MASK) != settings.model->machine) {
        return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
    }
    executable->base = load_segments(file, &header, agent);
    if (executable->base == NULL) {
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    Elf64_Sym entry;
    executable->symbols = allocate_record((table.size / sizeof entry + 1) * sizeof(struct symbol));
    for (size_t offset = 0; bytes_read(table, offset, &entry, sizeof entry);
         offset += sizeof entry) {
        if (ELF64_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_shndx != SHN_UNDEF) {
            add_symbol(executable, file, agent, &entry, (const char *)names.data + entry.st_name);
        }
    }
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *found) {
    (void)agent;
    const struct executable *executable = (const struct executable *)handle.handle;
    for (size_t i = 0; i < executable->symbol_count; i++) {
        if (strcmp(executable->symbols[i].name, name) == 0) {
            found->handle = (uintptr_t)&executable->symbols[i];
            return HSA_STATUS_SUCCESS;
        }
    }
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t handle,
                                            hsa_status_t (*visit)(hsa_executable_t,
                                                                  hsa_executable_symbol_t, void *),
                                            void *data) {
    const struct executable *executable = (const struct executable *)handle.handle;
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (size_t i = 0; i < executable->symbol_count && status == HSA_STATUS_SUCCESS; i++) {
        status = visit(handle, (hsa_executable_symbol_t){(uintptr_t)&executable->symbols[i]}, data);
    }
    return status;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void *value) {
    const struct symbol *symbol = (const struct symbol *)handle.handle;
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return answer_32(value, symbol->kernel_name != NULL ? HSA_SYMBOL_KIND_KERNEL
                                                            : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
        return answer_64(value, symbol->range.start);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
        return answer_32(value, (uint32_t)symbol->range.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
        return answer_32(value, (uint32_t)strlen(symbol->name));
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME:
        return answer_bytes(value, symbol->name, strlen(symbol->name));
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST:
        return answer_bool(value, false);
    default:
        return refuse_attribute(__func__, attribute);
    }
}
