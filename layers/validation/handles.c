#include "layers/validation/handles.h"

#include "layers/validation/report.h"
#include "util/error.h"
#include "util/numbers.h"

#include <stdio.h>
#include <string.h>

#define NO_INDEX UINT32_MAX
// A count is the room that a client has for adapters or sub-devices, which may be far too much.
#define MOST_RESERVED 1024

enum fault {
    FAULT_NONE,
    FAULT_UNKNOWN,
    FAULT_MISTYPED,
    FAULT_RELEASED,
    FAULT_OTHER_ADAPTER,
    FAULT_OTHER_CONTEXT,
};

static inline enum fault fault_of(const struct call *call, enum handle_type type,
                                  const struct object *object) {
    enum fault fault = !object                     ? FAULT_UNKNOWN
                       : object->type != type      ? FAULT_MISTYPED
                       : !object_is_usable(object) ? FAULT_RELEASED
                                                   : FAULT_NONE;
    if (fault != FAULT_NONE) {
        return fault;
    }
    if (call->first && call->first->adapter != object->adapter) {
        return FAULT_OTHER_ADAPTER;
    }
    bool is_mixed = call->in_context && object->context &&
                    !contexts_may_be_same(call->in_context->context, object->context);
    return is_mixed ? FAULT_OTHER_CONTEXT : FAULT_NONE;
}

__attribute__((cold)) static ur_result_t
refuse_handle(const struct call *call, const struct parameter *parameter, uint32_t index,
              const void *handle, const struct object *object, enum fault fault) {
    char name[96];
    snprintf(name, sizeof name, index == NO_INDEX ? "%s" : "%s[%u]", parameter->name, index);
    const char *type = handle_type_name(parameter->type);
    if (fault == FAULT_UNKNOWN) {
        return refuse(call, parameter->code, NULL, "%s is %p, which is no %s that an adapter made",
                      name, handle, type);
    }
    struct history history = object_history(object, name);
    if (fault == FAULT_MISTYPED) {
        return refuse(call, parameter->code, &history, "%s is of the type %s, not %s", name,
                      handle_type_name(object->type), type);
    }
    if (fault == FAULT_RELEASED) {
        return refuse(call, parameter->code, &history, "%s: the %s has been released", name,
                      history.released ? type : "object that it came from");
    }
    bool is_foreign = fault == FAULT_OTHER_ADAPTER;
    struct history other = is_foreign ? object_history(call->first, call->first_name)
                                      : object_history(call->in_context, call->in_context_name);
    history.other = &other;
    if (!is_foreign && call->warns_of_mixed_contexts) {
        report_warning(call, "the adapter can work across contexts, as Yoke's can", &history,
                       "%s belongs to another context than %s", name, other.name);
        return UR_RESULT_SUCCESS;
    }
    return refuse(call, is_foreign ? parameter->code : UR_RESULT_ERROR_INVALID_CONTEXT, &history,
                  "%s belongs to another %s than %s", name, is_foreign ? "adapter" : "context",
                  other.name);
}

static inline ur_result_t use(struct call *call, const struct parameter *parameter, uint32_t index,
                              const void *handle) {
    if (!handle) {
        return UR_RESULT_SUCCESS;
    }
    struct object *object = object_find(handle);
    enum fault fault = fault_of(call, parameter->type, object);
    if (__builtin_expect(fault == FAULT_RELEASED, 0)) {
        object_find_other_lender(object);
        fault = fault_of(call, parameter->type, object);
    }
    if (__builtin_expect(fault != FAULT_NONE, 0)) {
        bool is_checked = fault == FAULT_OTHER_CONTEXT ? validation.checks_parameters
                                                       : validation.checks_lifetimes;
        return is_checked ? refuse_handle(call, parameter, index, handle, object, fault)
                          : UR_RESULT_SUCCESS;
    }
    if (!call->first) {
        call->first = object;
        call->first_name = parameter->name;
    }
    if (!call->in_context && object->context && !call->may_mix_contexts) {
        call->in_context = object;
        call->in_context_name = parameter->name;
    }
    return UR_RESULT_SUCCESS;
}

// Copied, because the elements have a type of their own, and a query's answer has no alignment.
static const void *handle_at(const void *handles, size_t index) {
    const void *handle;
    memcpy(&handle, (const char *)handles + index * sizeof handle, sizeof handle);
    return handle;
}

ur_result_t handle_use(struct call *call, const struct parameter *parameter, const void *handle) {
    return use(call, parameter, NO_INDEX, handle);
}

ur_result_t handle_use_at(struct call *call, const struct parameter *parameter, uint32_t index,
                          const void *handle) {
    return use(call, parameter, index, handle);
}

ur_result_t handles_use(struct call *call, const struct parameter *parameter, const void *handles,
                        uint32_t count) {
    for (uint32_t i = 0; handles && i < count; i++) {
        TRY(use(call, parameter, i, handle_at(handles, i)));
    }
    return UR_RESULT_SUCCESS;
}

static const struct site *site_for(const struct call *call, enum handle_type type) {
    return site_of(call, type == HANDLE_EVENT ? SITE_QUICK : SITE_THOROUGH);
}

ur_result_t handle_release(struct call *call, const struct parameter *parameter,
                           const void *handle) {
    struct object *object = object_find(handle);
    if (!object || object->type != parameter->type || object->is_permanent) {
        return UR_RESULT_SUCCESS;
    }
    for (uint32_t references = object->references; references > 0;) {
        if (references == 1) {
            atomic_store_explicit(&object->released, site_for(call, object->type),
                                  memory_order_release);
        }
        if (atomic_compare_exchange_weak(&object->references, &references, references - 1)) {
            call->released = object;
            return UR_RESULT_SUCCESS;
        }
    }
    if (!validation.checks_lifetimes) {
        return UR_RESULT_SUCCESS;
    }
    struct history history = object_history(object, parameter->name);
    return refuse(call, parameter->code, &history,
                  "%s: the program holds no reference to the %s, so it cannot release one",
                  parameter->name, handle_type_name(object->type));
}

void handle_undo_release(const struct call *call) {
    if (call->released) {
        call->released->references++;
    }
}

ur_result_t handles_reserve(const struct call *call, uint32_t count) {
    return objects_reserve(size_min(count, MOST_RESERVED)) ? UR_RESULT_SUCCESS
                                                           : refuse_unrecorded(call, "a handle");
}

void handle_retained(const void *handle) {
    struct object *object = object_find(handle);
    if (object && !object->is_permanent) {
        object->references++;
    }
}

// Gives the record to a new object.
static void begin(struct object *object, const struct call *call, enum handle_type type,
                  uint32_t references) {
    ASSERT_LOCKED(&object->lock);
    object->type = type;
    object->is_permanent = false;
    object->is_imported = false;
    object->is_reusable = false;
    object->adapter = type == HANDLE_ADAPTER ? object : call->first ? call->first->adapter : NULL;
    bool has_no_context = type == HANDLE_ADAPTER || type == HANDLE_PLATFORM ||
                          type == HANDLE_DEVICE || !call->in_context;
    object->context = type == HANDLE_CONTEXT ? object
                      : has_no_context       ? NULL
                                             : call->in_context->context;
    if (type == HANDLE_KERNEL) {
        object->kernel = (struct kernel_state){0};
        object->arguments.count = 0;
    } else if (type == HANDLE_MEM) {
        object->memory = (struct memory_state){0};
    }
    object_link_set(&object->lender, NULL);
    atomic_store_explicit(&object->generation, object->generation + 1, memory_order_relaxed);
    atomic_store_explicit(&object->kept_references, 0, memory_order_relaxed);
    atomic_store_explicit(&object->lent_types, 0, memory_order_relaxed);
    atomic_store_explicit(&object->has_callback, false, memory_order_relaxed);
    atomic_store_explicit(&object->made, site_for(call, type), memory_order_release);
    atomic_store_explicit(&object->released, NULL, memory_order_relaxed);
    atomic_store_explicit(&object->references, references, memory_order_release);
}

// Locked, because several threads may be given one adapter, device or pool at the same time.
static struct object *lock_record(const void *handle) {
    struct object *object = handle ? object_find_or_add(handle) : NULL;
    if (object) {
        mutex_lock(&object->lock);
    }
    return object;
}

static ur_result_t take_over(const struct call *call, enum handle_type type, const void *handle,
                             bool is_permanent) {
    struct object *object = lock_record(handle);
    if (!object) {
        return handle ? refuse_unrecorded(call, "a handle") : UR_RESULT_SUCCESS;
    }
    // The count is read first, since that orders this thread after the last release.
    if ((object->references > 0 || object->is_permanent) && object->type == type) {
        // The same object again: an adapter, a cached sub-device, or a queue's last event.
        object->references += !object->is_permanent;
    } else {
        begin(object, call, type, is_permanent ? 0 : 1);
        object->is_permanent = is_permanent;
    }
    mutex_unlock(&object->lock);
    return UR_RESULT_SUCCESS;
}

ur_result_t handle_made(const struct call *call, enum handle_type type, const void *handle) {
    return take_over(call, type, handle, false);
}

ur_result_t handle_listed(const struct call *call, enum handle_type type, const void *handle) {
    return take_over(call, type, handle, true);
}

ur_result_t handle_lent(const struct call *call, enum handle_type type, const void *handle) {
    struct object *object = lock_record(handle);
    if (!object) {
        return handle ? refuse_unrecorded(call, "a handle") : UR_RESULT_SUCCESS;
    }
    bool is_released = object->references == 0 && !object_is_usable(object);
    // A context or a program that the client has released is still the one that it made.
    bool is_another = is_released && object->context && object->context != object &&
                      call->in_context && object->context != call->in_context->context;
    if (object->type != type || is_another) {
        begin(object, call, type, 0);
        // Such as a composite device, which no list has.
        object->is_permanent = type == HANDLE_DEVICE || type == HANDLE_PLATFORM;
    }
    if (!object->is_permanent && object != call->first) {
        object_link_set(&object->lender, call->first);
        if (call->first) {
            call->first->lent_types |= 1U << type;
        }
    }
    mutex_unlock(&object->lock);
    return UR_RESULT_SUCCESS;
}

ur_result_t handles_answered(const struct call *call, enum handle_type type, const void *answer,
                             size_t size) {
    for (size_t i = 0; i < size / sizeof(void *); i++) {
        TRY(handle_lent(call, type, handle_at(answer, i)));
    }
    return UR_RESULT_SUCCESS;
}

void context_imported(ur_context_handle_t context) {
    struct object *object = object_find(context);
    if (object) {
        object->is_imported = true;
    }
}

void event_made_reusable(ur_event_handle_t event) {
    struct object *object = object_find(event);
    if (object) {
        object->is_reusable = true;
    }
}

ur_result_t event_made_or_signalled(const struct call *call, enum handle_type type,
                                    const void *event) {
    const struct object *object = object_find(event);
    bool is_signalled = object && object->references > 0 && object->is_reusable;
    return is_signalled ? UR_RESULT_SUCCESS : handle_made(call, type, event);
}

void event_callback_set(ur_event_handle_t event) {
    struct object *object = object_find(event);
    if (object) {
        object->has_callback = true;
    }
}
