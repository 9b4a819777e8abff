#include "layers/validation/usm.h"

#include "layers/validation/allocations.h"
#include "layers/validation/report.h"
#include "util/error.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t quarantine_size;

void usm_start(void) {
    quarantine_size = setting_number(SETTING_YOKE_VALIDATE_QUARANTINE);
}

const char *usm_kind_of(const struct allocation *allocation) {
    return allocation->foreign_kind                 ? allocation->foreign_kind
           : allocation->is_registered              ? "registered host memory"
           : allocation->type == UR_USM_TYPE_HOST   ? "host USM"
           : allocation->type == UR_USM_TYPE_SHARED ? "shared USM"
                                                    : "device USM";
}

// `allocation` has only its kind.
static bool record(const struct call *call, const void *pointer, size_t size,
                   struct allocation allocation) {
    if (!pointer || size == 0 || !call->in_context) {
        return true;
    }
    allocation.range = (struct range){(uintptr_t)pointer, size};
    allocation.context = call->in_context->context;
    allocation.context_generation = allocation.context->generation;
    allocation.made = site_of(call, SITE_THOROUGH);
    return allocations_add(&allocation);
}

static ur_result_t take_back(const struct call *call, void **memory) {
    validation.next->USM.pfnFree((ur_context_handle_t)call->in_context->context->entry.key,
                                 *memory);
    *memory = NULL;
    return refuse_unrecorded(call, "an allocation");
}

ur_result_t usm_made(const struct call *call, void **memory, size_t size, ur_usm_type_t type,
                     bool is_plain) {
    struct allocation kind = {.type = type, .can_be_quarantined = is_plain};
    return record(call, *memory, size, kind) ? UR_RESULT_SUCCESS : take_back(call, memory);
}

ur_result_t usm_enqueued(const struct call *call, void **memory, size_t size, ur_usm_type_t type,
                         ur_queue_handle_t queue, ur_event_handle_t *event) {
    if (record(call, *memory, size, (struct allocation){.type = type})) {
        return UR_RESULT_SUCCESS;
    }
    if (event) {
        validation.next->Event.pfnRelease(*event);
        *event = NULL;
    }
    validation.next->Queue.pfnFinish(queue);
    return take_back(call, memory);
}

ur_result_t usm_registered(const struct call *call, ur_context_handle_t context, void *memory,
                           size_t size) {
    struct allocation kind = {.type = UR_USM_TYPE_HOST, .is_registered = true};
    if (record(call, memory, size, kind)) {
        return UR_RESULT_SUCCESS;
    }
    validation.next->USMExp.pfnHostAllocUnregisterExp(context, memory);
    return refuse_unrecorded(call, "a registration");
}

// A driver gives the same address for a block that is open already, or is this process's own.
ur_result_t usm_opened(const struct call *call, ur_context_handle_t context, void **memory) {
    struct allocation known;
    if (allocations_find(*memory, &known) && known.state == ALLOCATION_LIVE && known.is_shared) {
        allocations_count_entry(*memory, 1, NULL);
        return UR_RESULT_SUCCESS;
    }
    void *start = NULL;
    size_t size = 0;
    validation.next->USM.pfnGetMemAllocInfo(context, *memory, UR_USM_ALLOC_INFO_BASE_PTR,
                                            sizeof start, (void *)&start, NULL);
    validation.next->USM.pfnGetMemAllocInfo(context, *memory, UR_USM_ALLOC_INFO_SIZE, sizeof size,
                                            &size, NULL);
    struct allocation kind = {.type = UR_USM_TYPE_DEVICE,
                              .is_shared = true,
                              .foreign_kind = "memory opened from a handle",
                              .entries = 1};
    if (record(call, start, size, kind)) {
        return UR_RESULT_SUCCESS;
    }
    validation.next->IPCExp.pfnCloseMemHandleExp(context, *memory);
    *memory = NULL;
    return refuse_unrecorded(call, "opened memory");
}

ur_result_t usm_made_exportable(const struct call *call, ur_context_handle_t context,
                                ur_device_handle_t device, void **memory, size_t size) {
    struct allocation kind = {
        .type = UR_USM_TYPE_DEVICE, .foreign_kind = "exportable memory", .entries = 1};
    if (record(call, *memory, size, kind)) {
        return UR_RESULT_SUCCESS;
    }
    validation.next->MemoryExportExp.pfnFreeExportableMemoryExp(context, device, *memory);
    *memory = NULL;
    return refuse_unrecorded(call, "an allocation");
}

// The count comes before the adapter's call, which can give the addresses to another thread.
static ur_result_t recount_if_failed(const void *pointer, bool was_counted, ur_result_t result) {
    if (was_counted && result != UR_RESULT_SUCCESS) {
        allocations_count_entry(pointer, 1, NULL);
    }
    return result;
}

ur_result_t usm_close(const struct call *call, ur_context_handle_t context, void *pointer) {
    bool was_counted = allocations_count_entry(pointer, -1, site_of(call, SITE_THOROUGH));
    return recount_if_failed(pointer, was_counted,
                             validation.next->IPCExp.pfnCloseMemHandleExp(context, pointer));
}

ur_result_t usm_free_exportable(const struct call *call, ur_context_handle_t context,
                                ur_device_handle_t device, void *pointer) {
    bool was_counted = allocations_count_entry(pointer, -1, site_of(call, SITE_THOROUGH));
    return recount_if_failed(
        pointer, was_counted,
        validation.next->MemoryExportExp.pfnFreeExportableMemoryExp(context, device, pointer));
}

static struct history history_of(const struct allocation *allocation, const char *name) {
    return (struct history){.name = name, .made = allocation->made, .released = allocation->freed};
}

static bool is_of_other_context(const struct call *call, const struct allocation *allocation) {
    return call->in_context &&
           !contexts_may_be_same(call->in_context->context, allocation->context);
}

static ur_result_t refuse_context(const struct call *call, ur_result_t code, const char *name,
                                  const struct allocation *allocation) {
    struct history history = history_of(allocation, name);
    struct history other = object_history(call->in_context, call->in_context_name);
    history.other = &other;
    return refuse(call, code, &history, "%s is %s of another context than %s", name,
                  usm_kind_of(allocation), other.name);
}

static ur_result_t refuse_freed(const struct call *call, const char *name,
                                const struct allocation *allocation) {
    struct history history = history_of(allocation, name);
    return refuse(call, UR_RESULT_ERROR_INVALID_MEM_OBJECT, &history,
                  "%s points into %zu bytes of %s that have been freed", name,
                  allocation->range.size, usm_kind_of(allocation));
}

// The client may also allocate through the driver. An adapter that cannot say is given the benefit
// of the doubt.
static bool adapter_disowns(const struct call *call, const void *pointer) {
    if (!call->in_context) {
        return false;
    }
    ur_usm_type_t type = UR_USM_TYPE_UNKNOWN;
    ur_result_t result = validation.next->USM.pfnGetMemAllocInfo(
        (ur_context_handle_t)call->in_context->context->entry.key, pointer, UR_USM_ALLOC_INFO_TYPE,
        sizeof type, &type, NULL);
    return type == UR_USM_TYPE_UNKNOWN && result != UR_RESULT_ERROR_UNSUPPORTED_FEATURE &&
           result != UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
}

static bool is_unmapped(const void *pointer) {
    uintptr_t page = (uintptr_t)pointer & ~((uintptr_t)getpagesize() - 1);
    int callers_errno = errno;
    bool is_absent = mincore((void *)page, 1, &(unsigned char){0}) != 0 && errno == ENOMEM;
    errno = callers_errno;
    return is_absent;
}

// Finds the allocation that a pointer surely belongs to, live or freed.
static bool find_surely(const struct call *call, const void *pointer, struct allocation *found) {
    if (!allocations_find(pointer, found)) {
        return false;
    }
    return found->state != ALLOCATION_RETURNED ||
           (validation.checks_lifetimes && is_unmapped(pointer) && adapter_disowns(call, pointer));
}

static ur_result_t check_free(const struct call *call, const char *name, const void *pointer,
                              const struct allocation *allocation) {
    if (allocation->state != ALLOCATION_LIVE) {
        return allocation->state == ALLOCATION_QUARANTINED || adapter_disowns(call, pointer)
                   ? refuse_freed(call, name, allocation)
                   : UR_RESULT_SUCCESS;
    }
    struct history history = history_of(allocation, name);
    if (allocation->is_registered) {
        return refuse(call, UR_RESULT_ERROR_INVALID_MEM_OBJECT, &history,
                      "%s is registered host memory, which only urUSMHostAllocUnregisterExp takes",
                      name);
    }
    if (allocation->range.start != (uintptr_t)pointer) {
        return refuse(call, UR_RESULT_ERROR_INVALID_MEM_OBJECT, &history,
                      "%s points %zu bytes into an allocation, not to its start", name,
                      (size_t)((uintptr_t)pointer - allocation->range.start));
    }
    return is_of_other_context(call, allocation)
               ? refuse_context(call, UR_RESULT_ERROR_INVALID_MEM_OBJECT, name, allocation)
               : UR_RESULT_SUCCESS;
}

enum marking {
    MARKED_NOTHING,
    MARKED_RETURNED,
    MARKED_QUARANTINED,
};

// Comes before the adapter's free, which can give the addresses to another thread.
static ur_result_t mark_freed(const struct call *call, const void *pointer, bool may_wait,
                              enum marking *marking) {
    *marking = MARKED_NOTHING;
    struct allocation allocation;
    if (!allocations_find(pointer, &allocation)) {
        if (validation.checks_lifetimes && adapter_disowns(call, pointer)) {
            return refuse(call, UR_RESULT_ERROR_INVALID_MEM_OBJECT, NULL,
                          "pMem is %p, which is no USM allocation", pointer);
        }
        // Its own context may have been released, and live on in one from its native handle.
        allocations_move(pointer, ALLOCATION_LIVE, ALLOCATION_RETURNED, NULL);
        return UR_RESULT_SUCCESS;
    }
    if (validation.checks_lifetimes) {
        TRY(check_free(call, "pMem", pointer, &allocation));
    }
    bool waits = may_wait && validation.checks_lifetimes && allocation.can_be_quarantined &&
                 allocation.range.size <= quarantine_size && allocation.context->references > 0;
    if (allocations_move(pointer, ALLOCATION_LIVE,
                         waits ? ALLOCATION_QUARANTINED : ALLOCATION_RETURNED,
                         site_of(call, SITE_THOROUGH))) {
        *marking = waits ? MARKED_QUARANTINED : MARKED_RETURNED;
    } else if (validation.checks_lifetimes && allocation.state == ALLOCATION_LIVE) {
        // Another thread has just freed it.
        return refuse_freed(call, "pMem", &allocation);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t undo_if_failed(const void *pointer, enum marking marking, ur_result_t result) {
    if (result != UR_RESULT_SUCCESS && marking == MARKED_RETURNED) {
        allocations_move(pointer, ALLOCATION_RETURNED, ALLOCATION_LIVE, NULL);
    }
    return result;
}

ur_result_t usm_free(const struct call *call, ur_context_handle_t context, void *pointer) {
    enum marking marking;
    TRY(mark_freed(call, pointer, true, &marking));
    if (marking == MARKED_QUARANTINED) {
        allocations_evict((struct eviction){.byte_limit = quarantine_size});
        return UR_RESULT_SUCCESS;
    }
    return undo_if_failed(pointer, marking, validation.next->USM.pfnFree(context, pointer));
}

ur_result_t usm_enqueue_free(const struct call *call, ur_queue_handle_t queue,
                             ur_usm_pool_handle_t pool, void *pointer, uint32_t wait_count,
                             const ur_event_handle_t *waits, ur_event_handle_t *event) {
    enum marking marking;
    TRY(mark_freed(call, pointer, false, &marking));
    return undo_if_failed(
        pointer, marking,
        validation.next->EnqueueExp.pfnUSMFreeExp(queue, pool, pointer, wait_count, waits, event));
}

// Several contexts may register one range, and only the latest has a record. So the adapter is the
// judge of all but a pointer into USM, which some would free.
ur_result_t usm_unregister(const struct call *call, ur_context_handle_t context, void *memory) {
    struct allocation found;
    bool is_known = allocations_find(memory, &found) && found.state == ALLOCATION_LIVE;
    struct history history = is_known ? history_of(&found, "pHostMem") : (struct history){0};
    if (is_known && !found.is_registered && validation.checks_lifetimes) {
        return refuse(call, UR_RESULT_ERROR_INVALID_VALUE, &history,
                      "pHostMem is %s, not registered host memory", usm_kind_of(&found));
    }
    bool is_registration = is_known && found.is_registered &&
                           found.range.start == (uintptr_t)memory &&
                           !is_of_other_context(call, &found);
    ur_result_t result = validation.next->USMExp.pfnHostAllocUnregisterExp(context, memory);
    if (is_registration && result == UR_RESULT_SUCCESS) {
        allocations_forget(found.range); // It is ordinary memory again, and may be used as that.
    } else if (!is_registration && result != UR_RESULT_SUCCESS &&
               result != UR_RESULT_ERROR_UNSUPPORTED_FEATURE && validation.checks_lifetimes) {
        return refuse(call, result, &history,
                      "pHostMem is %p, where no registration of hContext starts", memory);
    }
    return result;
}

// `row_pitch` is 0 unless the access is to rows.
static ur_result_t check_access(const struct call *call, const char *name, const void *pointer,
                                size_t size, size_t row_pitch) {
    struct allocation allocation;
    if (size == 0 || !find_surely(call, pointer, &allocation)) {
        return UR_RESULT_SUCCESS;
    }
    if (allocation.state != ALLOCATION_LIVE) {
        return refuse_freed(call, name, &allocation);
    }
    // To another context, host USM is ordinary memory.
    if (validation.checks_parameters && allocation.type != UR_USM_TYPE_HOST &&
        !allocation.is_shared && is_of_other_context(call, &allocation)) {
        return refuse_context(call, UR_RESULT_ERROR_INVALID_CONTEXT, name, &allocation);
    }
    if (!validation.checks_bounds) {
        return UR_RESULT_SUCCESS;
    }
    struct history history = history_of(&allocation, name);
    size_t offset = (uintptr_t)pointer - allocation.range.start;
    if (!range_fits(offset, size, allocation.range.size)) {
        return refuse(call, UR_RESULT_ERROR_INVALID_SIZE, &history,
                      "%s: %zu bytes at offset %zu reach past the end of %zu bytes of %s", name,
                      size, offset, allocation.range.size, usm_kind_of(&allocation));
    }
    if (validation.is_strict && row_pitch > allocation.range.size) {
        return refuse(call, UR_RESULT_ERROR_INVALID_SIZE, &history,
                      "%s: a pitch of %zu is more than all %zu bytes of the allocation", name,
                      row_pitch, allocation.range.size);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t usm_check_range(const struct call *call, const char *name, const void *pointer,
                            size_t offset, size_t size) {
    return check_access(call, name, pointer, saturating_multiply_add(1, offset, size), 0);
}

ur_result_t usm_check_rows(const struct call *call, const char *name, const void *pointer,
                           size_t pitch, size_t width, size_t height) {
    size_t size = height == 0 ? 0 : saturating_multiply_add(height - 1, pitch, width);
    return check_access(call, name, pointer, size, pitch);
}

void usm_check_argument(const struct call *call, uint32_t index, const void *pointer) {
    struct allocation allocation;
    if (!pointer || !find_surely(call, pointer, &allocation) || allocation.was_warned_of) {
        return;
    }
    bool is_freed = allocation.state != ALLOCATION_LIVE;
    if (!is_freed && (!validation.checks_parameters || allocation.is_shared ||
                      !is_of_other_context(call, &allocation))) {
        return;
    }
    // The end of one allocation may be the start of the next.
    struct allocation before;
    if (allocation.range.start == (uintptr_t)pointer &&
        allocations_find((const char *)pointer - 1, &before) && before.state == ALLOCATION_LIVE &&
        !is_of_other_context(call, &before)) {
        return;
    }
    if (allocations_mark_warned(pointer)) {
        char name[32];
        snprintf(name, sizeof name, "argument %u", index);
        struct history history = history_of(&allocation, name);
        report_warning(call, "the kernel never follows the pointer", &history,
                       "%s points into %zu bytes of %s %s", name, allocation.range.size,
                       usm_kind_of(&allocation),
                       is_freed ? "that have been freed" : "of another context");
    }
}

void usm_settle(const void *pointer) {
    struct allocation allocation;
    if (allocations_find(pointer, &allocation) && allocation.state == ALLOCATION_QUARANTINED) {
        allocations_evict((struct eviction){.byte_limit = SIZE_MAX, .pointer = pointer});
    }
}

bool usm_end_quarantine(ur_context_handle_t context) {
    if (!context) {
        return allocations_evict((struct eviction){.byte_limit = 0});
    }
    const struct object *object = object_find(context);
    return object && object->references == 0 &&
           allocations_evict((struct eviction){.byte_limit = SIZE_MAX, .context = object});
}

bool usm_made_room(ur_result_t result) {
    return (result == UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
            result == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
            result == UR_RESULT_ERROR_OUT_OF_RESOURCES) &&
           usm_end_quarantine(NULL);
}
