// A program's global variables on a device.
#include "adapters/core/code/program.h"
#include "adapters/core/memory/copy.h"
#include "util/numbers.h"

static ur_result_t find_variable(ur_program_handle_t program, uint32_t member, const char *name,
                                 void **address, size_t *size) {
    struct code *code;
    struct backend_module *module;
    TRY(program_executable(program, member, &code, &module));
    ur_result_t result = backend_module_global(
        module, metadata_global_symbol(&program->metadata, name), address, size);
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
static ur_result_t resolve(ur_queue_handle_t queue, ur_program_handle_t program, const char *name,
                           size_t offset, size_t count, struct operand *operand) {
    if (program->context != queue->context) {
        return fail(UR_RESULT_ERROR_INVALID_PROGRAM,
                    "the program and the queue belong to different contexts");
    }
    void *address;
    size_t size;
    TRY(find_variable(program, queue->member, name, &address, &size));
    if (!range_fits(offset, count, size)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "%zu bytes at offset %zu pass the end of %s, which has %zu", count, offset,
                    name, size);
    }
    operand->pointer = (char *)address + offset;
    operand->type = UR_USM_TYPE_DEVICE;
    operand->device = queue->device->facts.device;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_enqueue_device_global_variable_write(ur_queue_handle_t queue,
                                                      ur_program_handle_t program, const char *name,
                                                      bool blocking, size_t count, size_t offset,
                                                      const void *from, uint32_t wait_count,
                                                      const ur_event_handle_t *waits,
                                                      ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE, .blocking = blocking);
    struct copy copy = {.width = count, .height = 1, .depth = 1};
    TRY(resolve(queue, program, name, offset, count, &copy.to));
    TRY(copy_resolve(queue->context, &copy, &copy.from, from));
    return copy_submit(queue, &order, copy);
}

ur_result_t core_enqueue_device_global_variable_read(ur_queue_handle_t queue,
                                                     ur_program_handle_t program, const char *name,
                                                     bool blocking, size_t count, size_t offset,
                                                     void *to, uint32_t wait_count,
                                                     const ur_event_handle_t *waits,
                                                     ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ, .blocking = blocking);
    struct copy copy = {.width = count, .height = 1, .depth = 1};
    TRY(resolve(queue, program, name, offset, count, &copy.from));
    TRY(copy_resolve(queue->context, &copy, &copy.to, to));
    return copy_submit(queue, &order, copy);
}
