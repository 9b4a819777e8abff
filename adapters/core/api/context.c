// Making and ending a context, which sets up and takes down its state at every level.
#include "adapters/core/base/sub_device.h"
#include "adapters/core/bindless/handles.h"
#include "adapters/core/interop/native.h"
#include "adapters/core/memory/memory.h"
#include "adapters/core/schedule/lane.h"
#include "adapters/core/schedule/retire.h"
#include "util/log.h"

struct deleter {
    struct list link;
    ur_context_extended_deleter_t function;
    void *user_data;
};

static struct object_allocator context_allocator = OBJECT_ALLOCATOR_OF(struct ur_context_handle_t_);

static void destroy(ur_context_handle_t context) {
    context_unregister(context);
    if (context->retirement && retirement_destroy(context) != UR_RESULT_SUCCESS) {
        log_warning("a released context keeps its memory, because its work may not have ended: %s",
                    error_last()->message);
        return;
    }
    LIST_FOR_EACH(link, &context->deleters) {
        struct deleter *deleter = CONTAINER_OF(link, struct deleter, link);
        deleter->function(deleter->user_data);
        free(deleter);
    }
    for (uint32_t i = 0; i < context->member_count; i++) {
        if (context->members[i].own_lane) {
            lane_destroy(context->members[i].own_lane);
        }
    }
    bindless_handles_destroy(context);
    if (context->memory) {
        memory_destroy(context);
    }
    if (context->backend) {
        backend_context_destroy(context->backend);
    }
    for (uint32_t i = 0; i < context->member_count; i++) {
        device_drop(context->members[i].device);
    }
    ARRAY_FOR_EACH(device, &context->sub_devices) {
        device_drop(*device);
    }
    ARRAY_DEINIT(&context->sub_devices);
    free(context->members);
    object_destroy(&context_allocator, &context->object);
}

static ur_result_t add_members(ur_context_handle_t context, const ur_device_handle_t *devices,
                               uint32_t count, struct backend_device **backends) {
    for (uint32_t i = 0; i < count; i++) {
        if (devices[i]->platform != devices[0]->platform) {
            return fail(UR_RESULT_ERROR_INVALID_DEVICE,
                        "devices 0 and %u belong to different platforms", i);
        }
        if (context_member_with(context, devices[i]->facts.device) == context->member_count) {
            device_hold(devices[i]);
            backends[context->member_count] = devices[i]->facts.device;
            context->members[context->member_count++].device = devices[i];
            context->has_gpu_with_system_usm |=
                devices[i]->facts.system_usm && devices[i]->facts.type != UR_DEVICE_TYPE_CPU;
        }
    }
    struct backend_context *backend;
    TRY(backend_context_create(backends, context->member_count, &backend));
    context->backend = backend;
    TRY(retirement_create(context));
    return memory_create(context);
}

ur_result_t core_context_create(uint32_t device_count, const ur_device_handle_t *devices,
                                const ur_context_properties_t *properties,
                                ur_context_handle_t *handle) {
    (void)properties;
    if (device_count == 0) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "a context needs at least one device");
    }
    ur_context_handle_t context = object_create(&context_allocator, HANDLE_CONTEXT);
    if (!context) {
        return fail_out_of_memory();
    }
    context->destroy = destroy;
    list_init(&context->registration);
    list_init(&context->deleters);
    context->members = calloc(device_count, sizeof *context->members);
    struct backend_device **backends = calloc(device_count, sizeof *backends);
    ur_result_t result = context->members && backends
                             ? add_members(context, devices, device_count, backends)
                             : fail_out_of_memory();
    free(backends);
    if (result != UR_RESULT_SUCCESS) {
        destroy(context);
        return result;
    }
    context_register(context);
    *handle = context;
    return UR_RESULT_SUCCESS;
}

static ur_result_t import_context(ur_native_handle_t native, uint32_t count,
                                  const ur_device_handle_t *devices, bool is_owned,
                                  ur_context_handle_t *handle) {
    ur_context_handle_t context;
    TRY(core_context_create(count, devices, NULL, &context));
    ur_result_t result =
        backend_context_import(context->backend, devices[0]->facts.device, native, is_owned);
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
    struct native_devices natives = {0};
    struct device_handles found = {0};
    ur_result_t result =
        native_find_devices(backend_context_inspect(native, &natives), &natives, NULL, &found);
    if (result == UR_RESULT_SUCCESS && found.count == 0) {
        result =
            fail(UR_RESULT_ERROR_INVALID_DEVICE, "the adapter has none of the context's devices");
    } else if (result == UR_RESULT_SUCCESS) {
        result = import_context(native, (uint32_t)found.count, found.items, IS_OWNED(properties),
                                handle);
    }
    ARRAY_DEINIT(&found);
    return result;
}

ur_result_t core_context_retain(ur_context_handle_t context) {
    return object_retain(&context->object);
}

ur_result_t core_context_release(ur_context_handle_t context) {
    if (object_release(&context->object)) {
        context_drop(context);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t reply_devices(ur_context_handle_t context, const struct reply *reply) {
    struct device_handles devices = {0};
    for (uint32_t i = 0; i < context->member_count; i++) {
        ARRAY_PUSH(&devices, context->members[i].device);
    }
    return REPLY_ARRAY(reply, &devices);
}

ur_result_t core_context_get_info(ur_context_handle_t context, ur_context_info_t query,
                                  const struct reply *reply) {
    switch (query) {
    case UR_CONTEXT_INFO_NUM_DEVICES:
        return reply_number(reply, context->member_count);
    case UR_CONTEXT_INFO_DEVICES:
        return reply_devices(context, reply);
    case UR_CONTEXT_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&context->object));
    case UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT:
    case UR_CONTEXT_INFO_USM_FILL2D_SUPPORT:
        return reply_number(reply, true);
    default:
        return reply_unsupported(query);
    }
}

ur_result_t core_context_set_extended_deleter(ur_context_handle_t context,
                                              ur_context_extended_deleter_t function,
                                              void *user_data) {
    struct deleter *deleter = malloc(sizeof *deleter);
    if (!deleter) {
        return fail_out_of_memory();
    }
    *deleter = (struct deleter){.function = function, .user_data = user_data};
    quick_lock(&context->lock);
    list_append(&context->deleters, &deleter->link);
    quick_unlock(&context->lock);
    return UR_RESULT_SUCCESS;
}
