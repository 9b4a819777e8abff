// The XPTI stream "ur.call", to which sycl-trace and profilers subscribe. Thread-safe once started.
#ifndef YOKE_LAYERS_TRACING_XPTI_H
#define YOKE_LAYERS_TRACING_XPTI_H

#include "layers/tracing/call.h"
#include "loader/layer.h"

bool xpti_is_asked_for(void);
// Opens XPTI's dispatcher if the environment asks for it, and returns whether the stream is open.
bool xpti_start(const struct layer_request *request);
void xpti_stop(void);

void xpti_begin(struct call *call);
void xpti_end(struct call *call);

#endif
