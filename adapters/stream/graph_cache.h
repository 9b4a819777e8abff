// The sequences that a queue has run lately, with graphs of those that keep coming back. Not
// thread-safe, and the device is current.
#ifndef YOKE_STREAM_GRAPH_CACHE_H
#define YOKE_STREAM_GRAPH_CACHE_H

#include "adapters/batching/policy.h"
#include "adapters/stream/queue.h"
#include "adapters/stream/step.h"

#define GRAPH_CACHE_SIZE 64

struct cached_sequence {
    uint64_t hash; // 0 when there is no graph, or one that has failed.
    uint64_t last_run;
    struct sequence_graph *graph;
};

// Starts as {0}.
struct graph_cache {
    uint64_t run_count;
    struct cached_sequence entries[GRAPH_CACHE_SIZE];
    uint64_t seen[GRAPH_CACHE_SIZE]; // The hashes of the latest sequences that had no graph.
    uint32_t seen_count;
};

struct steps {
    const struct step *items;
    uint32_t count;
    bool are_independent; // Else each follows the one before.
};

// Finds the steps' graph for that stream, or makes it if they have earned one and the device is
// idle. It may give null. Entries stay until the next batch.
struct cached_sequence *graph_cache_provide(struct graph_cache *cache, struct backend_queue *queue,
                                            const struct queue_stream *stream, struct steps steps,
                                            enum hold_outcome *outcome);
// False leaves the steps to the caller: a graph is only a quicker way, so its failure is nobody's
// concern.
bool graph_cache_run(struct cached_sequence *entry, const struct queue_stream *stream,
                     struct steps steps);
// CUDA's first graph takes five times as long as later ones, which a short loop would never win
// back. This makes one that never runs, with a node for `memory`, of the device's. Thread-safe.
void graph_cache_warm_driver(struct backend_device *device, void *memory);
// The queue's work has ended.
void graph_cache_deinit(struct graph_cache *cache);

#endif
