#include "adapters/core/code/device_code.h"

#include "util/float_mode.h"

#include <stdlib.h>
#include <string.h>

struct blob *blob_create(const void *bytes, size_t size) {
    struct blob *blob = size < PTRDIFF_MAX / 2 ? malloc(sizeof *blob + size + 1) : NULL;
    if (blob) {
        blob->holds = 1;
        blob->size = size;
        memcpy(blob->bytes, bytes, size);
        blob->bytes[size] = '\0';
    }
    return blob;
}

void blob_drop(struct blob *blob) {
    if (blob && atomic_fetch_sub(&blob->holds, 1) == 1) {
        free(blob);
    }
}

ur_result_t constant_check(const ur_specialization_constant_info_t *value, size_t size) {
    if (size == 0) {
        return fail(UR_RESULT_ERROR_INVALID_SPEC_ID,
                    "the program has no specialization constant %u", value->id);
    }
    if (size != value->size) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "specialization constant %u takes %zu bytes, and was given %zu", value->id,
                    size, value->size);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t constants_set(struct constants *constants,
                          const ur_specialization_constant_info_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ur_specialization_constant_info_t *slot = NULL;
        ARRAY_FOR_EACH(known, constants) {
            slot = known->id == values[i].id ? known : slot;
        }
        void *value = slot || ARRAY_RESERVE(constants, 1) ? malloc(values[i].size) : NULL;
        if (!value) {
            return fail_out_of_memory();
        }
        if (slot) {
            free((void *)slot->pValue);
        } else {
            slot = &constants->items[constants->count++];
        }
        *slot = values[i];
        slot->pValue = memcpy(value, values[i].pValue, values[i].size);
    }
    return UR_RESULT_SUCCESS;
}

void constants_deinit(struct constants *constants) {
    ARRAY_FOR_EACH(constant, constants) {
        free((void *)constant->pValue);
    }
    ARRAY_DEINIT(constants);
}

struct code *code_create(ur_context_handle_t context, uint32_t member) {
    struct code *code = calloc(1, sizeof *code);
    if (code) {
        code->holds = 1;
        code->context = context;
        code->member = member;
    }
    return code;
}

static void add_options(struct text *options, const char *more) {
    text_format(options, "%s%s", options->size > 0 && *more ? " " : "", more);
}

static bool has_already(const struct code *code, const struct code_part *given) {
    ARRAY_FOR_EACH(part, &code->parts) {
        if ((part->is_library || given->is_library) && part->binary->size == given->binary->size &&
            memcmp(part->binary->bytes, given->binary->bytes, part->binary->size) == 0) {
            return true;
        }
    }
    return false;
}

static ur_result_t add_part(struct code *code, const struct code_part *given, const char *options) {
    if (has_already(code, given)) {
        return UR_RESULT_SUCCESS;
    }
    if (!ARRAY_PUSH(&code->parts,
                    (struct code_part){.binary = given->binary, .is_library = given->is_library})) {
        return fail_out_of_memory();
    }
    struct code_part *part = &code->parts.items[code->parts.count - 1];
    part->binary->holds++;
    add_options(&part->options, text_string(&given->options));
    add_options(&part->options, options);
    return part->options.failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t code_add_binary(struct code *code, struct blob *binary, const char *options) {
    return add_part(code, &(struct code_part){.binary = binary}, options);
}

ur_result_t code_add_library(struct code *code, struct blob *binary) {
    return add_part(code, &(struct code_part){.binary = binary, .is_library = true}, "");
}

ur_result_t code_add_all(struct code *code, const struct code *other, const char *options) {
    ARRAY_FOR_EACH(part, &other->parts) {
        TRY(add_part(code, part, options));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t code_specialize_part(struct code_part *part,
                                 const ur_specialization_constant_info_t *value) {
    // Programs and other code share a binary until it changes.
    if (part->binary->holds > 1) {
        struct blob *own = blob_create(part->binary->bytes, part->binary->size);
        if (!own) {
            return fail_out_of_memory();
        }
        blob_drop(part->binary);
        part->binary = own;
    }
    spirv_set_constant(part->binary->bytes, part->binary->size, value->id, value->pValue,
                       value->size);
    return UR_RESULT_SUCCESS;
}

ur_result_t code_specialize(struct code *code, const struct constants *constants) {
    ARRAY_FOR_EACH(value, constants) {
        size_t known_size = 0;
        ARRAY_FOR_EACH(part, &code->parts) {
            struct binary binary = blob_binary(part->binary);
            size_t size = binary_spirv_constant_size(&binary, value->id);
            if (size > 0) {
                TRY(constant_check(value, size));
                TRY(code_specialize_part(part, value));
                known_size = size;
            }
        }
        TRY(constant_check(value, known_size));
    }
    return UR_RESULT_SUCCESS;
}

static void destroy(struct code *code) {
    if (code->module) {
        backend_module_destroy(code->module);
    }
    ARRAY_FOR_EACH(part, &code->parts) {
        blob_drop(part->binary);
        text_deinit(&part->options);
    }
    ARRAY_DEINIT(&code->parts);
    text_deinit(&code->binary);
    text_deinit(&code->log);
    free(code);
}

static struct mutex rings_lock;

void code_tie(struct code *one, struct code *other) {
    mutex_lock(&rings_lock);
    struct code *after_one = one->next_linked ? one->next_linked : one;
    struct code *after_other = other->next_linked ? other->next_linked : other;
    struct code *each = after_one;
    while (each != one && each != other) {
        each = each->next_linked;
    }
    if (each != other) {
        one->next_linked = after_other;
        other->next_linked = after_one;
    }
    mutex_unlock(&rings_lock);
}

static bool is_last_of_ring(struct code *code) {
    mutex_lock(&rings_lock);
    code->is_dropped = true;
    struct code *each = code->next_linked;
    while (each != code && each->is_dropped) {
        each = each->next_linked;
    }
    mutex_unlock(&rings_lock);
    return each == code;
}

void code_drop(struct code *code) {
    if (atomic_fetch_sub(&code->holds, 1) != 1 || (code->next_linked && !is_last_of_ring(code))) {
        return;
    }
    for (struct code *next, *each = code->next_linked; each && each != code; each = next) {
        next = each->next_linked;
        destroy(each);
    }
    destroy(code);
}

static void end_retirement(ur_context_handle_t context, struct retired_item *retired) {
    (void)context;
    code_drop(CONTAINER_OF(retired, struct code, retired));
}

void code_retire(struct code *code) {
    code->retired.end = end_retirement;
    retire(code->context, &code->retired);
}

static ur_result_t create_module(struct code *code) {
    ASSERT_LOCKED(&code->lock);
    SCOPED_ARRAY struct ARRAY_OF(struct binary) binaries = {0};
    SCOPED_ARRAY struct ARRAY_OF(const char *) binary_options = {0};
    SCOPED_TEXT(options);
    ARRAY_FOR_EACH(part, &code->parts) {
        const char *own = text_string(&part->options);
        ARRAY_PUSH(&binaries, blob_binary(part->binary));
        ARRAY_PUSH(&binary_options, own);
        add_options(&options, own);
    }
    struct module_request request = {
        .binaries = binaries.items,
        .binary_options = binary_options.items,
        .binary_count = (uint32_t)binaries.count,
        .options = text_string(&options),
        .allows_imports = code->allows_imports,
    };
    struct member *member = &code->context->members[code->member];
    struct backend_module *module;
    text_deinit(&code->log);
    femode_t own_mode = float_mode_reset();
    ur_result_t result =
        binaries.failed || binary_options.failed || options.failed
            ? fail_out_of_memory()
            : backend_module_create(code->context->backend, member->device->facts.device, &request,
                                    &module, &code->log);
    float_mode_restore(own_mode);
    TRY(result);
    code->module = module;
    member->in_use = true;
    return UR_RESULT_SUCCESS;
}

ur_result_t code_load(struct code *code, struct backend_module **module) {
    SCOPED_LOCK(&code->lock);
    ur_result_t result = code->module ? UR_RESULT_SUCCESS : create_module(code);
    *module = code->module;
    return result;
}

ur_result_t code_binary(struct code *code, struct binary *binary) {
    struct backend_module *module;
    TRY(code_load(code, &module));
    SCOPED_LOCK(&code->lock);
    ur_result_t result =
        code->binary.size > 0 ? UR_RESULT_SUCCESS : backend_module_binary(module, &code->binary);
    if (result != UR_RESULT_SUCCESS || code->binary.failed) {
        result = code->binary.failed ? fail_out_of_memory() : result;
        text_deinit(&code->binary);
    }
    *binary = (struct binary){code->binary.data, code->binary.size};
    return result;
}

void code_append_log(struct code *code, struct text *log) {
    SCOPED_LOCK(&code->lock);
    text_add(log, text_string(&code->log));
}
