// Kernels' arguments, and the checks of a launch. Thread-safe. Each function follows the checks of
// its call's handles, and one that fails has reported why.
#ifndef YOKE_LAYERS_VALIDATION_KERNELS_H
#define YOKE_LAYERS_VALIDATION_KERNELS_H

#include "layers/validation/validation.h"

// After the adapter has taken the argument. Without memory to record it, it counts as not set.
ur_result_t kernel_set_value(const struct call *call, ur_kernel_handle_t kernel, uint32_t index);
ur_result_t kernel_set_local(const struct call *call, ur_kernel_handle_t kernel, uint32_t index,
                             size_t size);
ur_result_t kernel_set_pointer(const struct call *call, ur_kernel_handle_t kernel, uint32_t index,
                               const void *pointer);
// A buffer, an image or a sampler, or null.
ur_result_t kernel_set_object(const struct call *call, ur_kernel_handle_t kernel, uint32_t index,
                              const void *handle);

// The client has the driver's kernel, and can set arguments there.
void kernel_shared(ur_kernel_handle_t kernel);

// The checks of the SetArg calls, for the arguments that a call carries.
ur_result_t kernel_check_carried(struct call *call, uint32_t count,
                                 const ur_exp_kernel_arg_properties_t *arguments);
// After a launch. Whether the kernel keeps these arguments or its own is up to the adapter, so they
// count as set, and as nothing that could be released.
void kernel_note_carried(ur_kernel_handle_t kernel, uint32_t count,
                         const ur_exp_kernel_arg_properties_t *arguments);

struct launch {
    ur_queue_handle_t queue; // Null in a command buffer, which takes no properties.
    ur_kernel_handle_t kernel;
    uint32_t dimensions;
    const size_t *global_size;
    const size_t *local_size;
    uint32_t property_count;
    const ur_kernel_launch_property_t *properties;
    const ur_kernel_launch_ext_properties_t *chain; // The later form of the properties.
    uint32_t carried_count;
    const ur_exp_kernel_arg_properties_t *carried; // They go before those that have been set.
};

ur_result_t kernel_check_launch(struct call *call, const struct launch *launch);

// The handles inside the descriptions of urCommandBufferUpdateKernelLaunchExp.
ur_result_t kernel_check_updates(struct call *call, uint32_t count,
                                 const ur_exp_command_buffer_update_kernel_launch_desc_t *updates);

#endif
