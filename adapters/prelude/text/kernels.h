// The portable language's kernel macros, for every target. The target's part defines
// YOKE_DEFINE_PLAIN, YOKE_DEFINE_WITH_BARRIERS, YOKE_BODY_KIND and the other YOKE_TARGET_ macros.

#define YOKE_KIND_PLAIN 1
#define YOKE_KIND_GROUP 2
#define YOKE_KIND_GRID 3

// The name is pasted before it can be expanded, since some drivers make macros of words such as
// `dot` and `step`. The list starts with a filler, so that it is never empty.
#define YOKE_KERNEL(name, ...)                                                                     \
    YOKE_CHECKED_PLAIN(name##__yoke_plain, (~, ##__VA_ARGS__ YOKE_LAST_PARAMETERS))
#define YOKE_GROUP_KERNEL(name, ...)                                                               \
    YOKE_DEFINE_WITH_BARRIERS(GROUP, name##__yoke_group, (~, ##__VA_ARGS__ YOKE_LAST_PARAMETERS))
#define YOKE_GRID_KERNEL(name, ...)                                                                \
    YOKE_DEFINE_WITH_BARRIERS(GRID, name##__yoke_grid, (~, ##__VA_ARGS__ YOKE_LAST_PARAMETERS))

// libyoke gives its kernels one more here, which is why YOKE_COUNT goes to 33.
#define YOKE_LAST_PARAMETERS

#define YOKE_CHECKED_PLAIN(symbol, list)                                                           \
    _Static_assert(0 YOKE_EACH(YOKE_TALLY, list) == 0,                                             \
                   "a local argument needs YOKE_GROUP_KERNEL or YOKE_GRID_KERNEL");                \
    YOKE_DEFINE_PLAIN(symbol, list)

// Turns a pair into a triple, which is how YOKE_EACH knows it.
#define YOKE_LOCAL_ARGUMENT(type) ~, type

#define YOKE_LOCAL_ARRAY(type, name, count)                                                        \
    _Static_assert(YOKE_BODY_KIND >= YOKE_KIND_GROUP,                                              \
                   "YOKE_LOCAL_ARRAY needs YOKE_GROUP_KERNEL or YOKE_GRID_KERNEL");                \
    YOKE_TARGET_LOCAL_ARRAY(type, name, count)

#define yoke_group_barrier()                                                                       \
    do {                                                                                           \
        _Static_assert(YOKE_BODY_KIND >= YOKE_KIND_GROUP,                                          \
                       "yoke_group_barrier needs YOKE_GROUP_KERNEL or YOKE_GRID_KERNEL");          \
        YOKE_TARGET_GROUP_BARRIER();                                                               \
    } while (0)

#define yoke_grid_barrier()                                                                        \
    do {                                                                                           \
        _Static_assert(YOKE_BODY_KIND == YOKE_KIND_GRID,                                           \
                       "yoke_grid_barrier needs YOKE_GRID_KERNEL");                                \
        YOKE_TARGET_GRID_BARRIER();                                                                \
    } while (0)

// What YOKE_EACH can make of a parameter on any target.
#define YOKE_TALLY_VALUE(type, name)
#define YOKE_TALLY_LOCAL(filler, type, name) +1
#define YOKE_DECLARE_VALUE(type, name) type name,
#define YOKE_DECLARE_LOCAL(filler, type, name) YOKE_LOCAL type *name,
#define YOKE_PASS_VALUE(type, name) name,
#define YOKE_PASS_LOCAL(filler, type, name) name,

// Applies action_VALUE or action_LOCAL to each parameter of the list.
#define YOKE_EACH(action, list) YOKE_EACH_OF(action, YOKE_UNPACK list)
#define YOKE_EACH_OF(action, ...)                                                                  \
    YOKE_PASTE(YOKE_EACH_, YOKE_COUNT(__VA_ARGS__))(action, __VA_ARGS__)
#define YOKE_APPLY(action, tuple) YOKE_APPLY_TO(action, YOKE_UNPACK tuple)
#define YOKE_APPLY_TO(action, ...) YOKE_APPLY_FORM(action, __VA_ARGS__)
#define YOKE_APPLY_FORM(action, ...)                                                               \
    YOKE_FOURTH(__VA_ARGS__, action##_LOCAL, action##_VALUE, ~)(__VA_ARGS__)
#define YOKE_FOURTH(first, second, third, fourth, ...) fourth
#define YOKE_UNPACK(...) __VA_ARGS__
#define YOKE_PASTE(left, right) YOKE_PASTE_NOW(left, right)
#define YOKE_PASTE_NOW(left, right) left##right

#define YOKE_COUNT(...)                                                                            \
    YOKE_COUNT_AT(__VA_ARGS__, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, \
                  16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define YOKE_COUNT_AT(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16,   \
                      _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31,   \
                      _32, _33, count, ...)                                                        \
    count

#define YOKE_EACH_0(f, filler)
#define YOKE_EACH_1(f, filler, p) YOKE_APPLY(f, p)
#define YOKE_EACH_2(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_1(f, ~, __VA_ARGS__)
#define YOKE_EACH_3(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_2(f, ~, __VA_ARGS__)
#define YOKE_EACH_4(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_3(f, ~, __VA_ARGS__)
#define YOKE_EACH_5(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_4(f, ~, __VA_ARGS__)
#define YOKE_EACH_6(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_5(f, ~, __VA_ARGS__)
#define YOKE_EACH_7(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_6(f, ~, __VA_ARGS__)
#define YOKE_EACH_8(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_7(f, ~, __VA_ARGS__)
#define YOKE_EACH_9(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_8(f, ~, __VA_ARGS__)
#define YOKE_EACH_10(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_9(f, ~, __VA_ARGS__)
#define YOKE_EACH_11(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_10(f, ~, __VA_ARGS__)
#define YOKE_EACH_12(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_11(f, ~, __VA_ARGS__)
#define YOKE_EACH_13(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_12(f, ~, __VA_ARGS__)
#define YOKE_EACH_14(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_13(f, ~, __VA_ARGS__)
#define YOKE_EACH_15(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_14(f, ~, __VA_ARGS__)
#define YOKE_EACH_16(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_15(f, ~, __VA_ARGS__)
#define YOKE_EACH_17(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_16(f, ~, __VA_ARGS__)
#define YOKE_EACH_18(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_17(f, ~, __VA_ARGS__)
#define YOKE_EACH_19(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_18(f, ~, __VA_ARGS__)
#define YOKE_EACH_20(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_19(f, ~, __VA_ARGS__)
#define YOKE_EACH_21(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_20(f, ~, __VA_ARGS__)
#define YOKE_EACH_22(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_21(f, ~, __VA_ARGS__)
#define YOKE_EACH_23(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_22(f, ~, __VA_ARGS__)
#define YOKE_EACH_24(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_23(f, ~, __VA_ARGS__)
#define YOKE_EACH_25(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_24(f, ~, __VA_ARGS__)
#define YOKE_EACH_26(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_25(f, ~, __VA_ARGS__)
#define YOKE_EACH_27(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_26(f, ~, __VA_ARGS__)
#define YOKE_EACH_28(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_27(f, ~, __VA_ARGS__)
#define YOKE_EACH_29(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_28(f, ~, __VA_ARGS__)
#define YOKE_EACH_30(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_29(f, ~, __VA_ARGS__)
#define YOKE_EACH_31(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_30(f, ~, __VA_ARGS__)
#define YOKE_EACH_32(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_31(f, ~, __VA_ARGS__)
#define YOKE_EACH_33(f, filler, p, ...) YOKE_APPLY(f, p) YOKE_EACH_32(f, ~, __VA_ARGS__)
