// Decides which files to try as adapters, and in what order.
#ifndef YOKE_LOADER_DISCOVERY_H
#define YOKE_LOADER_DISCOVERY_H

#include <ur_api.h>

// Adds each to adapters.h. Fails only when memory runs out. Needs the loader's lock.
ur_result_t discover_adapters(void);

#endif
