// Arguments, group size and offset are state of a Level Zero kernel, which one thread at a time may
// set and append. An append can block, so threads do not queue up for one handle: a thread that
// finds all of a function's handles taken makes another.
#include "adapters/level_zero/function.h"

#include "adapters/backend/native.h"
#include "adapters/level_zero/intel_api.h"
#include "adapters/level_zero/occupancy.h"
#include "adapters/level_zero/sampler.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

// What the driver was last told.
struct known_argument {
    struct argument shape; // ARGUMENT_UNSET when that is not known.
    struct text value;
};

struct instance {
    struct instance *next;
    atomic_bool taken;
    ze_kernel_handle_t handle;
    size_t group_size[3];
    size_t offset[3];
    uint64_t frees; // The context's count when the pointers were set.
    struct known_argument arguments[];
};

struct backend_function {
    struct backend_module *module;
    ze_kernel_properties_t properties;
    struct instance *_Atomic launchers;
    // These never get arguments, so no earlier launch's local memory colours the driver's count.
    struct instance *_Atomic probes;
    _Atomic(ze_kernel_handle_t) exported; // Or null.
    bool exported_is_borrowed;
    char symbol[];
};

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
                                struct instance *_Atomic *list, ze_kernel_handle_t handle,
                                struct instance **instance) {
    struct instance *made =
        calloc(1, sizeof *made + function->properties.numKernelArgs * sizeof made->arguments[0]);
    if (made == NULL) {
        ze.KernelDestroy(handle);
        return fail_out_of_memory();
    }
    made->handle = handle;
    made->taken = true;
    struct instance *head = atomic_load(list);
    do {
        made->next = head;
    } while (!atomic_compare_exchange_weak(list, &head, made));
    *instance = made;
    return UR_RESULT_SUCCESS;
}

static ur_result_t take_instance(const struct backend_function *function,
                                 struct instance *_Atomic *list, struct instance **instance) {
    for (struct instance *each = atomic_load(list); each != NULL; each = each->next) {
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

static void return_instance(struct instance *instance) {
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
    struct instance *instance = NULL;
    TRY(add_instance(function, &function->launchers, handle, &instance));
    return_instance(instance);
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
    made->module = module;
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

static void destroy_instances(const struct backend_function *function, struct instance *instance) {
    while (instance != NULL) {
        struct instance *next = instance->next;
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

static ur_result_t set_group_size(struct instance *instance, const size_t size[3]) {
    if (memcmp(instance->group_size, size, sizeof instance->group_size) == 0) {
        return UR_RESULT_SUCCESS;
    }
    instance->group_size[0] = 0;
    TRY(ZE(KernelSetGroupSize, instance->handle, (uint32_t)size[0], (uint32_t)size[1],
           (uint32_t)size[2]));
    memcpy(instance->group_size, size, sizeof instance->group_size);
    return UR_RESULT_SUCCESS;
}

static ur_result_t set_offset(struct instance *instance, const struct driver *driver,
                              const size_t offset[3]) {
    if (memcmp(instance->offset, offset, sizeof instance->offset) == 0) {
        return UR_RESULT_SUCCESS;
    }
    if (!driver->has_global_offset) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "a launch with an offset needs a driver with " ZE_GLOBAL_OFFSET_EXP_NAME);
    }
    if ((offset[0] | offset[1] | offset[2]) > UINT32_MAX) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "the offset {%zu, %zu, %zu} exceeds Level Zero's 32 bits", offset[0], offset[1],
                    offset[2]);
    }
    TRY(ZE(KernelSetGlobalOffsetExp, instance->handle, (uint32_t)offset[0], (uint32_t)offset[1],
           (uint32_t)offset[2]));
    memcpy(instance->offset, offset, sizeof instance->offset);
    return UR_RESULT_SUCCESS;
}

static ur_result_t set_argument(struct instance *instance, uint32_t index, struct argument shape,
                                const void *value) {
    struct known_argument *known = &instance->arguments[index];
    bool is_local = shape.kind == ARGUMENT_LOCAL;
    if (known->shape.kind == shape.kind && known->shape.size == shape.size &&
        (is_local || memcmp(text_string(&known->value), value, shape.size) == 0)) {
        return UR_RESULT_SUCCESS;
    }
    known->shape.kind = ARGUMENT_UNSET;
    ur_result_t result =
        ZE(KernelSetArgumentValue, instance->handle, index, shape.size, is_local ? NULL : value);
    if (result != UR_RESULT_SUCCESS) {
        return fail_vendor(result, error_last()->vendor_code, "argument %u, of %u bytes: %s", index,
                           shape.size, error_last()->message);
    }
    if (!is_local) {
        known->value.size = 0;
        text_append(&known->value, value, shape.size);
        if (known->value.failed) {
            text_deinit(&known->value);
            return fail_out_of_memory();
        }
    }
    known->shape = shape;
    return UR_RESULT_SUCCESS;
}

static ur_result_t set_arguments(struct instance *instance, const struct launch *launch) {
    const struct backend_module *module = launch->function->module;
    uint64_t frees = atomic_load(&module->context->frees);
    if (instance->frees != frees) {
        instance->frees = frees;
        // A pointer may also have been given as a plain value.
        for (uint32_t i = 0; i < launch->argument_count; i++) {
            instance->arguments[i].shape.kind = ARGUMENT_UNSET;
        }
    }
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        struct argument shape = launch->arguments[i];
        ze_sampler_handle_t sampler = NULL;
        if (shape.kind == ARGUMENT_OBJECT && shape.size == SAMPLER_ARGUMENT_BYTES) {
            TRY(sampler_on_device(module->context, module->device, launch->values[i], &sampler));
            shape.size = sizeof(ze_sampler_handle_t);
        }
        TRY(set_argument(instance, i, shape, sampler != NULL ? &sampler : launch->values[i]));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t append(struct instance *instance, ze_command_list_handle_t list,
                          const struct launch *launch, const struct ordering *ordering) {
    const struct backend_device *device = launch->function->module->device;
    TRY(set_arguments(instance, launch));
    TRY(set_group_size(instance, launch->group_size));
    TRY(set_offset(instance, device->driver, launch->offset));
    const ze_group_count_t groups = {(uint32_t)launch->group_count[0],
                                     (uint32_t)launch->group_count[1],
                                     (uint32_t)launch->group_count[2]};
    if (launch->cooperative && device_has_cooperative_engines(device)) {
        return ZE(CommandListAppendLaunchCooperativeKernel, list, instance->handle, &groups,
                  ordering->signal, ordering->wait_count, ordering->waits);
    }
    return ZE(CommandListAppendLaunchKernel, list, instance->handle, &groups, ordering->signal,
              ordering->wait_count, ordering->waits);
}

ur_result_t kernel_append(ze_command_list_handle_t list, const struct launch *launch,
                          const struct ordering *ordering) {
    struct instance *instance = NULL;
    TRY(take_instance(launch->function, &launch->function->launchers, &instance));
    ur_result_t result = append(instance, list, launch, ordering);
    return_instance(instance);
    return result;
}

static ur_result_t ask_driver_count(struct backend_function *function, const size_t group_size[3],
                                    uint32_t *count) {
    struct instance *probe = NULL;
    TRY(take_instance(function, &function->probes, &probe));
    ur_result_t result = set_group_size(probe, group_size);
    if (result == UR_RESULT_SUCCESS) {
        result = ZE(KernelSuggestMaxCooperativeGroupCount, probe->handle, count);
    }
    return_instance(probe);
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
