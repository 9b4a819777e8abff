// Kernels, and their launch.
#ifndef YOKE_STREAM_FUNCTION_H
#define YOKE_STREAM_FUNCTION_H

#include "adapters/stream/track.h"

// The track's device is current, and the caller is the track's submitting thread.
ur_result_t function_launch(const struct launch *launch, struct track *track);

// False for a launch that needs more than a graph's node has. `kernel` gets no values. `identity`
// is the function's alone, whereas the driver reuses its handles.
bool function_describe(const struct launch *launch, struct driver_kernel *kernel,
                       uint64_t *identity);

#endif
