// Native handles of programs and kernels, and the addresses of functions.
#include "adapters/core/code/kernel.h"
#include "adapters/core/interop/native.h"

// A driver has no object for a program until it is built, so one that is not gets built.
ur_result_t core_program_get_native_handle(ur_program_handle_t program,
                                           ur_native_handle_t *native) {
    struct code *code;
    struct backend_module *module;
    TRY(native_check_support());
    ur_result_t result = program_executable(program, ANY_MEMBER, &code, &module);
    if (result == UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE) {
        TRY(core_program_build_exp_2026(program, 0, NULL, 0, NULL));
        result = program_executable(program, ANY_MEMBER, &code, &module);
    }
    TRY(result);
    *native = backend_module_export(module);
    code_drop(code);
    return UR_RESULT_SUCCESS;
}

// The module's binary becomes the code's binary, from which it can be built again.
static ur_result_t import_build(ur_context_handle_t context, struct build *build,
                                ur_native_handle_t native) {
    struct code *code = build->code = code_create(context, build->member);
    if (!code) {
        return fail_out_of_memory();
    }
    struct backend_module *module;
    TRY(backend_module_import(
        context->backend, context->members[build->member].device->facts.device, native, &module));
    code->module = module;
    build->type = UR_PROGRAM_BINARY_TYPE_EXECUTABLE;
    build->status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
    struct binary binary;
    TRY(code_binary(code, &binary));
    build->binary = blob_create(binary.bytes, binary.size);
    return build->binary ? code_add_binary(code, build->binary, "") : fail_out_of_memory();
}

ur_result_t core_program_create_with_native_handle(ur_native_handle_t native,
                                                   ur_context_handle_t context,
                                                   const ur_program_native_properties_t *properties,
                                                   ur_program_handle_t *handle) {
    struct native_devices natives = {0};
    SCOPED_ARRAY struct device_handles devices = {0};
    ur_program_handle_t program = NULL;
    TRY(native_find_devices(backend_module_inspect(native, &natives), &natives, context, &devices));
    TRY(program_create(context, devices.items, (uint32_t)devices.count, &program));
    ur_result_t result = UR_RESULT_SUCCESS;
    for (uint32_t i = 0; i < program->build_count && result == UR_RESULT_SUCCESS; i++) {
        result = import_build(context, &program->builds[i], native);
    }
    if (result != UR_RESULT_SUCCESS) {
        core_program_release(program);
        return result;
    }
    if (IS_OWNED(properties)) {
        backend_module_adopt(program->builds[0].code->module);
    }
    *handle = program;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_program_get_function_pointer(ur_device_handle_t device,
                                              ur_program_handle_t program, const char *name,
                                              void **address) {
    uint32_t member;
    struct code *code;
    struct backend_module *module;
    TRY(context_find_member(program->context, device, &member));
    TRY(program_executable(program, member, &code, &module));
    ur_result_t result = backend_function_address(module, name, address);
    code_drop(code);
    return result;
}

ur_result_t core_kernel_get_native_handle(ur_kernel_handle_t kernel, ur_native_handle_t *native) {
    return backend_function_export(kernel->first->backend, native);
}

static ur_result_t create_namesake(struct text *symbol, ur_native_handle_t module,
                                   ur_context_handle_t context, ur_program_handle_t program,
                                   ur_kernel_handle_t *kernel) {
    symbol->data[kernel_name_length(symbol->data, symbol->size)] = '\0';
    if (program) {
        return core_kernel_create(program, symbol->data, kernel);
    }
    TRY(core_program_create_with_native_handle(module, context, NULL, &program));
    ur_result_t result = core_kernel_create(program, symbol->data, kernel);
    if (result == UR_RESULT_SUCCESS) {
        (*kernel)->owns_program = true;
    } else {
        core_program_release(program);
    }
    return result;
}

ur_result_t core_kernel_create_with_native_handle(ur_native_handle_t native,
                                                  ur_context_handle_t context,
                                                  ur_program_handle_t program,
                                                  const ur_kernel_native_properties_t *properties,
                                                  ur_kernel_handle_t *handle) {
    SCOPED_TEXT(symbol);
    ur_native_handle_t module = 0;
    ur_kernel_handle_t kernel = NULL;
    TRY(backend_function_inspect(native, &symbol, &module));
    TRY(symbol.failed ? fail_out_of_memory()
                      : create_namesake(&symbol, module, context, program, &kernel));
    ur_result_t result =
        backend_function_import(kernel->first->backend, native, IS_OWNED(properties));
    if (result == UR_RESULT_SUCCESS) {
        *handle = kernel;
    } else {
        core_kernel_release(kernel);
    }
    return result;
}
