// The lock over all of the loader's state. Only init, teardown, configs and the listing of adapters
// take it. It is recursive, because adapters and their drivers run under it, and survives fork.
#ifndef YOKE_LOADER_LIFETIME_H
#define YOKE_LOADER_LIFETIME_H

#include "util/invariant.h"
#include "util/reply.h"

#include <stdbool.h>

void loader_lock(void);
void loader_unlock(void);
bool loader_has_lock(void);
#define ASSERT_LOADER_LOCKED() INVARIANT(loader_has_lock())
// Also notes the client, by an address in its code, since clients get different adapters.
void loader_lock_for(const void *caller);

// These need the lock. The first is urAdapterGet, for the client that was noted last.
ur_result_t loader_adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count);
ur_result_t loader_reply_reports(const void *caller, const struct reply *reply);

#endif
