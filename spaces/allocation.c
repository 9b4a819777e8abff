#include "spaces/allocation.h"

#include "spaces/freed.h"
#include "util/list.h"
#include "util/numbers.h"
#include "util/range_map.h"

#include <stdlib.h>

struct record {
    struct allocation allocation;
    struct range range;
};

static struct mutex lock;
static struct range_map records;
static atomic_size_t frees;

static struct allocation *find(const void *pointer) {
    ASSERT_LOCKED(&lock);
    struct range *range = range_map_find(&records, pointer);
    return range ? &CONTAINER_OF(range, struct record, range)->allocation : NULL;
}

yoke_status_t allocation_record(const struct allocation *allocation) {
    struct record *record = malloc(sizeof *record);
    if (!record) {
        return fail_out_of_memory();
    }
    // An empty allocation has a byte behind it.
    *record =
        (struct record){*allocation, {(uintptr_t)allocation->start, size_max(allocation->size, 1)}};
    mutex_lock(&lock);
    bool is_added = range_map_insert(&records, &record->range);
    bool overlaps = !is_added && range_map_find_overlap(&records, &record->range);
    mutex_unlock(&lock);
    if (is_added) {
        return YOKE_OK;
    }
    free(record);
    return overlaps ? fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                           "the memory at %p was freed by something other than yoke_free",
                           (void *)allocation->start)
                    : fail_out_of_memory();
}

// The program may have allocated through the handles of its place.
static struct allocation ask_runtime(const void *pointer) {
    struct allocation found = {.space = YOKE_HOST, .place = yoke_host(), .origin = ORIGIN_HEAP};
    yoke_place_t *place = yoke_here();
    ur_usm_type_t type = UR_USM_TYPE_UNKNOWN;
    if (pointer && place != yoke_host()) {
        urUSMGetMemAllocInfo(place->info.context, pointer, UR_USM_ALLOC_INFO_TYPE, sizeof type,
                             &type, NULL);
    }
    if (type != UR_USM_TYPE_UNKNOWN) {
        found.place = place;
        found.space = type == UR_USM_TYPE_HOST     ? YOKE_PINNED
                      : type == UR_USM_TYPE_DEVICE ? YOKE_DEVICE
                                                   : YOKE_SHARED;
        found.origin = type == UR_USM_TYPE_HOST     ? ORIGIN_HOST_USM
                       : type == UR_USM_TYPE_DEVICE ? ORIGIN_DEVICE_USM
                                                    : ORIGIN_SHARED_USM;
        urUSMGetMemAllocInfo(place->info.context, pointer, UR_USM_ALLOC_INFO_BASE_PTR,
                             sizeof found.start, &found.start, NULL);
        urUSMGetMemAllocInfo(place->info.context, pointer, UR_USM_ALLOC_INFO_SIZE,
                             sizeof found.size, &found.size, NULL);
    }
    return found;
}

struct allocation allocation_around(const void *pointer) {
    mutex_lock(&lock);
    const struct allocation *record = find(pointer);
    struct allocation found = record ? *record : (struct allocation){0};
    mutex_unlock(&lock);
    return found.start ? found : ask_runtime(pointer);
}

static yoke_status_t find_owned(const void *start, bool is_block, struct allocation **record) {
    const yoke_status_t invalid = UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    *record = find(start);
    if (!*record) {
        return fail(invalid, "%p is not libyoke's memory, or has been freed already", start);
    }
    if ((*record)->start != start) {
        return fail(invalid, "%p is not the start of the allocation at %p", start,
                    (void *)(*record)->start);
    }
    if (is_block != ((*record)->blocks > 0)) {
        return fail(invalid, "%p belongs to %s block", start, is_block ? "no" : "a");
    }
    return YOKE_OK;
}

yoke_status_t allocation_at(const void *start, bool is_block, struct allocation *found) {
    struct allocation *record;
    SCOPED_LOCK(&lock);
    TRY(find_owned(start, is_block, &record));
    *found = *record;
    return YOKE_OK;
}

yoke_status_t allocation_share(const void *start) {
    struct allocation *record;
    SCOPED_LOCK(&lock);
    TRY(find_owned(start, true, &record));
    record->blocks++;
    return YOKE_OK;
}

yoke_status_t allocation_disown(const void *start, bool is_block, struct allocation *ended) {
    struct allocation *record;
    ended->start = NULL;
    SCOPED_LOCK(&lock);
    TRY(find_owned(start, is_block, &record));
    if (!is_block || --record->blocks == 0) {
        *ended = *record;
        struct record *whole = CONTAINER_OF(record, struct record, allocation);
        range_map_remove(&records, &whole->range);
        free(whole);
        frees++;
    }
    return YOKE_OK;
}

bool allocation_is_reachable(const struct allocation *allocation, const yoke_place_t *from) {
    if (from == yoke_host()) {
        return allocation->origin != ORIGIN_DEVICE_USM;
    }
    return allocation->place == from ||
           (!allocation_is_usm(allocation) && from->limits.touches_system_memory);
}

yoke_status_t allocation_check_reach(const void *pointer, const yoke_place_t *from,
                                     const char *name) {
    struct allocation found = allocation_around(pointer);
    bool is_stale = !found.start && freed_has(pointer);
    if (!is_stale && allocation_is_reachable(&found, from)) {
        return YOKE_OK;
    }
    struct allocation before = allocation_around((const char *)pointer - 1);
    if (before.start && allocation_is_reachable(&before, from)) {
        return YOKE_OK;
    }
    const yoke_status_t invalid = UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    const char *place = from == yoke_host() ? "the host" : from->info.selector;
    if (is_stale) {
        return fail(invalid, "%s (%p) was the host's memory, and it has been freed", name, pointer);
    }
    if (!found.start) {
        return fail(invalid,
                    "%s (%p) is in no allocation that %s can touch: it has been freed, or is the "
                    "host's memory",
                    name, pointer, place);
    }
    return fail(invalid, "%s (%p) is memory of %s, which code that runs on %s cannot touch", name,
                pointer, found.place == yoke_host() ? "the host" : found.place->info.selector,
                place);
}

size_t allocation_count_frees(void) {
    return frees;
}

yoke_status_t allocation_settle(const struct allocation *allocation, const yoke_place_t *except) {
    yoke_status_t status = YOKE_OK;
    for (yoke_place_t *place = yoke_host(); place; place = place->next) {
        if (place != except && place_hold(place)) {
            yoke_status_t waited =
                allocation_is_reachable(allocation, place) ? stream_wait_for_all(place) : YOKE_OK;
            status = waited != YOKE_OK ? waited : status;
            place_drop(place);
        }
    }
    return status;
}

yoke_pointer_info_t yoke_pointer_info(const void *pointer) {
    struct allocation found = allocation_around(pointer);
    return (yoke_pointer_info_t){found.space, found.place, found.start, found.size};
}

bool yoke_is_device_memory(const void *pointer) {
    return allocation_around(pointer).space == YOKE_DEVICE;
}

bool yoke_can_touch(const yoke_place_t *place, const void *pointer) {
    struct allocation found = allocation_around(pointer);
    return place && pointer && allocation_is_reachable(&found, place);
}
