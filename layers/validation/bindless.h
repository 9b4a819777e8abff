// The lifetimes of bindless images and of their memory. Their handles are plain values, which two
// devices or two kinds may share, so they have records of their own. Thread-safe.
#ifndef YOKE_LAYERS_VALIDATION_BINDLESS_H
#define YOKE_LAYERS_VALIDATION_BINDLESS_H

#include "layers/validation/call_site.h"

enum bindless_type {
    BINDLESS_MEMORY,
    BINDLESS_MAPPING, // Of external memory. Several may have one address.
    BINDLESS_SAMPLED_IMAGE,
    BINDLESS_UNSAMPLED_IMAGE,
};

struct bindless_key {
    uintptr_t type;
    ur_context_handle_t context;
    ur_device_handle_t device;
    uintptr_t value;
};

// After the adapter. Without memory for a record, the handle goes unchecked.
void bindless_made(const struct call *call, struct bindless_key key);
// For a value that the client does not own, and which may once have been another's.
void bindless_lent(struct bindless_key key);
// Before the adapter, as handle_release is. If the adapter then fails, undo it.
ur_result_t bindless_release(const struct call *call, const char *name, struct bindless_key key);
void bindless_undo_release(struct bindless_key key);

void bindless_visit_leaks(void (*visit)(const char *type, const struct site *made, void *data),
                          void *data);
void bindless_clear(void);

#endif
