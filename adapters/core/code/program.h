// Programs. Thread-safe: a program's lock guards its builds and constants.
#ifndef YOKE_CORE_CODE_PROGRAM_H
#define YOKE_CORE_CODE_PROGRAM_H

#include "adapters/core/code/device_code.h"
#include "adapters/core/code/metadata.h"
#include "util/mutex.h"

// A program on one of its devices.
struct build {
    uint32_t member;
    struct blob *binary; // What the client gave, unless that was source or other programs.
    struct code *code;   // From the last compile, build or link that succeeded.
    ur_program_build_status_t status;
    ur_program_binary_type_t type;
    struct text options;
    struct text log;
};

struct ur_program_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    struct blob *intermediate; // The source or SPIR-V as the client gave it, or null.
    struct text source;        // Empty unless it is portable source.
    struct metadata metadata;
    struct build *builds;
    uint32_t build_count;
    struct text refusal;                   // Why every build of a SYCL image fails.
    struct sycl_constants *sycl_constants; // Null unless a SYCL image has brought some.

    struct mutex lock;
    struct constants constants;
};

// A program with nothing in it, for `devices`, or for all of the context's when that is null.
ur_result_t program_create(ur_context_handle_t context, const ur_device_handle_t *devices,
                           uint32_t device_count, ur_program_handle_t *program);
void program_drop(ur_program_handle_t program);

// Appends the handles of the program's devices.
void program_list_devices(ur_program_handle_t program, struct device_handles *devices);

// Null when the program is not for that member of its context.
struct build *program_find_build(ur_program_handle_t program, uint32_t member);
// The same for a client's device, failing with INVALID_DEVICE.
ur_result_t program_build_for_device(ur_program_handle_t program, ur_device_handle_t device,
                                     struct build **build);

// As a member: whichever the program is built for and costs least to load on.
#define ANY_MEMBER UINT32_MAX

// The loaded executable for a member, or for a device that it is a part of, with a hold for the
// caller.
ur_result_t program_executable(ur_program_handle_t program, uint32_t member, struct code **code,
                               struct backend_module **module);

#endif
