// Gives a launch to the driver, or describes it for a graph.
#ifndef YOKE_STREAM_LAUNCH_H
#define YOKE_STREAM_LAUNCH_H

#include "adapters/stream/queue_stream.h"

// The stream's device is current, and the caller is the stream's submitting thread.
ur_result_t launch_on_stream(const struct launch *launch, struct queue_stream *stream);

// False for a launch that needs more than a graph's node has. `kernel` gets no values. `identity`
// is the function's alone, whereas the driver reuses its handles.
bool launch_describe(const struct launch *launch, struct driver_kernel *kernel, uint64_t *identity);

// For a launch that is not cooperative, where no device has clusters and all local memory is
// allowed from the start. `kernel` gets the launch's values, which may point to `offset`.
ur_result_t launch_describe_with_offset(const struct launch *launch, uint32_t offset[3],
                                        struct driver_kernel *kernel);

// Gives a DRIVER_* status.
int launch_described(const struct driver_kernel *kernel, struct driver_stream *stream);

#endif
