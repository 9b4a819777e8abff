// Native handles of buffers.
#include "adapters/core/interop/native.h"
#include "adapters/core/storage/image.h"

static ur_result_t find_export(struct buffer_store *store, uint32_t member,
                               struct memory_block *block, ur_native_handle_t *native) {
    ASSERT_LOCKED(&store->lock);
    if (block->pointer == store->imported.block.pointer && block->size == store->size) {
        *native = store->imported.native;
        return UR_RESULT_SUCCESS;
    }
    ARRAY_FOR_EACH(exported, &store->exports) {
        if (exported->pointer == block->pointer && exported->size == block->size) {
            *native = exported->native;
            return UR_RESULT_SUCCESS;
        }
    }
    TRY(native_check_support());
    TRY(backend_buffer_export(store->context->backend,
                              context_backend_device(store->context, member), block, native));
    if (!ARRAY_PUSH(&store->exports,
                    (struct exported_buffer){block->pointer, block->size, *native})) {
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
    SCOPED_LOCK(&memory->store->lock);
    return find_export(memory->store, member, &block, native);
}

// The client's memory is the replica of every device that can use it.
static ur_result_t place_imported(struct buffer_store *store, const struct memory_block *block) {
    ur_context_handle_t context = store->context;
    if (block_serves_all_members(context, block)) {
        store->host_pointer = block->type == UR_USM_TYPE_UNKNOWN ? NULL : block->pointer;
        for (uint32_t i = 0; i < context->member_count; i++) {
            store->pointers[i] = block->pointer;
        }
        return UR_RESULT_SUCCESS;
    }
    uint32_t member = context_member_with(context, block->device);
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
    struct imported_buffer imported = {.native = native};
    TRY(backend_buffer_borrow(context->backend, native, &imported.block));
    // The driver's block around one of the context's own allocations is larger than that.
    struct memory_description own = memory_describe(context, imported.block.pointer);
    bool is_own = own.type != UR_USM_TYPE_UNKNOWN && native == (uintptr_t)imported.block.pointer;
    if (is_own) {
        imported.block.size = own.size - (native - (uintptr_t)own.start);
    }
    struct buffer_store *store = buffer_store_create_empty(context, imported.block.size);
    ur_result_t result = store ? place_imported(store, &imported.block) : fail_out_of_memory();
    if (result != UR_RESULT_SUCCESS) {
        if (store) {
            buffer_store_drop(store);
        }
        backend_buffer_return(context->backend, native, &imported.block, false);
        return result;
    }
    store->imported = imported;
    ur_mem_handle_t buffer = buffer_create_blank(context);
    if (!buffer) {
        buffer_store_drop(store);
        return fail_out_of_memory();
    }
    store->imported.is_owned = IS_OWNED(properties);
    store->imported.is_usm = is_own;
    buffer->store = store;
    buffer->flags = UR_MEM_FLAG_READ_WRITE;
    buffer->size = store->size;
    *handle = buffer;
    return UR_RESULT_SUCCESS;
}
