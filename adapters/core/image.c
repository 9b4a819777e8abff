// Making images, and keeping each device's copy up to date.
#include "adapters/core/image.h"

#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

static void destroy_store(ur_context_handle_t context, struct retiree *retiree) {
    (void)context;
    struct image_store *store = CONTAINER_OF(retiree, struct image_store, retiree);
    for (uint32_t i = 0; i < store->replica_count; i++) {
        if (store->replicas[i].image) {
            backend_image_destroy(store->replicas[i].image);
        }
    }
    pthread_mutex_destroy(&store->lock);
    free(store);
}

static struct image_replica *replica_for(struct image_store *store, uint32_t member) {
    return &store->replicas[store->replica_count > 1 ? member : 0];
}

static struct backend_device *device_of(ur_context_handle_t context, uint32_t member) {
    return context->members[member].device->facts.device;
}

static ur_result_t create_store(ur_context_handle_t context, const ur_image_format_t *format,
                                const ur_image_desc_t *description, struct image_store **created) {
    struct image_shape shape;
    struct image_limits limits;
    uint32_t member = context_cheapest_member(context);
    TRY(image_shape_read(context->members[member].device, format, description, &shape, &limits));
    uint32_t count = limits.spans_context ? 1 : context->member_count;
    struct image_store *store = calloc(1, sizeof *store + count * sizeof store->replicas[0]);
    if (!store) {
        return fail_out_of_memory();
    }
    store->shape = shape;
    store->retiree.end = destroy_store;
    store->replica_count = count;
    store->first_member = member;
    replica_for(store, member)->is_current = true;
    pthread_mutex_init(&store->lock, NULL);
    *created = store;
    return UR_RESULT_SUCCESS;
}

// Hands the store out as an image, or destroys it, as `result` says.
static ur_result_t conclude(ur_context_handle_t context, struct image_store *store,
                            ur_result_t result, ur_mem_handle_t *handle) {
    ur_mem_handle_t image = result == UR_RESULT_SUCCESS ? buffer_create_blank(context) : NULL;
    if (!image) {
        destroy_store(context, &store->retiree);
        return result == UR_RESULT_SUCCESS ? fail_out_of_memory() : result;
    }
    const size_t *extent = store->shape.extent;
    image->image = store;
    image->size = extent[0] * extent[1] * extent[2] * store->shape.pixel_size;
    *handle = image;
    return UR_RESULT_SUCCESS;
}

// Copies between all of a replica and memory, apart from all queues.
static ur_result_t transfer_now(ur_context_handle_t context, struct image_store *store,
                                uint32_t member, bool writes, const void *memory, size_t row_pitch,
                                size_t slice_pitch) {
    struct image_copy copy = {.pixel_size = store->shape.pixel_size};
    memcpy(copy.region, store->shape.extent, sizeof copy.region);
    (writes ? &copy.to : &copy.from)->image = replica_for(store, member)->image;
    TRY(image_resolve_memory(context, &store->shape, &copy, memory, row_pitch, slice_pitch,
                             writes ? &copy.from.memory : &copy.to.memory));
    struct command command = {.kind = COMMAND_CALL, .call = {backend_image_copy, &copy}};
    return context_run_now(context, member, &command);
}

static ur_result_t allocate(ur_context_handle_t context, struct image_store *store,
                            uint32_t member) {
    struct image_replica *replica = replica_for(store, member);
    if (replica->image) {
        return UR_RESULT_SUCCESS;
    }
    context->members[member].in_use = true;
    return backend_image_create(context->backend, device_of(context, member), &store->shape,
                                &replica->image);
}

// A host pointer gives the first contents under either flag: an image cannot be mapped, so nothing
// says when the client's memory would have to be up to date.
ur_result_t core_mem_image_create(ur_context_handle_t context, ur_mem_flags_t flags,
                                  const ur_image_format_t *format,
                                  const ur_image_desc_t *description, void *host,
                                  ur_mem_handle_t *handle) {
    struct image_store *store;
    TRY(create_store(context, format, description, &store));
    store->shape.access = flags & (UR_MEM_FLAG_READ_ONLY | UR_MEM_FLAG_WRITE_ONLY);
    ur_result_t result = allocate(context, store, store->first_member);
    if (result == UR_RESULT_SUCCESS && host) {
        result = transfer_now(context, store, store->first_member, true, host,
                              description->rowPitch, description->slicePitch);
    }
    return conclude(context, store, result, handle);
}

ur_result_t core_mem_image_create_with_native_handle(ur_native_handle_t native,
                                                     ur_context_handle_t context,
                                                     const ur_image_format_t *format,
                                                     const ur_image_desc_t *description,
                                                     const ur_mem_native_properties_t *properties,
                                                     ur_mem_handle_t *handle) {
    struct image_store *store;
    TRY(create_store(context, format, description, &store));
    // Writes on another device would never reach the client's object.
    ur_result_t result =
        store->replica_count > 1
            ? fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                   "a driver's image is on one device, and the context has %u",
                   store->replica_count)
            : backend_image_import(
                  context->backend, device_of(context, store->first_member), &store->shape, native,
                  properties && properties->isNativeHandleOwned, &store->replicas[0].image);
    return conclude(context, store, result, handle);
}

// Through the host, because a driver need not copy images between devices.
static ur_result_t migrate(ur_mem_handle_t image, uint32_t to) {
    struct image_store *store = image->image;
    uint32_t from = 0;
    while (!store->replicas[from].is_current) {
        from++;
    }
    TRY(allocate(image->context, store, to));
    void *pixels = malloc(image->size);
    ur_result_t result = pixels ? transfer_now(image->context, store, from, false, pixels, 0, 0)
                                : fail_out_of_memory();
    if (result == UR_RESULT_SUCCESS) {
        result = transfer_now(image->context, store, to, true, pixels, 0, 0);
    }
    free(pixels);
    store->replicas[to].is_current = result == UR_RESULT_SUCCESS;
    return result;
}

// `queue` is null when there is no command to take the place of.
static ur_result_t place(ur_mem_handle_t image, uint32_t member, ur_queue_handle_t queue,
                         const struct order *order, bool will_write,
                         struct backend_image **placed) {
    struct image_store *store = image->image;
    struct image_replica *replica = replica_for(store, member);
    ur_result_t result = UR_RESULT_SUCCESS;
    pthread_mutex_lock(&store->lock);
    if (!replica->is_current && queue) {
        // Waiting in the command's place is what puts the move after the last writer.
        struct order same_place = {
            .wait_count = order->wait_count, .waits = order->waits, .blocking = true};
        result = queue_submit(queue, &same_place, NULL, 0);
    }
    if (!replica->is_current && result == UR_RESULT_SUCCESS) {
        result = migrate(image, member);
    }
    for (uint32_t i = 0; i < store->replica_count && will_write && replica->is_current; i++) {
        store->replicas[i].is_current = &store->replicas[i] == replica;
    }
    *placed = replica->image;
    pthread_mutex_unlock(&store->lock);
    return result;
}

ur_result_t image_place(ur_mem_handle_t image, ur_queue_handle_t queue, const struct order *order,
                        bool will_write, struct backend_image **placed) {
    if (queue->recording) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "a command buffer cannot use images");
    }
    if (image->context != queue->context) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "the image and the queue belong to different contexts");
    }
    return place(image, queue->member, queue, order, will_write, placed);
}

ur_result_t image_export(ur_mem_handle_t image, uint32_t member, ur_native_handle_t *native) {
    struct backend_image *placed;
    TRY(place(image, member, NULL, NULL, true, &placed));
    *native = backend_image_export(placed);
    return UR_RESULT_SUCCESS;
}

ur_result_t image_bind(ur_mem_handle_t image, ur_queue_handle_t queue, const struct order *order,
                       bool will_write, struct argument *argument, void *value) {
    struct backend_image *placed;
    TRY(image_place(image, queue, order, will_write, &placed));
    argument->kind = ARGUMENT_OBJECT;
    return backend_image_argument(placed, value);
}
