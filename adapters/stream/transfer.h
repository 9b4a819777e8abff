// Puts copies, fills and hints on a stream of the current device.
#ifndef YOKE_STREAM_TRANSFER_H
#define YOKE_STREAM_TRANSFER_H

#include "adapters/stream/device.h"

ur_result_t transfer_copy(struct backend_device *device, const struct copy *copy,
                          struct driver_stream *stream);
// backend_can_fill has accepted the fill.
ur_result_t transfer_fill(struct backend_device *device, const struct fill *fill,
                          struct driver_stream *stream);
ur_result_t transfer_prefetch(struct backend_device *device, const struct hint *hint,
                              struct driver_stream *stream);
// Advice changes no data, so it need not wait for the stream.
ur_result_t transfer_advise(struct backend_device *device, const struct hint *hint);

#endif
