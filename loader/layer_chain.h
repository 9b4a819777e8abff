// Names the layers of layer_list.c, and chains those that are on.
#ifndef YOKE_LOADER_LAYER_CHAIN_H
#define YOKE_LOADER_LAYER_CHAIN_H

#include "loader/layer.h"
#include "util/span.h"
#include "util/text.h"

// Adds every name, with semicolons between. Thread-safe.
void layer_chain_list_names(struct text *names);

// Sets the name's bit in `names`, which counts through the names of all layers. Case and the
// "UR_LAYER_" prefix are optional. Failure is LAYER_NOT_PRESENT. Thread-safe.
ur_result_t layer_chain_enable(struct span name, uint32_t *names);

// Starts the layers with those bits and UR_ENABLE_LAYERS. `*first` is the table behind the last
// layer, or null for the adapters. It becomes the first layer's, if one is on. Both need the
// loader's lock.
ur_result_t layer_chain_start(struct layer_request request, const struct api_table **first);
void layer_chain_stop(void);

// These pass the call to each layer that is on; see layer.h.
void layer_chain_add_client(struct layer_request request);
void layer_chain_keep(const void *handle_or_allocation);

#endif
