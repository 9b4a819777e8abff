// Imported memory as device pointers. The driver maps all of it once, and each of the client's
// mappings points into that: drivers differ in the offsets and the overlaps that they take.
#include "adapters/core/bindless/external_memory.h"
#include "adapters/core/memory/foreign_memory.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

// It is entered in the context once for each pointer.
struct mapped_memory {
    struct foreign_memory foreign;
    ur_exp_external_mem_handle_t memory; // Held.
    struct ARRAY_OF(void *) pointers;
};

static struct mutex pointers_lock;

static void end(ur_context_handle_t context, struct foreign_memory *foreign) {
    (void)context;
    struct mapped_memory *mapped = CONTAINER_OF(foreign, struct mapped_memory, foreign);
    external_memory_drop(mapped->memory);
    ARRAY_DEINIT(&mapped->pointers);
    free(mapped);
}

static const struct foreign_kind mapped_kind = {
    .name = "mapped external memory",
    .ended_with = "urBindlessImagesFreeMappedLinearMemoryExp",
    .end = end,
    .leaves_without_waiting = true,
};

static ur_result_t map_whole(ur_exp_external_mem_handle_t memory) {
    SCOPED_LOCK(&memory->lock);
    struct memory_block block = memory->block;
    if (!block.pointer) {
        TRY(backend_external_map(memory->backend, &block));
        memory->block.pointer = block.pointer;
    }
    return UR_RESULT_SUCCESS;
}

// Null unless mapped memory starts there.
static struct mapped_memory *mapped_at(ur_context_handle_t context, const void *start) {
    ASSERT_LOCKED(&pointers_lock);
    struct foreign_memory *foreign;
    return foreign_memory_find(context, start, &mapped_kind, &foreign) == UR_RESULT_SUCCESS
               ? CONTAINER_OF(foreign, struct mapped_memory, foreign)
               : NULL;
}

static bool add_pointer(ur_context_handle_t context, const void *start, void *pointer) {
    SCOPED_LOCK(&pointers_lock);
    struct mapped_memory *mapped = mapped_at(context, start);
    return mapped && ARRAY_PUSH(&mapped->pointers, pointer);
}

static bool remove_pointer(ur_context_handle_t context, const void *start, const void *pointer) {
    SCOPED_LOCK(&pointers_lock);
    struct mapped_memory *mapped = mapped_at(context, start);
    for (size_t i = 0; mapped && i < mapped->pointers.count; i++) {
        if (mapped->pointers.items[i] == pointer) {
            mapped->pointers.items[i] = mapped->pointers.items[--mapped->pointers.count];
            return true;
        }
    }
    return false;
}

ur_result_t core_bindless_images_map_external_linear_memory_exp(ur_context_handle_t context,
                                                                ur_device_handle_t device,
                                                                uint64_t offset, uint64_t size,
                                                                ur_exp_external_mem_handle_t memory,
                                                                void **pointer) {
    TRY(external_memory_check_place(memory, context, device));
    if (size == 0 || !range_fits(offset, size, memory->block.size)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "%" PRIu64 " bytes at offset %" PRIu64 " are no part of the %zu imported", size,
                    offset, memory->block.size);
    }
    TRY(map_whole(memory));
    struct mapped_memory *mapped = malloc(sizeof *mapped);
    if (!mapped) {
        return fail_out_of_memory();
    }
    char *start = memory->block.pointer;
    object_hold(&memory->object);
    *mapped = (struct mapped_memory){.foreign = {.range = {(uintptr_t)start, memory->block.size},
                                                 .device = device,
                                                 .kind = &mapped_kind},
                                     .memory = memory};
    TRY(foreign_memory_enter(context, &mapped->foreign));
    if (!add_pointer(context, start, start + offset)) {
        (void)foreign_memory_leave(context, start, &mapped_kind);
        return fail_out_of_memory();
    }
    *pointer = start + offset;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_bindless_images_free_mapped_linear_memory_exp(ur_context_handle_t context,
                                                               ur_device_handle_t device,
                                                               void *pointer) {
    struct memory_description found = memory_describe(context, pointer);
    if (found.device != device || !remove_pointer(context, found.start, pointer)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "%p is no mapping of external memory in this context on %s, or has been freed",
                    pointer, device->facts.name);
    }
    return foreign_memory_leave(context, found.start, &mapped_kind);
}
