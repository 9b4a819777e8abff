// The graph that a captured queue gives: the program's own, or one that the capture has made, which
// is lent until the capture ends. Thread-safe.
#ifndef YOKE_LAYERS_VALIDATION_GRAPHS_H
#define YOKE_LAYERS_VALIDATION_GRAPHS_H

#include "layers/validation/handles.h"

ur_result_t graph_lent_or_returned(const struct call *call, enum handle_type type,
                                   const void *graph);
ur_result_t graph_made_or_returned(const struct call *call, enum handle_type type,
                                   const void *graph);

#endif
