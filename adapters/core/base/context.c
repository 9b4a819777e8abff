#include "adapters/core/base/context.h"

#include "adapters/core/base/sub_device.h"
#include "adapters/core/schedule/lane.h"
#include "util/log.h"
#include "util/mutex.h"

#include <stdlib.h>

struct deleter {
    struct list link;
    ur_context_extended_deleter_t function;
    void *user_data;
};

static struct object_allocator context_allocator = OBJECT_ALLOCATOR_OF(struct ur_context_handle_t_);
static struct mutex registry_lock;
static pthread_cond_t visit_ended = PTHREAD_COND_INITIALIZER;
static struct list contexts = LIST_INITIALIZER(contexts);

static bool find_member(ur_context_handle_t context, ur_device_handle_t device, uint32_t *member) {
    for (uint32_t i = 0; i < context->member_count; i++) {
        if (context->members[i].device == device) {
            *member = i;
            return true;
        }
    }
    return false;
}

// With the lock taken. The count of sub-devices when it is none of them.
static uint32_t sub_device_index(ur_context_handle_t context, ur_device_handle_t device) {
    uint32_t index = 0;
    TEXT_FOR_EACH(ur_device_handle_t, each, &context->sub_devices) {
        if (*each == device) {
            break;
        }
        index++;
    }
    return index;
}

// Lanes and cached blocks name a sub-device for longer than its queues and allocations live.
static ur_result_t keep_sub_device(ur_context_handle_t context, ur_device_handle_t device) {
    bool is_kept = true;
    mutex_lock(&context->lock);
    if (sub_device_index(context, device) * sizeof device == context->sub_devices.size) {
        text_append(&context->sub_devices, (const void *)&device, sizeof device);
        is_kept = !context->sub_devices.failed;
        context->sub_devices.failed = false;
        if (is_kept) {
            device_hold(device);
        }
    }
    mutex_unlock(&context->lock);
    return is_kept ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

ur_result_t context_find_member(ur_context_handle_t context, ur_device_handle_t device,
                                uint32_t *member) {
    if (find_member(context, device, member)) {
        return UR_RESULT_SUCCESS;
    }
    for (ur_device_handle_t whole = device->parent; whole && whole->facts.serves_sub_devices;
         whole = whole->parent) {
        if (find_member(context, whole, member)) {
            return keep_sub_device(context, device);
        }
    }
    return fail(UR_RESULT_ERROR_INVALID_DEVICE, "%s (%p) is not a device of the context",
                device->facts.name, (void *)device);
}

uint32_t context_device_number(ur_context_handle_t context, ur_device_handle_t device) {
    uint32_t number;
    if (!find_member(context, device, &number)) {
        mutex_lock(&context->lock);
        number = context->member_count + sub_device_index(context, device);
        mutex_unlock(&context->lock);
    }
    return number;
}

uint32_t context_cheapest_member(ur_context_handle_t context) {
    uint32_t first = 0;
    for (uint32_t i = 0; i < context->member_count; i++) {
        if (context->members[i].is_lost) {
            first += first == i;
        } else if (context->members[i].in_use) {
            return i;
        }
    }
    return first < context->member_count ? first : 0;
}

static ur_result_t admit_devices(ur_context_handle_t context, const ur_device_handle_t *devices,
                                 uint32_t count) {
    context->members = calloc(count, sizeof *context->members);
    struct backend_device **backends = calloc(count, sizeof *backends);
    ur_result_t result = context->members && backends ? UR_RESULT_SUCCESS : fail_out_of_memory();
    for (uint32_t i = 0, known; i < count && result == UR_RESULT_SUCCESS; i++) {
        if (devices[i]->platform != devices[0]->platform) {
            result = fail(UR_RESULT_ERROR_INVALID_DEVICE,
                          "devices 0 and %u belong to different platforms", i);
        } else if (!find_member(context, devices[i], &known)) {
            backends[context->member_count] = devices[i]->facts.device;
            context->members[context->member_count++].device = devices[i];
        }
    }
    if (result == UR_RESULT_SUCCESS) {
        result = backend_context_create(backends, context->member_count, &context->backend);
    }
    free(backends);
    return result;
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
    ur_result_t result = admit_devices(context, devices, device_count);
    if (result != UR_RESULT_SUCCESS) {
        free(context->members);
        object_destroy(&context_allocator, &context->object);
        return result;
    }
    for (uint32_t i = 0; i < context->member_count; i++) {
        device_hold(context->members[i].device);
    }
    retirement_init(&context->retirement);
    list_init(&context->deleters);
    result = memory_init(context);

    mutex_lock(&registry_lock);
    list_append(&contexts, &context->registration);
    mutex_unlock(&registry_lock);
    if (result != UR_RESULT_SUCCESS) {
        context_drop(context);
        return result;
    }
    *handle = context;
    return UR_RESULT_SUCCESS;
}

void context_drop(ur_context_handle_t context) {
    if (!object_drop(&context->object)) {
        return;
    }
    mutex_lock(&registry_lock);
    while (context->visitors > 0) {
        mutex_wait(&registry_lock, &visit_ended);
    }
    list_remove(&context->registration);
    mutex_unlock(&registry_lock);

    if (retirement_deinit(context) != UR_RESULT_SUCCESS) {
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
    memory_deinit(context);
    backend_context_destroy(context->backend);
    for (uint32_t i = 0; i < context->member_count; i++) {
        device_drop(context->members[i].device);
    }
    TEXT_FOR_EACH(ur_device_handle_t, device, &context->sub_devices) {
        device_drop(*device);
    }
    text_deinit(&context->sub_devices);
    free(context->members);
    object_destroy(&context_allocator, &context->object);
}

void context_visit_all(void (*visit)(ur_context_handle_t context, void *data), void *data) {
    mutex_lock(&registry_lock);
    for (struct list *link = contexts.next; link != &contexts; link = link->next) {
        ur_context_handle_t context = CONTAINER_OF(link, struct ur_context_handle_t_, registration);
        context->visitors++;
        mutex_unlock(&registry_lock);
        visit(context, data);
        mutex_lock(&registry_lock);
        context->visitors--;
        pthread_cond_broadcast(&visit_ended);
    }
    mutex_unlock(&registry_lock);
}

ur_result_t context_run_now(ur_context_handle_t context, uint32_t member,
                            const struct command *command) {
    struct member *place = &context->members[member];
    if (!place->own_lane) {
        struct lane *lane;
        struct lane *none = NULL;
        TRY(lane_create(context->backend, place->device->facts.device, 0, &lane));
        if (!atomic_compare_exchange_strong(&place->own_lane, &none, lane)) {
            lane_destroy(lane);
        }
    }
    return lane_run(place->own_lane, command);
}

ur_result_t context_copy_now(ur_context_handle_t context, uint32_t member,
                             const struct copy *copy) {
    return context_run_now(context, member, &(struct command){.kind = COMMAND_COPY, .copy = *copy});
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
    mutex_lock(&context->lock);
    list_append(&context->deleters, &deleter->link);
    mutex_unlock(&context->lock);
    return UR_RESULT_SUCCESS;
}
