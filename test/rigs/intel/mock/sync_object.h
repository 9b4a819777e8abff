// Imported sync objects, which are the files of test/drivers/semaphore_file.h. Thread-safe.
#ifndef YOKE_RIG_XE_SYNC_OBJECT_H
#define YOKE_RIG_XE_SYNC_OBJECT_H

#include <stdint.h>

// Serves the ioctls of sync objects. Returns 0 or an errno value, and EINVAL for any other ioctl.
int sync_object_serve(uint32_t code, void *request);

#endif
