// The pixels behind an image handle: a copy on each device that uses them, brought up to date when
// another device has written, or one copy where the driver does that itself. Thread-safe.
#ifndef YOKE_CORE_STORAGE_IMAGE_H
#define YOKE_CORE_STORAGE_IMAGE_H

#include "adapters/backend/images.h"
#include "adapters/core/schedule/retire.h"
#include "adapters/core/storage/buffer.h"
#include "util/image_format.h"

struct image_store {
    struct image_shape shape;
    ur_context_handle_t context;
    struct retired_item retired;
    struct replica_set replicas;              // An image moves as a whole.
    uint32_t image_count;                     // 1, or the context's count of members.
    uint32_t first_member;                    // Where it was made.
    _Atomic(struct backend_image *) images[]; // Each is null until it is made, and then fixed.
};

// For the client's last release.
void image_retire(ur_mem_handle_t image);

// Refuses a format that does not exist.
ur_result_t image_check_format(const ur_image_format_t *format);
// Reads a client's description as one level, whose extent may be up to `max`.
ur_result_t image_shape_init(struct image_shape *shape, const ur_image_format_t *format,
                             const ur_image_desc_t *description, const size_t max[3]);
ur_result_t image_shape_query(const struct image_shape *shape, ur_image_info_t query,
                              const struct reply *reply);
// INVALID_SIZE for a region that is empty, or not within the extent.
ur_result_t image_check_window(ur_rect_offset_t origin, ur_rect_region_t region,
                               const size_t extent[3]);

// The same as image_shape_init, with the device's limits on images that are not bindless.
ur_result_t image_shape_read(ur_device_handle_t device, const ur_image_format_t *format,
                             const ur_image_desc_t *description, struct image_shape *shape,
                             struct image_limits *limits);

// Completes `operand`, one of the copy's, as memory with the client's pitches, of which 0 means
// packed. The copy has its pixel size and region.
ur_result_t image_resolve_memory(ur_context_handle_t context, const struct image_shape *shape,
                                 const struct image_copy *copy, const void *pointer,
                                 size_t row_pitch, size_t slice_pitch, struct operand *operand);

// INVALID_MEM_OBJECT for a buffer.
ur_result_t image_check(ur_mem_handle_t image);

// Gives the image on a member's device, where it is made on first use.
ur_result_t image_locate(struct image_store *store, uint32_t member, struct backend_image **image);
// What a command that touches the image has to claim.
struct replica_use image_use(struct image_store *store, bool writes);
// For a client that uses the driver's object itself. Returns once the pixels are there.
ur_result_t image_export(ur_mem_handle_t image, uint32_t member, ur_native_handle_t *native);

struct query_answer {
    ur_device_info_t query;
    size_t value;
};

// False when none is the query's.
bool query_answer_pick(const struct query_answer *answers, size_t count, ur_device_info_t query,
                       size_t *value);

// Answers the device queries about images, and passes any other to the backend.
ur_result_t image_device_query(ur_device_handle_t device, ur_device_info_t query,
                               const struct reply *reply);

#endif
