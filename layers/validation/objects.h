// A record for each address that has been a handle. It never reads the adapter's memory, outlives
// its object, and is taken over by the next object at that address.
//
// Thread-safe. Records are only added, and a search takes no lock and reads no changing part, so
// threads that work on different objects share no written cache line.
#ifndef YOKE_LAYERS_VALIDATION_OBJECTS_H
#define YOKE_LAYERS_VALIDATION_OBJECTS_H

#include "layers/validation/call_site.h"
#include "ur_handle_types.h"
#include "util/array.h"
#include "util/hash_table.h"
#include "util/mutex.h"

#define CACHE_LINE 64

// Tells one object from a later one in the same record.
struct object_link {
    struct object *_Atomic object;
    _Atomic uint32_t generation;
};

struct argument {
    bool is_set;
    uint32_t generation; // Of the object.
    const struct object *object;
    const void *pointer;
    size_t local_size;
};

struct kernel_state {
    bool is_unknown;     // Some arguments may have been set behind the layer's back.
    bool is_count_asked; // Of the adapter.
    uint32_t count;      // Of parameters, or 0 when the adapter does not say.
};

struct memory_state {
    bool is_image;
    size_t size;      // In bytes, or 0 when it is not known.
    size_t extent[3]; // Of an image, in pixels.
};

// What is not atomic is written before the client gets the handle. Searches read the first cache
// line alone.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct object {
    struct hash_entry entry; // Its key is the handle.

    _Alignas(CACHE_LINE) enum handle_type type; // HANDLE_NONE when the record is blank.
    _Atomic uint32_t generation;
    _Atomic uint32_t references;      // The client's.
    _Atomic uint32_t kept_references; // Those of them that are meant to last until exit.
    _Atomic uint32_t lent_types;      // A bit for each type of handle that a query of it has given.
    struct mutex lock; // Held to give the record to an object, and for a kernel's state.
    bool is_permanent; // A platform or a root device, which no release ends.
    bool is_imported;  // A context from a native handle, which may be another under a second name.
    bool is_reusable;  // An event that barriers signal.
    atomic_bool has_callback; // An event, which its callback is given even after the release.
    const struct object *adapter;
    struct object *context; // Itself for a context; null for a device or what is above it.
    const struct site *_Atomic made;
    const struct site *_Atomic released;
    // The object whose query last gave this handle, and which keeps it alive.
    struct object_link lender;
    union {
        struct kernel_state kernel;
        struct memory_state memory;
    };
    // A kernel's, up to the highest that was set. The storage stays for the record's next kernel.
    struct ARRAY_OF(struct argument) arguments;
};

// Null when the handle has no record, or a blank one.
struct object *object_find(const void *handle);
// The record may be blank. Null when memory ran out.
struct object *object_find_or_add(const void *handle);
// Makes sure that this thread can add that many records. False when memory ran out.
bool objects_reserve(size_t count);

// Whether the client may pass its handle.
bool object_is_usable(const struct object *object);
// For a borrowed handle whose last lender has gone: looks for another object that may have given
// it, and still lives. Slow.
void object_find_other_lender(struct object *object);
// False when the two are surely not one context of the driver's.
static inline bool contexts_may_be_same(const struct object *a, const struct object *b) {
    return a == b || a->is_imported || b->is_imported;
}

void object_link_set(struct object_link *link, struct object *object);
// Null when the link is empty, or its object has given way to another.
struct object *object_link_get(const struct object_link *link);

struct history object_history(const struct object *object, const char *name);

// Visits each record that is not blank.
void objects_visit(void (*visit)(struct object *object, void *data), void *data);
// Makes every record blank.
void objects_clear(void);

#endif
