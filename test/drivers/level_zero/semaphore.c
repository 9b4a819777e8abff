// Imported semaphores. Some of Intel's drivers close an import's descriptor, whatever the result,
// and others never do. This one does both, by turns. As in Intel's, only a handle's first wait
// waits.
#include "test/drivers/level_zero/command_list.h"
#include "test/drivers/semaphore_file.h"

#include <stdlib.h>

struct _ze_external_semaphore_ext_handle_t {
    struct semaphore_file *file;
    atomic_uint operations; // That have yet to run.
    atomic_bool has_waited;
};

ze_result_t
driver_DeviceImportExternalSemaphoreExt(ze_device_handle_t device,
                                        const ze_external_semaphore_ext_desc_t *description,
                                        ze_external_semaphore_ext_handle_t *semaphore) {
    (void)device;
    const ze_external_semaphore_fd_ext_desc_t *given = description->pNext;
    TYPED(description, EXTERNAL_SEMAPHORE_EXT_DESC);
    RULE(given != NULL, INVALID_ARGUMENT);
    TYPED(given, EXTERNAL_SEMAPHORE_FD_EXT_DESC);
    struct semaphore_file *file = semaphore_file_map(given->fd);
    static atomic_uint imports;
    if (imports++ % 2 == 0) {
        close(given->fd);
    }
    if (file == NULL) {
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    }
    RULE(description->flags == (file->kind == SEMAPHORE_FILE_TIMELINE
                                    ? ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_VK_TIMELINE_SEMAPHORE_FD
                                    : ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_OPAQUE_FD),
         INVALID_ARGUMENT);
    *semaphore = allocate(sizeof **semaphore);
    (*semaphore)->file = file;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceReleaseExternalSemaphoreExt(ze_external_semaphore_ext_handle_t semaphore) {
    RULE(semaphore->operations == 0, HANDLE_OBJECT_IN_USE);
    semaphore_file_unmap(semaphore->file);
    free(semaphore);
    return ZE_RESULT_SUCCESS;
}

void semaphore_operation_run(const struct operation *operation) {
    if (operation->kind == OPERATION_SEMAPHORE_SIGNAL) {
        semaphore_file_signal(operation->semaphore->file, operation->semaphore_value);
    } else if (!atomic_exchange(&operation->semaphore->has_waited, true)) {
        semaphore_file_wait(operation->semaphore->file, operation->semaphore_value);
    }
    operation->semaphore->operations--;
}

static ze_result_t append(ze_command_list_handle_t list, const struct operation *operation,
                          ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits) {
    RULE(list->recording == NULL, INVALID_ARGUMENT);
    operation->semaphore->operations++;
    ze_result_t result = command_list_append(list, operation, signal, wait_count, waits);
    operation->semaphore->operations -= result != ZE_RESULT_SUCCESS;
    return result;
}

// Only one semaphore at a time is modelled.
ze_result_t driver_CommandListAppendSignalExternalSemaphoreExt(
    ze_command_list_handle_t list, uint32_t count, ze_external_semaphore_ext_handle_t *semaphores,
    ze_external_semaphore_signal_params_ext_t *parameters, ze_event_handle_t signal,
    uint32_t wait_count, ze_event_handle_t *waits) {
    RULE(count == 1, UNSUPPORTED_FEATURE);
    TYPED(parameters, EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_EXT);
    const struct operation operation = {.kind = OPERATION_SEMAPHORE_SIGNAL,
                                        .semaphore = *semaphores,
                                        .semaphore_value = parameters->value};
    return append(list, &operation, signal, wait_count, waits);
}

ze_result_t driver_CommandListAppendWaitExternalSemaphoreExt(
    ze_command_list_handle_t list, uint32_t count, ze_external_semaphore_ext_handle_t *semaphores,
    ze_external_semaphore_wait_params_ext_t *parameters, ze_event_handle_t signal,
    uint32_t wait_count, ze_event_handle_t *waits) {
    RULE(count == 1, UNSUPPORTED_FEATURE);
    TYPED(parameters, EXTERNAL_SEMAPHORE_WAIT_PARAMS_EXT);
    const struct operation operation = {.kind = OPERATION_SEMAPHORE_WAIT,
                                        .semaphore = *semaphores,
                                        .semaphore_value = parameters->value};
    return append(list, &operation, signal, wait_count, waits);
}
