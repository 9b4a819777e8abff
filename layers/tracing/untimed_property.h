// Adds the property of util/untimed_launch.h to a launch, in whichever form that has. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_UNTIMED_PROPERTY_H
#define YOKE_LAYERS_TRACING_UNTIMED_PROPERTY_H

#include "layers/tracing/call.h"

bool untimed_property_is_taken(ur_device_handle_t device);
// False for a launch that has properties of its own, which stays as it is.
bool untimed_property_add(struct call *launch);
// After the call, for a launch that got it.
void untimed_property_remove(struct call *launch);

#endif
