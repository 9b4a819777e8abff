// Kernels. Thread-safe.
#ifndef YOKE_CORE_CODE_KERNEL_H
#define YOKE_CORE_CODE_KERNEL_H

#include "adapters/core/code/argument_store.h"
#include "adapters/core/code/program.h"

// How a kernel came about: from a foreign compiler, or from one of the portable kernel macros.
enum kernel_style {
    KERNEL_NATIVE,
    KERNEL_PLAIN,
    KERNEL_GROUP,
    KERNEL_GRID,
};

// A launch that has been checked and shaped, and lacks only its arguments.
struct launch_plan {
    bool chooses_groups;
    bool is_empty;
    size_t scratch_bytes;
    struct command command;
    struct yoke_frame frame;
};

// Programs launch a kernel in one shape over and over, and planning is a third of what Yoke adds.
struct kept_plan {
    struct mutex lock;
    struct launch_plan plan; // It has 0 dimensions while there is none.
    bool is_complete;        // Its launch points to `arguments`, and may be submitted as it is.
    struct kept_arguments arguments;
};

// A kernel on one device. Only its kept plan changes.
struct function {
    struct backend_function *backend;
    struct function_facts facts;
    uint32_t *spirv_sizes; // The facts' parameter sizes, where the backend has none.
    // The tightest of what the device, the driver and the program's metadata allow.
    struct group_limits limits;
    size_t declared_max_linear; // The same, but for the driver's limit for this kernel.
    struct code *code;          // Held.
    struct kept_plan *kept_plan;
    struct retired_item retired;
};

struct ur_kernel_handle_t_ {
    struct object object;
    ur_program_handle_t program;
    ur_context_handle_t context;
    _Atomic(struct function *) *functions; // For each member of the context; made on first use.
    const struct function *first;
    enum kernel_style style;
    struct arguments arguments;
    char *name;
    bool owns_program; // It has the reference to a program that was imported for it.
};

void kernel_drop(ur_kernel_handle_t kernel);

ur_result_t kernel_load(ur_kernel_handle_t kernel, uint32_t member,
                        const struct function **function);

static inline ur_result_t kernel_function(ur_kernel_handle_t kernel, uint32_t member,
                                          const struct function **function) {
    *function = atomic_load_explicit(&kernel->functions[member], memory_order_acquire);
    return *function ? UR_RESULT_SUCCESS : kernel_load(kernel, member, function);
}

ur_result_t kernel_function_on_device(ur_kernel_handle_t kernel, ur_device_handle_t device,
                                      const struct function **function);

// How much of a symbol of `length` characters is the kernel's name.
size_t kernel_name_length(const char *symbol, size_t length);

#endif
