// Compiling, building and linking.
//
// A build loads its module only on the devices that are in use already, or on the first when none
// is. The others load theirs on first use, so that a program for every device of a context costs
// nothing on those that never run it.
#include "adapters/core/code/program.h"
#include "adapters/core/code/source.h"
#include "adapters/core/code/sycl_constants.h"

// The executable that costs least to load, or null.
static struct build *cheapest_executable(ur_program_handle_t program) {
    ASSERT_LOCKED(&program->lock);
    struct build *first = NULL;
    for (uint32_t i = 0; i < program->build_count; i++) {
        struct build *build = &program->builds[i];
        if (build->type == UR_PROGRAM_BINARY_TYPE_EXECUTABLE) {
            if (program->context->members[build->member].in_use) {
                return build;
            }
            first = first ? first : build;
        }
    }
    return first;
}

// libsycl builds for a sub-device's parent when the context lists both.
static struct build *executable_for(ur_program_handle_t program, uint32_t member) {
    ASSERT_LOCKED(&program->lock);
    const struct member *members = program->context->members;
    for (ur_device_handle_t device = members[member].device; device; device = device->parent) {
        for (uint32_t i = 0; i < program->build_count; i++) {
            struct build *build = &program->builds[i];
            if (members[build->member].device == device &&
                build->type == UR_PROGRAM_BINARY_TYPE_EXECUTABLE) {
                return build;
            }
        }
    }
    return NULL;
}

ur_result_t program_executable(ur_program_handle_t program, uint32_t member, struct code **code,
                               struct backend_module **module) {
    mutex_lock(&program->lock);
    struct build *build =
        member == ANY_MEMBER ? cheapest_executable(program) : executable_for(program, member);
    *code = build ? build->code : NULL;
    if (*code) {
        (*code)->holds++;
    }
    mutex_unlock(&program->lock);
    if (!*code) {
        return fail(UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE, "the program has not been built%s",
                    member == ANY_MEMBER ? "" : " for this device");
    }
    ur_result_t result = MAKING_ROOM(code_load(*code, module));
    if (result != UR_RESULT_SUCCESS) {
        code_drop(*code);
    }
    return result;
}

// What one call does to each of its builds.
struct step {
    ur_program_binary_type_t type;
    const char *options;
    ur_exp_program_flags_t flags;
    const ur_program_handle_t *inputs; // Of a link.
    uint32_t input_count;
    bool some_device_in_use;
};

static ur_result_t add_source(ur_program_handle_t program, struct build *build, const char *options,
                              struct code *code) {
    ur_context_handle_t context = program->context;
    SCOPED_TEXT(binary);
    TRY(source_compile(context->backend, context->members[build->member].device->facts.device,
                       text_string(&program->source), options, &binary, &build->log));
    // The options are spent on compiling the source.
    struct blob *blob = blob_create(binary.data, binary.size);
    ur_result_t result = blob ? code_add_binary(code, blob, "") : fail_out_of_memory();
    blob_drop(blob);
    return result;
}

// An input that is a binary needs no compile step.
static ur_result_t add_input(ur_program_handle_t input, uint32_t index, const char *options,
                             struct code *code) {
    SCOPED_LOCK(&input->lock);
    const struct build *build = program_find_build(input, code->member);
    if (build && build->code) {
        return code_add_all(code, build->code, options);
    }
    if (build && build->binary && !input->intermediate) {
        return code_add_binary(code, build->binary, options);
    }
    return fail(UR_RESULT_ERROR_INVALID_PROGRAM, "program %u has not been compiled for this device",
                index);
}

static ur_result_t check_linkable(const struct code *code) {
    const struct device_facts *facts = &code->context->members[code->member].device->facts;
    ARRAY_FOR_EACH(part, &code->parts) {
        struct binary binary = blob_binary(part->binary);
        if (facts->links_only_spirv && !binary_is_spirv(&binary)) {
            return fail(
                UR_RESULT_ERROR_INVALID_OPERATION,
                "a native binary for %s can be built, but only SPIR-V is compiled and linked",
                facts->name);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t assemble(ur_program_handle_t program, struct build *build,
                            const struct step *step, struct code *code) {
    if (program->refusal.size > 0) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, "%s", program->refusal.data);
    }
    for (uint32_t i = 0; i < step->input_count; i++) {
        TRY(add_input(step->inputs[i], i, step->options, code));
    }
    if (program->source.size > 0) {
        TRY(add_source(program, build, step->options, code));
    } else if (build->binary) {
        TRY(code_add_binary(code, build->binary, step->options));
    } else if (build->code) {
        TRY(code_add_all(code, build->code, step->options));
    }
    if (step->type != UR_PROGRAM_BINARY_TYPE_EXECUTABLE || step->input_count > 0) {
        TRY(check_linkable(code));
    }
    TRY(code_specialize(code, &program->constants));

    code->allows_imports = step->flags & UR_EXP_PROGRAM_FLAG_ALLOW_UNRESOLVED_SYMBOLS;
    bool loads_now = step->type == UR_PROGRAM_BINARY_TYPE_EXECUTABLE &&
                     (!step->some_device_in_use || program->context->members[build->member].in_use);
    struct backend_module *module;
    ur_result_t result = loads_now ? code_load(code, &module) : UR_RESULT_SUCCESS;
    code_append_log(code, &build->log);
    return result;
}

// The build for the client's `index`th device, or the program's own when the client names none.
static ur_result_t pick_build(ur_program_handle_t program, const ur_device_handle_t *devices,
                              uint32_t index, struct build **build) {
    *build = devices ? NULL : &program->builds[index];
    return devices ? program_build_for_device(program, devices[index], build) : UR_RESULT_SUCCESS;
}

static ur_result_t take_step(ur_program_handle_t program, struct build *build,
                             const struct step *step) {
    SCOPED_LOCK(&program->lock);
    text_deinit(&build->log);
    text_deinit(&build->options);
    text_add(&build->options, step->options);
    struct code *code = code_create(program->context, build->member);
    ur_result_t result = code && !build->options.failed ? assemble(program, build, step, code)
                                                        : fail_out_of_memory();
    if (result == UR_RESULT_SUCCESS) {
        if (build->code) {
            code_retire(build->code);
        }
        build->code = code;
        build->type = step->type;
        build->status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
        return UR_RESULT_SUCCESS;
    }
    if (code) {
        code_drop(code);
    }
    build->status = UR_PROGRAM_BUILD_STATUS_ERROR;
    struct error *error = error_last();
    if (build->log.size == 0) {
        text_add(&build->log, error->message);
    } else {
        error_record(result, error->vendor_code, "%s\n%s", error->message, build->log.data);
    }
    return result;
}

static ur_result_t take_steps(ur_program_handle_t program, const ur_device_handle_t *devices,
                              uint32_t device_count, struct step step) {
    uint32_t count = devices ? device_count : program->build_count;
    step.options = step.options ? step.options : "";
    struct build *build;
    for (uint32_t i = 0; i < count; i++) {
        TRY(pick_build(program, devices, i, &build));
        step.some_device_in_use |= program->context->members[build->member].in_use;
    }
    for (uint32_t i = 0; i < count; i++) {
        TRY(pick_build(program, devices, i, &build));
        TRY(MAKING_ROOM(take_step(program, build, &step)));
        step.some_device_in_use = true;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t check_context(ur_context_handle_t context, ur_program_handle_t program) {
    if (program->context != context) {
        return fail(UR_RESULT_ERROR_INVALID_PROGRAM, "the program belongs to another context");
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_program_build_exp_2026(ur_program_handle_t program, uint32_t device_count,
                                        ur_device_handle_t *devices, ur_exp_program_flags_t flags,
                                        const char *options) {
    return take_steps(program, devices, device_count,
                      (struct step){.type = UR_PROGRAM_BINARY_TYPE_EXECUTABLE,
                                    .options = options,
                                    .flags = flags});
}

ur_result_t core_program_build(ur_context_handle_t context, ur_program_handle_t program,
                               const char *options) {
    TRY(check_context(context, program));
    return core_program_build_exp_2026(program, 0, NULL, 0, options);
}

ur_result_t core_program_compile_exp_2026(ur_program_handle_t program, uint32_t device_count,
                                          ur_device_handle_t *devices, ur_exp_program_flags_t flags,
                                          const char *options) {
    return take_steps(program, devices, device_count,
                      (struct step){.type = UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                                    .options = options,
                                    .flags = flags});
}

ur_result_t core_program_compile(ur_context_handle_t context, ur_program_handle_t program,
                                 const char *options) {
    TRY(check_context(context, program));
    return core_program_compile_exp_2026(program, 0, NULL, 0, options);
}

static ur_result_t link_programs(ur_program_handle_t program, const ur_program_handle_t *inputs,
                                 uint32_t count, ur_exp_program_flags_t flags,
                                 const char *options) {
    for (uint32_t i = 0; i < count; i++) {
        TRY(check_context(program->context, inputs[i]));
        TRY(metadata_merge(&program->metadata, &inputs[i]->metadata));
        TRY(sycl_constants_merge(program, inputs[i]));
    }
    struct step step = {UR_PROGRAM_BINARY_TYPE_EXECUTABLE, options, flags, inputs, count, false};
    ur_result_t result = take_steps(program, NULL, 0, step);
    return result == UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE ? UR_RESULT_ERROR_PROGRAM_LINK_FAILURE
                                                           : result;
}

ur_result_t core_program_link_exp_2026(ur_context_handle_t context, uint32_t device_count,
                                       ur_device_handle_t *devices, ur_exp_program_flags_t flags,
                                       uint32_t count, const ur_program_handle_t *inputs,
                                       const char *options, ur_program_handle_t *handle) {
    ur_program_handle_t program;
    *handle = NULL;
    TRY(program_create(context, devices, device_count, &program));
    ur_result_t result = link_programs(program, inputs, count, flags, options);
    // After a failed link the client still gets the program, for its log.
    if (result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_PROGRAM_LINK_FAILURE) {
        *handle = program;
    } else {
        program_drop(program);
    }
    return result;
}

// The result is for the devices of the first input.
ur_result_t core_program_link(ur_context_handle_t context, uint32_t count,
                              const ur_program_handle_t *inputs, const char *options,
                              ur_program_handle_t *handle) {
    SCOPED_ARRAY struct device_handles devices = {0};
    program_list_devices(inputs[0], &devices);
    return devices.failed
               ? fail_out_of_memory()
               : core_program_link_exp_2026(context, inputs[0]->build_count, devices.items, 0,
                                            count, inputs, options, handle);
}
