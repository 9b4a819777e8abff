#include "adapters/stream/fill_kernel.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/idleness.h"
#include "adapters/stream/launch.h"
#include "adapters/stream/status.h"
#include "util/log.h"
#include "util/mutex.h"
#include "util/neighbours.h"
#include "util/numbers.h"

#include <string.h>

#define GROUP_SIZE 256
// Enough stores to pay for an item's divisions.
#define VECTORS_PER_ITEM 8
#define MAX_GROUPS 65535

static struct mutex loading;

static ur_result_t load(struct backend_device *device, struct fill_kernel *kernel) {
    struct binary binary = {binding.fill_binary, strlen(binding.fill_binary) + 1};
    struct module_request request = {.binaries = &binary, .binary_count = 1, .options = ""};
    SCOPED_TEXT(log);
    TRY(backend_module_create(NULL, device, &request, &kernel->module, &log));
    struct driver_function *function = NULL;
    TRY(driver_result(device,
                      driver.module_function(&function, kernel->module->handle, FILL_KERNEL_NAME),
                      "finding the fill kernel"));
    kernel->function = function;
    return UR_RESULT_SUCCESS;
}

static void load_if_idle(struct backend_device *device) {
    struct fill_kernel *kernel = &device->fill_kernel;
    SCOPED_LOCK(&loading);
    bool is_missing = kernel->function == NULL && !kernel->has_failed;
    kernel->is_awaited = is_missing && !idleness_is_known(device);
    if (is_missing && !kernel->is_awaited && load(device, kernel) != UR_RESULT_SUCCESS) {
        kernel->has_failed = true;
        log_warning("wide patterns are filled by copies: %s", error_last()->message);
    }
}

bool fill_kernel_takes(struct backend_device *device, const struct fill *fill) {
    if (binding.fill_binary == NULL || fill->pattern_size > FILL_MAX_PERIOD) {
        return false;
    }
    if (device->fill_kernel.function == NULL) {
        load_if_idle(device);
    }
    return device->fill_kernel.function != NULL;
}

void fill_kernel_load_if_awaited(struct backend_device *device) {
    if (atomic_load_explicit(&device->fill_kernel.is_awaited, memory_order_relaxed) &&
        !neighbours_are_present()) {
        load_if_idle(device);
    }
}

void fill_kernel_describe(struct backend_device *device, const struct fill *fill,
                          struct fill_request *request, struct driver_kernel *kernel) {
    *request = (struct fill_request){
        .to = (uintptr_t)fill->to.pointer,
        .pitch = fill->to.row_pitch,
        .width = fill->width,
        .height = fill->height,
        .period = (uint32_t)fill->pattern_size,
    };
    memcpy(request->tile, fill->pattern, fill->pattern_size);
    for (size_t done = fill->pattern_size; done < sizeof request->tile; done *= 2) {
        memcpy(request->tile + done, request->tile, size_min(done, sizeof request->tile - done));
    }
    size_t groups =
        divide_up(fill->width, (size_t)GROUP_SIZE * VECTORS_PER_ITEM * FILL_VECTOR_BYTES);
    *kernel = (struct driver_kernel){.function = device->fill_kernel.function,
                                     .count = {(unsigned)size_min(groups, MAX_GROUPS),
                                               (unsigned)size_min(fill->height, MAX_GROUPS), 1},
                                     .size = {GROUP_SIZE, 1, 1}};
}

int fill_kernel_launch(struct backend_device *device, const struct fill *fill,
                       struct driver_stream *stream) {
    struct fill_request request;
    struct driver_kernel kernel;
    fill_kernel_describe(device, fill, &request, &kernel);
    kernel.values = (void *[]){&request};
    return launch_described(&kernel, stream);
}

void fill_kernel_unload(struct backend_device *device) {
    struct fill_kernel *kernel = &device->fill_kernel;
    if (kernel->module != NULL) {
        backend_module_destroy(kernel->module);
    }
    memset(kernel, 0, sizeof *kernel);
}
