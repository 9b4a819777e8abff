// What a program has for one device: binaries, how to build them, and the module once it is loaded.
// Programs and kernels share it, and it outlives them until their launches end. Thread-safe once
// it is shared.
#ifndef YOKE_CORE_CODE_DEVICE_CODE_H
#define YOKE_CORE_CODE_DEVICE_CODE_H

#include "adapters/core/base/context.h"
#include "adapters/core/memory/memory.h"
#include "adapters/core/schedule/retire.h"
#include "util/array.h"
#include "util/mutex.h"

// Bytes that never change once they have two holders, with a zero byte after them.
struct blob {
    atomic_uint holds;
    size_t size;
    _Alignas(max_align_t) char bytes[];
};

// Null when memory ran out.
struct blob *blob_create(const void *bytes, size_t size);
// Takes null too.
void blob_drop(struct blob *blob);

static inline struct binary blob_binary(const struct blob *blob) {
    return (struct binary){blob->bytes, blob->size};
}

// A binary, with the options of every step that it has been through.
struct code_part {
    struct blob *binary; // Held.
    struct text options;
    bool is_library; // Other programs may bring it to a link too, which takes it once.
};

// Each owns its value.
struct constants ARRAY_OF(ur_specialization_constant_info_t);

struct code {
    atomic_uint holds;
    ur_context_handle_t context;
    uint32_t member;
    struct ARRAY_OF(struct code_part) parts;
    bool allows_imports;
    // Code that was linked dynamically forms a ring, which ends as a whole. One lock guards all
    // rings.
    _Atomic(struct code *) next_linked; // Null outside a ring.
    bool is_dropped;

    struct mutex lock; // Guards the next three.
    struct backend_module *module;
    struct text binary;
    struct text log;
    struct retired_item retired;
};

// Null when memory ran out. The next five complete it before it is shared.
struct code *code_create(ur_context_handle_t context, uint32_t member);
ur_result_t code_add_binary(struct code *code, struct blob *binary, const char *options);
ur_result_t code_add_library(struct code *code, struct blob *binary);
// The parts of `other`, with `options` after their own.
ur_result_t code_add_all(struct code *code, const struct code *other, const char *options);
// Writes the values into every part that has such a constant. Drivers are never given any, because
// Intel's confuses those of linked binaries, which each number theirs from 0.
ur_result_t code_specialize(struct code *code, const struct constants *constants);
// The same for one value and one part, which has such a constant.
ur_result_t code_specialize_part(struct code_part *part,
                                 const ur_specialization_constant_info_t *value);

// For a holder that has no pending work: one that was retired, or never launched anything.
void code_drop(struct code *code);
// For the program that owns it, once: drops its hold after all pending work.
void code_retire(struct code *code);

// From now on each keeps the other, and all that the other keeps. The caller holds both.
void code_tie(struct code *one, struct code *other);

// Loads the module at the first call.
ur_result_t code_load(struct code *code, struct backend_module **module);
// A binary that loads as the module. It lives as long as the code.
ur_result_t code_binary(struct code *code, struct binary *binary);
void code_append_log(struct code *code, struct text *log);

// Refuses a value that does not suit `size`, which is that of a binary's constant with its id, or
// 0.
ur_result_t constant_check(const ur_specialization_constant_info_t *value, size_t size);
// Copies the values. A later one replaces an earlier one.
ur_result_t constants_set(struct constants *constants,
                          const ur_specialization_constant_info_t *values, size_t count);
void constants_deinit(struct constants *constants);

#endif
