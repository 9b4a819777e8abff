// Native handles of platforms, devices, contexts and samplers.
#include "adapters/core/interop/native.h"

#include "adapters/core/base/sub_device.h"
#include "adapters/core/storage/sampler.h"

ur_result_t native_export(enum native_kind kind, ur_context_handle_t context, uint32_t member,
                          void *object, ur_native_handle_t *native) {
    struct backend_device *device = context->members[member].device->facts.device;
    return backend_native_export(
        &(struct native_subject){kind, context->backend, device, object, NULL}, native);
}

static ur_result_t export_device(enum native_kind kind, ur_device_handle_t device,
                                 ur_native_handle_t *native) {
    struct backend_device *backend = device->facts.device;
    return backend_native_export(&(struct native_subject){kind, NULL, backend, backend, NULL},
                                 native);
}

// The first device that is `native`, or whose platform is.
static ur_result_t find_device(enum native_kind kind, ur_native_handle_t native,
                               ur_device_handle_t *found) {
    *found = kind == NATIVE_DEVICE ? sub_device_find(native) : NULL;
    if (*found) {
        return UR_RESULT_SUCCESS;
    }
    uint32_t count;
    ur_platform_handle_t platforms = platform_list(&count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < platforms[i].facts->device_count; j++) {
            ur_native_handle_t candidate;
            TRY(export_device(kind, &platforms[i].devices[j], &candidate));
            if (candidate == native) {
                *found = &platforms[i].devices[j];
                return UR_RESULT_SUCCESS;
            }
        }
    }
    return fail(kind == NATIVE_DEVICE ? UR_RESULT_ERROR_INVALID_DEVICE
                                      : UR_RESULT_ERROR_INVALID_PLATFORM,
                "%#zx is none that the adapter lists", (size_t)native);
}

ur_result_t native_list_devices(enum native_kind kind, ur_native_handle_t native,
                                ur_context_handle_t context, struct text *devices,
                                ur_queue_flags_t *flags) {
    struct native_facts facts = {0};
    ur_result_t result = backend_native_inspect(kind, native, &facts);
    TEXT_FOR_EACH(ur_native_handle_t, each, &facts.devices) {
        ur_device_handle_t device;
        uint32_t member;
        if (find_device(NATIVE_DEVICE, *each, &device) == UR_RESULT_SUCCESS &&
            (!context || context_find_member(context, device, &member) == UR_RESULT_SUCCESS)) {
            text_append(devices, (const void *)&device, sizeof device);
        }
    }
    bool ran_out = facts.devices.failed || devices->failed;
    text_deinit(&facts.devices);
    if (flags) {
        *flags = facts.queue_flags;
    }
    return ran_out ? fail_out_of_memory() : result;
}

ur_result_t core_platform_get_native_handle(ur_platform_handle_t platform,
                                            ur_native_handle_t *native) {
    return export_device(NATIVE_PLATFORM, platform->devices, native);
}

ur_result_t
core_platform_create_with_native_handle(ur_native_handle_t native, ur_adapter_handle_t adapter,
                                        const ur_platform_native_properties_t *properties,
                                        ur_platform_handle_t *handle) {
    (void)properties;
    ur_device_handle_t device;
    TRY(core_platform_get(adapter, 0, NULL, NULL));
    TRY(find_device(NATIVE_PLATFORM, native, &device));
    *handle = device->platform;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_device_get_native_handle(ur_device_handle_t device, ur_native_handle_t *native) {
    return export_device(NATIVE_DEVICE, device, native);
}

ur_result_t core_device_create_with_native_handle(ur_native_handle_t native,
                                                  ur_adapter_handle_t adapter,
                                                  const ur_device_native_properties_t *properties,
                                                  ur_device_handle_t *handle) {
    (void)properties;
    TRY(core_platform_get(adapter, 0, NULL, NULL));
    if (find_device(NATIVE_DEVICE, native, handle) == UR_RESULT_SUCCESS) {
        return core_device_retain(*handle);
    }
    // It may be a part that the client cut from a known device.
    struct text parents = {0};
    ur_result_t result = native_list_devices(NATIVE_DEVICE, native, NULL, &parents, NULL);
    result = result == UR_RESULT_SUCCESS && parents.size > 0
                 ? sub_device_open(*(ur_device_handle_t *)parents.data, native, handle)
                 : fail(UR_RESULT_ERROR_INVALID_DEVICE,
                        "%#zx is no device of the adapter, nor a part of one", (size_t)native);
    text_deinit(&parents);
    return result;
}

ur_result_t core_context_get_native_handle(ur_context_handle_t context,
                                           ur_native_handle_t *native) {
    return native_export(NATIVE_CONTEXT, context, 0, context->backend, native);
}

static ur_result_t import_context(ur_native_handle_t native, uint32_t count,
                                  const ur_device_handle_t *devices, bool is_owned,
                                  ur_context_handle_t *handle) {
    ur_context_handle_t context;
    TRY(core_context_create(count, devices, NULL, &context));
    struct native_subject subject = {NATIVE_CONTEXT, context->backend, devices[0]->facts.device,
                                     context->backend, NULL};
    ur_result_t result = backend_native_import(&subject, native, is_owned);
    if (result == UR_RESULT_SUCCESS) {
        *handle = context;
    } else {
        core_context_release(context);
    }
    return result;
}

ur_result_t core_context_create_with_native_handle(ur_native_handle_t native,
                                                   ur_adapter_handle_t adapter, uint32_t count,
                                                   const ur_device_handle_t *devices,
                                                   const ur_context_native_properties_t *properties,
                                                   ur_context_handle_t *handle) {
    if (devices && count > 0) {
        return import_context(native, count, devices, IS_OWNED(properties), handle);
    }
    TRY(core_platform_get(adapter, 0, NULL, NULL));
    struct text found = {0};
    ur_result_t result = native_list_devices(NATIVE_CONTEXT, native, NULL, &found, NULL);
    if (result == UR_RESULT_SUCCESS && !found.data) {
        result =
            fail(UR_RESULT_ERROR_INVALID_DEVICE, "the adapter has none of the context's devices");
    } else if (result == UR_RESULT_SUCCESS) {
        result = import_context(native, (uint32_t)(found.size / sizeof *devices),
                                (ur_device_handle_t *)found.data, IS_OWNED(properties), handle);
    }
    text_deinit(&found);
    return result;
}

ur_result_t core_sampler_get_native_handle(ur_sampler_handle_t sampler,
                                           ur_native_handle_t *native) {
    *native = sampler->imported;
    return *native ? UR_RESULT_SUCCESS
                   : native_export(NATIVE_SAMPLER, sampler->context, 0, &sampler->value, native);
}

ur_result_t core_sampler_create_with_native_handle(ur_native_handle_t native,
                                                   ur_context_handle_t context,
                                                   const ur_sampler_native_properties_t *properties,
                                                   ur_sampler_handle_t *handle) {
    struct native_facts facts = {0};
    TRY(backend_native_inspect(NATIVE_SAMPLER, native, &facts));
    TRY(sampler_create(context, &facts.sampler, handle));
    (*handle)->imported = native;
    (*handle)->owns_imported = IS_OWNED(properties);
    return UR_RESULT_SUCCESS;
}
