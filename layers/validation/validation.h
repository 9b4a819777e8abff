// The validation layer, and what all of its files share.
#ifndef YOKE_LAYERS_VALIDATION_VALIDATION_H
#define YOKE_LAYERS_VALIDATION_VALIDATION_H

#include "loader/layer.h"

#include <stdatomic.h>

#pragma GCC visibility push(hidden)

extern const struct layer validation_layer;
// Generated.
extern const struct api_table validation_table;

// Set when the layer starts, and only read by calls. Objects are tracked whichever part is on.
struct validation {
    const struct api_table *next;
    bool checks_parameters;
    bool checks_bounds;
    bool checks_lifetimes;
    bool lists_leaks;
    // Also refuses what the specification forbids and adapters accept.
    atomic_bool is_strict;
    atomic_bool has_sycl_client; // It may come later, and ends the strictness.
    // It adds a last parameter to the kernels that are built for it, and sets that itself.
    bool has_device_sanitizer;
};

extern struct validation validation;

struct object;

// One call on its way through the layer. It starts with a name and a caller, and learns the rest as
// its handles are checked.
struct call {
    const char *name;
    const void *caller; // The return address.
    bool may_mix_contexts;
    bool warns_of_mixed_contexts; // Only some adapters can do it, so it is not refused.
    struct object *first;         // The record of its first handle, or null.
    const char *first_name;
    struct object *in_context; // The record of its first handle that has a context, or null.
    const char *in_context_name;
    struct object *released; // The record that it has taken a reference from, or null.
};

#pragma GCC visibility pop

#endif
