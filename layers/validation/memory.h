// The sizes of buffers and images, and the checks of accesses to them. Thread-safe. Each check
// follows those of its call's handles, and one that fails has reported why.
#ifndef YOKE_LAYERS_VALIDATION_MEMORY_H
#define YOKE_LAYERS_VALIDATION_MEMORY_H

#include "layers/validation/validation.h"

// These follow handle_made.
void buffer_made(ur_mem_handle_t buffer, size_t size);
void buffer_imported(ur_mem_handle_t buffer);
void image_made(ur_mem_handle_t image, const ur_image_desc_t *description);

ur_result_t buffer_check_range(const struct call *call, const char *name, ur_mem_handle_t buffer,
                               size_t offset, size_t size);
// A pitch of 0 means packed.
ur_result_t buffer_check_box(const struct call *call, const char *name, ur_mem_handle_t buffer,
                             ur_rect_offset_t origin, ur_rect_region_t region, size_t row_pitch,
                             size_t slice_pitch);
ur_result_t buffer_check_partition(const struct call *call, ur_mem_handle_t buffer,
                                   const ur_buffer_region_t *region);
ur_result_t image_check_box(const struct call *call, const char *name, ur_mem_handle_t image,
                            ur_rect_offset_t origin, ur_rect_region_t region);

#endif
