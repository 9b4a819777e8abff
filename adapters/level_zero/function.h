// Modules and kernels. Thread-safe.
//
// Arguments, group size and offset are state of a Level Zero kernel, which one thread at a time may
// set and append. An append can block, so threads do not queue up for one handle: a thread that
// finds all of a function's handles taken makes another.
#ifndef YOKE_LEVEL_ZERO_FUNCTION_H
#define YOKE_LEVEL_ZERO_FUNCTION_H

#include "adapters/level_zero/context.h"

struct backend_module {
    struct backend_context *context;
    struct backend_device *device;
    ze_module_handle_t handle;
    bool allows_imports;
    bool is_borrowed;
    bool needs_copy;                  // The handle may be another device's.
    _Atomic(ze_module_handle_t) copy; // Made for the first launch then.
};

// The handle whose kernels run on the module's device. Thread-safe.
ur_result_t module_for_launches(struct backend_module *module, ze_module_handle_t *handle);

// What the driver was last told.
struct known_argument {
    struct argument shape; // ARGUMENT_UNSET when that is not known.
    struct text value;
};

struct kernel_instance {
    struct kernel_instance *next;
    atomic_bool taken;
    ze_kernel_handle_t handle;
    size_t group_size[3];
    size_t offset[3];
    uint64_t frees; // The context's count when the pointers were set.
    struct known_argument arguments[];
};

struct backend_function {
    struct backend_module *module;
    uint64_t serial; // Tells it from an earlier function at the same address.
    ze_kernel_properties_t properties;
    struct kernel_instance *_Atomic launchers;
    // These never get arguments, so no earlier launch's local memory colours the driver's count.
    struct kernel_instance *_Atomic probes;
    _Atomic(ze_kernel_handle_t) exported; // Or null.
    bool exported_is_borrowed;
    char symbol[];
};

// Gives the calling thread an instance of the list to itself, until it returns it.
ur_result_t kernel_instance_take(const struct backend_function *function,
                                 struct kernel_instance *_Atomic *list,
                                 struct kernel_instance **instance);
void kernel_instance_return(struct kernel_instance *instance);
ur_result_t kernel_instance_set_group_size(struct kernel_instance *instance, const size_t size[3]);

#endif
