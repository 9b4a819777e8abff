// Streams: each runs its operations in order, on a thread of its own. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_STREAM_H
#define YOKE_TEST_DRIVERS_CUDA_STREAM_H

#include "test/drivers/cuda/capture_rules.h"
#include "test/drivers/cuda/graph.h"

// The first member of one malloc'd block, which the stream frees. The submitter zeroes it and
// sets any of the first six members.
struct operation {
    // Does the work, without the lock. Skipped once the context has a fault; a failure is one.
    CUresult (*run)(struct operation *operation);
    // Called with the lock held when the operation's turn comes. May wait, and move `time` on.
    void (*prepare)(struct operation *operation);
    // Called with the lock held when the operation has ended or was skipped.
    void (*finish)(struct operation *operation);
    unsigned exposed_devices; // A bit for each device whose memory `run` touches by its address.
    uint64_t duration;        // On the device's clock; 0 measures `run`.
    bool blocks;              // The submitting call returns only when it has ended.

    uint64_t time; // On the device's clock: when it was submitted, then began, then ended.
    CUstream stream;
    uint64_t serial;
    unsigned borrowers; // In a graph: how many more recipes than one have it.
    struct list stream_link;
    struct list context_link;
};

struct CUstream_st {
    struct object object;
    unsigned flags;
    int priority;
    struct list operations;
    uint64_t submitted;
    uint64_t finished;
    uint64_t blocked_until; // It takes nothing more before so many have finished.
    uint64_t clock;         // The earliest that its next operation can begin.
    unsigned short random[3];
    unsigned waiters;
    bool destroyed;
    struct capture_point capture;
    struct capture_terms terms;
    pthread_cond_t wake;
    struct executor_workspace *workspace; // Its thread's own; null until a kernel needs it.
};

// Checks a handle, and replaces the null one with the current context's default stream.
CUresult stream_resolve(CUstream *stream);
// Takes the operation over. Waits while the stream's queue is full; a failure is the fault that the
// context got during a wait.
CUresult stream_submit(CUstream stream, struct operation *operation);

// Waits for what was submitted before the call.
void context_wait(CUcontext context);

#endif
