// The sequences that a queue has run lately, with graphs of those that keep coming back. Not
// thread-safe, and the device is current.
#ifndef YOKE_STREAM_GRAPH_CACHE_H
#define YOKE_STREAM_GRAPH_CACHE_H

#include "adapters/stream/sequence.h"

#define REPERTOIRE_SIZE 16

struct piece {
    uint64_t hash;
    uint64_t last_run;
    uint32_t run_count;
    struct replay *replay; // Null until it has earned a graph.
};

// Starts as {0}.
struct repertoire {
    uint64_t run_count;
    struct piece pieces[REPERTOIRE_SIZE];
};

// Whether the driver has the calls for it.
bool repertoire_is_possible(void);
// Starts the sequence, as a graph or launch by launch. Gives a DRIVER_* status.
int repertoire_run(struct repertoire *repertoire, const struct sequence *sequence,
                   struct driver_stream *stream);
void repertoire_deinit(struct repertoire *repertoire);

#endif
