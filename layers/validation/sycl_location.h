// The source line that libsycl keeps for each thread. A libsycl that has its own loader gives its
// callback for this to that one, so the layer asks through libsycl's exported class.
#ifndef YOKE_LAYERS_VALIDATION_SYCL_LOCATION_H
#define YOKE_LAYERS_VALIDATION_SYCL_LOCATION_H

#include <ur_api.h>

// Before any call, with the path of a loaded libsycl. Null when that lacks the class. The callback
// is thread-safe, and takes no data.
ur_code_location_callback_t sycl_location_open(const char *path);

#endif
