// The shapes of views.
#ifndef YOKE_SPACES_VIEW_H
#define YOKE_SPACES_VIEW_H

#include <yoke/blocks.h>

// Lays out contiguous elements, and leaves the data null. Fails when their size overflows.
yoke_status_t view_lay_out(yoke_view_t *view, yoke_type_t type, yoke_sizes_t extents, size_t *size);

#endif
