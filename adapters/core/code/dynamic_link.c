// Linking programs that are built already.
#include "adapters/backend/dynamic_link.h"

#include "adapters/core/code/program.h"

// What the programs have for one device.
struct linked {
    struct ARRAY_OF(struct code *) codes; // Held.
    struct ARRAY_OF(struct backend_module *) modules;
};

static bool is_built_for(ur_program_handle_t program, uint32_t member) {
    mutex_lock(&program->lock);
    const struct build *build = program_find_build(program, member);
    bool is_built = build && build->type == UR_PROGRAM_BINARY_TYPE_EXECUTABLE;
    mutex_unlock(&program->lock);
    return is_built;
}

static ur_result_t add_program(struct linked *linked, ur_program_handle_t program,
                               uint32_t member) {
    if (!ARRAY_RESERVE(&linked->codes, 1) || !ARRAY_RESERVE(&linked->modules, 1)) {
        return fail_out_of_memory();
    }
    struct code *code;
    struct backend_module *module;
    TRY(program_executable(program, member, &code, &module));
    for (size_t i = 0; i < linked->codes.count; i++) {
        if (linked->codes.items[i] == code) {
            code_drop(code);
            return UR_RESULT_SUCCESS;
        }
    }
    linked->codes.items[linked->codes.count++] = code;
    linked->modules.items[linked->modules.count++] = module;
    return UR_RESULT_SUCCESS;
}

static ur_result_t link_modules(const struct linked *linked) {
    // First, because a link that fails may still have resolved some symbols.
    for (size_t i = 1; i < linked->codes.count; i++) {
        code_tie(linked->codes.items[0], linked->codes.items[i]);
    }
    struct text log = {0};
    ur_result_t result =
        backend_modules_link(linked->modules.items, (uint32_t)linked->modules.count, &log);
    if (result != UR_RESULT_SUCCESS && log.size > 0) {
        error_record(result, error_last()->vendor_code, "%s\n%s", error_last()->message,
                     text_string(&log));
    }
    text_deinit(&log);
    return result;
}

static ur_result_t link_for(uint32_t member, uint32_t count, const ur_program_handle_t *programs) {
    struct linked linked = {0};
    ur_result_t result = UR_RESULT_SUCCESS;
    for (uint32_t i = 0; i < count && result == UR_RESULT_SUCCESS; i++) {
        if (is_built_for(programs[i], member)) {
            result = add_program(&linked, programs[i], member);
        }
    }
    if (result == UR_RESULT_SUCCESS && linked.codes.count > 0) {
        result = link_modules(&linked);
    }
    for (size_t i = 0; i < linked.codes.count; i++) {
        code_drop(linked.codes.items[i]);
    }
    ARRAY_DEINIT(&linked.codes);
    ARRAY_DEINIT(&linked.modules);
    return result;
}

static ur_result_t check_program(ur_context_handle_t context, ur_program_handle_t program,
                                 uint32_t index) {
    if (program->context != context) {
        return fail(UR_RESULT_ERROR_INVALID_PROGRAM, "program %u belongs to another context",
                    index);
    }
    for (uint32_t member = 0; member < context->member_count; member++) {
        if (is_built_for(program, member)) {
            return UR_RESULT_SUCCESS;
        }
    }
    return fail(UR_RESULT_ERROR_INVALID_PROGRAM, "program %u has not been built", index);
}

ur_result_t core_program_dynamic_link_exp(ur_context_handle_t context, uint32_t count,
                                          const ur_program_handle_t *programs) {
    if (!backend_has_dynamic_linking) {
        return backend_modules_link(NULL, 0, NULL);
    }
    for (uint32_t i = 0; i < count; i++) {
        TRY(check_program(context, programs[i], i));
    }
    for (uint32_t member = 0; member < context->member_count; member++) {
        TRY(link_for(member, count, programs));
    }
    return UR_RESULT_SUCCESS;
}
