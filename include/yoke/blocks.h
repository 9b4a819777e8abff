// Blocks own typed elements in a space, and views describe elements that they do not own. Both are
// plain values, which one thread at a time may change. A failure leaves the output as it was.
#ifndef YOKE_BLOCKS_H
#define YOKE_BLOCKS_H

#include <yoke/memory.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

// Describes elements in up to three dimensions. Element (i, j, k) is at data[i + j * stride[1] + k
// * stride[2]]. An unused extent is 1.
typedef struct yoke_view_t {
    void *data;
    yoke_type_t type;
    size_t extent[3];
    size_t stride[3]; // In elements. The first is 1.
} yoke_view_t;

// Owns the elements of its view. {0} is a block that holds nothing.
typedef struct yoke_block_t {
    yoke_view_t view;
    yoke_space_t space;
} yoke_block_t;

// yoke_block_create(&block, space, type, extents...)
//
// Creates a block with one to three extents of zeroed elements, for yoke_block_destroy to end.
#define yoke_block_create(block, space, type, ...)                                                 \
    YOKE_BLOCK_MADE_(yoke_block_create_(block, space, YOKE_TYPE(type), YOKE_SIZES_(__VA_ARGS__)))
// Gives the block new extents and zeroed elements, of the same type, space and place.
#define yoke_block_reinit(block, ...)                                                              \
    YOKE_BLOCK_MADE_(yoke_block_reinit_(block, YOKE_SIZES_(__VA_ARGS__)))
// Creates a block in `space` with a copy of the view's elements.
yoke_status_t yoke_block_clone(yoke_block_t *clone, yoke_space_t space, yoke_view_t from);
// Creates a block that the host can touch, with the elements that `block` has once its work ends.
// Where the host can touch `block`, the two share their memory. Either may be destroyed first.
yoke_status_t yoke_block_mirror(yoke_block_t *mirror, const yoke_block_t *block);
// Ends a block or a mirror, and leaves {0}.
yoke_status_t yoke_block_destroy(yoke_block_t *block);

// yoke_view_wrap(&view, pointer, extents...)
//
// Makes a view of contiguous elements of the pointer's type.
#define yoke_view_wrap(view, pointer, ...)                                                         \
    yoke_view_wrap_(view, pointer, YOKE_TYPE(__typeof__(*(pointer))), YOKE_SIZES_(__VA_ARGS__))
// Keeps the indices from `first` up to `end` of one dimension, and numbers them from 0.
yoke_status_t yoke_view_slice(yoke_view_t *slice, yoke_view_t view, unsigned dimension,
                              size_t first, size_t end);
// Copies as yoke_copy does, between views whose types and extents must be equal. It waits even when
// they are one.
yoke_status_t yoke_deep_copy(yoke_view_t to, yoke_view_t from);
// Copies as yoke_copy_async does, between views as for yoke_deep_copy.
yoke_status_t yoke_deep_copy_async(yoke_view_t to, yoke_view_t from);

// yoke_element(type, view, indices...)
//
// An element of a view that the host can touch. Only under YOKE_DEBUG are the indices and the place
// checked. There is no status to return, so a mistake then prints its cause and aborts.
#define yoke_element(type, view, ...) (*(type *)YOKE_ELEMENT_(#view, view, __VA_ARGS__, 0, 0, ~))

// These tell the list of leaks the caller's line.
#define yoke_block_clone(...) YOKE_BLOCK_MADE_(yoke_block_clone(__VA_ARGS__))
#define yoke_block_mirror(...) YOKE_BLOCK_MADE_(yoke_block_mirror(__VA_ARGS__))
#define YOKE_BLOCK_MADE_(call) yoke_block_made_at_(call, __FILE__, __LINE__)
yoke_status_t yoke_block_made_at_(yoke_status_t status, const char *file, int line);

// The answer never changes, so a compiler may ask once for a whole loop.
bool yoke_is_debugging_(void) __attribute__((const, nothrow));
yoke_status_t yoke_check_element_(yoke_view_t view, size_t i, size_t j, size_t k, const char *name,
                                  const char *file, int line) __attribute__((cold));
#define YOKE_ELEMENT_(name, view, i, j, k, ...)                                                    \
    yoke_element_(view, i, j, k, name, __FILE__, __LINE__)
static inline void *yoke_element_(yoke_view_t view, size_t i, size_t j, size_t k, const char *name,
                                  const char *file, int line) {
    if (yoke_is_debugging_() && yoke_check_element_(view, i, j, k, name, file, line) != YOKE_OK) {
        __builtin_abort();
    }
    return (char *)view.data + (i + j * view.stride[1] + k * view.stride[2]) * view.type.size;
}
yoke_status_t yoke_block_create_(yoke_block_t *block, yoke_space_t space, yoke_type_t type,
                                 yoke_sizes_t extents);
yoke_status_t yoke_block_reinit_(yoke_block_t *block, yoke_sizes_t extents);
yoke_status_t yoke_view_wrap_(yoke_view_t *view, const void *data, yoke_type_t type,
                              yoke_sizes_t extents);

#ifdef __cplusplus
}
#endif
#endif
