// The tracing layer: UR_LAYER_TRACING and YOKE_TRACE. docs/tracing.md describes what it writes.
#ifndef YOKE_LAYERS_TRACING_TRACING_H
#define YOKE_LAYERS_TRACING_TRACING_H

#include "loader/layer.h"

extern const struct layer tracing_layer;

#endif
