// SYCL's specialization constants in SPIR-V that libsycl takes for native code. It then tells their
// values only at a launch, in a buffer that is the last argument. So the program is built with the
// defaults, and a launch with other values runs a *variant*: the same code, built with those.
//
// Thread-safe. A function that is given a program without such constants does nothing.
#ifndef YOKE_CORE_CODE_SYCL_CONSTANTS_H
#define YOKE_CORE_CODE_SYCL_CONSTANTS_H

#include "adapters/core/code/kernel.h"
#include "util/sycl_image.h"

// These two are for a program that is not shared yet. A link adds its inputs in their order, in
// which libsycl joins their buffers.
ur_result_t sycl_constants_add(ur_program_handle_t program, const struct sycl_image *image,
                               struct blob *spirv);
ur_result_t sycl_constants_merge(ur_program_handle_t program, ur_program_handle_t input);
// Takes null too.
void sycl_constants_destroy(struct sycl_constants *constants);

// Sets a new kernel's `passing`, and adds the surplus argument to its signature.
ur_result_t sycl_constants_prepare_kernel(ur_kernel_handle_t kernel);

// Takes the surplus off the arguments, and replaces the kernel by that of the variant, which lives
// as long as the program. It may wait for a build, and for a copy apart from all queues.
ur_result_t sycl_constants_apply(ur_context_handle_t context, uint32_t member,
                                 ur_kernel_handle_t *kernel, struct launch_arguments *arguments);

// Refuses the host a variable with `device_image_scope`. libsycl would take it from the program for
// the default values, which is not the one that it gives a kernel without a kernel bundle.
ur_result_t sycl_constants_check_access(ur_program_handle_t program, const char *variable);

// Repeats for every variant, present or future, the write that gives a device global its address.
ur_result_t sycl_constants_note_write(ur_program_handle_t program, uint32_t member,
                                      const char *variable, const struct copy *write);

#endif
