// Turns a plan into the driver's description of a graph. Thread-safe.
#ifndef YOKE_STREAM_CAPTURE_H
#define YOKE_STREAM_CAPTURE_H

#include "adapters/core/backend/graph.h"
#include "adapters/stream/device.h"

// Makes the device current. The caller destroys the result.
ur_result_t capture_plan(struct backend_device *device, const struct graph_plan *plan,
                         struct driver_graph **description);

#endif
