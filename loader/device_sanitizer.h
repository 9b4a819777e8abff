// The device sanitizers are layers inside oneAPI's loader, and a kernel that is built for one
// cannot run without it. So for such a program that loader, with its own adapters, takes the place
// of the adapters behind Yoke's layers. The loader's lock is needed, except where noted.
#ifndef YOKE_LOADER_DEVICE_SANITIZER_H
#define YOKE_LOADER_DEVICE_SANITIZER_H

#include "loader/client.h"
#include "loader/layer.h"

// The same name in storage that lasts, or null when it is no sanitizer's. Thread-safe.
const char *device_sanitizer_named(const char *layer_name);

// Starts the client's own loader with the request's sanitizer. `*table` then leads into it, and
// stays valid.
ur_result_t device_sanitizer_start(const struct client *client, const struct layer_request *request,
                                   const struct api_table **table);
// Does nothing unless one was started.
void device_sanitizer_stop(void);

// That loader fills its tables by calling its own getters by name, and reaches Yoke's, which come
// first in the process. While it starts on the calling thread this gives its getter of that name,
// and otherwise null. Thread-safe.
void *device_sanitizer_getter(const char *getter);

#endif
