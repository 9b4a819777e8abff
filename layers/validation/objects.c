#include "layers/validation/objects.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    // As in event, queue, context, device, parent device. Queries can also form a circle.
    MAX_LENDERS = 6,
};

static const struct hash_table objects = FIXED_HASH_TABLE(14);

// Records that are not in the table yet, linked by `context`. They end with their thread.
static _Thread_local struct {
    struct object *first;
    size_t count;
} spares;
static pthread_key_t exit_key;
static bool has_exit_key;

static void add_spare(struct object *spare) {
    spare->context = spares.first;
    spares.first = spare;
    spares.count++;
}

static struct object *take_spare(void) {
    struct object *spare = spares.first;
    spares.first = spare->context;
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

static struct object *object_of(struct hash_entry *entry) {
    return (struct object *)(void *)entry;
}

struct object *object_find(const void *handle) {
    struct object *object = object_of(hash_table_find(&objects, handle));
    return object && object->type != HANDLE_NONE ? object : NULL;
}

struct object *object_find_or_add(const void *handle) {
    struct object *object = object_of(hash_table_find(&objects, handle));
    if (!object && objects_reserve(1)) {
        struct object *spare = take_spare();
        spare->entry.key = handle;
        object = object_of(hash_table_add(&objects, &spare->entry));
        if (object != spare) {
            add_spare(spare);
        }
    }
    return object;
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

struct visitor {
    void (*visit)(struct object *object, void *data);
    void *data;
};

static void visit_entry(struct hash_entry *entry, void *data) {
    const struct visitor *visitor = data;
    if (object_of(entry)->type != HANDLE_NONE) {
        visitor->visit(object_of(entry), visitor->data);
    }
}

void objects_visit(void (*visit)(struct object *object, void *data), void *data) {
    hash_table_visit(&objects, visit_entry, &(struct visitor){visit, data});
}

_Static_assert(HANDLE_TYPE_COUNT <= 32, "lent_types has a bit for each");

static void adopt_as_lender(struct object *candidate, void *data) {
    struct object *object = data;
    if (candidate->lent_types >> object->type & 1 &&
        (!object->context || candidate->context == object->context) && !object_is_usable(object) &&
        object_is_usable(candidate)) {
        object_link_set(&object->lender, candidate);
    }
}

void object_find_other_lender(struct object *object) {
    if (object->lender.object) {
        objects_visit(adopt_as_lender, object);
    }
}

static void make_blank(struct object *object, void *data) {
    (void)data;
    object->type = HANDLE_NONE;
}

void objects_clear(void) {
    objects_visit(make_blank, NULL);
}
