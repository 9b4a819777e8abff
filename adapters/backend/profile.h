// The backend interface: a device's fixed answers to the queries that core only passes on.
#ifndef YOKE_BACKEND_PROFILE_H
#define YOKE_BACKEND_PROFILE_H

#include <stdbool.h>
#include <ur_api.h>

#define IEEE_ARITHMETIC                                                                            \
    (UR_DEVICE_FP_CAPABILITY_FLAG_DENORM | UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN |                  \
     UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST | UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO |  \
     UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF | UR_DEVICE_FP_CAPABILITY_FLAG_FMA)

// Preferred and native alike. With no width for chars, none is known.
struct vector_widths {
    uint32_t chars, shorts, ints, longs, halves, floats, doubles;
};

// A zero means "none" or "no". The strings are not null, unless the backend answers their queries.
struct device_profile {
    const char *vendor;
    uint32_t vendor_id;
    const char *version;
    const char *driver_version;
    const char *extensions; // In OpenCL's names, from which libsycl reads a device's abilities.
    bool has_compiler;
    bool has_linker;

    uint32_t compute_units;
    const uint32_t *sub_group_sizes;
    uint32_t sub_group_size_count;
    uint64_t timer_nanoseconds;
    struct vector_widths vector_widths;
    ur_device_fp_capability_flags_t half_arithmetic;
    ur_device_fp_capability_flags_t float_arithmetic;
    ur_device_fp_capability_flags_t double_arithmetic;

    uint64_t memory_size; // 0 is not known.
    uint64_t constant_buffer_size;
    uint32_t constant_arguments;
    size_t printf_buffer_size;
    bool corrects_errors;
    bool shares_host_memory;
    bool emulates_local_memory;

    // Atomics and fences have acquire and release, up to the device's scope, in any case.
    bool has_sequential_consistency;
    bool has_system_scope;
    bool has_64_bit_atomics;
    bool has_independent_sub_groups;
    bool has_async_barrier;
    bool has_bfloat16;
    bool has_native_assert;
};

#endif
