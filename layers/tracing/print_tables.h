// The API's types and functions as constant data, which ur_print_tables.c.jinja fills. The tables
// refer to each other by index, so that loading them costs no relocation.
#ifndef YOKE_LAYERS_TRACING_PRINT_TABLES_H
#define YOKE_LAYERS_TRACING_PRINT_TABLES_H

#include "util/release.h"

#include <stdbool.h>
#include <stdint.h>

enum print_kind {
    PRINT_VOID,
    PRINT_CHARACTER,
    PRINT_UNSIGNED,
    PRINT_SIGNED,
    PRINT_FLOAT,
    PRINT_BOOLEAN,
    PRINT_NATIVE,
    PRINT_HANDLE,
    PRINT_CALLBACK,
    PRINT_ENUM,
    PRINT_VERSION,
    PRINT_FLAGS,
    PRINT_STRUCT,
    PRINT_UNION,
};

// Every `name` is an offset into print_names, and every `type` an index into print_types.
struct print_type {
    uint32_t name;
    uint16_t first; // Of its enumerators or its members.
    uint16_t count;
    uint16_t size;
    uint8_t kind;
};

struct print_enumerator {
    uint32_t name;
    uint32_t value;
    uint16_t type; // A query's answer, or the struct that has this `stype`.
    uint8_t indirections;
    bool is_array;
};

// A field or a parameter. `count` and `selector` name a sibling, counting from 1.
struct print_member {
    uint32_t name;
    uint32_t when; // In a union, the tag's value that selects it.
    uint16_t type;
    uint16_t offset;
    uint8_t indirections;
    uint8_t extent;
    uint8_t count;    // Holds an array's length, or the size of a query's value.
    uint8_t selector; // Holds a union's tag, or the query.
    bool is_chain;
    bool is_output;
};

struct print_function {
    uint32_t name; // 0 where no function has this number.
    uint16_t first;
    uint8_t count;
    uint8_t name_length;
    uint16_t exported_id; // The number that clients know it by, which all of its forms share.
    uint16_t later_form;  // The number of its next form, or 0.
    uint16_t slot;        // In struct api_table, or RELEASE_EMPTY_SLOT for one of the loader's.
};

extern const char print_names[];
extern const struct print_type print_types[];
extern const struct print_enumerator print_enumerators[];
extern const struct print_member print_members[];
extern const struct print_function print_functions[FUNCTION_LIMIT];

extern const uint16_t print_type_of_kernel_handle;
extern const uint16_t print_type_of_result;
extern const uint16_t print_type_of_structure_type;

static inline const char *print_function_name(unsigned function) {
    return print_names + print_functions[function].name;
}

#endif
