// LLVM's C interface, which is opened at run time, and short forms of its common uses.
#ifndef YOKE_TRANSLATOR_LLVM_H
#define YOKE_TRANSLATOR_LLVM_H

#include "adapters/translator/process.h"
#include "util/array.h"
#include "util/translation.h"

#include <stdint.h>

typedef struct llvm_attribute *llvm_attribute;
typedef struct llvm_block *llvm_block;
typedef struct llvm_buffer *llvm_buffer;
typedef struct llvm_builder *llvm_builder;
typedef struct llvm_context *llvm_context;
typedef struct llvm_error *llvm_error;
typedef struct llvm_layout *llvm_layout;
typedef struct llvm_machine *llvm_machine;
typedef struct llvm_metadata *llvm_metadata;
typedef struct llvm_metadata_entries *llvm_metadata_entries;
typedef struct llvm_module *llvm_module;
typedef struct llvm_pass_options *llvm_pass_options;
typedef struct llvm_target *llvm_target;
typedef struct llvm_type *llvm_type;
typedef struct llvm_use *llvm_use;
typedef struct llvm_value *llvm_value;

enum llvm_linkage {
    LLVM_EXTERNAL = 0,
    LLVM_LINK_ONCE_ODR = 3,
    LLVM_WEAK_ODR = 6,
    LLVM_INTERNAL = 8,
    LLVM_PRIVATE = 9,
};

#define LLVM_FUNCTION_INDEX UINT32_MAX // Of attributes. Parameters count from 1.

extern struct llvm_calls {
#define LLVM_CALL(name, result, ...) result (*(name))(__VA_ARGS__);
#include "adapters/translator/llvm_symbols.def"
#undef LLVM_CALL
    // The process has one of each.
    llvm_context context;
    llvm_builder builder;
} llvm;

struct llvm_values ARRAY_OF(llvm_value);

// Opens the library of the reader's version.
void llvm_open(const struct translation_tools *tools);

// These are copies, so the caller may delete any item or add others as it goes through them.
struct llvm_values llvm_functions(llvm_module module);
struct llvm_values llvm_variables(llvm_module module);
struct llvm_values llvm_instructions(llvm_module module);
struct llvm_values llvm_users(llvm_value value);

const char *llvm_name(llvm_value value);
void llvm_rename(llvm_value value, const char *name);
bool llvm_is_internal(llvm_value global);
llvm_value llvm_function_of(llvm_value instruction);
// The module's function of that name, which is declared if there is none.
llvm_value llvm_declare(llvm_module module, const char *name, llvm_type type);
// Gives its uses to `replacement`, if that is not null, and erases it.
void llvm_replace(llvm_value instruction, llvm_value replacement);

unsigned llvm_attribute_kind(const char *name);
// A function's or variable's node of that kind, or null.
llvm_value llvm_metadata_of(llvm_value global, const char *kind);
uint64_t llvm_number(llvm_value node, unsigned index);

llvm_buffer llvm_buffer_of(const char *bytes, size_t size);
llvm_module llvm_parse(const char *text);
// Takes `source` to be for the destination's target, and destroys it.
void llvm_link(llvm_module destination, llvm_module source);
// `machine` may be null.
void llvm_run_passes(llvm_module module, const char *passes, llvm_machine machine);

#endif
