// The portable language in OpenCL C 1.2.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define YOKE_FUNCTION static inline
#define YOKE_OVERLOAD YOKE_FUNCTION __attribute__((overloadable))
#define YOKE_CONSTANT __constant
#define YOKE_GLOBAL __global
#define YOKE_LOCAL __local
#define YOKE_LITERAL __constant const char *
#define YOKE_IN_EACH_SPACE(define, type)                                                           \
    define(__private, type) define(__global, type) define(__local, type)

// OpenCL C has no way to stop a kernel.
#ifdef NDEBUG
#define assert(test) ((void)0)
#else
#define assert(test)                                                                               \
    ((test) ? (void)0 : (void)printf("%s:%d: assert(%s) failed\n", __FILE__, __LINE__, #test))
#endif

// PoCL 7.1 cannot link a kernel that asks for its group's id in a dimension that is not constant.
YOKE_FUNCTION size_t yoke_pick_dimension(uint d, size_t x, size_t y, size_t z) {
    return d == 0 ? x : d == 1 ? y : z;
}

#define yoke_local_id(d) get_local_id(d)
#define yoke_local_size(d) get_local_size(d)
#define yoke_group_id(d) yoke_pick_dimension(d, get_group_id(0), get_group_id(1), get_group_id(2))
#define yoke_group_count(d) get_num_groups(d)
#define yoke_global_offset(d) ((size_t)yoke_launch.frame.offset[d])
#define yoke_global_id(d) (get_global_id(d) + yoke_global_offset(d))
#define yoke_global_size(d) ((d) == 0 ? (size_t)yoke_launch.frame.width : get_global_size(d))

// Only a kernel itself may declare local memory, so a body with barriers is the kernel, and has no
// parameter to spare. The type of its frame says what kind it is.
struct yoke_frame_PLAIN {
    struct yoke_frame frame;
};
struct yoke_frame_GROUP {
    struct yoke_frame frame;
};
struct yoke_frame_GRID {
    struct yoke_frame frame;
};
#define YOKE_BODY_IS(kind)                                                                         \
    (__builtin_types_compatible_p(__typeof__(yoke_launch), struct yoke_frame_##kind) *             \
     YOKE_KIND_##kind)
#define YOKE_BODY_KIND (YOKE_BODY_IS(PLAIN) + YOKE_BODY_IS(GROUP) + YOKE_BODY_IS(GRID))

#define YOKE_TARGET_LOCAL_ARRAY(type, name, count) __local type name[count]
#define YOKE_TARGET_GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// A compiler prints the length of an array type as a number. See YOKE_SIZES_PREFIX.
#define YOKE_MEASURE_VALUE(type, name) sizeof(char[sizeof(name)]) +
#define YOKE_MEASURE_LOCAL(filler, type, name) sizeof(char[4]) +
#define YOKE_ENTRY(kind, symbol, list)                                                             \
    struct yoke_frame_##kind yoke_sizes_of_##symbol(size_t);                                       \
    __kernel void symbol(YOKE_EACH(YOKE_DECLARE, list) __typeof__(yoke_sizes_of_##symbol(          \
        YOKE_EACH(YOKE_MEASURE, list) 0)) yoke_launch)

#define YOKE_SIGNATURE(kind, name, list)                                                           \
    void name(YOKE_EACH(YOKE_DECLARE, list) struct yoke_frame_##kind yoke_launch)
#define YOKE_DEFINE_WITH_BARRIERS(kind, symbol, list) YOKE_ENTRY(kind, symbol, list)
#define YOKE_DEFINE_PLAIN(symbol, list)                                                            \
    static inline __attribute__((always_inline)) YOKE_SIGNATURE(PLAIN, symbol##_body, list);       \
    YOKE_ENTRY(PLAIN, symbol, list) {                                                              \
        if (get_global_id(0) < yoke_launch.frame.width) {                                          \
            symbol##_body(YOKE_EACH(YOKE_PASS, list) yoke_launch);                                 \
        }                                                                                          \
    }                                                                                              \
    static inline YOKE_SIGNATURE(PLAIN, symbol##_body, list)

#define YOKE_BUILTIN_32(operation) atomic_##operation
#define YOKE_BUILTIN_64(operation) atom_##operation
#define YOKE_ATOMIC_ADD(native, width, target, value) YOKE_BUILTIN_##width(add)(target, value)
#define YOKE_ATOMIC_MIN(native, width, target, value) YOKE_BUILTIN_##width(min)(target, value)
#define YOKE_ATOMIC_MAX(native, width, target, value) YOKE_BUILTIN_##width(max)(target, value)
#define YOKE_ATOMIC_EXCHANGE(native, width, target, value) YOKE_BUILTIN_##width(xchg)(target, value)
#define YOKE_ATOMIC_COMPARE_EXCHANGE(native, width, target, expected, desired)                     \
    YOKE_BUILTIN_##width(cmpxchg)(target, expected, desired)
// OpenCL C 1.2 has no atomic load or store, and a volatile one may stop at a cache.
#define YOKE_ATOMIC_LOAD(native, width, target) YOKE_ATOMIC_ADD(native, width, target, (native)0)
#define YOKE_ATOMIC_STORE YOKE_ATOMIC_EXCHANGE
