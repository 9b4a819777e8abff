// Execution queues, each of which runs its batches in order on a thread of its own. Thread-safe.
// These serve ioctls, and return 0 or an errno value.
#ifndef YOKE_RIG_XE_QUEUE_H
#define YOKE_RIG_XE_QUEUE_H

#include <drm/xe_drm.h>

int queue_create(struct drm_xe_exec_queue_create *request);
// Abandons the batches that have not ended.
int queue_destroy(const struct drm_xe_exec_queue_destroy *request);
int queue_submit(const struct drm_xe_exec *request);
int queue_wait_for_fence(const struct drm_xe_wait_user_fence *request);

#endif
