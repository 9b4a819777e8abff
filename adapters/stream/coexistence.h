// Wraps the driver's calls that could harm another library in the process. While any thread
// captures a stream in the default mode, a call that waits, asks, allocates or frees fails, and
// spoils that capture, unless the caller's own mode is relaxed. And once a device has been reset,
// releasing one of its objects crashes, or frees what the other library has at that address now.
#ifndef YOKE_STREAM_COEXISTENCE_H
#define YOKE_STREAM_COEXISTENCE_H

#include "adapters/stream/driver.h"

// Once for each binding_open, before other threads use the table.
void coexistence_install(struct driver_calls *calls);

#endif
