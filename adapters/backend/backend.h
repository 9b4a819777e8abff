// What core asks of a driver. An adapter is core linked with one definition of each function that
// the headers in backend/ declare, so a missing one is a link error. A backend that lacks an
// optional feature takes its functions from absent/generate.py, which reads the feature's comment.
//
// Core has checked handles, sizes, bounds and limits before it calls. A function that fails has
// recorded why with fail() and has changed nothing. Functions are called from any thread, and at
// the same time unless their comment says otherwise. Core destroys children before their parents,
// and never destroys or frees what unfinished work uses, unless the facts have releases_wait.
#ifndef YOKE_BACKEND_BACKEND_H
#define YOKE_BACKEND_BACKEND_H

#include "adapters/backend/device.h"
#include "adapters/backend/graph.h"
#include "adapters/backend/memory.h"
#include "adapters/backend/module.h"
#include "adapters/backend/queue.h"
#include "adapters/backend/thread.h"

#endif
