// Loops and launches in the calling thread's place. Their code is portable kernel C, kept as text,
// and compiled at its first use in each place. The program's own macros do not reach into it.
#ifndef YOKE_LOOPS_H
#define YOKE_LOOPS_H

#include <yoke/arguments.h>
#include <yoke/common_math.h>

#ifdef __cplusplus
extern "C" {
#endif

// yoke_for_each((i, n), (a, x, y), y[i] += a * x[i];)
//
// Runs the body once for each int64_t index of a range, which is (name, end) or (name, first, end).
// The first range is the fastest. The list holds what the body uses; see <yoke/arguments.h>.
// `continue` and `return` end a turn, and a `break` that would leave the body is an error.
// A loop returns its status once it is submitted, or with a reduction into a variable, once it has
// ended.
#define yoke_for_each(x, list, ...) YOKE_LOOP_(#__VA_ARGS__, list, 1, YOKE_RANGE_ x)
#define yoke_for_each_2d(x, y, list, ...)                                                          \
    YOKE_LOOP_(#__VA_ARGS__, list, 2, YOKE_RANGE_ x, YOKE_RANGE_ y)
#define yoke_for_each_3d(x, y, z, list, ...)                                                       \
    YOKE_LOOP_(#__VA_ARGS__, list, 3, YOKE_RANGE_ x, YOKE_RANGE_ y, YOKE_RANGE_ z)

// Defines a yoke_source_t with kernels, helpers and types for devices.
#define YOKE_SOURCE(name, ...) static const yoke_source_t name = {#__VA_ARGS__, __FILE__, __LINE__}
// YOKE_COMMON(name, code) is the same, for types and helpers that the program itself uses too.
#define YOKE_COMMON(...) YOKE_COMMON_(YOKE_FIRST_(__VA_ARGS__, ~), , yoke_##__VA_ARGS__)
#define YOKE_GLOBAL
#define YOKE_FUNCTION static inline __attribute__((unused))
#define YOKE_CONSTANT static const __attribute__((unused))

// yoke_launch(source, saxpy, (n), (0), (a, x, y))
//
// Submits a kernel of the source over a global size, in groups of the given size; (0) lets the
// runtime choose. A number is converted to its parameter's type, as in a call.
#define yoke_launch(source, kernel, size, group_size, list)                                        \
    YOKE_AT_SITE_(#kernel, list,                                                                   \
                  yoke_launch_(YOKE_SITE_, source, YOKE_SIZES_ size, YOKE_SIZES_ group_size))
// Submits a YOKE_GRID_KERNEL over one dimension, with as many groups as run together, but no more
// than it takes to have `items` items. A group size of 0 means one that suits the place, of at most
// 256.
#define yoke_launch_cooperative(source, kernel, items, group_size, list)                           \
    YOKE_AT_SITE_(#kernel, list, yoke_launch_cooperative_(YOKE_SITE_, source, items, group_size))

typedef struct yoke_occupancy_t {
    size_t groups;     // That run together in the whole place. 0 when not even one fits.
    size_t group_size; // That `groups` is for.
    size_t max_group_size;
} yoke_occupancy_t;

// yoke_occupancy(&occupancy, source, kernel, 128, (YOKE_LOCAL_BYTES(4096)))
//
// Asks how many groups of a kernel run together, with a group size as for yoke_launch_cooperative.
// Of the list, only further sources and local bytes count, so it may be a launch's, or (0).
#define yoke_occupancy(occupancy, source, kernel, group_size, list)                                \
    YOKE_AT_SITE_(#kernel, list, yoke_occupancy_(YOKE_SITE_, source, group_size, occupancy))

// Sets the items in a group for later loops on a GPU; 0 is the default, 256. A loop that cannot run
// with so many uses fewer. A CPU's loops have no groups to set.
yoke_status_t yoke_set_group_size(yoke_place_t *place, size_t items);
// The items in a group of the thread's last loop or launch; 0 where the runtime chose.
size_t yoke_last_group_size(void);

typedef struct yoke_range_t_ {
    const char *name;
    int64_t first;
    int64_t end;
} yoke_range_t_;

// One loop or launch in the program's text.
typedef struct yoke_site_t_ {
    yoke_source_t source; // A loop's body, or a kernel's name.
    const char *function;
    size_t slot; // Of its kernel in each place. 0 until the first use.
} yoke_site_t_;

typedef struct yoke_call_t_ {
    yoke_site_t_ *site;
    const yoke_argument_t *arguments;
    size_t argument_count;
} yoke_call_t_;

yoke_status_t yoke_for_each_(const yoke_call_t_ *call, const yoke_range_t_ *ranges,
                             unsigned dimensions);
yoke_status_t yoke_launch_(const yoke_call_t_ *call, yoke_source_t source, yoke_sizes_t size,
                           yoke_sizes_t group_size);
yoke_status_t yoke_launch_cooperative_(const yoke_call_t_ *call, yoke_source_t source, size_t items,
                                       size_t group_size);
yoke_status_t yoke_occupancy_(const yoke_call_t_ *call, yoke_source_t source, size_t group_size,
                              yoke_occupancy_t *occupancy);

// Pasting keeps the program's macros out of the code. The program's abs would cut a real or a long
// down to an int, and a kernel's does not.
// clang-format off
#define YOKE_COMMON_(name, nothing, pasted, ...)                                                   \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wabsolute-value\"")            \
    YOKE_WITHIN_COMMON_(, nothing##__VA_ARGS__)                                                    \
    _Pragma("GCC diagnostic pop")                                                                  \
    static const yoke_source_t name = {#__VA_ARGS__, __FILE__, __LINE__}
// clang-format on
#define YOKE_FIRST_(first, ...) first

#define YOKE_RANGE_(...) YOKE_FOURTH_(__VA_ARGS__, YOKE_FROM_, YOKE_FROM_ZERO_, ~)(__VA_ARGS__)
#define YOKE_FOURTH_(first, second, third, fourth, ...) fourth
#define YOKE_FROM_(name, first, end) ((yoke_range_t_){#name, (int64_t)(first), (int64_t)(end)})
#define YOKE_FROM_ZERO_(name, end) YOKE_FROM_(name, 0, end)

#define YOKE_LOOP_(body, list, dimensions, ...)                                                    \
    YOKE_AT_SITE_(body, list,                                                                      \
                  yoke_for_each_(YOKE_SITE_, (const yoke_range_t_[]){__VA_ARGS__}, dimensions))
#define YOKE_SITE_ (&yoke_call_)
#define YOKE_AT_SITE_(text, list, submission)                                                      \
    __extension__({                                                                                \
        static yoke_site_t_ yoke_site_ = {{text, __FILE__, __LINE__}, __func__, 0};                \
        const yoke_argument_t yoke_list_[] = {YOKE_ARGUMENTS_ list};                               \
        const yoke_call_t_ yoke_call_ = {&yoke_site_, yoke_list_, YOKE_COUNT_ list};               \
        submission;                                                                                \
    })

#ifdef __cplusplus
}
#endif
#endif
