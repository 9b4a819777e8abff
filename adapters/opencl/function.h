// A kernel, and what the driver has been told about it.
#ifndef YOKE_OPENCL_FUNCTION_H
#define YOKE_OPENCL_FUNCTION_H

#include "adapters/opencl/module.h"
#include "util/mutex.h"

struct parameter {
    bool is_pointer;  // To global or constant memory.
    bool had_pointer; // It has been given one that was not null.
    // What the driver holds; ARGUMENT_UNSET when that is nothing, or too long to be kept here.
    struct argument known;
    unsigned char value[64];
};

struct backend_function {
    struct backend_context *context;
    struct context_member *member;
    cl_kernel kernel;
    cl_kernel replaced; // The first that opencl_function_renew replaced: a client may have it.

    // Arguments are state of the kernel. This is held from setting them until the launch has taken
    // its copy, inside the queue's lock, and guards what follows.
    struct mutex lock;
    uint64_t generation; // Of the context's memory, when the kernel was last told of it.
    bool is_exposed;     // A client has the kernel, and may set its arguments.
    uint32_t parameter_count;
    struct parameter parameters[];
};

// Lets the kernel follow pointers into any USM.
ur_result_t opencl_allow_indirect_access(const struct backend_function *function);

// With the lock held: replaces the driver's kernel with one that has been told nothing.
ur_result_t opencl_function_renew(struct backend_function *function);

#endif
