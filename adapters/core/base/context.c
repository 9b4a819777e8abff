#include "adapters/core/base/context.h"

#include "adapters/core/base/sub_device.h"
#include "util/mutex.h"

static struct mutex registry_lock;
static pthread_cond_t visit_ended = PTHREAD_COND_INITIALIZER;
static struct list contexts = LIST_INITIALIZER(contexts);

uint32_t context_member_with(ur_context_handle_t context, const struct backend_device *device) {
    uint32_t member = 0;
    while (member < context->member_count && context_backend_device(context, member) != device) {
        member++;
    }
    return member;
}

static bool find_member(ur_context_handle_t context, ur_device_handle_t device, uint32_t *member) {
    *member = context_member_with(context, device->facts.device);
    return *member < context->member_count;
}

// The count of sub-devices when it is none of them.
static uint32_t sub_device_index(ur_context_handle_t context, ur_device_handle_t device) {
    ASSERT_LOCKED(&context->lock);
    uint32_t index = 0;
    while (index < context->sub_devices.count && context->sub_devices.items[index] != device) {
        index++;
    }
    return index;
}

// Lanes and cached blocks name a sub-device for longer than its queues and allocations live.
static ur_result_t keep_sub_device(ur_context_handle_t context, ur_device_handle_t device) {
    bool is_kept = true;
    quick_lock(&context->lock);
    if (sub_device_index(context, device) == context->sub_devices.count) {
        is_kept = ARRAY_PUSH(&context->sub_devices, device);
        if (is_kept) {
            device_hold(device);
        }
    }
    quick_unlock(&context->lock);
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
        quick_lock(&context->lock);
        number = context->member_count + sub_device_index(context, device);
        quick_unlock(&context->lock);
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

void context_register(ur_context_handle_t context) {
    SCOPED_LOCK(&registry_lock);
    list_append(&contexts, &context->registration);
}

void context_unregister(ur_context_handle_t context) {
    SCOPED_LOCK(&registry_lock);
    while (context->visitors > 0) {
        mutex_wait(&registry_lock, &visit_ended);
    }
    list_remove(&context->registration);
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
