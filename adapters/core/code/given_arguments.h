// The arguments that a call carries in a list. They count for that call alone, so threads share a
// kernel. One that the list leaves out is what the SetArg calls have left with the kernel.
#ifndef YOKE_CORE_CODE_GIVEN_ARGUMENTS_H
#define YOKE_CORE_CODE_GIVEN_ARGUMENTS_H

#include "adapters/core/code/kernel.h"

struct given_arguments {
    uint32_t count;
    const ur_exp_kernel_arg_properties_t *items;
};

// Starts `store` with the kernel's arguments, and sets the given ones in it. The store needs its
// deinit also when this fails.
ur_result_t given_arguments_store(ur_kernel_handle_t kernel, struct given_arguments given,
                                  struct argument_store *store);

ur_result_t kernel_store_sampler(ur_kernel_handle_t kernel, struct argument_store *store,
                                 uint32_t index, ur_sampler_handle_t sampler);

// Makes `arguments` point into the list, with no lock or copy. Its kinds and values, `words` and
// `memories` have room for the list. False unless the list has every argument, in order, as the
// kernel takes it: given_arguments_store then does the rest, or says what is wrong.
bool given_arguments_borrow(ur_kernel_handle_t kernel, struct given_arguments given,
                            struct launch_arguments *arguments, uint64_t *words,
                            struct memory_argument *memories);

#endif
