// Imported semaphores, and what Intel's driver needs for them on Linux.
#include "adapters/level_zero/external.h"
#include "adapters/level_zero/queue.h"
#include "util/clock.h"
#include "util/descriptor.h"

#include <stdlib.h>
#include <unistd.h>

// The driver signals from a thread of its own, after the command has ended, and crashes if the
// handle has gone by then. Nothing tells when it is done, so the handle is kept for this long.
#define KEPT_NANOSECONDS UINT64_C(2000000000)

struct backend_semaphore {
    struct backend_device *device;
    int descriptor;
    bool is_timeline;
    ze_external_semaphore_ext_handle_t for_signals;
    // Once it is released.
    struct list link;
    uint64_t release_time;
};

static struct mutex released_lock;
static struct list released = LIST_INITIALIZER(released); // Oldest first.

bool backend_imports_semaphores(struct backend_device *device) {
    return driver_has_extension(device->driver, ZE_EXTERNAL_SEMAPHORES_EXTENSION_NAME) &&
           ze.DeviceImportExternalSemaphoreExt != NULL;
}

// `number` is the descriptor that an error names.
static ur_result_t import(const struct backend_semaphore *semaphore, int number,
                          ze_external_semaphore_ext_handle_t *handle) {
    ze_external_semaphore_fd_ext_desc_t file = {
        .stype = ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_FD_EXT_DESC};
    const ze_external_semaphore_ext_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_EXT_DESC,
        .pNext = &file,
        .flags = semaphore->is_timeline ? ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_VK_TIMELINE_SEMAPHORE_FD
                                        : ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_OPAQUE_FD};
    TRY(descriptor_lend(semaphore->descriptor, &file.fd));
    ur_result_t result =
        ZE(DeviceImportExternalSemaphoreExt, semaphore->device->handle, &description, handle);
    descriptor_end_loan(semaphore->descriptor, file.fd, false);
    const char *expected = semaphore->is_timeline ? "a timeline semaphore" : "a binary semaphore";
    return result == UR_RESULT_SUCCESS ? result : external_refuse(result, number, expected);
}

ur_result_t backend_semaphore_import(struct backend_device *device, int descriptor,
                                     bool is_timeline, struct backend_semaphore **semaphore) {
    struct backend_semaphore *made = malloc(sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    *made = (struct backend_semaphore){.device = device, .is_timeline = is_timeline};
    ur_result_t result = descriptor_duplicate(descriptor, 0, &made->descriptor);
    if (result == UR_RESULT_SUCCESS) {
        result = import(made, descriptor, &made->for_signals);
    }
    if (result == UR_RESULT_SUCCESS) {
        *semaphore = made;
        return UR_RESULT_SUCCESS;
    }
    if (made->descriptor >= 0) {
        close(made->descriptor);
    }
    free(made);
    return result;
}

void backend_semaphore_release(struct backend_device *device, struct backend_semaphore *semaphore) {
    (void)device;
    close(semaphore->descriptor);
    SCOPED_LOCK(&released_lock);
    semaphore->release_time = clock_now();
    LIST_FOR_EACH(link, &released) {
        struct backend_semaphore *old = CONTAINER_OF(link, struct backend_semaphore, link);
        if (semaphore->release_time - old->release_time < KEPT_NANOSECONDS) {
            break;
        }
        list_remove(link);
        ze.DeviceReleaseExternalSemaphoreExt(old->for_signals);
        free(old);
    }
    list_append(&released, &semaphore->link);
}

// Only a handle's first wait waits, and the later ones pass at once. So each gets its own, which
// goes with the append's event.
static ur_result_t append_wait(struct backend_queue *queue, const struct semaphore_use *use,
                               const struct append *append) {
    ze_external_semaphore_ext_handle_t handle = NULL;
    TRY(import(use->semaphore, use->semaphore->descriptor, &handle));
    append->event->semaphore = handle;
    ze_external_semaphore_wait_params_ext_t wait = {
        .stype = ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_WAIT_PARAMS_EXT, .value = use->value};
    const struct ordering *ordering = &append->ordering;
    return ZE(CommandListAppendWaitExternalSemaphoreExt, queue->list, 1, &handle, &wait,
              ordering->signal, ordering->wait_count, ordering->waits);
}

static ur_result_t append_signal(struct backend_queue *queue, const struct semaphore_use *use,
                                 const struct ordering *ordering) {
    ze_external_semaphore_signal_params_ext_t signal = {
        .stype = ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_EXT, .value = use->value};
    return ZE(CommandListAppendSignalExternalSemaphoreExt, queue->list, 1,
              &use->semaphore->for_signals, &signal, ordering->signal, ordering->wait_count,
              ordering->waits);
}

ur_result_t queue_append_semaphore(struct backend_queue *queue, const struct semaphore_use *use) {
    struct append append;
    TRY(queue_begin_append(queue, true, &append));
    return queue_end_append(queue, &append,
                            use->is_signal ? append_signal(queue, use, &append.ordering)
                                           : append_wait(queue, use, &append));
}
