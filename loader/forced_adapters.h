// UR_ADAPTERS_FORCE_LOAD has two readers. When this loader is preloaded it names the gateway there,
// for a libsycl that has its own loader, and keeps the user's list in YOKE_ADAPTERS_FORCE_LOAD.
#ifndef YOKE_LOADER_FORCED_ADAPTERS_H
#define YOKE_LOADER_FORCED_ADAPTERS_H

#include <stdbool.h>

// The user's list, in which the gateway may stand too. Thread-safe.
const char *forced_adapters(void);

// Whether this loader is meant to take the place of every other in the process.
bool forced_adapters_are_covered(void);
// Whether a loader that started now would find the gateway.
bool forced_adapters_name_gateway(void);

// Shows the user's list to a loader that starts behind this one, and then the gateway again.
void forced_adapters_uncover(void);
void forced_adapters_cover(void);

#endif
