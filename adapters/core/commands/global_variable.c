// A program's global variables on a device.
#include "adapters/core/code/program.h"
#include "adapters/core/code/sycl_constants.h"
#include "adapters/core/commands/target.h"
#include "adapters/core/memory/copy.h"
#include "util/numbers.h"

static ur_result_t find_variable(ur_program_handle_t program, uint32_t member, const char *name,
                                 void **address, size_t *size) {
    struct code *code;
    struct backend_module *module;
    TRY(program_executable(program, member, &code, &module));
    const char *symbol = metadata_global_symbol(&program->metadata, name);
    ur_result_t result = backend_module_global(module, symbol, address, size);
    // SPIR-V has the name itself, whatever the metadata says of the symbol.
    if (result == UR_RESULT_ERROR_INVALID_VALUE && symbol != name) {
        result = backend_module_global(module, name, address, size);
    }
    code_drop(code);
    return result;
}

ur_result_t core_program_get_global_variable_pointer(ur_device_handle_t device,
                                                     ur_program_handle_t program, const char *name,
                                                     size_t *size, void **address) {
    uint32_t member;
    size_t unasked_size;
    TRY(context_find_member(program->context, device, &member));
    return find_variable(program, member, name, address, size ? size : &unasked_size);
}

// Points `operand` at `count` bytes of the variable.
static ur_result_t resolve(struct target *target, ur_program_handle_t program, const char *name,
                           size_t offset, size_t count, struct operand *operand) {
    if (program->context != target->context) {
        return fail(UR_RESULT_ERROR_INVALID_PROGRAM,
                    "the program and the queue belong to different contexts");
    }
    TRY(sycl_constants_check_access(program, name));
    void *address;
    size_t size;
    TRY(find_variable(program, target->member, name, &address, &size));
    if (!range_fits(offset, count, size)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "%zu bytes at offset %zu pass the end of %s, which has %zu", count, offset,
                    name, size);
    }
    if (target->recording) {
        recording_hold_program(target->recording, program);
    }
    operand->pointer = (char *)address + offset;
    operand->type = UR_USM_TYPE_DEVICE;
    operand->device = target->device->facts.device;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_enqueue_device_global_variable_write(struct target *target,
                                                      ur_program_handle_t program, const char *name,
                                                      size_t count, size_t offset,
                                                      const void *from) {
    struct copy copy = {.width = count, .height = 1, .depth = 1};
    TRY(resolve(target, program, name, offset, count, &copy.to));
    TRY(copy_resolve(target->context, &copy, &copy.from, from));
    TRY(sycl_constants_note_write(program, target->member, name, &copy));
    return target_submit_copy(target, &copy);
}

ur_result_t core_enqueue_device_global_variable_read(struct target *target,
                                                     ur_program_handle_t program, const char *name,
                                                     size_t count, size_t offset, void *to) {
    struct copy copy = {.width = count, .height = 1, .depth = 1};
    TRY(resolve(target, program, name, offset, count, &copy.from));
    TRY(copy_resolve(target->context, &copy, &copy.to, to));
    return target_submit_copy(target, &copy);
}
