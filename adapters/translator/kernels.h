// A program's kernels, and the entry points that give them the form which DPC++'s have on the
// target.
#ifndef YOKE_TRANSLATOR_KERNELS_H
#define YOKE_TRANSLATOR_KERNELS_H

#include "adapters/translator/llvm.h"

// The memory that local arguments are offsets into.
#define LOCAL_ARGUMENTS "yoke_local_arguments"

struct kernel {
    const char *name;
    const char *refusal;     // Why it is left out, or null.
    bool keeps_second_entry; // For large groups, even if it never reads its offset.
};

struct kernels ARRAY_OF(struct kernel);

// Renames the functions of the module for SPIR, and appends LLVM's text for two entry points each,
// to link into the flat module: one plain, and one that takes a global offset.
struct kernels kernels_take(llvm_module module, struct text *entries);

// The kernel whose entry point has that symbol, or null.
struct kernel *kernels_find(const struct kernels *kernels, const char *symbol);
void kernel_delete_entries(llvm_module module, const struct kernel *kernel);

// Once all is inlined: gives each entry point its offset, and deletes those that are of no use.
void kernels_resolve_offsets(llvm_module module, const struct kernels *kernels);

#endif
