// Making images, and keeping each device's copy up to date.
#include "adapters/core/storage/image.h"

#include "adapters/core/memory/copy.h"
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

static size_t size_of(const struct image_shape *shape) {
    return shape->extent[0] * shape->extent[1] * shape->extent[2] * shape->pixel_size;
}

ur_result_t image_resolve_memory(ur_context_handle_t context, const struct image_shape *shape,
                                 const struct image_copy *copy, const void *pointer,
                                 size_t row_pitch, size_t slice_pitch, struct operand *operand) {
    struct copy bytes = {.width = saturating_multiply_add(copy->region[0], copy->pixel_size, 0),
                         .height = copy->region[1],
                         .depth = copy->region[2]};
    // The layers of an array of rows are slices to the client, and rows here.
    if (shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY && slice_pitch != 0) {
        row_pitch = slice_pitch;
    }
    operand->row_pitch = row_pitch ? row_pitch : bytes.width;
    size_t slice = saturating_multiply_add(operand->row_pitch, bytes.height, 0);
    operand->slice_pitch = slice_pitch && bytes.depth > 1 ? slice_pitch : slice;
    if (operand->row_pitch < bytes.width || operand->slice_pitch < slice) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "pitches of %zu and %zu bytes do not hold %zu rows of %zu bytes",
                    operand->row_pitch, operand->slice_pitch, bytes.height, bytes.width);
    }
    size_t extent = copy_extent(&bytes, operand);
    return operand == &copy->to.memory
               ? memory_resolve_destination(context, pointer, extent, operand)
               : memory_resolve(context, pointer, extent, "memory", operand);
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
    return context_run_now(store->context, member, NULL, &command, 1);
}

// Through the host, because a driver need not copy images between devices. One that moves an image
// itself needs only the order.
static ur_result_t move_pixels(struct replica_set *replicas, uint32_t from, struct span span,
                               const struct claim *claim, const struct order *order) {
    (void)span;
    struct image_store *store = CONTAINER_OF(replicas, struct image_store, replicas);
    if (store->image_count == 1) {
        return claim_run(claim, order, NULL, 0);
    }
    struct order wait = {.wait_count = order->wait_count, .waits = order->waits, .blocking = true};
    TRY(claim_run(claim, &wait, NULL, 0));
    void *pixels = malloc(size_of(&store->shape));
    ur_result_t result =
        pixels ? transfer_now(store, from, false, pixels, 0, 0) : fail_out_of_memory();
    if (result == UR_RESULT_SUCCESS) {
        result = transfer_now(store, claim->member, true, pixels, 0, 0);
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

// Threads may race to make it.
ur_result_t image_locate(struct image_store *store, uint32_t member, struct backend_image **image) {
    ur_context_handle_t context = store->context;
    uint32_t index = index_of(store, member);
    if (!store->images[index]) {
        struct backend_device *device = context_backend_device(context, member);
        struct backend_image *made;
        struct backend_image *none = NULL;
        context->members[member].in_use = true;
        TRY(MAKING_ROOM(backend_image_create(context->backend, device, &store->shape, &made)));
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
    ur_result_t result = image_locate(store, store->first_member, &first);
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
            : backend_image_import(
                  context->backend, context_backend_device(context, store->first_member),
                  &store->shape, native, properties && properties->isNativeHandleOwned, &imported);
    store->images[0] = imported;
    return conclude(store, result, handle);
}

struct replica_use image_use(struct image_store *store, bool writes) {
    return (struct replica_use){&store->replicas, whole, writes};
}

ur_result_t image_export(ur_mem_handle_t image, uint32_t member, ur_native_handle_t *native) {
    struct backend_image *placed;
    TRY(image_locate(image->image, member, &placed));
    TRY(claim_now(image->context, member, image_use(image->image, true)));
    *native = backend_image_export(placed);
    return UR_RESULT_SUCCESS;
}
