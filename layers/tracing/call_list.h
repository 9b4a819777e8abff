// YOKE_TRACE=calls: a line for each call, written as the call returns. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_CALL_LIST_H
#define YOKE_LAYERS_TRACING_CALL_LIST_H

#include "layers/tracing/call.h"

void call_list_start(void);
void call_list_add(const struct call *call);

#endif
