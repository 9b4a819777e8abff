#include "test/drivers/cuda/arena.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// All that a real driver's small allocations can be relied on to have.
#define ALIGNMENT 512
#define SCRIBBLED_BYTES 4096

struct arena {
    int file;
    char *front;
    char *back;
    size_t size;
    struct list extents; // By address.
    struct list *rover;  // The search for a gap starts behind this one.
    unsigned kernels;
    bool exposed;
};

static struct arena arenas[SIMULATOR_MAX_DEVICES];

static CUresult map_arena(struct arena *arena) {
    // Room to spare stands in for the page tables with which a real device avoids fragmentation.
    size_t size = 4 * device_memory_size();
    int file = memfd_create("simulated device memory", MFD_CLOEXEC);
    REQUIRE(file >= 0, CUDA_ERROR_OPERATING_SYSTEM);
    char *front = mmap(NULL, size, PROT_NONE, MAP_SHARED, file, 0);
    char *back = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    bool mapped = ftruncate(file, (off_t)size) == 0 && front != MAP_FAILED && back != MAP_FAILED;
    if (!mapped) {
        close(file);
        munmap(front, size);
        munmap(back, size);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    madvise(back, size, MADV_DONTDUMP);
    madvise(front, size, MADV_DONTDUMP);
    arena->file = file;
    arena->front = front;
    arena->back = back;
    arena->size = size;
    list_init(&arena->extents);
    arena->rover = &arena->extents;
    return CUDA_SUCCESS;
}

// The free addresses between `link` and the extent after it.
static struct range gap_behind(const struct arena *arena, struct list *link) {
    uintptr_t start = (uintptr_t)arena->front;
    uintptr_t end = start + arena->size;
    if (link != &arena->extents) {
        const struct extent *before = CONTAINER_OF(link, struct extent, link);
        start = before->start + before->size;
    }
    if (link->next != &arena->extents) {
        end = CONTAINER_OF(link->next, struct extent, link)->start;
    }
    return (struct range){start, end - start};
}

// A page is shared only among blocks that fit it whole.
static size_t bytes_taken(size_t size) {
    size = align_up(size, ALIGNMENT);
    return size <= PAGE_BYTES ? PAGE_BYTES / (PAGE_BYTES / size) : align_up(size, PAGE_BYTES);
}

// A block of whole pages starts on one. The size is 0 when none starts in the gap.
static struct range room_behind(const struct arena *arena, struct list *link, size_t size) {
    struct range gap = gap_behind(arena, link);
    size_t offset = gap.start - (uintptr_t)arena->front;
    size_t lead =
        size_min(size % PAGE_BYTES == 0 ? align_up(offset, PAGE_BYTES) - offset : 0, gap.size);
    return (struct range){gap.start + lead, gap.size - lead};
}

CUresult arena_allocate(CUcontext context, size_t size, struct extent *extent) {
    struct arena *arena = &arenas[context->device];
    REQUIRE(size <= device_memory_size() &&
                bytes_taken(size) <= device_memory_size() - context->used_bytes,
            CUDA_ERROR_OUT_OF_MEMORY);
    if (arena->front == NULL) {
        TRY(map_arena(arena));
    }
    size = align_up(size, ALIGNMENT);
    struct list *link = arena->rover;
    while (room_behind(arena, link, size).size < size) {
        link = link->next;
        REQUIRE(link != arena->rover, CUDA_ERROR_OUT_OF_MEMORY);
    }
    *extent = (struct extent){.start = room_behind(arena, link, size).start, .size = size};
    list_append(link->next, &extent->link);
    arena->rover = &extent->link;
    context->used_bytes += bytes_taken(size);
    memset(arena_backdoor(extent->start), 0xCD, size_min(size, SCRIBBLED_BYTES));
    return CUDA_SUCCESS;
}

void arena_free(CUcontext context, struct extent *extent) {
    struct arena *arena = &arenas[context->device];
    struct list *before = extent->link.previous;
    if (arena->rover == &extent->link) {
        arena->rover = before;
    }
    list_remove(&extent->link);
    context->used_bytes -= bytes_taken(extent->size);

    // Gives back the pages that the extent touched and no other one does.
    size_t page = (size_t)getpagesize();
    struct range gap = gap_behind(arena, before);
    uintptr_t start = size_max(align_up(gap.start, page), extent->start / page * page);
    uintptr_t end = size_min((gap.start + gap.size) / page * page,
                             align_up(extent->start + extent->size, page));
    if (start < end) {
        madvise(arena_backdoor(start), end - start, MADV_REMOVE);
    }
}

char *arena_backdoor(uintptr_t address) {
    for (int device = 0; is_device(device); device++) {
        size_t offset = address - (uintptr_t)arenas[device].front;
        if (offset < arenas[device].size) {
            return arenas[device].back + offset;
        }
    }
    return NULL;
}

int arena_locate(CUcontext context, const struct extent *extent, size_t *offset) {
    const struct arena *arena = &arenas[context->device];
    *offset = extent->start - (uintptr_t)arena->front;
    return arena->file;
}

CUresult arena_expose(unsigned devices) {
    CUresult result = CUDA_SUCCESS;
    for (int device = 0; is_device(device); device++) {
        struct arena *arena = &arenas[device];
        if ((devices >> device & 1) == 0) {
            continue;
        }
        arena->kernels++;
        if (!arena->exposed) {
            // Mapped now, since a running kernel may be told of memory that is allocated later.
            arena->exposed = (arena->front != NULL || map_arena(arena) == CUDA_SUCCESS) &&
                             mprotect(arena->front, arena->size, PROT_READ | PROT_WRITE) == 0;
            result = arena->exposed ? result : CUDA_ERROR_LAUNCH_FAILED;
        }
    }
    return result;
}

void arena_end_exposure(unsigned devices) {
    for (int device = 0; is_device(device); device++) {
        arenas[device].kernels -= devices >> device & 1;
    }
}

void arena_hide_idle(void) {
    for (int device = 0; is_device(device); device++) {
        struct arena *arena = &arenas[device];
        if (arena->exposed && arena->kernels == 0) {
            arena->exposed = mprotect(arena->front, arena->size, PROT_NONE) != 0;
        }
    }
}
