// Scans, compaction, sorting, further reductions, and loops over teams.
//
// Each call works in the calling thread's stream, on memory that its place can touch, and returns
// once it is submitted unless it says otherwise. It keeps no pointer. Any thread may make one. On
// one device, the same call on the same data gives the same bits.
#ifndef YOKE_ALGORITHMS_H
#define YOKE_ALGORITHMS_H

#include <yoke/loops.h>

#ifdef __cplusplus
extern "C" {
#endif

// Sets to[i] to the sum of from[0] up to and including from[i], for `count` elements. Both point to
// the same type: a float, a double or an integer of 32 or 64 bits, whose sums wrap. `to` may equal
// `from`, but they may not overlap otherwise.
#define yoke_inclusive_scan(to, from, count)                                                       \
    YOKE_AT_SITE_("", (to, from), yoke_scan_(YOKE_SITE_, count, true))
// As yoke_inclusive_scan, but from[i] itself is left out, so to[0] is 0.
#define yoke_exclusive_scan(to, from, count)                                                       \
    YOKE_AT_SITE_("", (to, from), yoke_scan_(YOKE_SITE_, count, false))

// yoke_compact(indices, &count, (i, n), (x), x[i] < 0)
//
// Lists in rising order the indices of a range for which the condition holds, and waits to give
// their number, as an int64_t. The range and the list are as for yoke_for_each, with no reduction.
// `indices` points to integers of 32 or 64 bits, with room for the whole range. The condition is
// evaluated once for each index, before any is written.
#define yoke_compact(indices, count, x, list, ...)                                                 \
    YOKE_COMPACT_(#__VA_ARGS__, indices, count, x, list, false)
// As yoke_compact, but `count` points to memory that the place can touch, and nothing waits.
#define yoke_compact_into(indices, count, x, list, ...)                                            \
    YOKE_COMPACT_(#__VA_ARGS__, indices, count, x, list, true)

// Sorts `count` keys, numbers of any type, into rising order, and moves each of the values, of any
// type, with its key. Equal keys keep their order. -0 equals 0, and all NaNs are equal and come
// last. The two arrays may not overlap.
#define yoke_sort_by_key(keys, values, count)                                                      \
    YOKE_AT_SITE_("", (keys, values), yoke_sort_(YOKE_SITE_, count, YOKE_SIZE_AT_(values)))
// As yoke_sort_by_key, for keys without values.
#define yoke_sort(keys, count) YOKE_AT_SITE_("", (keys), yoke_sort_(YOKE_SITE_, count, 0))

// In a loop's list, directly after a minimum or maximum: an integer of 32 or 64 bits that the body
// sets along with it, to say where it is. Of equal values, the lowest location wins. The variable
// keeps its value if the minimum or maximum does.
#define YOKE_LOCATION(name) YOKE_REDUCTION_(YOKE_ROLE_LOCATION_, #name, &(name))
// As YOKE_LOCATION, for a result that replaces the number at `pointer`. `name` starts as -1.
#define YOKE_LOCATION_INTO(name, pointer)                                                          \
    YOKE_REDUCTION_(YOKE_ROLE_LOCATION_INTO_, #name, (pointer))

// YOKE_REDUCE(struct box, bounds, join, empty_box())
//
// In a loop's list: a reduction into a variable by the program's own operation. The type has at
// most 256 bytes and no pointer. `combine` and `identity` are kernel code: a function of two values
// that is associative and commutative, and an expression for the value that changes no other. The
// body's `name` starts as the identity, and the variable's own value takes part once.
#define YOKE_REDUCE(type, name, combine, identity)                                                 \
    yoke_spelt_(#type "\0" #combine "\0" #identity,                                                \
                YOKE_REDUCTION_(YOKE_ROLE_OWN_, #name, YOKE_POINTER_TO_(type, &(name))))
// As YOKE_REDUCE, for a result that replaces the value at `pointer`. The loop does not wait.
#define YOKE_REDUCE_INTO(type, name, pointer, combine, identity)                                   \
    yoke_spelt_(#type "\0" #combine "\0" #identity,                                                \
                YOKE_REDUCTION_(YOKE_ROLE_OWN_INTO_, #name, YOKE_POINTER_TO_(type, pointer)))

// yoke_for_each_team((row, rows), 32, (a, sums), ...)
//
// Gives each index of the range to a team, whose members all run the body. A team has at most
// `members`; 0 means as many as a loop's group. On a CPU it has one. The range and the list are as
// for yoke_for_each, and every member has its own part of a reduction. The body may use:
//
//   yoke_team_member(), yoke_team_size()   the member's number, from 0, and how many there are
//   yoke_team_for(j, first, end) ...       a loop whose turns the members share out
//   yoke_team_barrier();                   waits for all members, and shows each the others' writes
//   yoke_team_sum(x);                      gives each member's variable the sum of them all
//   yoke_team_min(x); yoke_team_max(x);    likewise
//
// The last four must be reached by all members or by none.
#define yoke_for_each_team(x, members, list, ...)                                                  \
    YOKE_AT_SITE_(#__VA_ARGS__, list, yoke_for_each_team_(YOKE_SITE_, YOKE_RANGE_ x, members))
// In the list of a loop over teams: `count` elements of local memory that a team's members share,
// as `YOKE_LOCAL type *name`. Their values are undefined at the start of each turn.
#define YOKE_TEAM_ARRAY(type, name, count)                                                         \
    yoke_spelt_(#type, YOKE_NAMED(name, YOKE_LOCAL_BYTES(yoke_array_size_(count, sizeof(type)))))

yoke_status_t yoke_scan_(const yoke_call_t_ *call, size_t count, bool is_inclusive);
yoke_status_t yoke_compact_(const yoke_call_t_ *call, yoke_range_t_ range, yoke_argument_t indices,
                            int64_t *count, bool is_left_in_place);
yoke_status_t yoke_sort_(const yoke_call_t_ *call, size_t count, size_t value_size);
yoke_status_t yoke_for_each_team_(const yoke_call_t_ *call, yoke_range_t_ range, size_t members);

static inline yoke_argument_t yoke_spelt_(const char *type, yoke_argument_t item) {
    item.type = type;
    return item;
}

// A kernel's local argument cannot be empty, and a size that overflows must not pass as small.
static inline size_t yoke_array_size_(size_t count, size_t size) {
    return count == 0 ? size : count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

// The compiler complains of a pointer to another type.
#define YOKE_POINTER_TO_(type, pointer) (1 ? (pointer) : (__typeof__(type) *)0)
// The compiler refuses an array of void, whose own size it would give as 1.
#define YOKE_SIZE_AT_(pointer)                                                                     \
    __extension__({                                                                                \
        typedef __typeof__(*(pointer)) yoke_element_[1];                                           \
        sizeof(yoke_element_);                                                                     \
    })
#define YOKE_COMPACT_(condition, indices, count, x, list, is_left_in_place)                        \
    YOKE_AT_SITE_("yoke_holds = (" condition ")", list,                                            \
                  yoke_compact_(YOKE_SITE_, YOKE_RANGE_ x, YOKE_ARGUMENT_(indices), count,         \
                                is_left_in_place))

#ifdef __cplusplus
}
#endif
#endif
