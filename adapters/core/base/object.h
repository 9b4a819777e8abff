// What every handle starts with. Thread-safe.
//
// The client retains and releases references. The runtime holds and drops: a child holds its
// parent, and all references together are one hold. So clients release in any order, and a surplus
// release cannot take a hold that is someone else's.
#ifndef YOKE_CORE_BASE_OBJECT_H
#define YOKE_CORE_BASE_OBJECT_H

#include "adapters/core/base/object_allocator.h"
#include "ur_core.h"
#include "ur_handle_types.h"
#include "util/error.h"
#include "util/front.h"

#include <stdatomic.h>

struct object {
    void *const *dispatch; // Loaders read the table from a handle's first word.
    enum handle_type type;
    atomic_uint references;
    atomic_uint holds;
    struct object *next_waiting; // Its allocator's, once the object is gone.
};

// Gives it one reference.
static inline void object_init(struct object *object, enum handle_type type) {
    object->dispatch = front_slots;
    object->type = type;
    atomic_store_explicit(&object->references, 1, memory_order_relaxed);
    atomic_store_explicit(&object->holds, 1, memory_order_relaxed);
}

// A zeroed object with one reference, or null when memory ran out.
static inline void *object_create(struct object_allocator *allocator, enum handle_type type) {
    struct object *object = allocator_take(allocator);
    if (object) {
        object_init(object, type);
    }
    return object;
}

// Ends an object that has no holds, or that was never handed out.
static inline void object_destroy(struct object_allocator *allocator, struct object *object) {
    atomic_store_explicit(&object->references, 0, memory_order_relaxed);
    allocator_give_back(allocator, object);
}

static inline uint32_t object_references(const struct object *object) {
    return atomic_load_explicit(&object->references, memory_order_relaxed);
}

// Whether the client may use `handle`, which is not null, as an object of this adapter and type.
static inline bool object_is_live(const void *handle, enum handle_type type) {
    const struct object *object = handle;
    return object->dispatch == front_slots && object->type == type && object_references(object) > 0;
}

static inline void object_hold(struct object *object) {
    INVARIANT(object->holds > 0);
    atomic_fetch_add_explicit(&object->holds, 1, memory_order_relaxed);
}

// True when that was the last hold, and the caller must destroy the object.
static inline bool object_drop(struct object *object) {
    // The only holder has nobody to race with, and saves the locked instruction.
    return atomic_load_explicit(&object->holds, memory_order_acquire) == 1 ||
           atomic_fetch_sub_explicit(&object->holds, 1, memory_order_acq_rel) == 1;
}

// The caller has a reference or a hold.
static inline ur_result_t object_retain(struct object *object) {
    if (atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed) == 0) {
        object_hold(object);
    }
    return UR_RESULT_SUCCESS;
}

// True when that was the last reference, and the caller must drop the references' hold.
static inline bool object_release(struct object *object) {
    unsigned references = atomic_load_explicit(&object->references, memory_order_acquire);
    // As in object_drop: nobody else has any right to the object.
    if (references == 1 && atomic_load_explicit(&object->holds, memory_order_relaxed) == 1) {
        atomic_store_explicit(&object->references, 0, memory_order_relaxed);
        return true;
    }
    while (references > 0 &&
           !atomic_compare_exchange_weak(&object->references, &references, references - 1)) {
    }
    return references == 1;
}

#endif
