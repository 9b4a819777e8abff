// Finds the adapters, as docs/loader.md describes.
#ifndef YOKE_LOADER_DISCOVERY_H
#define YOKE_LOADER_DISCOVERY_H

#include "loader/adapters.h"

// The set of the client whose code is at `caller`, which is searched for at its first use. Fails
// only when memory runs out. Needs the loader's lock.
ur_result_t discover_adapters(const void *caller, struct adapter_set **set);

#endif
