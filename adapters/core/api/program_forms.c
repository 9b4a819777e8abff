// Building, compiling and linking in the forms that have no flags.
#include "ur_core.h"

ur_result_t core_program_build_exp(ur_program_handle_t program, uint32_t device_count,
                                   ur_device_handle_t *devices, const char *options) {
    return core_program_build_exp_2026(program, device_count, devices, 0, options);
}

ur_result_t core_program_compile_exp(ur_program_handle_t program, uint32_t device_count,
                                     ur_device_handle_t *devices, const char *options) {
    return core_program_compile_exp_2026(program, device_count, devices, 0, options);
}

ur_result_t core_program_link_exp(ur_context_handle_t context, uint32_t device_count,
                                  ur_device_handle_t *devices, uint32_t count,
                                  const ur_program_handle_t *inputs, const char *options,
                                  ur_program_handle_t *handle) {
    return core_program_link_exp_2026(context, device_count, devices, 0, count, inputs, options,
                                      handle);
}
