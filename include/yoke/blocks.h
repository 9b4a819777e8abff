// Blocks own typed elements in a space, and views describe elements that they do not own. Both are
// plain values, which one thread at a time may change. A failure leaves the output as it was.
#ifndef YOKE_BLOCKS_H
#define YOKE_BLOCKS_H

#include <yoke/memory.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

// Element (i, j, k) is at data[i + j * stride[1] + k * stride[2]]. An unused extent is 1.
typedef struct yoke_view_t {
    void *data;
    yoke_type_t type;
    size_t extent[3];
    size_t stride[3]; // In elements. The first is 1.
} yoke_view_t;

// {0} is a block that holds nothing.
typedef struct yoke_block_t {
    yoke_view_t view;
    yoke_space_t space;
} yoke_block_t;

// yoke_block_create(&block, space, type, extents...): one to three extents of zeroed elements.
#define yoke_block_create(block, space, type, ...)                                                 \
    yoke_block_create_(block, space, YOKE_TYPE(type), YOKE_SIZES_(__VA_ARGS__))
// Gives the block new extents and zeroed elements, of the same type, space and place.
#define yoke_block_reinit(block, ...) yoke_block_reinit_(block, YOKE_SIZES_(__VA_ARGS__))
// Creates a block in `space` with a copy of the view's elements.
yoke_status_t yoke_block_clone(yoke_block_t *clone, yoke_space_t space, yoke_view_t from);
// Creates a block that the host can touch, with the elements that `block` has once its work ends.
// Where the host can touch `block`, the two share their memory. Either may be destroyed first.
yoke_status_t yoke_block_mirror(yoke_block_t *mirror, const yoke_block_t *block);
// Leaves {0}.
yoke_status_t yoke_block_destroy(yoke_block_t *block);

// yoke_view_wrap(&view, pointer, extents...): a view of contiguous elements of the pointer's type.
#define yoke_view_wrap(view, pointer, ...)                                                         \
    yoke_view_wrap_(view, pointer, YOKE_TYPE(__typeof__(*(pointer))), YOKE_SIZES_(__VA_ARGS__))
// Keeps the indices from `first` up to `end` of one dimension, and numbers them from 0.
yoke_status_t yoke_view_slice(yoke_view_t *slice, yoke_view_t view, unsigned dimension,
                              size_t first, size_t end);
// yoke_copy for views, whose types and extents must be equal. It waits even when they are one.
yoke_status_t yoke_deep_copy(yoke_view_t to, yoke_view_t from);
// yoke_copy_async for views.
yoke_status_t yoke_deep_copy_async(yoke_view_t to, yoke_view_t from);

// yoke_element(type, view, indices...): an element of a view that the host can touch. Unchecked.
#define yoke_element(type, view, ...) (*(type *)YOKE_ELEMENT_(view, __VA_ARGS__, 0, 0, ~))

#define YOKE_ELEMENT_(view, i, j, k, ...) yoke_element_(view, i, j, k)
static inline void *yoke_element_(yoke_view_t view, size_t i, size_t j, size_t k) {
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
