// Kernels, and their launch.
#ifndef YOKE_STREAM_FUNCTION_H
#define YOKE_STREAM_FUNCTION_H

#include "adapters/stream/track.h"

// The track's device is current, and the caller is the track's submitting thread.
ur_result_t function_launch(const struct launch *launch, struct track *track);

#endif
