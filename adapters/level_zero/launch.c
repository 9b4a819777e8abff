#include "adapters/level_zero/launch.h"

#include "adapters/level_zero/sampler.h"

#include <string.h>

static ur_result_t set_offset(struct kernel_instance *instance, const struct driver *driver,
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

static ur_result_t set_argument(struct kernel_instance *instance, uint32_t index,
                                struct argument shape, const void *value) {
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

static ur_result_t set_arguments(struct kernel_instance *instance, const struct launch *launch) {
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

static ur_result_t append(struct kernel_instance *instance, ze_command_list_handle_t list,
                          const struct launch *launch, const struct ordering *ordering) {
    const struct backend_device *device = launch->function->module->device;
    TRY(set_arguments(instance, launch));
    TRY(kernel_instance_set_group_size(instance, launch->group_size));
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

ur_result_t launch_append(ze_command_list_handle_t list, const struct launch *launch,
                          const struct ordering *ordering) {
    struct kernel_instance *instance = NULL;
    TRY(kernel_instance_take(launch->function, &launch->function->launchers, &instance));
    ur_result_t result = append(instance, list, launch, ordering);
    kernel_instance_return(instance);
    return result;
}
