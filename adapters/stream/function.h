// Kernels, and their launch.
#ifndef YOKE_STREAM_FUNCTION_H
#define YOKE_STREAM_FUNCTION_H

#include "adapters/stream/queue_stream.h"

// The track's device is current, and the caller is the track's submitting thread.
ur_result_t function_launch(const struct launch *launch, struct track *track);

// False for a launch that needs more than a graph's node has. `kernel` gets no values. `identity`
// is the function's alone, whereas the driver reuses its handles.
bool function_describe(const struct launch *launch, struct driver_kernel *kernel,
                       uint64_t *identity);

// For a launch that is not cooperative, where no device has clusters and all local memory is
// allowed from the start. `kernel` gets the launch's values, which may point to `offset`.
ur_result_t function_describe_with_offset(const struct launch *launch, uint32_t offset[3],
                                          struct driver_kernel *kernel);

#endif
