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

// How a kernel of a SYCL image gets the values of its specialization constants.
struct constant_passing {
    bool has_surplus;    // libsycl passes one argument more than the kernel has.
    bool uses_constants; // It may. The last argument is then their buffer, if it is a buffer.
    bool uses_direct_variables;
    uint32_t *sizes; // The signature's, with room for the surplus.
};

// The shape of the latest launch, once it was checked. Programs launch a kernel in one shape over
// and over, and choosing a group size is a search. Readers take no lock: they read the version
// before and after, and it is odd during a change.
struct last_grid {
    atomic_size_t version;
    atomic_size_t request; // The dimensions, and whether the group size was free.
    atomic_size_t global_size[3];
    atomic_size_t group_size[3];
    atomic_size_t group_count[3];
};

// A kernel on one device. Only its last grid changes.
struct function {
    struct backend_function *backend;
    struct last_grid last_grid;
    struct function_facts facts;
    uint32_t *spirv_sizes; // The facts' parameter sizes, where the backend has none.
    // The tightest of what the device, the driver and the program's metadata allow.
    struct group_limits limits;
    size_t declared_max_linear; // The same, but for the driver's limit for this kernel.
    struct code *code;          // Held.
    struct retired_item retired;
};

struct ur_kernel_handle_t_ {
    struct object object;
    ur_program_handle_t program;
    ur_context_handle_t context;
    _Atomic(struct function *) *functions; // For each member of the context; made on first use.
    struct function *first;
    enum kernel_style style;
    bool needs_constants_step; // One of the first two flags of `passing`.
    struct constant_passing passing;
    struct signature signature;
    struct argument_store arguments; // As the SetArg calls have left them.
    char *name;
    bool owns_program; // It has the reference to a program that was imported for it.
};

void kernel_drop(ur_kernel_handle_t kernel);

ur_result_t kernel_load(ur_kernel_handle_t kernel, uint32_t member, struct function **function);

static inline ur_result_t kernel_function(ur_kernel_handle_t kernel, uint32_t member,
                                          struct function **function) {
    *function = atomic_load_explicit(&kernel->functions[member], memory_order_acquire);
    return *function ? UR_RESULT_SUCCESS : kernel_load(kernel, member, function);
}

ur_result_t kernel_function_on_device(ur_kernel_handle_t kernel, ur_device_handle_t device,
                                      struct function **function);

// How much of a symbol of `length` characters is the kernel's name.
size_t kernel_name_length(const char *symbol, size_t length);

#endif
