// The sequences that a queue has run lately, with graphs of those that keep coming back. Not
// thread-safe, and the device is current.
#ifndef YOKE_STREAM_GRAPH_CACHE_H
#define YOKE_STREAM_GRAPH_CACHE_H

#include "adapters/stream/sequence.h"

#define GRAPH_CACHE_SIZE 16
// A graph's launch costs about as much as two kernels'.
#define GRAPH_MIN_LAUNCHES 4

struct cached_sequence {
    uint64_t hash;
    uint64_t last_run;
    uint32_t run_count;
    struct sequence_graph *graph; // Null until it has earned a graph.
};

// Starts as {0}.
struct graph_cache {
    uint64_t run_count;
    struct cached_sequence entries[GRAPH_CACHE_SIZE];
};

// Whether the driver has the calls for it.
bool graph_cache_is_possible(void);
// Starts the steps, as a graph or launch by launch. Gives a DRIVER_* status.
int graph_cache_run(struct graph_cache *cache, struct steps steps, struct driver_stream *stream);
void graph_cache_deinit(struct graph_cache *cache);

#endif
