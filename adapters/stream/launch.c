#include "adapters/stream/launch.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/function.h"
#include "adapters/stream/status.h"
#include "util/folding.h"

static ur_result_t narrow_offset(const size_t wide[3], uint32_t narrow[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (wide[axis] > UINT32_MAX) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE,
                        "the global offset %zu does not fit the 32 bits that the kernel has for it",
                        wide[axis]);
        }
        narrow[axis] = (uint32_t)wide[axis];
    }
    return UR_RESULT_SUCCESS;
}

static FOLDED int start(struct driver_function *handle, const struct launch *launch,
                        struct driver_stream *stream) {
    const size_t *count = launch->group_count;
    const size_t *size = launch->group_size;
    if (launch->function->device->has_clusters) {
        return binding_launch_with_attributes(handle, launch, stream);
    }
    if (launch->cooperative) {
        return driver.launch_cooperative(handle, count[0], count[1], count[2], size[0], size[1],
                                         size[2], launch->local_bytes, stream, launch->values);
    }
    return driver.launch(handle, count[0], count[1], count[2], size[0], size[1], size[2],
                         launch->local_bytes, stream, launch->values, NULL);
}

static size_t count_items(const struct launch *launch) {
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}

// A kernel with no offset entry never reads its ids, so an offset means nothing to it.
static bool needs_offset_entry(const struct launch *launch) {
    const struct backend_function *function = launch->function;
    return ((launch->offset[0] | launch->offset[1] | launch->offset[2]) != 0 &&
            function->offset_entry.handle != NULL) ||
           (UNLIKELY(function->offset_entry_takes_more) &&
            count_items(launch) > function->plain.max_group_size);
}

bool launch_describe(const struct launch *launch, struct driver_kernel *kernel,
                     uint64_t *identity) {
    struct backend_function *function = launch->function;
    *identity = function->identity;
    *kernel = (struct driver_kernel){.function = function->plain.handle,
                                     .shared_bytes = (unsigned)launch->local_bytes};
    for (int axis = 0; axis < 3; axis++) {
        kernel->count[axis] = (unsigned)launch->group_count[axis];
        kernel->size[axis] = (unsigned)launch->group_size[axis];
    }
    return !launch->cooperative && launch->cluster_size[0] == 0 && !needs_offset_entry(launch) &&
           launch->local_bytes <= function->plain.allowed_local_bytes;
}

static ur_result_t check_offset_entry_group_size(const struct launch *launch) {
    const struct entry_point *offset_entry = &launch->function->offset_entry;
    size_t items = count_items(launch);
    if (items > offset_entry->max_group_size) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "a group has %zu items; with an offset the kernel takes %zu registers for "
                    "each, which allows %zu",
                    items, offset_entry->registers, offset_entry->max_group_size);
    }
    return UR_RESULT_SUCCESS;
}

// The offset entry's last value points to `offset`.
static FOLDED ur_result_t choose_entry(const struct launch *launch, uint32_t offset[3],
                                       struct entry_point **entry) {
    *entry = &launch->function->plain;
    if (needs_offset_entry(launch)) {
        TRY(check_offset_entry_group_size(launch));
        TRY(narrow_offset(launch->offset, offset));
        launch->values[launch->argument_count] = offset;
        *entry = &launch->function->offset_entry;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t launch_describe_with_offset(const struct launch *launch, uint32_t offset[3],
                                        struct driver_kernel *kernel) {
    struct entry_point *entry;
    uint64_t identity;
    TRY(choose_entry(launch, offset, &entry));
    launch_describe(launch, kernel, &identity);
    kernel->function = entry->handle;
    kernel->values = launch->values;
    return UR_RESULT_SUCCESS;
}

int launch_described(const struct driver_kernel *kernel, struct driver_stream *stream) {
    return driver.launch(kernel->function, kernel->count[0], kernel->count[1], kernel->count[2],
                         kernel->size[0], kernel->size[1], kernel->size[2], kernel->shared_bytes,
                         stream, kernel->values, NULL);
}

FOLDED ur_result_t launch_on_stream(const struct launch *launch, struct queue_stream *stream) {
    struct backend_function *function = launch->function;
    struct entry_point *entry;
    uint32_t offset[3];
    TRY(choose_entry(launch, offset, &entry));
    TRY(function_allow_local_memory(function->device, entry, launch->local_bytes));
    if (launch->cooperative && launch->frame != NULL) {
        // Launches on one stream never overlap, so they can share the barrier.
        if (stream->grid_barrier == NULL) {
            TRY(stream_make_grid_barrier(stream));
        }
        launch->frame->grid_barrier = (uintptr_t)stream->grid_barrier;
    }
    return driver_result(function->device, start(entry->handle, launch, stream->handle),
                         "launching a kernel");
}
