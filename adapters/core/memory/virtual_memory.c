// Reserving and mapping. The context's lock is held across the driver's calls, so that the books
// always agree with the driver; work that may use a range is waited for before it is taken.
#include "adapters/core/memory/virtual_memory.h"

#include "adapters/backend/peer.h"
#include "adapters/core/memory/allocation.h"
#include "adapters/core/memory/copy.h"
#include "util/numbers.h"

#include <stdlib.h>

// A reservation, or a mapping within one.
struct region {
    struct range range;
    ur_device_handle_t device; // That made the reservation, or has the mapped memory.
    enum virtual_access access;
};

static struct region *region_of(struct range *range) {
    return range ? CONTAINER_OF(range, struct region, range) : NULL;
}

static struct region *mapping_at(ur_context_handle_t context, uintptr_t address) {
    ASSERT_LOCKED(&context->lock);
    return region_of(range_map_find(&context->memory->mappings, (void *)address));
}

static uintptr_t end_of(struct range range) {
    return range.start + range.size;
}

static ur_result_t add_region(struct range_map *map, struct region region) {
    struct region *record = malloc(sizeof *record);
    if (record) {
        *record = region;
        if (range_map_insert(map, &record->range)) {
            return UR_RESULT_SUCCESS;
        }
    }
    free(record);
    return fail_out_of_memory();
}

static void remove_region(struct range_map *map, struct region *region) {
    range_map_remove(map, &region->range);
    free(region);
}

// Whether mappings cover the range, each with at least that access.
static bool is_covered(ur_context_handle_t context, struct range range,
                       enum virtual_access access) {
    for (uintptr_t address = range.start; address < end_of(range);) {
        const struct region *mapping = mapping_at(context, address);
        if (!mapping || mapping->access < access) {
            return false;
        }
        address = end_of(mapping->range);
    }
    return true;
}

void virtual_describe(ur_context_handle_t context, const void *address,
                      struct memory_description *description) {
    const struct region *mapping = mapping_at(context, (uintptr_t)address);
    if (mapping) {
        *description = (struct memory_description){.type = UR_USM_TYPE_DEVICE,
                                                   .start = (void *)mapping->range.start,
                                                   .size = mapping->range.size,
                                                   .device = mapping->device};
    }
}

ur_result_t virtual_resolve(ur_context_handle_t context, size_t extent, const char *role,
                            enum virtual_access needed, struct operand *operand) {
    struct range range = {(uintptr_t)operand->pointer, extent};
    if (extent == 0 || !range_map_find(&context->memory->reservations, operand->pointer)) {
        return UR_RESULT_SUCCESS;
    }
    if (!is_covered(context, range, VIRTUAL_READ)) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "the %s, %zu bytes at %p, is not all mapped and accessible", role, extent,
                    operand->pointer);
    }
    if (!is_covered(context, range, needed)) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                    "the %s, %zu bytes at %p, has a mapping that is read-only", role, extent,
                    operand->pointer);
    }
    operand->type = UR_USM_TYPE_DEVICE;
    operand->device = mapping_at(context, range.start)->device->facts.device;
    return UR_RESULT_SUCCESS;
}

bool virtual_has_reservations(ur_context_handle_t context) {
    SCOPED_QUICK_LOCK(&context->lock);
    return range_map_any(&context->memory->reservations) != NULL;
}

static ur_result_t check_command(ur_context_handle_t context, const struct command *command) {
    struct copy copy;
    if (command->kind == COMMAND_COPY) {
        copy = command->copy;
        TRY(virtual_resolve(context, copy_extent(&copy, &copy.from), "source", VIRTUAL_READ,
                            &copy.from));
    } else if (command->kind == COMMAND_FILL) {
        const struct fill *fill = &command->fill;
        copy =
            (struct copy){.to = fill->to, .width = fill->width, .height = fill->height, .depth = 1};
    } else {
        return UR_RESULT_SUCCESS;
    }
    return virtual_resolve(context, copy_extent(&copy, &copy.to), "destination", VIRTUAL_READ_WRITE,
                           &copy.to);
}

ur_result_t virtual_check_commands(ur_context_handle_t context, const struct command *commands,
                                   size_t count) {
    SCOPED_QUICK_LOCK(&context->lock);
    for (size_t i = 0; i < count; i++) {
        TRY(check_command(context, &commands[i]));
    }
    return UR_RESULT_SUCCESS;
}

void virtual_deinit(ur_context_handle_t context) {
    struct memory *memory = context->memory;
    for (struct region *region; (region = region_of(range_map_any(&memory->mappings)));) {
        (void)backend_virtual_unmap(context->backend, region->device->facts.device, region->range);
        remove_region(&memory->mappings, region);
    }
    for (struct region *region; (region = region_of(range_map_any(&memory->reservations)));) {
        backend_virtual_free(context->backend, region->device->facts.device, region->range);
        remove_region(&memory->reservations, region);
    }
}

static ur_result_t check_granular(ur_context_handle_t context, ur_device_handle_t device,
                                  struct range range, size_t offset) {
    size_t granularity;
    TRY(virtual_granularity(context, device, &granularity));
    if (range.size == 0 || range.size % granularity != 0 ||
        !range_is_addressable(range.start, range.size)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "%zu bytes are not a positive multiple of the granularity, %zu, within the "
                    "address space",
                    range.size, granularity);
    }
    if ((range.start | offset) % granularity != 0) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "the address %p or the offset %zu is not a multiple of the granularity, %zu",
                    (void *)range.start, offset, granularity);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_virtual_mem_reserve(ur_context_handle_t context, const void *wish, size_t size,
                                     void **start) {
    struct region region = {.range = {(uintptr_t)wish, size}};
    TRY(check_granular(context, NULL, region.range, 0));
    region.device = context->members[context_cheapest_member(context)].device;
    for (uint32_t i = 0; !backend_has_virtual_memory(region.device->facts.device); i++) {
        region.device = context->members[i].device;
    }
    TRY(backend_virtual_reserve(context->backend, region.device->facts.device, &region.range));
    quick_lock(&context->lock);
    ur_result_t result = add_region(&context->memory->reservations, region);
    quick_unlock(&context->lock);
    if (result == UR_RESULT_SUCCESS) {
        *start = (void *)region.range.start;
    } else {
        backend_virtual_free(context->backend, region.device->facts.device, region.range);
    }
    return result;
}

// Refuses the call where there is no virtual memory, rather than blaming its range.
static ur_result_t check_support(ur_context_handle_t context) {
    size_t granularity;
    return virtual_granularity(context, NULL, &granularity);
}

ur_result_t core_virtual_mem_free(ur_context_handle_t context, const void *start, size_t size) {
    TRY(check_support(context));
    struct range range = {(uintptr_t)start, size};
    SCOPED_QUICK_LOCK(&context->lock);
    struct memory *memory = context->memory;
    struct region *found = region_of(range_map_find(&memory->reservations, (void *)range.start));
    if (!found || found->range.start != range.start || found->range.size != range.size) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "the %zu bytes at %p are not a reservation",
                    range.size, (void *)range.start);
    }
    if (range_map_find_overlap(&memory->mappings, &range)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "the reservation at %p still has mappings",
                    (void *)range.start);
    }
    backend_virtual_free(context->backend, found->device->facts.device, range);
    remove_region(&memory->reservations, found);
    return UR_RESULT_SUCCESS;
}

static enum virtual_access access_of(ur_virtual_mem_access_flags_t flags) {
    if (flags & UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE) {
        return VIRTUAL_READ_WRITE;
    }
    return flags & UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY ? VIRTUAL_READ : VIRTUAL_NO_ACCESS;
}

ur_result_t virtual_protect(ur_context_handle_t context, ur_device_handle_t owning,
                            struct range range, enum virtual_access access) {
    struct backend_device *owner = owning->facts.device;
    for (uint32_t i = 0; i < context->member_count; i++) {
        struct backend_device *device = context->members[i].device->facts.device;
        struct peer_link link = {.has_access = device == owner};
        if (device != owner && backend_has_peer_access && backend_has_virtual_memory(device)) {
            TRY(backend_peer_link(device, owner, &link));
        }
        if (link.has_access) {
            TRY(backend_virtual_protect(context->backend, device, range, access));
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t protect(ur_context_handle_t context, struct region *mapping,
                           enum virtual_access access) {
    if (access != mapping->access) {
        TRY(virtual_protect(context, mapping->device, mapping->range, access));
        mapping->access = access;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_virtual_mem_map(ur_context_handle_t context, const void *start, size_t size,
                                 ur_physical_mem_handle_t physical, size_t offset,
                                 ur_virtual_mem_access_flags_t flags) {
    struct range range = {(uintptr_t)start, size};
    if (physical->context != context) {
        return fail(UR_RESULT_ERROR_INVALID_CONTEXT, "the physical memory is of another context");
    }
    TRY(check_granular(context, physical->device, range, offset));
    if (!range_fits(offset, size, physical->block.size)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "%zu bytes at offset %zu pass the end of %zu bytes of physical memory", size,
                    offset, physical->block.size);
    }
    SCOPED_QUICK_LOCK(&context->lock);
    struct memory *memory = context->memory;
    const struct range *reserved = range_map_find(&memory->reservations, (void *)range.start);
    if (!reserved || end_of(range) > end_of(*reserved) ||
        range_map_find_overlap(&memory->mappings, &range)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "the %zu bytes at %p are not an unmapped part of one reservation", range.size,
                    (void *)range.start);
    }
    TRY(backend_virtual_map(range, &physical->block, offset));
    struct region mapping = {.range = range, .device = physical->device};
    ur_result_t result = protect(context, &mapping, access_of(flags));
    if (result == UR_RESULT_SUCCESS) {
        result = add_region(&memory->mappings, mapping);
    }
    if (result != UR_RESULT_SUCCESS) {
        (void)backend_virtual_unmap(context->backend, physical->block.device, range);
    }
    return result;
}

static ur_result_t check_whole_mappings(ur_context_handle_t context, struct range range) {
    if (range.size == 0 || !range_is_addressable(range.start, range.size) ||
        !is_covered(context, range, VIRTUAL_NO_ACCESS) ||
        mapping_at(context, range.start)->range.start != range.start ||
        end_of(mapping_at(context, end_of(range) - 1)->range) != end_of(range)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "the %zu bytes at %p are not one or more whole mappings", range.size,
                    (void *)range.start);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t unmap(ur_context_handle_t context, struct region *mapping,
                         enum virtual_access access) {
    (void)access;
    TRY(backend_virtual_unmap(context->backend, mapping->device->facts.device, mapping->range));
    remove_region(&context->memory->mappings, mapping);
    return UR_RESULT_SUCCESS;
}

// A driver may take a mapping away for a moment, even to give it more access.
static bool has_read_only_part(ur_context_handle_t context, struct range range) {
    bool found = false;
    SCOPED_QUICK_LOCK(&context->lock);
    for (const struct region *mapping = mapping_at(context, range.start);
         mapping && mapping->range.start - range.start < range.size;
         mapping = mapping_at(context, end_of(mapping->range))) {
        found |= mapping->access == VIRTUAL_READ;
    }
    return found;
}

static ur_result_t change_mappings(ur_context_handle_t context, struct range range,
                                   ur_result_t (*change)(ur_context_handle_t, struct region *,
                                                         enum virtual_access),
                                   enum virtual_access access) {
    TRY(check_support(context));
    if (access != VIRTUAL_READ_WRITE || has_read_only_part(context, range)) {
        TRY(retire_wait(context));
    }
    SCOPED_QUICK_LOCK(&context->lock);
    TRY(check_whole_mappings(context, range));
    for (uintptr_t address = range.start; address < end_of(range);) {
        struct region *mapping = mapping_at(context, address);
        address = end_of(mapping->range);
        TRY(change(context, mapping, access));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_virtual_mem_unmap(ur_context_handle_t context, const void *start, size_t size) {
    return change_mappings(context, (struct range){(uintptr_t)start, size}, unmap,
                           VIRTUAL_NO_ACCESS);
}

ur_result_t core_virtual_mem_set_access(ur_context_handle_t context, const void *start, size_t size,
                                        ur_virtual_mem_access_flags_t flags) {
    return change_mappings(context, (struct range){(uintptr_t)start, size}, protect,
                           access_of(flags));
}

// The answer is the access that all of the range has.
ur_result_t core_virtual_mem_get_info(ur_context_handle_t context, const void *start, size_t size,
                                      ur_virtual_mem_info_t query, const struct reply *reply) {
    (void)query;
    TRY(check_support(context));
    struct range range = {(uintptr_t)start, size_max(size, 1)};
    SCOPED_QUICK_LOCK(&context->lock);
    if (!range_is_addressable(range.start, range.size) ||
        !is_covered(context, range, VIRTUAL_NO_ACCESS)) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "the %zu bytes at %p are not all mapped", size,
                    start);
    }
    if (is_covered(context, range, VIRTUAL_READ_WRITE)) {
        return reply_number(reply, UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE);
    }
    return reply_number(reply, is_covered(context, range, VIRTUAL_READ)
                                   ? UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY
                                   : UR_VIRTUAL_MEM_ACCESS_FLAG_NONE);
}
