#include "adapters/opencl/slab.h"

#include "adapters/opencl/extents.h"
#include "adapters/opencl/queue.h"
#include "util/mutex.h"
#include "util/numbers.h"
#include "util/range_map.h"

#include <stdlib.h>

// A new slab is as large as those of its kind together, within these bounds, so that their number
// grows with the logarithm of the memory in use.
#define SMALLEST_SLAB ((size_t)8 << 20)
#define LARGEST_SLAB ((size_t)256 << 20)
#define GRANULE sizeof(cl_long16)

struct slab {
    struct list link;
    struct range range; // In the map, while the slab is in its context's list.
    // Of coarse-grain SVM. Null for fine-grain, which all share.
    const struct backend_device *owner;
    char *start;
    size_t size;
    struct extents extents;

    // Once it is retired, what has to end before the driver may have it back.
    struct ARRAY_OF(cl_event) fences;
    bool is_fenced;
};

struct pointers ARRAY_OF(void *);

#define SLAB_OF(member) CONTAINER_OF(member, struct slab, link)

static struct mutex map_lock;
static struct range_map all_slabs;

// Where a device has memory of its own, fine-grain SVM may be the host's, and slow.
static const struct backend_device *owner_of(const struct backend_context *context,
                                             const struct memory_block *block) {
    if (block->type != UR_USM_TYPE_DEVICE) {
        return NULL;
    }
    bool is_fine = block->device->shares_host_memory;
    for (uint32_t i = 0; i < context->member_count; i++) {
        is_fine &= (context->members[i].device->svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
    }
    return is_fine ? NULL : block->device;
}

static struct slab *find_slab(const void *pointer) {
    SCOPED_LOCK(&map_lock);
    struct range *range = range_map_find(&all_slabs, pointer);
    return range ? CONTAINER_OF(range, struct slab, range) : NULL;
}

static bool map_slab(struct slab *slab) {
    slab->range = (struct range){(uintptr_t)slab->start, slab->size};
    SCOPED_LOCK(&map_lock);
    return range_map_insert(&all_slabs, &slab->range);
}

static void unmap_slab(struct slab *slab) {
    SCOPED_LOCK(&map_lock);
    range_map_remove(&all_slabs, &slab->range);
}

static cl_svm_mem_flags flags_for(const struct backend_context *context,
                                  const struct backend_device *owner) {
    if (owner) {
        return CL_MEM_READ_WRITE;
    }
    cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
    for (uint32_t i = 0; i < context->member_count; i++) {
        flags |= context->members[i].device->svm & CL_DEVICE_SVM_ATOMICS ? CL_MEM_SVM_ATOMICS : 0;
    }
    return flags;
}

// clSVMAlloc takes no more than every device of the context does.
static size_t largest_allocation(const struct backend_context *context) {
    size_t largest = SIZE_MAX;
    for (uint32_t i = 0; i < context->member_count; i++) {
        largest = size_min(largest, context->members[i].device->facts.max_allocation_size);
    }
    return largest;
}

static ur_result_t fail_for_size(const struct backend_context *context,
                                 const struct memory_block *block) {
    size_t largest = largest_allocation(context);
    return block->size > largest
               ? fail(UR_RESULT_ERROR_INVALID_USM_SIZE,
                      "%zu bytes are needed; SVM has the limit of the context's smallest device, "
                      "%zu",
                      block->size, largest)
               : fail(opencl_shortage(block), "clSVMAlloc has no room for %zu bytes", block->size);
}

static void destroy_slab(struct backend_context *context, struct slab *slab) {
    ARRAY_FOR_EACH(fence, &slab->fences) {
        clReleaseEvent(*fence);
    }
    if (slab->start) {
        pthread_rwlock_wrlock(&context->svm_lock);
        clSVMFree(context->handle, slab->start);
        pthread_rwlock_unlock(&context->svm_lock);
    }
    opencl_extents_deinit(&slab->extents);
    ARRAY_DEINIT(&slab->fences);
    free(slab);
}

// A launch holds its queue's lock from reading the list of slabs until it
// is enqueued, so every kernel that was told of this slab is ahead of these fences.
static bool fence_queues(struct backend_context *context, struct slab *slab) {
    ASSERT_LOCKED(&context->queue_lock);
    LIST_FOR_EACH(link, &context->queues) {
        cl_event fence = NULL;
        if (!ARRAY_RESERVE(&slab->fences, 1) ||
            opencl_queue_fence(CONTAINER_OF(link, struct backend_queue, link), &fence) !=
                UR_RESULT_SUCCESS) {
            return false;
        }
        if (fence) {
            ARRAY_PUSH(&slab->fences, fence);
        }
    }
    return true;
}

static bool fences_have_passed(struct slab *slab, bool wait) {
    for (; slab->fences.count > 0; slab->fences.count--) {
        cl_event fence = slab->fences.items[slab->fences.count - 1];
        if (wait) {
            clWaitForEvents(1, &fence);
        }
        cl_int state = CL_COMPLETE;
        clGetEventInfo(fence, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state, NULL);
        if (state > CL_COMPLETE) {
            return false;
        }
        clReleaseEvent(fence);
    }
    return true;
}

// Returns whether the driver got any slab back. Waits with no lock held.
static bool collect(struct backend_context *context, bool wait) {
    if (!context->has_retired_slabs) {
        return false;
    }
    struct list fenced = LIST_INITIALIZER(fenced);
    mutex_lock(&context->queue_lock);
    LIST_FOR_EACH(link, &context->retired_slabs) {
        struct slab *slab = SLAB_OF(link);
        slab->is_fenced = slab->is_fenced || fence_queues(context, slab);
        if (slab->is_fenced && (wait || fences_have_passed(slab, false))) {
            list_remove(link);
            list_append(&fenced, link);
        }
    }
    context->has_retired_slabs = !list_is_empty(&context->retired_slabs);
    mutex_unlock(&context->queue_lock);

    bool any = !list_is_empty(&fenced);
    LIST_FOR_EACH(link, &fenced) {
        fences_have_passed(SLAB_OF(link), true);
        destroy_slab(context, SLAB_OF(link));
    }
    return any;
}

void opencl_slabs_collect(struct backend_context *context) {
    collect(context, false);
}

// Adds the sizes of the slabs that it passes over to `total`.
static bool carve(struct backend_context *context, struct memory_block *block, size_t *total) {
    ASSERT_LOCKED(&context->slab_lock);
    LIST_FOR_EACH(link, &context->slabs) {
        struct slab *slab = SLAB_OF(link);
        size_t offset = 0;
        if (slab->owner) {
            continue;
        }
        if (opencl_extents_take(&slab->extents, align_up(block->size, GRANULE), &offset)) {
            block->pointer = slab->start + offset;
            return true;
        }
        *total += slab->size;
    }
    return false;
}

// Makes a slab with room for `room` bytes, whose first block is `block`.
static ur_result_t add_slab(struct backend_context *context, struct memory_block *block,
                            size_t room) {
    struct slab *slab = calloc(1, sizeof(*slab));
    if (!slab) {
        return fail_out_of_memory();
    }
    size_t offset = 0;
    if (!opencl_extents_init(&slab->extents, room) ||
        !opencl_extents_take(&slab->extents, align_up(block->size, GRANULE), &offset)) {
        destroy_slab(context, slab);
        return fail_out_of_memory();
    }
    slab->owner = owner_of(context, block);
    // A spare granule keeps a pointer to the end of the last block inside the allocation.
    slab->size = size_min(room + GRANULE, largest_allocation(context));
    slab->size = size_max(slab->size, block->size);
    pthread_rwlock_wrlock(&context->svm_lock);
    slab->start = clSVMAlloc(context->handle, flags_for(context, slab->owner), slab->size, 0);
    pthread_rwlock_unlock(&context->svm_lock);
    if (!slab->start) {
        destroy_slab(context, slab);
        return fail_for_size(context, block);
    }
    if (!map_slab(slab)) {
        destroy_slab(context, slab);
        return fail_out_of_memory();
    }
    block->pointer = slab->start;
    SCOPED_LOCK(&context->slab_lock);
    list_append(&context->slabs, &slab->link);
    context->generation++;
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_slab_allocate(struct backend_context *context, struct memory_block *block) {
    size_t total = 0;
    bool may_share = !owner_of(context, block);
    mutex_lock(&context->slab_lock);
    bool carved = may_share && carve(context, block, &total);
    mutex_unlock(&context->slab_lock);
    if (carved) {
        return UR_RESULT_SUCCESS;
    }
    collect(context, false);

    size_t needed = align_up(block->size, GRANULE);
    size_t room = size_min(size_max(total, SMALLEST_SLAB), LARGEST_SLAB);
    room = size_min(room, largest_allocation(context) / 2) & ~(GRANULE - 1);
    // A large block gets a slab to itself, so that no small one keeps it from going back.
    if (may_share && needed <= room / 2 && add_slab(context, block, room) == UR_RESULT_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = add_slab(context, block, needed);
    if (result != UR_RESULT_SUCCESS && collect(context, true)) {
        result = add_slab(context, block, needed);
    }
    return result;
}

void opencl_slab_free(struct backend_context *context, const struct memory_block *block) {
    struct slab *slab = find_slab(block->pointer);
    mutex_lock(&context->slab_lock);
    opencl_extents_give_back(&slab->extents, (size_t)((char *)block->pointer - slab->start),
                             align_up(block->size, GRANULE));
    bool is_empty = slab->extents.taken == 0;
    if (is_empty) {
        list_remove(&slab->link);
        context->generation++;
    }
    mutex_unlock(&context->slab_lock);

    if (is_empty) {
        unmap_slab(slab);
        mutex_lock(&context->queue_lock);
        list_append(&context->retired_slabs, &slab->link);
        context->has_retired_slabs = true;
        mutex_unlock(&context->queue_lock);
    }
    collect(context, false);
}

bool opencl_slabs_hold(const void *pointer) {
    return find_slab(pointer) != NULL;
}

static ur_result_t list_reachable(struct backend_context *context, struct context_member *member,
                                  struct pointers *pointers) {
    ASSERT_LOCKED(&context->slab_lock);
    if (!member->filler) {
        member->filler = clSVMAlloc(context->handle, CL_MEM_READ_WRITE, GRANULE, 0);
    }
    if (!member->filler) {
        return fail(UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "clSVMAlloc has no room for %zu bytes",
                    GRANULE);
    }
    ARRAY_PUSH(pointers, member->filler);
    LIST_FOR_EACH(link, &context->slabs) {
        struct slab *slab = SLAB_OF(link);
        if (slab->owner ? slab->owner == member->device : member->device->facts.host_usm != 0) {
            ARRAY_PUSH(pointers, slab->start);
        }
    }
    return pointers->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t opencl_slabs_announce(struct backend_context *context, struct context_member *member,
                                  cl_kernel kernel) {
    struct pointers pointers = {0};
    mutex_lock(&context->slab_lock);
    ur_result_t result = list_reachable(context, member, &pointers);
    mutex_unlock(&context->slab_lock);
    if (result == UR_RESULT_SUCCESS) {
        result = CL(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                    pointers.count * sizeof(void *), (const void *)pointers.items);
    }
    ARRAY_DEINIT(&pointers);
    return result;
}

void opencl_slabs_destroy(struct backend_context *context) {
    collect(context, true);
    LIST_FOR_EACH(link, &context->slabs) {
        unmap_slab(SLAB_OF(link));
        destroy_slab(context, SLAB_OF(link));
    }
    for (uint32_t i = 0; i < context->member_count; i++) {
        if (context->members[i].filler) {
            clSVMFree(context->handle, context->members[i].filler);
        }
    }
}
