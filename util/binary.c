#include "util/binary.h"

#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

bool binary_starts_with(const struct binary *binary, const void *magic, size_t size) {
    return binary->size >= size && memcmp(binary->bytes, magic, size) == 0;
}

bool binary_is_spirv(const struct binary *binary) {
    static const uint32_t magic = 0x07230203;
    return binary_starts_with(binary, &magic, sizeof(magic));
}

// SPIR-V's numbers.
enum {
    HEADER_BYTES = 20,
    ID_BOUND_OFFSET = 12,
    LINE = 8,
    MEMORY_MODEL = 14,
    ENTRY_POINT = 15,
    TYPE_BOOL = 20,
    TYPE_INT = 21,
    TYPE_FLOAT = 22,
    TYPE_POINTER = 32,
    CONSTANT_COMPOSITE = 44,
    SPEC_CONSTANT_TRUE = 48,
    SPEC_CONSTANT_FALSE = 49,
    SPEC_CONSTANT = 50,
    SPEC_CONSTANT_COMPOSITE = 51,
    SPEC_CONSTANT_OPERATION = 52,
    FUNCTION = 54,
    FUNCTION_PARAMETER = 55,
    FUNCTION_END = 56,
    VARIABLE = 59,
    DECORATE = 71,
    DECORATION_SPEC_ID = 1,
    DECORATION_EARLY_HOST_ACCESS = 6147,
    DECORATION_HOST_ACCESS = 6188,
    STORAGE_CROSS_WORKGROUP = 5,
    NAME_WORD = 3,  // Of an ENTRY_POINT.
    VALUE_WORD = 3, // Of a SPEC_CONSTANT.
};

// Reads the first four words of the first instruction, from `offset` on, that has an operation from
// `first` to `last`, and `wanted` in its words from `position` on. Gives its offset, or 0 when
// there is none. Declarations end at the first function.
static size_t find_declaration(const struct binary *binary, size_t offset, uint32_t first,
                               uint32_t last, size_t position, const uint32_t *wanted,
                               size_t wanted_count, uint32_t words[4]) {
    for (;
         bytes_read(binary_bytes(binary), offset, words, 4 * sizeof *words) && words[0] >> 16 != 0;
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

// A module declares a specialization constant once for each of its uses.
struct constant_use {
    size_t next_decoration; // Where the search goes on.
    size_t offset;          // Of the declaration.
    size_t size;
    bool is_bool;
};

static bool find_next_use(const struct binary *binary, uint32_t id, struct constant_use *use) {
    uint32_t decoration[4];
    uint32_t constant[4];
    uint32_t type[4];
    size_t at = find_declaration(binary, use->next_decoration, DECORATE, DECORATE, 2,
                                 (uint32_t[]){DECORATION_SPEC_ID, id}, 2, decoration);
    if (at == 0) {
        return false;
    }
    use->next_decoration = at + (decoration[0] >> 16) * sizeof(uint32_t);
    use->offset = find_declaration(binary, at, SPEC_CONSTANT_TRUE, SPEC_CONSTANT, 2, &decoration[1],
                                   1, constant);
    if (use->offset == 0 ||
        !find_declaration(binary, at, TYPE_BOOL, TYPE_FLOAT, 1, &constant[1], 1, type)) {
        return false;
    }
    use->is_bool = (constant[0] & 0xFFFF) != SPEC_CONSTANT;
    use->size = use->is_bool ? 1 : type[2] / 8;
    return use->is_bool || constant[0] >> 16 == VALUE_WORD + divide_up(use->size, sizeof(uint32_t));
}

size_t binary_spirv_constant_size(const struct binary *binary, uint32_t id) {
    struct constant_use use = {.next_decoration = HEADER_BYTES};
    return binary_is_spirv(binary) && find_next_use(binary, id, &use) ? use.size : 0;
}

void spirv_set_constant(void *spirv, size_t spirv_size, uint32_t id, const void *value,
                        size_t size) {
    struct constant_use use = {.next_decoration = HEADER_BYTES};
    while (find_next_use(&(struct binary){spirv, spirv_size}, id, &use) && use.size == size) {
        char *instruction = (char *)spirv + use.offset;
        if (use.is_bool) {
            uint16_t operation = *(const uint8_t *)value ? SPEC_CONSTANT_TRUE : SPEC_CONSTANT_FALSE;
            memcpy(instruction, &operation, sizeof operation);
        } else {
            // Kernels have no signed types, so the rest of a narrow value's word stays zero.
            memcpy(instruction + VALUE_WORD * sizeof(uint32_t), value, size);
        }
    }
}

static uint32_t size_of_type(const struct binary *binary, uint32_t id) {
    uint32_t type[4];
    if (!find_declaration(binary, HEADER_BYTES, TYPE_INT, TYPE_POINTER, 1, &id, 1, type)) {
        return 0;
    }
    uint32_t operation = type[0] & 0xFFFF;
    if (operation == TYPE_POINTER) {
        return type[2] == STORAGE_CROSS_WORKGROUP ? sizeof(uint64_t) : 0;
    }
    return operation <= TYPE_FLOAT ? type[2] / 8 : 0;
}

static bool has_name(const struct binary *binary, size_t entry_point, const char *name) {
    size_t start = entry_point + NAME_WORD * sizeof(uint32_t);
    return start < binary->size && strcmp((const char *)binary->bytes + start, name) == 0;
}

bool binary_spirv_parameter_sizes(const struct binary *binary, const char *kernel, uint32_t count,
                                  uint32_t *sizes) {
    uint32_t function = 0;
    uint32_t found = 0;
    bool is_inside = false;
    // Each of these instructions has a type or a model in its second word, and an id in its third.
    uint32_t words[3];
    for (size_t offset = HEADER_BYTES;
         binary_is_spirv(binary) && bytes_read(binary_bytes(binary), offset, words, sizeof words) &&
         words[0] >> 16 != 0;
         offset += (words[0] >> 16) * sizeof *words) {
        uint32_t operation = words[0] & 0xFFFF;
        if (is_inside && operation == FUNCTION_PARAMETER && found < count) {
            sizes[found++] = size_of_type(binary, words[1]);
        } else if (is_inside || (operation == FUNCTION && function == 0)) {
            break;
        } else if (operation == ENTRY_POINT && has_name(binary, offset, kernel)) {
            function = words[2];
        } else {
            is_inside = operation == FUNCTION && words[2] == function;
        }
    }
    return is_inside && found == count;
}

bool binary_is_whole_spirv(const struct binary *binary) {
    size_t offset = HEADER_BYTES;
    unsigned models = 0;
    uint32_t last_kernel = 0; // Until its function comes.
    bool in_function = false;
    for (uint32_t word = 0; bytes_read(binary_bytes(binary), offset, &word, sizeof(word));) {
        uint32_t operation = word & 0xFFFF;
        if (word >> 16 == 0) {
            return false;
        }
        // For both of these instructions, the third word is the function's id.
        uint32_t id = 0;
        bytes_read(binary_bytes(binary), offset + 2 * sizeof(word), &id, sizeof(id));
        if (operation == ENTRY_POINT) {
            last_kernel = id;
        } else if (operation == FUNCTION && id == last_kernel) {
            last_kernel = 0;
        }
        models += operation == MEMORY_MODEL;
        in_function = operation == FUNCTION || (in_function && operation != FUNCTION_END);
        offset += (word >> 16) * sizeof(word);
    }
    return offset == binary->size && models == 1 && !in_function && !last_kernel;
}

// The ids that are, or lead to, what is sought.
struct uses {
    bool *ids;
    uint32_t bound;
    bool has_grown;
};

static bool is_use(const struct uses *uses, uint32_t id) {
    return id < uses->bound && uses->ids[id];
}

static void add_use(struct uses *uses, uint32_t id) {
    if (id < uses->bound && !uses->ids[id]) {
        uses->ids[id] = uses->has_grown = true;
    }
}

// 0, which is no id, past the end.
static uint32_t word_at(const struct binary *binary, size_t offset, size_t index) {
    uint32_t word = 0;
    bytes_read(binary_bytes(binary), offset + index * sizeof word, &word, sizeof word);
    return word;
}

// A host access has its name one word later than an entry point.
static bool decorates_sought(const struct binary *binary, size_t offset, const char *variable) {
    uint32_t decoration = word_at(binary, offset, 2);
    if (!variable) {
        return decoration == DECORATION_SPEC_ID;
    }
    return (decoration == DECORATION_HOST_ACCESS || decoration == DECORATION_EARLY_HOST_ACCESS) &&
           has_name(binary, offset + sizeof decoration, variable);
}

// One pass over the module. Gives the kernel's function, or 0.
static uint32_t spread_uses(const struct binary *binary, const char *kernel, const char *variable,
                            struct uses *uses) {
    uint32_t entry = 0;
    uint32_t function = 0;
    size_t offset = HEADER_BYTES;
    for (uint32_t first; (first = word_at(binary, offset, 0)) >> 16 != 0;
         offset += (first >> 16) * sizeof first) {
        uint32_t operation = first & 0xFFFF;
        uint32_t result = word_at(binary, offset, 2);
        if (operation == ENTRY_POINT && has_name(binary, offset, kernel)) {
            entry = result;
        } else if (operation == DECORATE && decorates_sought(binary, offset, variable)) {
            add_use(uses, word_at(binary, offset, 1));
        } else if (operation == FUNCTION || operation == FUNCTION_END) {
            function = operation == FUNCTION ? result : 0;
        } else if (operation != LINE &&
                   (function || operation == CONSTANT_COMPOSITE ||
                    operation == SPEC_CONSTANT_COMPOSITE || operation == SPEC_CONSTANT_OPERATION ||
                    operation == VARIABLE)) {
            for (size_t i = 1; i < first >> 16; i++) {
                if (is_use(uses, word_at(binary, offset, i))) {
                    add_use(uses, function ? function : result);
                }
            }
        }
    }
    return entry;
}

bool binary_spirv_kernel_may_use(const struct binary *binary, const char *kernel,
                                 const char *variable) {
    // SPIR-V's own limit.
    static const uint32_t largest_bound = 0x3FFFFF;
    struct uses uses = {.bound = word_at(binary, ID_BOUND_OFFSET, 0), .has_grown = true};
    uses.ids = uses.bound <= largest_bound ? calloc(uses.bound + 1, sizeof *uses.ids) : NULL;
    if (!uses.ids) {
        return true;
    }
    uint32_t entry = 0;
    while (uses.has_grown) {
        uses.has_grown = false;
        entry = spread_uses(binary, kernel, variable, &uses);
    }
    bool may_use = entry != 0 && is_use(&uses, entry);
    free(uses.ids);
    return may_use;
}
