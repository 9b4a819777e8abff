// Native handles of buffers, and memory that the client got from the driver.
#include "adapters/core/interop/native.h"
#include "adapters/core/storage/image.h"

struct view {
    void *pointer;
    size_t size;
    ur_native_handle_t native;
};

// With the store's lock taken.
static ur_result_t find_view(struct buffer_store *store, uint32_t member,
                             struct memory_block *block, ur_native_handle_t *native) {
    if (block->pointer == store->loan.block.pointer && block->size == store->size) {
        *native = store->loan.native;
        return UR_RESULT_SUCCESS;
    }
    TEXT_FOR_EACH(struct view, view, &store->views) {
        if (view->pointer == block->pointer && view->size == block->size) {
            *native = view->native;
            return UR_RESULT_SUCCESS;
        }
    }
    TRY(native_check_support());
    TRY(backend_buffer_export(store->context->backend,
                              store->context->members[member].device->facts.device, block, native));
    text_append(&store->views, &(struct view){block->pointer, block->size, *native},
                sizeof(struct view));
    if (store->views.failed) {
        backend_buffer_release(*native);
        return fail_out_of_memory();
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_mem_get_native_handle(ur_mem_handle_t memory, ur_device_handle_t device,
                                       ur_native_handle_t *native) {
    uint32_t member = context_cheapest_member(memory->context);
    if (device) {
        TRY(context_find_member(memory->context, device, &member));
    }
    if (memory->image) {
        return image_export(memory, member, native);
    }
    struct operand operand;
    TRY(buffer_store_locate(memory->store, member, &operand));
    // The client may write through the handle.
    struct span window = {memory->origin, memory->origin + memory->size};
    TRY(claim_now(memory->context, member, buffer_store_use(memory->store, window, true)));
    struct memory_block block = {operand.type, operand.device, memory->size,
                                 (char *)operand.pointer + memory->origin};
    mutex_lock(&memory->store->lock);
    ur_result_t result = find_view(memory->store, member, &block, native);
    mutex_unlock(&memory->store->lock);
    return result;
}

static ur_result_t claim_and_mark(struct claim *claim, uint32_t count,
                                  const ur_mem_handle_t *memories) {
    for (uint32_t i = 0; i < count; i++) {
        ur_mem_handle_t memory = memories[i];
        struct backend_image *image;
        struct operand operand;
        TRY(memory->image
                ? image_place(memory, claim, true, &image)
                : buffer_resolve(memory, claim, (struct buffer_access){0, memory->size, true},
                                 &operand));
    }
    TRY(claim_acquire(claim));
    const struct order *order = &claim->order;
    return order->wait_count > 0 || order->event || order->after_all
               ? queue_submit(claim->queue, order, NULL, 0)
               : UR_RESULT_SUCCESS;
}

ur_result_t native_mark_memories(ur_queue_handle_t queue, const struct order *order, uint32_t count,
                                 const ur_mem_handle_t *memories) {
    struct claim claim = claim_start(queue, order);
    return claim_finish(&claim, claim_and_mark(&claim, count, memories));
}

static uint32_t member_with(ur_context_handle_t context, const struct backend_device *device) {
    uint32_t member = 0;
    while (member < context->member_count &&
           context->members[member].device->facts.device != device) {
        member++;
    }
    return member;
}

static bool serves_all_members(ur_context_handle_t context, const struct memory_block *block) {
    if (block->type != UR_USM_TYPE_SHARED) {
        return block->type != UR_USM_TYPE_DEVICE;
    }
    bool serves = true;
    for (uint32_t i = 0; block->device && i < context->member_count; i++) {
        const struct device_facts *facts = &context->members[i].device->facts;
        serves &= facts->device == block->device || facts->cross_device_usm;
    }
    return serves;
}

// The client's memory is the replica of every device that can use it.
static ur_result_t place_loan(struct buffer_store *store, const struct memory_block *block) {
    ur_context_handle_t context = store->context;
    if (serves_all_members(context, block)) {
        store->host_pointer = block->type == UR_USM_TYPE_UNKNOWN ? NULL : block->pointer;
        for (uint32_t i = 0; i < context->member_count; i++) {
            store->pointers[i] = block->pointer;
        }
        return UR_RESULT_SUCCESS;
    }
    uint32_t member = member_with(context, block->device);
    if (member == context->member_count) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is on no device of the context",
                    block->pointer);
    }
    TRY(replica_set_assign(&store->replicas, member, (struct span){0, block->size}));
    store->pointers[member] = block->pointer;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_mem_buffer_create_with_native_handle(ur_native_handle_t native,
                                                      ur_context_handle_t context,
                                                      const ur_mem_native_properties_t *properties,
                                                      ur_mem_handle_t *handle) {
    struct loan loan = {.native = native};
    TRY(backend_buffer_borrow(context->backend, native, &loan.block));
    // The driver's block around one of the context's own allocations is larger than that.
    struct memory_description own = memory_describe(context, loan.block.pointer);
    bool is_own = own.type != UR_USM_TYPE_UNKNOWN && native == (uintptr_t)loan.block.pointer;
    if (is_own) {
        loan.block.size = own.size - (native - (uintptr_t)own.start);
    }
    struct buffer_store *store = buffer_store_create_empty(context, loan.block.size);
    ur_result_t result = store ? place_loan(store, &loan.block) : fail_out_of_memory();
    if (result != UR_RESULT_SUCCESS) {
        if (store) {
            buffer_store_drop(store);
        }
        backend_buffer_return(context->backend, native, &loan.block, false);
        return result;
    }
    store->loan = loan;
    ur_mem_handle_t buffer = buffer_create_blank(context);
    if (!buffer) {
        buffer_store_drop(store);
        return fail_out_of_memory();
    }
    store->loan.is_owned = IS_OWNED(properties);
    store->loan.is_usm = is_own;
    buffer->store = store;
    buffer->flags = UR_MEM_FLAG_READ_WRITE;
    buffer->size = store->size;
    *handle = buffer;
    return UR_RESULT_SUCCESS;
}

// Brings back what other devices have written. A release has nobody to tell of a failure, which
// means that a device is lost.
static void settle_loan(struct buffer_store *store) {
    const struct memory_block *block = &store->loan.block;
    if (!store->loan.is_owned && !serves_all_members(store->context, block)) {
        (void)claim_now(store->context, member_with(store->context, block->device),
                        buffer_store_use(store, (struct span){0, store->size}, false));
    }
}

void native_finish_store(struct buffer_store *store) {
    const struct loan *loan = &store->loan;
    TEXT_FOR_EACH(struct view, view, &store->views) {
        backend_buffer_release(view->native);
    }
    text_deinit(&store->views);
    if (loan->native) {
        // Memory that work may still be using is never freed, unless the driver's free waits.
        bool may_free = retire_wait(store->context) == UR_RESULT_SUCCESS ||
                        store->context->members[0].device->facts.releases_wait;
        settle_loan(store);
        backend_buffer_return(store->context->backend, loan->native, &loan->block,
                              loan->is_owned && !loan->is_usm && may_free);
        if (loan->is_owned && loan->is_usm) {
            (void)core_usm_free(store->context, loan->block.pointer);
        }
    }
}

// Sets the address to null if the context holds it.
static void look_for_block(ur_context_handle_t context, void *data) {
    const void **address = data;
    mutex_lock(&context->lock);
    if (*address && range_map_find(&context->memory.blocks, *address)) {
        *address = NULL;
    }
    mutex_unlock(&context->lock);
}

struct memory_description native_describe_memory(ur_context_handle_t context, const void *address) {
    struct memory_description own = memory_describe(context, address);
    struct memory_block block = {0};
    if (own.type != UR_USM_TYPE_UNKNOWN ||
        !backend_find_allocation(context->backend, address, &block)) {
        return own;
    }
    // The driver also knows what was freed into a cache, and what other contexts allocated.
    const void *unclaimed_block = address;
    context_visit_all(look_for_block, (void *)&unclaimed_block);
    uint32_t member = member_with(context, block.device);
    bool is_here = member < context->member_count;
    if (!unclaimed_block || (block.type == UR_USM_TYPE_DEVICE && !is_here)) {
        return own;
    }
    own.type = block.type;
    own.start = block.pointer;
    own.size = block.size;
    own.device =
        block.type == UR_USM_TYPE_HOST ? NULL : context->members[is_here ? member : 0].device;
    return own;
}
