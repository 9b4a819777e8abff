#include "adapters/opencl/context.h"

#include "adapters/opencl/queue_handle.h"
#include "adapters/opencl/slab.h"
#include "util/log.h"
#include "util/numbers.h"

#include <stdlib.h>

ur_result_t backend_context_create(struct backend_device *const *devices, uint32_t count,
                                   struct backend_context **context) {
    struct backend_context *made = calloc(1, sizeof(*made) + count * sizeof(made->members[0]));
    if (!made) {
        return fail_out_of_memory();
    }
    made->platform = devices[0]->platform;
    atomic_init(&made->generation, 1);
    made->svm_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    made->needs_svm_lock = opencl_device_is_svm_gpu(devices[0]);
    list_init(&made->slabs);
    list_init(&made->queues);
    list_init(&made->retired_slabs);
    made->member_count = count;
    for (uint32_t i = 0; i < count; i++) {
        made->members[i].device = devices[i];
    }
    *context = made;
    return UR_RESULT_SUCCESS;
}

void backend_context_destroy(struct backend_context *context) {
    opencl_slabs_destroy(context);
    for (uint32_t i = 0; i < context->member_count; i++) {
        struct context_member *member = &context->members[i];
        for (int k = 0; k < RECTANGLE_KERNEL_COUNT; k++) {
            if (member->rectangle_kernels[k]) {
                clReleaseKernel(member->rectangle_kernels[k]);
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(context->samplers); i++) {
        if (context->samplers[i]) {
            clReleaseSampler(context->samplers[i]);
        }
    }
    opencl_queue_handles_release(context);
    if (context->handle) {
        clReleaseContext(context->handle);
    }
    pthread_rwlock_destroy(&context->svm_lock);
    free(context);
}

// Some drivers say what is behind an error code only here.
static void CL_CALLBACK log_notice(const char *notice, const void *detail, size_t size,
                                   void *data) {
    (void)detail;
    (void)size;
    (void)data;
    log_info("the driver says: %s", notice);
}

static ur_result_t create_handle(struct backend_context *context) {
    cl_device_id *ids = calloc(context->member_count, sizeof(*ids));
    if (!ids) {
        return fail_out_of_memory();
    }
    for (uint32_t i = 0; i < context->member_count; i++) {
        ids[i] = context->members[i].device->id;
    }
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)context->platform->id, 0};
    cl_int status = CL_SUCCESS;
    cl_context handle =
        clCreateContext(properties, context->member_count, ids, log_notice, NULL, &status);
    free(ids);
    TRY(opencl_check(status, "clCreateContext"));
    context->handle = handle;
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_context_open(struct backend_context *context) {
    if (context->handle) {
        return UR_RESULT_SUCCESS;
    }
    SCOPED_LOCK(&context->open_lock);
    return context->handle ? UR_RESULT_SUCCESS : create_handle(context);
}

struct context_member *opencl_context_member(struct backend_context *context,
                                             const struct backend_device *device) {
    struct context_member *member = context->members;
    while (member->device != device) {
        member++;
    }
    return member;
}
