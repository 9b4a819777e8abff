// The steps that use the driver: in a native command, and on a stream that Yoke has never seen.
#include "test/random/foreign.h"

#include "test/random/operation.h"
#include "test/random/report.h"

#include <dlfcn.h>

enum {
    // They keep a stream busy for longer than it takes to free a block and to fill a new one.
    FILLS_UNDER_A_FREE = 40
};

const struct foreign_driver *foreign_open(const struct setup *setup) {
    switch (setup->backend) {
    case UR_BACKEND_CUDA:
    case UR_BACKEND_HIP:
        return foreign_open_stream(setup);
    case UR_BACKEND_OPENCL:
        return foreign_open_opencl(setup);
    case UR_BACKEND_LEVEL_ZERO:
        return foreign_open_level_zero();
    default:
        return NULL;
    }
}

void *foreign_find(const char *library, const char *symbol) {
    void *handle = dlopen(library, RTLD_NOW);
    void *function = handle ? dlsym(handle, symbol) : NULL;
    if (!function) {
        report_failure("%s", dlerror());
    }
    return function;
}

ur_native_handle_t foreign_context(const struct setup *setup) {
    ur_native_handle_t native = 0;
    CHECK(urContextGetNativeHandle(setup->context, &native));
    return native;
}

ur_native_handle_t foreign_device(const struct setup *setup, uint32_t device) {
    ur_native_handle_t native = 0;
    CHECK(urDeviceGetNativeHandle(setup->devices[device], &native));
    return native;
}

static struct queue *stream_of(struct round *round, uint32_t device) {
    struct queue *queue = &round->queues[round->queue_count + device];
    if (!queue->stream) {
        *queue = (struct queue){.stream = round->driver->create_stream(round->setup, device),
                                .device = device,
                                .in_order = true};
    }
    return queue;
}

// Fills the first half of a buffer, so that the rest shows what came with its handle.
static struct foreign_fill *plan_fill(struct round *round, uint32_t device, struct region *region) {
    *region = region_choose(round, array_choose(round, device), region_choose_count(round));
    region_widen(region);
    struct foreign_fill *fill = round_allocate(round, sizeof *fill);
    *fill = (struct foreign_fill){.usm = region->buffer ? NULL : region->array->usm + region->start,
                                  .count = region->count / 2,
                                  .value = round_below(round, UINT32_MAX)};
    return fill;
}

// False where a buffer has no native handle.
static bool take_handle(const struct round *round, uint32_t device, const struct region *region,
                        struct foreign_fill *fill) {
    if (!region->buffer) {
        return true;
    }
    ur_result_t result =
        urMemGetNativeHandle(region->buffer, round->setup->devices[device], &fill->buffer);
    if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
        report_count("buffers that gave no native handle");
        return false;
    }
    CHECK(result);
    report_count("native handles of buffers");
    return true;
}

static void apply(const struct region *region, const struct foreign_fill *fill) {
    struct operation operation = {.kind = OPERATION_FILL, .to = *region, .value = fill->value};
    operation.to.count = fill->count;
    operation_apply(&operation);
}

struct native_command {
    const struct round *round;
    uint32_t device;
    const struct region *region;
    struct foreign_fill *fill;
};

static void enqueue_natively(ur_queue_handle_t queue, void *data) {
    const struct native_command *command = data;
    const struct round *round = command->round;
    ur_native_handle_t stream = 0;
    ur_queue_native_desc_t form = {UR_STRUCTURE_TYPE_QUEUE_NATIVE_DESC, NULL, &(int32_t){0}};
    CHECK(urQueueGetNativeHandle(queue, &form, &stream));
    if (take_handle(round, command->device, command->region, command->fill)) {
        round->driver->fill(round->setup, command->device, (void *)stream, command->fill);
        apply(command->region, command->fill);
    }
}

// A Level Zero list takes one thread at a time, so no shared queue is used.
void step_native_command(struct round *round) {
    struct queue *queue = round_choose_queue(round);
    if (queue->is_shared || !round->setup->has_native_commands) {
        return;
    }
    struct region region;
    struct native_command native = {round, queue->device, &region,
                                    plan_fill(round, queue->device, &region)};
    struct command *command =
        order_begin(round, (struct command){.name = "native commands",
                                            .queue = queue,
                                            .accesses = {region_access(&region, true)},
                                            .access_count = 1});
    CHECK(urEnqueueNativeCommandExp(queue->handle, enqueue_natively, &native, region.buffer != NULL,
                                    region.buffer ? &region.buffer : NULL, NULL,
                                    ORDER_OF(command)));
    order_end(round, command);
    region_deinit(&region);
}

static void fill_on_stream(struct round *round, uint32_t device, struct access access,
                           const struct foreign_fill *fill, const char *name, int times) {
    struct queue *queue = stream_of(round, device);
    struct command *command = order_begin(
        round,
        (struct command){.name = name, .queue = queue, .accesses = {access}, .access_count = 1});
    for (int i = 0; i < times; i++) {
        round->driver->fill(round->setup, device, queue->stream, fill);
    }
    order_end(round, command);
}

// The handle is taken first, while a writer on another device may still run.
void step_foreign_fill(struct round *round) {
    uint32_t device = round_below(round, round->setup->device_count);
    struct region region;
    struct foreign_fill *fill = plan_fill(round, device, &region);
    struct access access = region_access(&region, true);
    if (region.buffer) {
        order_await_foreign(round, &access);
    }
    if (take_handle(round, device, &region, fill)) {
        fill_on_stream(round, device, access, fill, "fills on a foreign stream", 1);
        apply(&region, fill);
    }
    region_deinit(&region);
}

void foreign_prepare_free(struct round *round, struct array *array) {
    struct access all = {array->number, 0, array->words, true};
    if (!round->driver || array->kind != ARRAY_DEVICE_USM ||
        !round->driver->free_waits(round->setup, array->usm)) {
        order_await_foreign(round, &all);
        return;
    }
    struct foreign_fill *fill = round_allocate(round, sizeof *fill);
    *fill = (struct foreign_fill){.usm = array->usm, .count = array->words, .value = 0xDEAD};
    fill_on_stream(round, array->device, all, fill, "frees under a foreign stream",
                   FILLS_UNDER_A_FREE);
}
