// Device memory that other APIs import by a file. It starts where the file does, and shares the
// file with nothing: it is one of the backend's blocks where those are files, and else physical
// memory with a mapping of its own.
#include "adapters/core/memory/foreign_memory.h"
#include "adapters/core/memory/sharing.h"
#include "adapters/core/memory/virtual_memory.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

struct exportable_memory {
    struct foreign_memory foreign;
    ur_exp_external_mem_type_t type;
    // Each is set once it exists.
    struct memory_block block;
    struct physical_block physical;
    struct range reservation;
    bool is_mapped;
};

static void end_exportable(ur_context_handle_t context, struct foreign_memory *foreign) {
    struct exportable_memory *memory = CONTAINER_OF(foreign, struct exportable_memory, foreign);
    struct backend_device *device = foreign->device->facts.device;
    if (memory->block.pointer) {
        backend_free(context->backend, &memory->block);
    }
    if (memory->is_mapped) {
        (void)backend_virtual_unmap(context->backend, device, memory->reservation);
    }
    if (memory->reservation.size > 0) {
        backend_virtual_free(context->backend, device, memory->reservation);
    }
    if (memory->physical.size > 0) {
        backend_physical_release(&memory->physical);
    }
    free(memory);
}

static const struct foreign_kind exportable_kind = {.name = "exportable memory",
                                                    .ended_with =
                                                        "urMemoryExportFreeExportableMemoryExp",
                                                    .end = end_exportable};

static ur_result_t check_alignment(size_t alignment, size_t limit) {
    return alignment <= limit
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_INVALID_VALUE,
                      "exportable memory is aligned to %zu bytes, not to %zu", limit, alignment);
}

static ur_result_t allocate_block(ur_context_handle_t context, struct exportable_memory *memory,
                                  size_t alignment) {
    const struct device_facts *facts = &memory->foreign.device->facts;
    // A block that is a file starts on a page of the device's.
    TRY(check_alignment(alignment, facts->allocation_granule));
    struct memory_block block = {UR_USM_TYPE_DEVICE, facts->device, memory->foreign.range.size,
                                 NULL};
    TRY(MAKING_ROOM(backend_allocate(context->backend, &block)));
    memory->block = block;
    memory->foreign.range.start = (uintptr_t)block.pointer;
    return check_alignment(alignment, memory->foreign.range.start & -memory->foreign.range.start);
}

static ur_result_t map_physical(ur_context_handle_t context, struct exportable_memory *memory,
                                size_t alignment) {
    ur_device_handle_t device = memory->foreign.device;
    size_t granularity;
    TRY(virtual_granularity(context, device, &granularity));
    TRY(check_alignment(alignment, granularity));
    struct range range = {.size = align_up(memory->foreign.range.size, granularity)};
    struct physical_block physical = {.context = context->backend,
                                      .device = device->facts.device,
                                      .size = range.size,
                                      .is_shareable = true};
    TRY(MAKING_ROOM(backend_physical_create(&physical)));
    memory->physical = physical;
    TRY(backend_virtual_reserve(context->backend, physical.device, &range));
    memory->reservation = range;
    TRY(backend_virtual_map(range, &physical, 0));
    memory->is_mapped = true;
    memory->foreign.range.start = range.start;
    return virtual_protect(context, device, range, VIRTUAL_READ_WRITE);
}

static ur_result_t check_device(ur_context_handle_t context, ur_device_handle_t device,
                                uint32_t *member) {
    TRY(context_find_member(context, device, member));
    return device_check_sharing(device, SHARES_WITH_OTHER_APIS, "memory with other APIs");
}

ur_result_t core_memory_export_alloc_exportable_memory_exp(ur_context_handle_t context,
                                                           ur_device_handle_t device,
                                                           size_t alignment, size_t size,
                                                           ur_exp_external_mem_type_t type,
                                                           void **pointer) {
    uint32_t member;
    TRY(check_device(context, device, &member));
    bool is_block = device_shares(device, SHARES_BLOCKS_AS_FILES);
    if (type != UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD &&
        !(type == UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF && is_block)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s exports memory only as OPAQUE_FD%s",
                    device->facts.name, is_block ? " or DMA_BUF" : "");
    }
    if (size > device->facts.max_allocation_size) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_SIZE,
                    "%zu bytes were asked for; an allocation on %s has at most %" PRIu64, size,
                    device->facts.name, device->facts.max_allocation_size);
    }
    struct exportable_memory *memory = malloc(sizeof *memory);
    if (!memory) {
        return fail_out_of_memory();
    }
    *memory = (struct exportable_memory){
        .foreign = {.range.size = size, .device = device, .kind = &exportable_kind}, .type = type};
    context->members[member].in_use = true;
    ur_result_t result = (is_block ? allocate_block : map_physical)(context, memory, alignment);
    if (result != UR_RESULT_SUCCESS) {
        end_exportable(context, &memory->foreign);
        return result;
    }
    void *start = (void *)memory->foreign.range.start;
    TRY(foreign_memory_enter(context, &memory->foreign));
    *pointer = start;
    return UR_RESULT_SUCCESS;
}

static ur_result_t find(ur_context_handle_t context, ur_device_handle_t device, const void *pointer,
                        struct exportable_memory **memory) {
    uint32_t member;
    TRY(check_device(context, device, &member));
    struct foreign_memory *foreign;
    TRY(foreign_memory_find(context, pointer, &exportable_kind, &foreign));
    *memory = CONTAINER_OF(foreign, struct exportable_memory, foreign);
    return foreign->device == device ? UR_RESULT_SUCCESS
                                     : fail(UR_RESULT_ERROR_INVALID_DEVICE,
                                            "the memory at %p is of another device", pointer);
}

ur_result_t core_memory_export_free_exportable_memory_exp(ur_context_handle_t context,
                                                          ur_device_handle_t device,
                                                          void *pointer) {
    struct exportable_memory *memory;
    TRY(find(context, device, pointer, &memory));
    return foreign_memory_leave(context, pointer, &exportable_kind);
}

ur_result_t core_memory_export_export_memory_handle_exp(ur_context_handle_t context,
                                                        ur_device_handle_t device,
                                                        ur_exp_external_mem_type_t type,
                                                        void *pointer, void *file) {
    struct exportable_memory *memory;
    TRY(find(context, device, pointer, &memory));
    if (type != memory->type) {
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION,
                    "the memory at %p was allocated for another type of handle", pointer);
    }
    struct memory_ticket ticket;
    TRY(memory->is_mapped ? backend_physical_export(&memory->physical, &ticket.file)
                          : backend_block_share(context->backend, &memory->block, &ticket));
    *(int *)file = ticket.file;
    return UR_RESULT_SUCCESS;
}
