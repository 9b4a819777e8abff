#include "adapters/stream/module.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "adapters/stream/translate.h"

#include <stdlib.h>
#include <string.h>

static void free_module(struct backend_module *module) {
    text_deinit(&module->linked);
    text_deinit(&module->translated);
    text_deinit(&module->translation_log);
    text_deinit(&module->unpacked);
    text_deinit(&module->faulty_kernels);
    free(module);
}

ur_result_t backend_check_binary(struct backend_device *device, const struct binary *binary) {
    (void)device;
    if (!binary_is_spirv(binary)) {
        return binding_check_binary(binary);
    }
    return binary_is_whole_spirv(binary)
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_INVALID_BINARY, "the SPIR-V is cut short or damaged");
}

static ur_result_t load_native(struct backend_module *module, const struct module_request *request,
                               struct text *log) {
    if (request->binary_count > 1 && !binding.links_binaries) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s cannot link %u programs into one",
                    binding.driver_name, request->binary_count);
    }
    TRY(device_enter(module->device));
    module->binary = module->readable = request->binaries[0];
    return binding_module_load(module, request, log);
}

static ur_result_t load(struct backend_module *module, const struct module_request *request,
                        struct text *log) {
    uint32_t spirv_count = 0;
    for (uint32_t i = 0; i < request->binary_count; i++) {
        spirv_count += binary_is_spirv(&request->binaries[i]);
    }
    if (spirv_count == 0) {
        return load_native(module, request, log);
    }
    if (spirv_count < request->binary_count) {
        return fail(UR_RESULT_ERROR_PROGRAM_LINK_FAILURE, "SPIR-V links only with SPIR-V");
    }
    ur_result_t result =
        translate(module->device, request, &module->translated, &module->translation_log);
    text_add(log, text_string(&module->translation_log));
    TRY(result);
    const struct module_request native = {
        .binaries = &(struct binary){module->translated.data, module->translated.size},
        .binary_options = &request->options,
        .binary_count = 1,
        .options = request->options,
    };
    return load_native(module, &native, log);
}

ur_result_t backend_module_create(struct backend_context *context, struct backend_device *device,
                                  const struct module_request *request,
                                  struct backend_module **created, struct text *log) {
    (void)context;
    struct backend_module *module = calloc(1, sizeof *module);
    if (module == NULL) {
        return fail_out_of_memory();
    }
    module->device = device;
    ur_result_t result = load(module, request, log);
    if (result != UR_RESULT_SUCCESS) {
        free_module(module);
        return result;
    }
    *created = module;
    return UR_RESULT_SUCCESS;
}

void backend_module_destroy(struct backend_module *module) {
    device_activate(module->device);
    driver.module_unload(module->handle);
    free_module(module);
}

ur_result_t backend_module_binary(struct backend_module *module, struct text *binary) {
    text_append(binary, module->binary.bytes, module->binary.size);
    return binary->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t backend_module_symbols(struct backend_module *module, struct text *symbols) {
    TRY(device_enter(module->device));
    return binding_module_symbols(module, symbols);
}

ur_result_t backend_module_global(struct backend_module *module, const char *symbol, void **address,
                                  size_t *size) {
    TRY(device_enter(module->device));
    int status = module->translated.size > 0
                     ? DRIVER_NOT_FOUND
                     : driver.module_global(address, size, module->handle, symbol);
    // Translated code may also have come back as a program's binary.
    if (status == DRIVER_NOT_FOUND) {
        SCOPED_TEXT(translated);
        text_format(&translated, TRANSLATED_VARIABLE_PREFIX "%s", symbol);
        if (translated.failed) {
            return fail_out_of_memory();
        }
        status = driver.module_global(address, size, module->handle, translated.data);
    }
    if (status == DRIVER_NOT_FOUND) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_VALUE, status,
                           "the program has no device variable named '%s'", symbol);
    }
    return driver_result(module->device, status, "finding a device variable");
}

static bool lists_kernel_or_offset_entry(const char *list, const char *symbol) {
    size_t length = strlen(symbol);
    for (const char *end; (end = strchr(list, ';')) != NULL; list = end + 1) {
        if (strncmp(list, symbol, length) == 0 &&
            (list + length == end ||
             strncmp(list + length, OFFSET_ENTRY_SUFFIX ";", sizeof OFFSET_ENTRY_SUFFIX) == 0)) {
            return true;
        }
    }
    return false;
}

const char *module_root_barrier_fault(const struct backend_module *module, const char *symbol) {
    if (!is_sycl_kernel(symbol)) {
        return NULL;
    }
    if (lists_kernel_or_offset_entry(text_string(&module->faulty_kernels), symbol)) {
        return "its root group's barrier has a form that Yoke cannot repair; compile it with "
               "oneAPI 2025.3 for sm_70 or later, and leave the barrier's fence scope as it is";
    }
    return module->root_barrier_fault;
}
