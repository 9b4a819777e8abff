// Loops and launches in the calling thread's place. Their code is portable kernel C, kept as text,
// and compiled at its first use in each place. YOKE_MACRO passes a macro of the program in.
#ifndef YOKE_LOOPS_H
#define YOKE_LOOPS_H

#include <yoke/arguments.h>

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

// The answer of yoke_occupancy.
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

#define YOKE_RANGE_(...) YOKE_FOURTH_(__VA_ARGS__, YOKE_FROM_, YOKE_FROM_ZERO_, ~)(__VA_ARGS__)
#define YOKE_FOURTH_(first, second, third, fourth, ...) fourth
#define YOKE_FROM_(name, first, end)                                                               \
    (YOKE_LITERAL_(yoke_range_t_){#name, (int64_t)(first), (int64_t)(end)})
#define YOKE_FROM_ZERO_(name, end) YOKE_FROM_(name, 0, end)

#define YOKE_LOOP_(body, list, dimensions, ...)                                                    \
    YOKE_AT_SITE_(body, list,                                                                      \
                  yoke_for_each_(YOKE_SITE_, YOKE_ARRAY_(yoke_range_t_, __VA_ARGS__), dimensions))
#define YOKE_SITE_ (&yoke_call_)
#define YOKE_AT_SITE_(text, list, submission)                                                      \
    __extension__({                                                                                \
        static yoke_site_t_ yoke_site_ = {{text, __FILE__, __LINE__}, __func__, 0};                \
        YOKE_DECLARE_LIST_ list;                                                                   \
        const yoke_call_t_ yoke_call_ = {&yoke_site_, &yoke_list_[0],                              \
                                         sizeof yoke_list_ / sizeof yoke_list_[0]};                \
        submission;                                                                                \
    })

#ifdef __cplusplus
}
#endif
#endif
