// Native handles of buffers, and memory that the client got from the driver.
#include "adapters/core/image.h"
#include "adapters/core/native.h"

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
    TRY(native_export(NATIVE_VIEW, store->context, member, block, native));
    text_append(&store->views, &(struct view){block->pointer, block->size, *native},
                sizeof(struct view));
    if (store->views.failed) {
        backend_native_release(NATIVE_VIEW, *native);
        return fail_out_of_memory();
    }
    return UR_RESULT_SUCCESS;
}

// The client may write through the handle, so the member's copy becomes the only current one.
static ur_result_t claim(struct buffer_store *store, uint32_t member, struct operand *operand) {
    ur_context_handle_t context = store->context;
    ur_queue_handle_t queue = NULL;
    if (context->member_count > 1) {
        TRY(core_queue_create(context, context->members[member].device, NULL, &queue));
    }
    ur_result_t result = buffer_store_place(store, queue, &(struct order){0}, true, operand);
    if (queue) {
        core_queue_release(queue);
    }
    return result;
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
    TRY(claim(memory->store, member, &operand));
    struct memory_block block = {operand.type, operand.device, memory->size,
                                 (char *)operand.pointer + memory->origin};
    pthread_mutex_lock(&memory->store->lock);
    ur_result_t result = find_view(memory->store, member, &block, native);
    pthread_mutex_unlock(&memory->store->lock);
    return result;
}

static uint32_t member_with(ur_context_handle_t context, const struct backend_device *device) {
    uint32_t member = 0;
    while (member < context->member_count &&
           context->members[member].device->facts.device != device) {
        member++;
    }
    return member;
}

static ur_result_t store_loan(ur_context_handle_t context, const struct memory_block *block,
                              struct buffer_store **store) {
    if (block->type != UR_USM_TYPE_DEVICE) {
        return buffer_store_create(context, block->size, NULL, block->pointer, store);
    }
    uint32_t member = member_with(context, block->device);
    if (member == context->member_count) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is on no device of the context",
                    block->pointer);
    }
    *store = buffer_store_create_empty(context, block->size);
    if (!*store) {
        return fail_out_of_memory();
    }
    (*store)->replicas[member] = (struct replica){block->pointer, true};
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
    struct buffer_store *store;
    ur_result_t result = store_loan(context, &loan.block, &store);
    if (result != UR_RESULT_SUCCESS) {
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

// Leaves the latest contents in the client's buffer, and that buffer out of the replicas.
static void settle_loan(struct buffer_store *store) {
    ur_context_handle_t context = store->context;
    const struct memory_block *block = &store->loan.block;
    uint32_t current = context->member_count;
    bool is_settled = store->loan.is_owned && block->type == UR_USM_TYPE_DEVICE;
    for (uint32_t i = 0; i < context->member_count; i++) {
        struct replica *replica = &store->replicas[i];
        if (replica->pointer == block->pointer) {
            is_settled |= replica->is_current;
            *replica = (struct replica){0};
        }
        current = replica->is_current ? i : current;
    }
    struct copy copy = {.width = store->size, .height = 1, .depth = 1};
    // A release has nobody to tell of a failure, which means that the device is lost.
    if (!is_settled && current < context->member_count &&
        memory_resolve(context, block->pointer, store->size, "destination", &copy.to) ==
            UR_RESULT_SUCCESS &&
        buffer_store_reserve(store, current, &copy.from) == UR_RESULT_SUCCESS) {
        (void)context_copy_now(context, current, &copy);
    }
}

void native_finish_store(struct buffer_store *store) {
    const struct loan *loan = &store->loan;
    TEXT_FOR_EACH(struct view, view, &store->views) {
        backend_native_release(NATIVE_VIEW, view->native);
    }
    text_finish(&store->views);
    if (loan->native) {
        (void)retire_wait(store->context);
        settle_loan(store);
        backend_buffer_return(store->context->backend, loan->native, &loan->block,
                              loan->is_owned && !loan->is_usm);
        if (loan->is_owned && loan->is_usm) {
            (void)core_usm_free(store->context, loan->block.pointer);
        }
    }
}

// Sets the address to null if the context holds it.
static void look_for_block(ur_context_handle_t context, void *data) {
    const void **address = data;
    pthread_mutex_lock(&context->lock);
    if (*address && range_map_find(&context->memory.blocks, *address)) {
        *address = NULL;
    }
    pthread_mutex_unlock(&context->lock);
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
