#include "adapters/level_zero/function.h"

#include "adapters/backend/native.h"
#include "adapters/level_zero/intel_api.h"
#include "adapters/level_zero/occupancy.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

static ur_result_t create_handle(const struct backend_function *function, ze_module_handle_t module,
                                 ze_kernel_handle_t *handle) {
    const ze_kernel_desc_t description = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                          .pKernelName = function->symbol};
    TRY(ZE(KernelCreate, module, &description, handle));
    // Any kernel may follow pointers that it finds in memory or in its launch frame.
    ur_result_t result =
        ZE(KernelSetIndirectAccess, *handle,
           ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
               ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
    if (result != UR_RESULT_SUCCESS) {
        ze.KernelDestroy(*handle);
    }
    return result;
}

// The new instance is taken, and owns `handle`, which is destroyed on failure.
static ur_result_t add_instance(const struct backend_function *function,
                                struct kernel_instance *_Atomic *list, ze_kernel_handle_t handle,
                                struct kernel_instance **instance) {
    struct kernel_instance *made =
        calloc(1, sizeof *made + function->properties.numKernelArgs * sizeof made->arguments[0]);
    if (made == NULL) {
        ze.KernelDestroy(handle);
        return fail_out_of_memory();
    }
    made->handle = handle;
    made->taken = true;
    struct kernel_instance *head = atomic_load(list);
    do {
        made->next = head;
    } while (!atomic_compare_exchange_weak(list, &head, made));
    *instance = made;
    return UR_RESULT_SUCCESS;
}

ur_result_t kernel_instance_take(const struct backend_function *function,
                                 struct kernel_instance *_Atomic *list,
                                 struct kernel_instance **instance) {
    for (struct kernel_instance *each = atomic_load(list); each != NULL; each = each->next) {
        if (!atomic_exchange_explicit(&each->taken, true, memory_order_acquire)) {
            *instance = each;
            return UR_RESULT_SUCCESS;
        }
    }
    ze_module_handle_t module = NULL;
    ze_kernel_handle_t handle = NULL;
    TRY(module_for_launches(function->module, &module));
    TRY(create_handle(function, module, &handle));
    return add_instance(function, list, handle, instance);
}

void kernel_instance_return(struct kernel_instance *instance) {
    atomic_store_explicit(&instance->taken, false, memory_order_release);
}

static ur_result_t describe(struct backend_function *function, ze_kernel_handle_t handle,
                            struct function_facts *facts) {
    const struct backend_device *device = function->module->device;
    struct intel_property registers = {.stype = ZEX_STRUCTURE_KERNEL_REGISTER_FILE_SIZE_EXP};
    ze_kernel_max_group_size_properties_ext_t limit = {
        .stype = ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES,
        .pNext = device_is_intel(device) ? &registers : NULL};
    ze_kernel_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES,
        .pNext = device->driver->has_kernel_group_limit ? &limit : NULL,
    };
    TRY(ZE(KernelGetProperties, handle, &properties));
    properties.pNext = NULL;
    function->properties = properties;

    size_t most_items = limit.maxGroupSize != 0
                            ? limit.maxGroupSize
                            : (size_t)properties.maxSubgroupSize * properties.maxNumSubgroups;
    *facts = (struct function_facts){
        .parameter_count = properties.numKernelArgs,
        .max_group_size =
            size_min(most_items != 0 ? most_items : SIZE_MAX, device->compute.maxTotalGroupSize),
        .required_group_size = {properties.requiredGroupSizeX, properties.requiredGroupSizeY,
                                properties.requiredGroupSizeZ},
        .group_size_multiple = properties.maxSubgroupSize,
        .sub_group_size = properties.maxSubgroupSize,
        .required_sub_group_size = properties.requiredSubgroupSize,
        .fixed_local_bytes = properties.localMemSize,
        .private_bytes = properties.privateMemSize,
        .registers = registers.value,
        .knows_spills = true,
        .spill_bytes = properties.spillMemSize,
    };
    return UR_RESULT_SUCCESS;
}

static ur_result_t start_function(struct backend_function *function, struct function_facts *facts) {
    ze_kernel_handle_t handle = NULL;
    TRY(create_handle(function, function->module->handle, &handle));
    ur_result_t result = describe(function, handle, facts);
    if (result != UR_RESULT_SUCCESS || function->module->needs_copy) {
        ze.KernelDestroy(handle);
        return result;
    }
    struct kernel_instance *instance = NULL;
    TRY(add_instance(function, &function->launchers, handle, &instance));
    kernel_instance_return(instance);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_function_create(struct backend_module *module, const char *symbol,
                                    struct backend_function **function,
                                    struct function_facts *facts) {
    size_t symbol_size = strlen(symbol) + 1;
    struct backend_function *made = calloc(1, sizeof *made + symbol_size);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    static _Atomic uint64_t functions_made;
    made->module = module;
    made->serial = ++functions_made;
    memcpy(made->symbol, symbol, symbol_size);
    ur_result_t result = start_function(made, facts);
    if (result != UR_RESULT_SUCCESS) {
        free(made);
        return fail_vendor(result, error_last()->vendor_code, "kernel %s: %s", symbol,
                           error_last()->message);
    }
    *function = made;
    return UR_RESULT_SUCCESS;
}

static void destroy_instances(const struct backend_function *function,
                              struct kernel_instance *instance) {
    while (instance != NULL) {
        struct kernel_instance *next = instance->next;
        ze.KernelDestroy(instance->handle);
        for (uint32_t i = 0; i < function->properties.numKernelArgs; i++) {
            text_deinit(&instance->arguments[i].value);
        }
        free(instance);
        instance = next;
    }
}

void backend_function_destroy(struct backend_function *function) {
    destroy_instances(function, function->launchers);
    destroy_instances(function, function->probes);
    if (function->exported != NULL && !function->exported_is_borrowed) {
        ze.KernelDestroy(function->exported);
    }
    free(function);
}

// Launches never use this handle, so a client may change its state.
ur_result_t backend_function_export(struct backend_function *function, ur_native_handle_t *native) {
    ze_kernel_handle_t earlier = function->exported;
    if (earlier == NULL) {
        ze_kernel_handle_t made = NULL;
        TRY(create_handle(function, function->module->handle, &made));
        if (!atomic_compare_exchange_strong(&function->exported, &earlier, made)) {
            ze.KernelDestroy(made);
        }
    }
    *native = (ur_native_handle_t)function->exported;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_function_import(struct backend_function *function, ur_native_handle_t native,
                                    bool is_owned) {
    function->exported = (ze_kernel_handle_t)native;
    function->exported_is_borrowed = !is_owned;
    return UR_RESULT_SUCCESS;
}

ur_result_t kernel_instance_set_group_size(struct kernel_instance *instance, const size_t size[3]) {
    if (memcmp(instance->group_size, size, sizeof instance->group_size) == 0) {
        return UR_RESULT_SUCCESS;
    }
    instance->group_size[0] = 0;
    TRY(ZE(KernelSetGroupSize, instance->handle, (uint32_t)size[0], (uint32_t)size[1],
           (uint32_t)size[2]));
    memcpy(instance->group_size, size, sizeof instance->group_size);
    return UR_RESULT_SUCCESS;
}

static ur_result_t ask_driver_count(struct backend_function *function, const size_t group_size[3],
                                    uint32_t *count) {
    struct kernel_instance *probe = NULL;
    TRY(kernel_instance_take(function, &function->probes, &probe));
    ur_result_t result = kernel_instance_set_group_size(probe, group_size);
    if (result == UR_RESULT_SUCCESS) {
        result = ZE(KernelSuggestMaxCooperativeGroupCount, probe->handle, count);
    }
    kernel_instance_return(probe);
    return result;
}

ur_result_t backend_function_resident_groups(struct backend_function *function,
                                             const size_t group_size[3], size_t local_bytes,
                                             uint32_t *count) {
    const struct backend_device *device = function->module->device;
    struct occupancy occupancy = {
        .subslices = (uint32_t)size_max(1, device_subslices(device)),
        .subslice_threads =
            (size_t)device->properties.numEUsPerSubslice * device->properties.numThreadsPerEU,
        // A subslice may have more than one group can take, but the API does not tell.
        .subslice_local_bytes = device->compute.maxSharedLocalMemory,
        .group_threads = divide_up(group_size[0] * group_size[1] * group_size[2],
                                   size_max(1, function->properties.maxSubgroupSize)),
        .fixed_local_bytes = function->properties.localMemSize,
        .driver_count = 1,
    };
    if (device_has_cooperative_engines(device)) {
        TRY(ask_driver_count(function, group_size, &occupancy.driver_count));
    }
    *count = occupancy_groups(&occupancy, local_bytes);
    return UR_RESULT_SUCCESS;
}
