// What the kernel driver tells about a card. Thread-safe.
#ifndef YOKE_RIG_XE_QUERY_H
#define YOKE_RIG_XE_QUERY_H

#include <drm/xe_drm.h>

// Returns 0 or an errno value.
int query_answer(unsigned card, struct drm_xe_device_query *request);

#endif
