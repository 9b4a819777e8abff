// Imported semaphores, and the commands that wait for them and signal them.
#include "adapters/backend/external.h"
#include "adapters/core/bindless/descriptor.h"
#include "adapters/core/commands/target.h"
#include "adapters/core/schedule/retire.h"

#include <unistd.h>

struct ur_exp_external_semaphore_handle_t_ {
    struct object object;
    ur_context_handle_t context; // Held until the release.
    uint32_t member;
    bool is_timeline;
    struct backend_semaphore *backend;
    struct retired_item retired;
};

static struct object_allocator semaphore_allocator =
    OBJECT_ALLOCATOR_OF(struct ur_exp_external_semaphore_handle_t_);

static void destroy(ur_context_handle_t context, struct retired_item *retired) {
    ur_exp_external_semaphore_handle_t semaphore =
        CONTAINER_OF(retired, struct ur_exp_external_semaphore_handle_t_, retired);
    backend_semaphore_release(context_backend_device(context, semaphore->member),
                              semaphore->backend);
    object_destroy(&semaphore_allocator, &semaphore->object);
}

ur_result_t core_bindless_images_import_external_semaphore_exp(
    ur_context_handle_t context, ur_device_handle_t device, ur_exp_external_semaphore_type_t type,
    ur_exp_external_semaphore_desc_t *description, ur_exp_external_semaphore_handle_t *handle) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    struct backend_device *backend_device = context_backend_device(context, member);
    if (!backend_imports_semaphores(backend_device)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s imports no semaphores",
                    device->facts.name);
    }
    bool is_timeline = type == UR_EXP_EXTERNAL_SEMAPHORE_TYPE_TIMELINE_FD;
    if (!is_timeline && type != UR_EXP_EXTERNAL_SEMAPHORE_TYPE_OPAQUE_FD) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "that type of semaphore is Windows'; use OPAQUE_FD or TIMELINE_FD");
    }
    int descriptor;
    TRY(descriptor_find(description->pNext, 0, &descriptor));
    struct backend_semaphore *backend;
    TRY(backend_semaphore_import(backend_device, descriptor, is_timeline, &backend));
    ur_exp_external_semaphore_handle_t semaphore =
        object_create(&semaphore_allocator, HANDLE_EXP_EXTERNAL_SEMAPHORE);
    if (!semaphore) {
        backend_semaphore_release(backend_device, backend);
        return fail_out_of_memory();
    }
    close(descriptor);
    object_hold(&context->object);
    semaphore->context = context;
    semaphore->member = member;
    semaphore->is_timeline = is_timeline;
    semaphore->backend = backend;
    semaphore->retired.end = destroy;
    *handle = semaphore;
    return UR_RESULT_SUCCESS;
}

static ur_result_t check_place(ur_exp_external_semaphore_handle_t semaphore,
                               ur_context_handle_t context, uint32_t member) {
    if (semaphore->context != context) {
        return fail(UR_RESULT_ERROR_INVALID_CONTEXT,
                    "the semaphore was imported in another context");
    }
    if (semaphore->member != member) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE,
                    "the semaphore was imported on another device, %s",
                    context->members[semaphore->member].device->facts.name);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t
core_bindless_images_release_external_semaphore_exp(ur_context_handle_t context,
                                                    ur_device_handle_t device,
                                                    ur_exp_external_semaphore_handle_t semaphore) {
    uint32_t member;
    TRY(context_find_member(context, device, &member));
    TRY(check_place(semaphore, context, member));
    if (object_release(&semaphore->object)) {
        retire(context, &semaphore->retired);
        context_drop(context);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t submit(struct target *target, ur_exp_external_semaphore_handle_t semaphore,
                          bool is_signal, bool has_value, uint64_t value) {
    if (target->recording) {
        return fail(UR_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED,
                    "a graph cannot use external semaphores");
    }
    TRY(check_place(semaphore, target->context, target->member));
    if (semaphore->is_timeline && !has_value) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "%s a timeline semaphore needs a value",
                    is_signal ? "signalling" : "waiting for");
    }
    struct command command = {
        .kind = COMMAND_SEMAPHORE,
        .semaphore = {semaphore->backend, is_signal, semaphore->is_timeline ? value : 0}};
    // A binary semaphore's signal has been submitted before its wait, and so comes by itself.
    if (is_signal || !semaphore->is_timeline) {
        return target_submit(target, &command, 1);
    }
    struct retired_item *wait = retire_open_wait();
    if (!wait) {
        return fail_out_of_memory();
    }
    ur_result_t result = target_submit(target, &command, 1);
    retire(target->context, wait);
    return result;
}

ur_result_t
core_bindless_images_wait_external_semaphore_exp(struct target *target,
                                                 ur_exp_external_semaphore_handle_t semaphore,
                                                 bool has_value, uint64_t value) {
    return submit(target, semaphore, false, has_value, value);
}

ur_result_t
core_bindless_images_signal_external_semaphore_exp(struct target *target,
                                                   ur_exp_external_semaphore_handle_t semaphore,
                                                   bool has_value, uint64_t value) {
    return submit(target, semaphore, true, has_value, value);
}
