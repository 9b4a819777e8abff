#include "adapters/stream/module.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

#include <stdlib.h>
#include <string.h>

ur_result_t backend_module_create(struct backend_context *context, struct backend_device *device,
                                  const struct module_request *request,
                                  struct backend_module **created, struct text *log) {
    (void)context;
    if (request->image_count > 1 && !binding.links_images) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s cannot link %u programs into one",
                    binding.driver_name, request->image_count);
    }
    TRY(device_enter(device));
    struct backend_module *module = calloc(1, sizeof *module);
    if (module == NULL) {
        return fail_out_of_memory();
    }
    module->device = device;
    module->image = request->images[0];
    ur_result_t result = binding_module_load(module, request, log);
    if (result != UR_RESULT_SUCCESS) {
        text_finish(&module->linked);
        free(module);
        return result;
    }
    *created = module;
    return UR_RESULT_SUCCESS;
}

void backend_module_destroy(struct backend_module *module) {
    binding_activate(module->device);
    driver.module_unload(module->handle);
    text_finish(&module->linked);
    free(module);
}

ur_result_t backend_module_binary(struct backend_module *module, struct text *image) {
    text_append(image, module->image.bytes, module->image.size);
    return image->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

static void add_all_but_twins(struct text *symbols, const char *list) {
    const char ending[] = TWIN_SUFFIX ";";
    const size_t ending_size = sizeof ending - 1;
    for (const char *end; (end = strchr(list, ';')) != NULL; list = end + 1) {
        size_t size = (size_t)(end + 1 - list);
        if (size <= ending_size || memcmp(end + 1 - ending_size, ending, ending_size) != 0) {
            text_append(symbols, list, size);
        }
    }
}

ur_result_t backend_module_symbols(struct backend_module *module, struct text *symbols) {
    TRY(device_enter(module->device));
    struct text all = {0};
    ur_result_t result = binding_module_symbols(module, &all);
    if (result == UR_RESULT_SUCCESS) {
        add_all_but_twins(symbols, text_string(&all));
        result = all.failed || symbols->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
    }
    text_finish(&all);
    return result;
}

ur_result_t backend_module_global(struct backend_module *module, const char *symbol, void **address,
                                  size_t *size) {
    TRY(device_enter(module->device));
    int status = driver.module_global(address, size, module->handle, symbol);
    if (status == DRIVER_NOT_FOUND) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_VALUE, status,
                           "the program has no device variable named '%s'", symbol);
    }
    return driver_result(module->device, status, "finding a device variable");
}
