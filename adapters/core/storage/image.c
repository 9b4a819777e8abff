// Making images, and keeping each device's copy up to date.
#include "adapters/core/storage/image.h"

#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

static const struct span whole = {0, 1};

static void destroy_store(ur_context_handle_t context, struct retired_item *retired) {
    (void)context;
    struct image_store *store = CONTAINER_OF(retired, struct image_store, retired);
    for (uint32_t i = 0; i < store->image_count; i++) {
        if (store->images[i]) {
            backend_image_destroy(store->images[i]);
        }
    }
    free(store);
}

void image_retire(ur_mem_handle_t image) {
    replica_set_deinit(&image->image->replicas);
    retire(image->context, &image->image->retired);
}

static uint32_t index_of(const struct image_store *store, uint32_t member) {
    return store->image_count > 1 ? member : 0;
}

static struct backend_device *device_of(ur_context_handle_t context, uint32_t member) {
    return context->members[member].device->facts.device;
}

static size_t size_of(const struct image_shape *shape) {
    return shape->extent[0] * shape->extent[1] * shape->extent[2] * shape->pixel_size;
}

// Copies between all of a replica and memory, apart from all queues.
static ur_result_t transfer_now(struct image_store *store, uint32_t member, bool writes,
                                const void *memory, size_t row_pitch, size_t slice_pitch) {
    struct image_copy copy = {.pixel_size = store->shape.pixel_size};
    memcpy(copy.region, store->shape.extent, sizeof copy.region);
    (writes ? &copy.to : &copy.from)->image = store->images[index_of(store, member)];
    TRY(image_resolve_memory(store->context, &store->shape, &copy, memory, row_pitch, slice_pitch,
                             writes ? &copy.from.memory : &copy.to.memory));
    struct command command = {.kind = COMMAND_IMAGE_COPY, .image_copy = &copy};
    return context_run_now(store->context, member, &command);
}

// Through the host, because a driver need not copy images between devices. One that moves an image
// itself needs only the order.
static ur_result_t move_pixels(struct replica_set *replicas, uint32_t from, struct span span,
                               ur_queue_handle_t queue, const struct order *order) {
    (void)span;
    struct image_store *store = CONTAINER_OF(replicas, struct image_store, replicas);
    if (store->image_count == 1) {
        return queue_submit(queue, order, NULL, 0);
    }
    struct order wait = {.wait_count = order->wait_count, .waits = order->waits, .blocking = true};
    TRY(queue_submit(queue, &wait, NULL, 0));
    void *pixels = malloc(size_of(&store->shape));
    ur_result_t result =
        pixels ? transfer_now(store, from, false, pixels, 0, 0) : fail_out_of_memory();
    if (result == UR_RESULT_SUCCESS) {
        result = transfer_now(store, queue->member, true, pixels, 0, 0);
    }
    free(pixels);
    return result;
}

// Hands the store out as an image, or destroys it, as `result` says.
static ur_result_t conclude(struct image_store *store, ur_result_t result,
                            ur_mem_handle_t *handle) {
    ur_context_handle_t context = store->context;
    ur_mem_handle_t image = result == UR_RESULT_SUCCESS ? buffer_create_blank(context) : NULL;
    if (!image) {
        replica_set_deinit(&store->replicas);
        destroy_store(context, &store->retired);
        return result == UR_RESULT_SUCCESS ? fail_out_of_memory() : result;
    }
    image->image = store;
    image->size = size_of(&store->shape);
    *handle = image;
    return UR_RESULT_SUCCESS;
}

static ur_result_t create_store(ur_context_handle_t context, const ur_image_format_t *format,
                                const ur_image_desc_t *description, struct image_store **created) {
    struct image_shape shape;
    struct image_limits limits;
    uint32_t member = context_cheapest_member(context);
    TRY(image_shape_read(context->members[member].device, format, description, &shape, &limits));
    uint32_t count = limits.spans_context ? 1 : context->member_count;
    struct image_store *store = calloc(1, sizeof *store + count * sizeof store->images[0]);
    if (!store) {
        return fail_out_of_memory();
    }
    store->shape = shape;
    store->context = context;
    store->retired.end = destroy_store;
    store->image_count = count;
    store->first_member = member;
    *created = store;
    ur_result_t result = replica_set_init(&store->replicas, context->member_count, move_pixels);
    if (result == UR_RESULT_SUCCESS) {
        result = replica_set_assign(&store->replicas, member, whole);
    }
    return result == UR_RESULT_SUCCESS ? result : conclude(store, result, NULL);
}

// Makes the member's image on first use. Threads may race for that.
static ur_result_t locate(struct image_store *store, uint32_t member,
                          struct backend_image **image) {
    ur_context_handle_t context = store->context;
    uint32_t index = index_of(store, member);
    if (!store->images[index]) {
        struct backend_device *device = device_of(context, member);
        struct backend_image *made;
        struct backend_image *none = NULL;
        context->members[member].in_use = true;
        ur_result_t result = backend_image_create(context->backend, device, &store->shape, &made);
        if (memory_make_room(result)) {
            result = backend_image_create(context->backend, device, &store->shape, &made);
        }
        TRY(result);
        if (!atomic_compare_exchange_strong(&store->images[index], &none, made)) {
            backend_image_destroy(made);
        }
    }
    *image = store->images[index];
    return UR_RESULT_SUCCESS;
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
    struct backend_image *first;
    ur_result_t result = locate(store, store->first_member, &first);
    if (result == UR_RESULT_SUCCESS && host) {
        result = transfer_now(store, store->first_member, true, host, description->rowPitch,
                              description->slicePitch);
    }
    return conclude(store, result, handle);
}

ur_result_t core_mem_image_create_with_native_handle(ur_native_handle_t native,
                                                     ur_context_handle_t context,
                                                     const ur_image_format_t *format,
                                                     const ur_image_desc_t *description,
                                                     const ur_mem_native_properties_t *properties,
                                                     ur_mem_handle_t *handle) {
    struct image_store *store;
    TRY(create_store(context, format, description, &store));
    struct backend_image *imported = NULL;
    // Writes on another device would never reach the client's object.
    ur_result_t result =
        store->image_count > 1
            ? fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                   "a driver's image is on one device, and the context has %u", store->image_count)
            : backend_image_import(context->backend, device_of(context, store->first_member),
                                   &store->shape, native,
                                   properties && properties->isNativeHandleOwned, &imported);
    store->images[0] = imported;
    return conclude(store, result, handle);
}

ur_result_t image_place(ur_mem_handle_t image, struct claim *claim, bool will_write,
                        struct backend_image **placed) {
    ur_queue_handle_t queue = claim->queue;
    if (queue->recording) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "a command buffer cannot use images");
    }
    if (image->context != queue->context) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "the image and the queue belong to different contexts");
    }
    TRY(locate(image->image, queue->member, placed));
    return claim_add(claim, (struct replica_use){&image->image->replicas, whole, will_write});
}

ur_result_t image_export(ur_mem_handle_t image, uint32_t member, ur_native_handle_t *native) {
    struct backend_image *placed;
    TRY(locate(image->image, member, &placed));
    TRY(claim_now(image->context, member,
                  (struct replica_use){&image->image->replicas, whole, true}));
    *native = backend_image_export(placed);
    return UR_RESULT_SUCCESS;
}

ur_result_t image_bind(ur_mem_handle_t image, struct claim *claim, bool will_write,
                       struct argument *argument, void *value) {
    struct backend_image *placed;
    TRY(image_place(image, claim, will_write, &placed));
    argument->kind = ARGUMENT_OBJECT;
    return backend_image_argument(placed, value);
}
