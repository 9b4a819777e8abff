// The lock over all of the loader's state. Only init, teardown, configs and the listing of adapters
// take it. It is recursive, because adapters and their drivers run under it, and survives fork.
#ifndef YOKE_LOADER_LIFETIME_H
#define YOKE_LOADER_LIFETIME_H

void loader_lock(void);
void loader_unlock(void);

#endif
