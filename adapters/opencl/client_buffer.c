#include "adapters/opencl/client_buffer.h"

#include "util/mutex.h"
#include "util/range_map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

struct client_buffer {
    struct range range;
    cl_mem buffer;
    struct ARRAY_OF(struct buffer_place) parts; // The sub-buffers that kernels have had.
};

static struct mutex lock;
static struct range_map buffers;
static atomic_size_t buffer_count; // Most programs have none, and so never take the lock.

static struct client_buffer *find(const void *address) {
    ASSERT_LOCKED(&lock);
    struct range *range = range_map_find(&buffers, address);
    return range ? CONTAINER_OF(range, struct client_buffer, range) : NULL;
}

ur_result_t opencl_client_buffer_add(struct backend_context *context, cl_mem buffer,
                                     struct memory_block *block) {
    void *start =
        mmap(NULL, block->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        return fail_out_of_memory();
    }
    struct client_buffer *added = malloc(sizeof(*added));
    bool is_added = false;
    if (added) {
        *added = (struct client_buffer){{(uintptr_t)start, block->size}, buffer, {0}};
        mutex_lock(&lock);
        is_added = range_map_insert(&buffers, &added->range);
        mutex_unlock(&lock);
    }
    if (!is_added) {
        free(added);
        munmap(start, block->size);
        return fail_out_of_memory();
    }
    buffer_count++;
    context->generation++;
    *block = (struct memory_block){UR_USM_TYPE_UNKNOWN, NULL, block->size, start};
    return UR_RESULT_SUCCESS;
}

void opencl_client_buffer_remove(struct backend_context *context,
                                 const struct memory_block *block) {
    mutex_lock(&lock);
    struct client_buffer *removed = find(block->pointer);
    range_map_remove(&buffers, &removed->range);
    mutex_unlock(&lock);
    buffer_count--;
    context->generation++;
    ARRAY_FOR_EACH(part, &removed->parts) {
        clReleaseMemObject(part->buffer);
    }
    ARRAY_DEINIT(&removed->parts);
    free(removed);
    munmap(block->pointer, block->size);
}

struct buffer_place opencl_client_buffer_find(const void *address) {
    struct buffer_place place = {0};
    if (buffer_count > 0) {
        mutex_lock(&lock);
        const struct client_buffer *found = find(address);
        if (found) {
            place = (struct buffer_place){found->buffer, (uintptr_t)address - found->range.start};
        }
        mutex_unlock(&lock);
    }
    return place;
}

// The client's may be a sub-buffer itself, and OpenCL cuts only whole buffers.
ur_result_t opencl_client_buffer_cut(struct buffer_place place, size_t size, cl_mem *part) {
    cl_mem whole = NULL;
    cl_buffer_region region = {.size = size};
    TRY(CL(clGetMemObjectInfo, place.buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(whole), &whole,
           NULL));
    TRY(CL(clGetMemObjectInfo, place.buffer, CL_MEM_OFFSET, sizeof(region.origin), &region.origin,
           NULL));
    region.origin += place.offset;
    cl_int status = CL_SUCCESS;
    *part = clCreateSubBuffer(whole ? whole : place.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                              &region, &status);
    ur_result_t result = opencl_check(status, "clCreateSubBuffer");
    return status == CL_SUCCESS
               ? result
               : opencl_explain(result, "an imported cl_mem has no sub-buffer at offset %zu",
                                place.offset);
}

// An address does not tell a sub-buffer's size, so this one runs to the end.
static ur_result_t find_part(struct client_buffer *whole, size_t offset, cl_mem *argument) {
    ASSERT_LOCKED(&lock);
    *argument = offset == 0 ? whole->buffer : NULL;
    ARRAY_FOR_EACH(part, &whole->parts) {
        *argument = part->offset == offset ? part->buffer : *argument;
    }
    if (*argument) {
        return UR_RESULT_SUCCESS;
    }
    TRY(opencl_client_buffer_cut((struct buffer_place){whole->buffer, offset},
                                 whole->range.size - offset, argument));
    if (!ARRAY_PUSH(&whole->parts, (struct buffer_place){*argument, offset})) {
        clReleaseMemObject(*argument);
        return fail_out_of_memory();
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_client_buffer_argument(const void *address, cl_mem *argument) {
    SCOPED_LOCK(&lock);
    struct client_buffer *whole = find(address);
    return find_part(whole, (uintptr_t)address - whole->range.start, argument);
}

// Every object of an installable driver starts with a pointer to the driver's table of calls.
static ur_result_t learn_buffer_table(struct backend_context *context) {
    cl_int status = CL_SUCCESS;
    cl_mem sample = clCreateBuffer(context->handle, CL_MEM_READ_WRITE, 1, NULL, &status);
    TRY(opencl_check(status, "clCreateBuffer"));
    context->buffer_table = *(void **)sample;
    clReleaseMemObject(sample);
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_is_buffer_object(struct backend_context *context, const void *value,
                                    bool *is_object) {
    if (!context->buffer_table) {
        TRY(learn_buffer_table(context));
    }
    // Unlike a load, this fails where there is no memory.
    void *table = NULL;
    struct iovec to = {(void *)&table, sizeof(table)};
    struct iovec from = {(void *)value, sizeof(table)};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno != EFAULT) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS,
                    "cannot tell whether the value %p is a cl_mem: process_vm_readv: %s", value,
                    strerror(errno));
    }
    *is_object = table == context->buffer_table;
    return UR_RESULT_SUCCESS;
}
