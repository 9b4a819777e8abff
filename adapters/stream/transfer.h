// Puts copies, fills and hints on a stream of the current device.
#ifndef YOKE_STREAM_TRANSFER_H
#define YOKE_STREAM_TRANSFER_H

#include "adapters/stream/binding.h"

ur_result_t transfer_copy(struct backend_device *device, const struct copy *copy,
                          struct driver_stream *stream);
ur_result_t transfer_image(struct backend_device *device, const struct image_copy *copy,
                           struct driver_stream *stream);
// backend_can_fill has accepted the fill.
ur_result_t transfer_fill(struct backend_device *device, const struct fill *fill,
                          struct driver_stream *stream);
// Gives a DRIVER_* status.
int transfer_set(const struct driver_set *set, struct driver_stream *stream);
ur_result_t transfer_prefetch(struct backend_device *device, const struct hint *hint,
                              struct driver_stream *stream);
// Advice changes no data, so it need not wait for the stream.
ur_result_t transfer_advise(struct backend_device *device, const struct hint *hint);

bool operand_is_pageable(const struct operand *operand);

// The rest calls no driver.

// The same bytes in as few dimensions as they allow. Drivers are fastest with one.
struct copy transfer_flatten(struct copy copy);
// Whether binding_copy_2d takes the copy's pitches.
bool transfer_takes_rows(const struct backend_device *device, const struct copy *copy);
// False when the copy's pitches are none that one call to the driver takes.
bool transfer_plan_volume(const struct backend_device *device, const struct copy *copy,
                          struct volume_copy *volume);

// False when no memset does the fill.
bool transfer_plan_set(const struct backend_device *device, const struct fill *fill,
                       struct driver_set *set);

#endif
