#include "spaces/allocator.h"

#include "spaces/freed.h"
#include "spaces/leaks.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The public macros add the caller's line to these.
#undef yoke_aligned_alloc
#undef yoke_alloc
#undef yoke_calloc
#undef yoke_realloc

#define LEAST_ALIGNMENT 64
#define HUGE_PAGE ((size_t)2 << 20)

static enum origin origin_for(yoke_space_t space, const yoke_place_t *place) {
    if (place == yoke_host()) {
        return ORIGIN_HEAP;
    }
    if (space != YOKE_DEVICE) {
        return space == YOKE_PINNED ? ORIGIN_HOST_USM : ORIGIN_SHARED_USM;
    }
    switch (place->info.unified_memory) {
    case YOKE_UNIFIED_COHERENT:
        return ORIGIN_MAPPING;
    case YOKE_UNIFIED_EMULATED:
        return ORIGIN_SHARED_USM;
    default:
        return ORIGIN_DEVICE_USM;
    }
}

static size_t real_size(const struct allocation *allocation) {
    return allocation->size > 0 ? allocation->size : 1;
}

static char *map_pages(size_t size, size_t alignment) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size = align_up(size, page);
    size_t slack = alignment > page ? alignment - page : 0;
    char *pages =
        mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        return NULL;
    }
    size_t before = -(uintptr_t)pages & (alignment - 1);
    if (before > 0) {
        munmap(pages, before);
    }
    if (slack > before) {
        munmap(pages + before + size, slack - before);
    }
    return pages + before;
}

static void *take_from_heap(size_t size, size_t alignment) {
    void *start = freed_take(size, alignment);
    while (!start && posix_memalign(&start, alignment, size) != 0) {
        if (!freed_release()) {
            return NULL;
        }
    }
    return start;
}

static yoke_status_t take_system_memory(struct allocation *allocation) {
    size_t size = real_size(allocation);
    bool is_large = size >= 2 * HUGE_PAGE;
    size_t alignment = is_large ? HUGE_PAGE : allocation->alignment;
    void *start = allocation->origin == ORIGIN_MAPPING ? map_pages(size, alignment)
                                                       : take_from_heap(size, alignment);
    if (!start) {
        return fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, "the host has no room for %zu bytes", size);
    }
    if (is_large) {
        madvise(start, size, MADV_HUGEPAGE);
    }
    allocation->start = start;
    return YOKE_OK;
}

static yoke_status_t take_usm(struct allocation *allocation) {
    const yoke_place_info_t *info = &allocation->place->info;
    const ur_usm_desc_t description = {.stype = UR_STRUCTURE_TYPE_USM_DESC,
                                       .align = (uint32_t)allocation->alignment};
    size_t size = real_size(allocation);
    void *start = NULL;
    ur_result_t result =
        allocation->origin == ORIGIN_HOST_USM
            ? urUSMHostAlloc(info->context, &description, NULL, size, &start)
        : allocation->origin == ORIGIN_DEVICE_USM
            ? urUSMDeviceAlloc(info->context, info->device, &description, NULL, size, &start)
            : urUSMSharedAlloc(info->context, info->device, &description, NULL, size, &start);
    allocation->start = start;
    return place_status(allocation->place, result, "allocating memory");
}

static yoke_status_t give_back(const struct allocation *allocation) {
    leaks_forget(allocation->leak);
    const yoke_place_t *place = allocation->place;
    if (allocation_is_usm(allocation)) {
        return place_status(place, urUSMFree(place->info.context, allocation->start),
                            "freeing memory");
    }
    if (allocation->origin == ORIGIN_MAPPING) {
        munmap(allocation->start, real_size(allocation));
    } else {
        freed_keep(allocation->start, real_size(allocation));
    }
    return YOKE_OK;
}

static yoke_status_t prepare(const struct allocation *allocation, bool zeroed) {
    yoke_place_t *place = allocation->place;
    if (allocation->size == 0) {
        return YOKE_OK;
    }
    if (allocation->origin == ORIGIN_HEAP) {
        if (zeroed) {
            memset(allocation->start, 0, allocation->size);
        }
        return YOKE_OK;
    }
    yoke_stream_t *stream = place == yoke_here() ? yoke_stream_here() : &place->stream;
    if (allocation->space == YOKE_DEVICE && allocation->origin != ORIGIN_DEVICE_USM) {
        TRY(place_status(place,
                         urEnqueueUSMAdvise(stream->queue, allocation->start, allocation->size,
                                            UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION, NULL),
                         "advising memory to stay on the device"));
    }
    if (!zeroed || allocation->origin == ORIGIN_MAPPING) {
        return YOKE_OK;
    }
    TRY(place_status(
        place,
        urEnqueueUSMFill(stream->queue, allocation->start, 1, "", allocation->size, 0, NULL, NULL),
        "zeroing memory"));
    bool others_can_look =
        allocation_is_reachable(allocation, yoke_host()) || place->other_streams > 0;
    return others_can_look ? stream_wait(stream) : YOKE_OK;
}

static yoke_status_t complete_request(struct allocation *wanted) {
    size_t alignment = wanted->alignment;
    if ((unsigned)wanted->space > YOKE_SHARED) {
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "%d is no memory space", wanted->space);
    }
    if (!is_power_of_two(alignment) || alignment > YOKE_MAX_ALIGNMENT) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                    "the alignment %zu is not a power of two from 1 to %zu", alignment,
                    YOKE_MAX_ALIGNMENT);
    }
    if (wanted->size > PTRDIFF_MAX) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "%zu bytes are more than an object can have",
                    wanted->size);
    }
    if (wanted->space == YOKE_HERE) {
        wanted->space = wanted->place == yoke_host() ? YOKE_HOST : YOKE_DEVICE;
    }
    wanted->place = wanted->space == YOKE_HOST ? yoke_host() : wanted->place;
    wanted->alignment = size_max(alignment, LEAST_ALIGNMENT);
    wanted->origin = origin_for(wanted->space, wanted->place);
    return YOKE_OK;
}

yoke_status_t allocate(struct allocation *wanted, bool zeroed) {
    TRY(complete_request(wanted));
    TRY(allocation_is_usm(wanted) ? take_usm(wanted) : take_system_memory(wanted));
    wanted->leak = leaks_note(wanted);
    yoke_status_t status = prepare(wanted, zeroed);
    if (status == YOKE_OK) {
        status = allocation_record(wanted);
    }
    if (status == YOKE_OK) {
        place_hold(wanted->place);
    } else {
        give_back(wanted);
    }
    return status;
}

yoke_status_t deallocate(void *start, bool is_block) {
    struct allocation ended;
    TRY(allocation_disown(start, is_block, &ended));
    if (!ended.start) {
        return YOKE_OK;
    }
    // The runtime keeps its own memory for as long as the context's work needs it.
    yoke_status_t waited =
        allocation_settle(&ended, allocation_is_usm(&ended) ? ended.place : NULL);
    yoke_status_t freed = give_back(&ended);
    place_drop(ended.place);
    return freed != YOKE_OK ? freed : waited;
}

static void *allocate_here(yoke_space_t space, size_t alignment, size_t size, bool zeroed) {
    struct allocation wanted = {
        .size = size, .alignment = alignment, .space = space, .place = yoke_here()};
    return allocate(&wanted, zeroed) == YOKE_OK ? wanted.start : NULL;
}

void *yoke_alloc(yoke_space_t space, size_t size) {
    return allocate_here(space, 1, size, false);
}

void *yoke_calloc(yoke_space_t space, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) {
        error_record(UR_RESULT_ERROR_INVALID_SIZE, 0, "%zu elements of %zu bytes overflow", count,
                     size);
        return NULL;
    }
    return allocate_here(space, 1, total, true);
}

void *yoke_aligned_alloc(yoke_space_t space, size_t alignment, size_t size) {
    return allocate_here(space, alignment, size, false);
}

void *yoke_realloc(void *pointer, size_t size) {
    struct allocation old;
    if (!pointer) {
        return yoke_alloc(YOKE_HERE, size);
    }
    if (allocation_at(pointer, false, &old) != YOKE_OK) {
        return NULL;
    }
    struct allocation wanted = old;
    wanted.size = size;
    if (allocate(&wanted, false) != YOKE_OK) {
        return NULL;
    }
    bool is_copied = yoke_copy(wanted.start, pointer, size_min(size, old.size)) == YOKE_OK;
    deallocate(is_copied ? pointer : wanted.start, false);
    return is_copied ? wanted.start : NULL;
}

yoke_status_t yoke_free(void *pointer) {
    return pointer ? deallocate(pointer, false) : YOKE_OK;
}
