// The names of kernels and, for the list of calls, their arguments. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_KERNELS_H
#define YOKE_LAYERS_TRACING_KERNELS_H

#include "layers/tracing/call.h"
#include "util/text.h"

void kernels_after(const struct call *call);

// A quoted JSON string that is never freed, and is one pointer for all kernels of one name. Null
// for a handle that is no kernel.
const char *kernels_name(ur_kernel_handle_t handle);

// Adds "{0: value, 1: value}".
void kernels_add_arguments(struct text *text, ur_kernel_handle_t handle);
// The same for those that a launch has carried, in the order of its list.
void kernels_add_carried(struct text *text, uint32_t count,
                         const ur_exp_kernel_arg_properties_t *arguments);
// Adds bytes of unknown type as what they are likely to be.
void kernels_add_value(struct text *text, const void *bytes, size_t size);

#endif
