// The backend interface: the driver's own objects, going out to a client and coming in from one.
// A backend without this links absent/native.c. What a driver has no object for, or cannot take
// in, is UNSUPPORTED_FEATURE.
#ifndef YOKE_BACKEND_NATIVE_H
#define YOKE_BACKEND_NATIVE_H

#include "adapters/backend/backend.h"
#include "adapters/backend/images.h"

extern const bool backend_has_native_handles;

// Each with the object that stands for it.
enum native_kind {
    NATIVE_PLATFORM, // Any backend_device of the platform.
    NATIVE_DEVICE,   // backend_device
    NATIVE_CONTEXT,  // backend_context
    NATIVE_QUEUE,    // backend_queue, which core treats as its submitter does.
    NATIVE_EVENT,    // backend_event
    NATIVE_MODULE,   // backend_module
    NATIVE_FUNCTION, // backend_function
    NATIVE_SAMPLER,  // The uint64_t of backend_sampler_argument.
    NATIVE_VIEW,     // A memory_block that is a buffer, or a part of one.
};

// An object in a context, and on a device where it has one.
struct native_subject {
    enum native_kind kind;
    struct backend_context *context;
    struct backend_device *device;
    void *object;
    void *queue_data; // What the client's description of a native queue points to, or null.
};

// The handle stays the object's; but a view is new, for backend_native_release. A queue may from
// now on hold work that the backend has not seen, which every later marker and finish covers.
ur_result_t backend_native_export(const struct native_subject *subject, ur_native_handle_t *native);

// Starts as {0}, and stays so where the driver does not tell.
struct native_facts {
    struct text devices; // Native handles: of a context, a queue or a module; a device's parent.
    ur_queue_flags_t queue_flags;
    struct text symbol;        // Of a function,
    ur_native_handle_t module; // and its module.
    ur_native_handle_t queue;  // Of an event. A queue that imports it keeps it alive.
    struct sampler_state sampler;
};

// For a device, a context, a queue, an event, a module, a function or a sampler of the client's.
ur_result_t backend_native_inspect(enum native_kind kind, ur_native_handle_t native,
                                   struct native_facts *facts);

// An unused context, queue or function takes the client's object in place of its own. For an event
// the object is an unused queue, and for a module null; either is replaced by what was made. With
// `is_owned`, success takes the client's object over.
ur_result_t backend_native_import(struct native_subject *subject, ur_native_handle_t native,
                                  bool is_owned);

// For a view, a part of a device, or a sampler that the client gave away.
void backend_native_release(enum native_kind kind, ur_native_handle_t native);
// Takes over the client's object that `module` was imported from.
void backend_module_adopt(struct backend_module *module);

// Makes the bytes of a client's buffer reachable at block->pointer until they are returned. A block
// of type UNKNOWN is a buffer with no address, which the driver moves between devices. Its pointers
// mean something to this backend alone, which gets them as device memory of no device.
ur_result_t backend_buffer_borrow(struct backend_context *context, ur_native_handle_t native,
                                  struct memory_block *block);
void backend_buffer_return(struct backend_context *context, ur_native_handle_t native,
                           const struct memory_block *block, bool is_owned);

// The whole allocation around `address`, if the driver knows one. Its device may be null.
bool backend_find_allocation(struct backend_context *context, const void *address,
                             struct memory_block *block);

// INVALID_KERNEL_NAME when the module has no such symbol.
ur_result_t backend_function_address(struct backend_module *module, const char *symbol,
                                     void **address);

#endif
