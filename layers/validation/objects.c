// The records form a trie on the hashes of their handles, which grows without moving anything.
#include "layers/validation/objects.h"

#include "util/hash.h"
#include "util/numbers.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROOT_BITS = 14,
    CHILD_BITS = 2,
    // As in event, queue, context, device, parent device. Queries can also form a circle.
    MAX_LENDERS = 6,
};

static struct object *_Atomic roots[1 << ROOT_BITS];

// Records that are in no trie yet, linked by their first child. They end with their thread.
static _Thread_local struct {
    struct object *first;
    size_t count;
} spares;
static pthread_key_t exit_key;
static bool has_exit_key;

static void add_spare(struct object *spare) {
    atomic_init(&spare->children[0], spares.first);
    spares.first = spare;
    spares.count++;
}

static struct object *take_spare(void) {
    struct object *spare = spares.first;
    spares.first = spare->children[0];
    spares.count--;
    return memset(spare, 0, sizeof *spare);
}

static void free_spares(void *unused) {
    (void)unused;
    while (spares.count > 0) {
        free(take_spare());
    }
}

static void create_exit_key(void) {
    has_exit_key = pthread_key_create(&exit_key, free_spares) == 0;
}

bool objects_reserve(size_t count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    while (spares.count < count) {
        pthread_once(&once, create_exit_key);
        struct object *spare = has_exit_key && pthread_setspecific(exit_key, &spares) == 0
                                   ? aligned_alloc(CACHE_LINE, sizeof *spare)
                                   : NULL;
        if (!spare) {
            return false;
        }
        add_spare(spare);
    }
    return true;
}

// The place that holds the handle's record, or else the empty one where it belongs.
static inline struct object *_Atomic *place_of(const void *handle, struct object **found) {
    uint64_t hash = (uintptr_t)handle * POINTER_HASH_FACTOR;
    struct object *_Atomic *place = &roots[hash >> (64 - ROOT_BITS)];
    for (hash <<= ROOT_BITS;; hash <<= CHILD_BITS) {
        *found = atomic_load_explicit(place, memory_order_acquire);
        if (!*found || (*found)->handle == handle) {
            return place;
        }
        place = &(*found)->children[hash >> (64 - CHILD_BITS)];
    }
}

struct object *object_find(const void *handle) {
    struct object *object;
    place_of(handle, &object);
    return object && object->type != HANDLE_NONE ? object : NULL;
}

struct object *object_find_or_add(const void *handle) {
    for (;;) {
        struct object *object;
        struct object *_Atomic *place = place_of(handle, &object);
        if (object) {
            return object;
        }
        if (!objects_reserve(1)) {
            return NULL;
        }
        struct object *added = take_spare();
        added->handle = handle;
        if (atomic_compare_exchange_strong(place, &object, added)) {
            return added;
        }
        add_spare(added);
    }
}

bool object_is_usable(const struct object *object) {
    for (int i = 0; object && i <= MAX_LENDERS; i++, object = object_link_get(&object->lender)) {
        if (object->references > 0 || object->is_permanent || object->has_callback) {
            return true;
        }
    }
    return false;
}

void object_link_set(struct object_link *link, struct object *object) {
    atomic_store_explicit(&link->generation, object ? object->generation : 0, memory_order_relaxed);
    atomic_store_explicit(&link->object, object, memory_order_release);
}

struct object *object_link_get(const struct object_link *link) {
    struct object *object = link->object;
    return object && object->generation == link->generation ? object : NULL;
}

struct history object_history(const struct object *object, const char *name) {
    return (struct history){
        .name = name,
        .made = object->made,
        .released = object->references == 0 ? object->released : NULL,
    };
}

static void visit_from(struct object *object, void (*visit)(struct object *, void *), void *data) {
    if (!object) {
        return;
    }
    if (object->type != HANDLE_NONE) {
        visit(object, data);
    }
    for (size_t i = 0; i < COUNT_OF(object->children); i++) {
        visit_from(object->children[i], visit, data);
    }
}

void objects_visit(void (*visit)(struct object *object, void *data), void *data) {
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        visit_from(roots[i], visit, data);
    }
}

static void make_blank(struct object *object, void *data) {
    (void)data;
    object->type = HANDLE_NONE;
}

void objects_clear(void) {
    objects_visit(make_blank, NULL);
}
