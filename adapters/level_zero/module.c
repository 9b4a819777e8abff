// Modules from SPIR-V and from native binaries.
#include "adapters/level_zero/function.h"

#include "adapters/backend/dynamic_link.h"
#include "adapters/backend/native.h"
#include "util/elf_file.h"
#include "util/numbers.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>

ur_result_t backend_check_binary(struct backend_device *device, const struct binary *binary) {
    // Code compiled ahead of time for several GPUs comes as an archive.
    bool is_whole = binary_is_spirv(binary)
                        ? binary_is_whole_spirv(binary)
                        : binary_starts_with(binary, ARMAG, SARMAG) ||
                              elf_check(binary_bytes(binary)) == UR_RESULT_SUCCESS;
    return is_whole ? UR_RESULT_SUCCESS
                    : fail(UR_RESULT_ERROR_INVALID_BINARY,
                           "these %zu bytes are no program for %s: they are neither a whole SPIR-V "
                           "module nor a whole native binary",
                           binary->size, device->properties.name);
}

// Appends the log's text, and destroys it.
static void take_log(ze_module_build_log_handle_t handle, struct text *log) {
    if (handle == NULL) {
        return;
    }
    size_t size = 0;
    if (ze.ModuleBuildLogGetString(handle, &size, NULL) == ZE_RESULT_SUCCESS && size > 0) {
        char *words = calloc(1, size + 1);
        if (words != NULL &&
            ze.ModuleBuildLogGetString(handle, &size, words) == ZE_RESULT_SUCCESS) {
            text_add(log, words);
        }
        free(words);
    }
    ze.ModuleBuildLogDestroy(handle);
}

static ur_result_t find_imports(ze_module_handle_t handle, bool *has_imports) {
    ze_module_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_MODULE_PROPERTIES};
    TRY(ZE(ModuleGetProperties, handle, &properties));
    *has_imports = properties.flags & ZE_MODULE_PROPERTY_FLAG_IMPORTS;
    return UR_RESULT_SUCCESS;
}

// A module may be created with imports that nothing provides. Linking it names them.
static ur_result_t resolve_imports(ze_module_handle_t handle, struct text *log) {
    bool has_imports = false;
    TRY(find_imports(handle, &has_imports));
    if (!has_imports) {
        return UR_RESULT_SUCCESS;
    }
    ze_module_build_log_handle_t link_log = NULL;
    ur_result_t result = ZE(ModuleDynamicLink, 1, &handle, &link_log);
    take_log(link_log, log);
    return result;
}

static ur_result_t build(struct backend_module *module, const ze_module_desc_t *description,
                         struct text *log) {
    ze_module_build_log_handle_t build_log = NULL;
    ur_result_t result = ZE(ModuleCreate, module->context->handle, module->device->handle,
                            description, &module->handle, &build_log);
    take_log(build_log, log);
    if (result != UR_RESULT_SUCCESS || module->allows_imports) {
        return result;
    }
    result = resolve_imports(module->handle, log);
    if (result != UR_RESULT_SUCCESS) {
        ze.ModuleDestroy(module->handle);
    }
    return result;
}

// Appends the options as the driver takes them, and a zero byte. They end in a space, because
// Intel's driver joins those of linked binaries with nothing between.
static void add_options(struct text *all, const struct backend_device *device,
                        const char *options) {
    text_format(all, "%s %s", options,
                device->driver->relaxes_limits ? "-ze-opt-greater-than-4GB-buffer-required " : "");
    text_append(all, "", 1);
}

static ur_result_t build_linked(struct backend_module *module, const struct module_request *request,
                                ze_module_desc_t description, struct text *log) {
    uint32_t count = request->binary_count;
    if (!module->device->driver->has_static_linking) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "linking %u binaries needs a driver with " ZE_MODULE_PROGRAM_EXP_NAME, count);
    }
    size_t *sizes = calloc(count, sizeof *sizes);
    const ze_module_program_exp_desc_t program = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
        .count = count,
        .inputSizes = sizes,
        .pInputModules = calloc(count, sizeof *program.pInputModules),
        .pBuildFlags = calloc(count, sizeof *program.pBuildFlags),
    };
    ur_result_t result = UR_RESULT_SUCCESS;
    if (sizes == NULL || program.pInputModules == NULL || program.pBuildFlags == NULL) {
        result = fail_out_of_memory();
    } else {
        const char *options = description.pBuildFlags;
        for (uint32_t i = 0; i < count; i++, options += strlen(options) + 1) {
            sizes[i] = request->binaries[i].size;
            program.pInputModules[i] = request->binaries[i].bytes;
            program.pBuildFlags[i] = options;
        }
        description.pNext = &program;
        description.pBuildFlags = "";
        result = build(module, &description, log);
    }
    free(sizes);
    free(program.pInputModules);
    free(program.pBuildFlags);
    return result;
}

static ur_result_t build_request(struct backend_module *module,
                                 const struct module_request *request, struct text *log) {
    SCOPED_TEXT(options);
    for (uint32_t i = 0; i < request->binary_count; i++) {
        add_options(&options, module->device, request->binary_options[i]);
    }
    const ze_module_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .format = binary_is_spirv(&request->binaries[0]) ? ZE_MODULE_FORMAT_IL_SPIRV
                                                         : ZE_MODULE_FORMAT_NATIVE,
        .inputSize = request->binaries[0].size,
        .pInputModule = request->binaries[0].bytes,
        .pBuildFlags = options.data,
    };
    return options.failed              ? fail_out_of_memory()
           : request->binary_count > 1 ? build_linked(module, request, description, log)
                                       : build(module, &description, log);
}

ur_result_t backend_module_create(struct backend_context *context, struct backend_device *device,
                                  const struct module_request *request,
                                  struct backend_module **module, struct text *log) {
    TRY(context_open(context));
    struct backend_module *made = malloc(sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    *made = (struct backend_module){
        .context = context, .device = device, .allows_imports = request->allows_imports};
    ur_result_t result = build_request(made, request, log);
    if (result != UR_RESULT_SUCCESS) {
        free(made);
        return result;
    }
    *module = made;
    return UR_RESULT_SUCCESS;
}

// A copy would not share a module's variables, nor the modules that it was linked with.
static ur_result_t check_copyable(struct backend_module *module, bool *is_copyable) {
    bool has_imports = false;
    SCOPED_TEXT(binary);
    TRY(find_imports(module->handle, &has_imports));
    TRY(backend_module_binary(module, &binary));
    // These sections hold the variables, in a native binary and in an archive of them.
    static const char *const sections[] = {".data.global", ".bss.global"};
    *is_copyable = !has_imports;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        *is_copyable &=
            memmem(text_string(&binary), binary.size, sections[i], strlen(sections[i])) == NULL;
    }
    return UR_RESULT_SUCCESS;
}

// Level Zero does not tell a module's device, and a kernel must not run on another. So where there
// are several, each loads its own copy. Without that, the client must keep to the right device.
// The module may not have been made for this device.
ur_result_t backend_module_import(struct backend_context *context, struct backend_device *device,
                                  ur_native_handle_t native, struct backend_module **module) {
    ze_module_handle_t handle = (ze_module_handle_t)native;
    if (handle == NULL) {
        return fail(UR_RESULT_ERROR_INVALID_NULL_HANDLE,
                    "the module is null, or a kernel came in without its program");
    }
    struct backend_module *made = malloc(sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    *made = (struct backend_module){
        .context = context, .device = device, .handle = handle, .is_borrowed = true};
    ur_result_t result =
        context->device_count > 1 ? check_copyable(made, &made->needs_copy) : UR_RESULT_SUCCESS;
    if (result != UR_RESULT_SUCCESS) {
        free(made);
        return result;
    }
    *module = made;
    return UR_RESULT_SUCCESS;
}

static ur_result_t load_copy(struct backend_module *module) {
    struct backend_module copy = {.context = module->context, .device = module->device};
    SCOPED_TEXT(binary);
    SCOPED_TEXT(log);
    ur_result_t result = backend_module_binary(module, &binary);
    if (result == UR_RESULT_SUCCESS) {
        const struct module_request request = {.binaries =
                                                   &(struct binary){binary.data, binary.size},
                                               .binary_options = (const char *[]){""},
                                               .binary_count = 1};
        result = build_request(&copy, &request, &log);
    }
    ze_module_handle_t none = NULL;
    if (result != UR_RESULT_SUCCESS) {
        error_record(result, error_last()->vendor_code,
                     "the imported module does not load on %s: %s\n%s",
                     module->device->properties.name, error_last()->message, text_string(&log));
    } else if (!atomic_compare_exchange_strong(&module->copy, &none, copy.handle)) {
        ze.ModuleDestroy(copy.handle);
    }
    return result;
}

ur_result_t module_for_launches(struct backend_module *module, ze_module_handle_t *handle) {
    if (module->needs_copy && module->copy == NULL) {
        TRY(load_copy(module));
    }
    *handle = module->needs_copy ? module->copy : module->handle;
    return UR_RESULT_SUCCESS;
}

const bool backend_has_dynamic_linking = true;

ur_result_t backend_modules_link(struct backend_module *const *modules, uint32_t count,
                                 struct text *log) {
    ze_module_handle_t *handles = (ze_module_handle_t *)calloc(count, sizeof *handles);
    ur_result_t result = handles != NULL ? UR_RESULT_SUCCESS : fail_out_of_memory();
    for (uint32_t i = 0; i < count && result == UR_RESULT_SUCCESS; i++) {
        result = module_for_launches(modules[i], &handles[i]);
    }
    if (result == UR_RESULT_SUCCESS) {
        ze_module_build_log_handle_t link_log = NULL;
        result = ZE(ModuleDynamicLink, count, handles, &link_log);
        take_log(link_log, log);
    }
    free((void *)handles);
    return result;
}

void backend_module_destroy(struct backend_module *module) {
    // Its variables go with it, and a kernel of another module may have had one as an argument.
    atomic_fetch_add(&module->context->frees, 1);
    if (module->copy != NULL) {
        ze.ModuleDestroy(module->copy);
    }
    if (!module->is_borrowed) {
        ze.ModuleDestroy(module->handle);
    }
    free(module);
}

ur_result_t backend_module_binary(struct backend_module *module, struct text *binary) {
    size_t size = 0;
    TRY(ZE(ModuleGetNativeBinary, module->handle, &size, NULL));
    uint8_t *bytes = text_extend(binary, size);
    return bytes == NULL ? fail_out_of_memory()
                         : ZE(ModuleGetNativeBinary, module->handle, &size, bytes);
}

ur_result_t backend_module_symbols(struct backend_module *module, struct text *symbols) {
    uint32_t count = 0;
    TRY(ZE(ModuleGetKernelNames, module->handle, &count, NULL));
    const char **names = calloc(count + 1, sizeof *names);
    if (names == NULL) {
        return fail_out_of_memory();
    }
    ur_result_t result = ZE(ModuleGetKernelNames, module->handle, &count, names);
    for (uint32_t i = 0; result == UR_RESULT_SUCCESS && i < count; i++) {
        text_format(symbols, "%s;", names[i]);
    }
    free(names);
    return symbols->failed ? fail_out_of_memory() : result;
}

ur_result_t backend_module_global(struct backend_module *module, const char *symbol, void **address,
                                  size_t *size) {
    ze_result_t result = ze.ModuleGetGlobalPointer(module->handle, symbol, size, address);
    // The specification has the first code for an unknown name. Intel's driver gives the second, or
    // the third for a module that was not built to export all of its variables.
    if (result == ZE_RESULT_ERROR_INVALID_GLOBAL_NAME ||
        result == ZE_RESULT_ERROR_INVALID_ARGUMENT ||
        result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_VALUE, (int32_t)result,
                           "the program has no variable %s", symbol);
    }
    return library_check("zeModuleGetGlobalPointer", result);
}
