// A growing array of any type. One thread at a time. The macros evaluate `array` more than once.
#ifndef YOKE_UTIL_ARRAY_H
#define YOKE_UTIL_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

// The body of a struct: `struct ARRAY_OF(int) sizes = {0}`, or `struct sizes ARRAY_OF(int)`. Once
// memory has run out `failed` stays set, so one check at the end serves a run of additions.
#define ARRAY_OF(type)                                                                             \
    {                                                                                              \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
        bool failed;                                                                               \
    }

// For ARRAY_RESERVE. Gives the moved items; or the old ones, with the capacity unchanged.
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

// Makes room for `more` items past the count. False when memory ran out.
#define ARRAY_RESERVE(array, more)                                                                 \
    ((more) <= (array)->capacity - (array)->count ||                                               \
     ((array)->items = array_grow((void *)(array)->items, &(array)->capacity,                      \
                                  (array)->count + (more), sizeof *(array)->items),                \
      (more) <= (array)->capacity - (array)->count) ||                                             \
     !((array)->failed = true))

// Adds a value, which may be a compound literal. False when memory ran out.
#define ARRAY_PUSH(array, ...)                                                                     \
    __extension__({                                                                                \
        bool has_room_ = ARRAY_RESERVE(array, 1);                                                  \
        if (has_room_) {                                                                           \
            (array)->items[(array)->count] = (__VA_ARGS__);                                        \
            (array)->count++;                                                                      \
        }                                                                                          \
        has_room_;                                                                                 \
    })

// Points `item` at each in turn.
#define ARRAY_FOR_EACH(item, array)                                                                \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (item) && (item) < (array)->items + (array)->count; (item)++)

// Before the declaration of an array whose items are freed however its block is left.
#define SCOPED_ARRAY __attribute__((cleanup(array_end_scope)))
void array_end_scope(const void *array);

// Frees the items, and leaves the array empty and usable.
#define ARRAY_DEINIT(array) (free((void *)(array)->items), *(array) = (__typeof__(*(array))){0})

#endif
