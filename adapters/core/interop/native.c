// Native handles of platforms, devices, contexts and samplers. A context comes in through api/.
#include "adapters/core/interop/native.h"

#include "adapters/core/base/sub_device.h"
#include "adapters/core/storage/sampler.h"

ur_result_t native_check_support(void) {
    return backend_has_native_handles
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter has no native handles",
                      backend_identity.name);
}

static ur_device_handle_t find_device(ur_native_handle_t native) {
    ur_device_handle_t found = sub_device_find(native);
    uint32_t count;
    ur_platform_handle_t platforms = platform_list(&count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; !found && j < platforms[i].facts->device_count; j++) {
            found =
                platforms[i].devices[j].facts.native == native ? &platforms[i].devices[j] : NULL;
        }
    }
    return found;
}

ur_result_t native_find_devices(ur_result_t result, struct native_devices *natives,
                                ur_context_handle_t context, struct device_handles *devices) {
    ARRAY_FOR_EACH(native, natives) {
        ur_device_handle_t device = find_device(*native);
        uint32_t member;
        if (device &&
            (!context || context_find_member(context, device, &member) == UR_RESULT_SUCCESS)) {
            ARRAY_PUSH(devices, device);
        }
    }
    ARRAY_DEINIT(natives);
    return devices->failed ? fail_out_of_memory() : result;
}

ur_result_t core_platform_get_native_handle(ur_platform_handle_t platform,
                                            ur_native_handle_t *native) {
    if (platform->facts->native == 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "the %s adapter's platforms have no native handles", backend_identity.name);
    }
    *native = platform->facts->native;
    return UR_RESULT_SUCCESS;
}

ur_result_t
core_platform_create_with_native_handle(ur_native_handle_t native, ur_adapter_handle_t adapter,
                                        const ur_platform_native_properties_t *properties,
                                        ur_platform_handle_t *handle) {
    (void)properties;
    TRY(core_platform_get(adapter, 0, NULL, NULL));
    uint32_t count;
    ur_platform_handle_t platforms = platform_list(&count);
    for (uint32_t i = 0; i < count; i++) {
        ur_native_handle_t candidate = 0;
        TRY(core_platform_get_native_handle(&platforms[i], &candidate));
        if (candidate == native) {
            *handle = &platforms[i];
            return UR_RESULT_SUCCESS;
        }
    }
    return fail(UR_RESULT_ERROR_INVALID_PLATFORM, "%#zx is none that the adapter lists",
                (size_t)native);
}

ur_result_t core_device_get_native_handle(ur_device_handle_t device, ur_native_handle_t *native) {
    TRY(native_check_support());
    *native = device->facts.native;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_device_create_with_native_handle(ur_native_handle_t native,
                                                  ur_adapter_handle_t adapter,
                                                  const ur_device_native_properties_t *properties,
                                                  ur_device_handle_t *handle) {
    (void)properties;
    TRY(core_platform_get(adapter, 0, NULL, NULL));
    *handle = backend_has_native_handles ? find_device(native) : NULL;
    if (*handle) {
        return core_device_retain(*handle);
    }
    // It may be a part that the client cut from a known device.
    ur_native_handle_t whole = backend_device_parent(native);
    ur_device_handle_t parent = whole != 0 ? find_device(whole) : NULL;
    return parent ? sub_device_open(parent, native, handle)
                  : fail(UR_RESULT_ERROR_INVALID_DEVICE,
                         "%#zx is no device of the adapter, nor a part of one", (size_t)native);
}

ur_result_t core_context_get_native_handle(ur_context_handle_t context,
                                           ur_native_handle_t *native) {
    return backend_context_export(context->backend, context->members[0].device->facts.device,
                                  native);
}

ur_result_t core_sampler_get_native_handle(ur_sampler_handle_t sampler,
                                           ur_native_handle_t *native) {
    *native = sampler->imported;
    return *native ? UR_RESULT_SUCCESS
                   : backend_sampler_export(sampler->context->backend, sampler->value, native);
}

ur_result_t core_sampler_create_with_native_handle(ur_native_handle_t native,
                                                   ur_context_handle_t context,
                                                   const ur_sampler_native_properties_t *properties,
                                                   ur_sampler_handle_t *handle) {
    struct sampler_state state;
    TRY(backend_sampler_inspect(native, &state));
    TRY(sampler_create(context, &state, handle));
    (*handle)->imported = native;
    (*handle)->owns_imported = IS_OWNED(properties);
    return UR_RESULT_SUCCESS;
}
