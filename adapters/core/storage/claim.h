// What a command uses of buffers and images, from before its submission until after it. In a
// context of several devices, the parts that its device lacks are moved there first, behind their
// last writers. In a context of one, a claim stays empty and costs a copy of the order.
//
//     struct claim claim = claim_start(queue, order);
//     ... claim_add for each use, then claim_acquire, then one submission in claim.order ...
//     return claim_finish(&claim, result);
//
// One thread uses a claim. Claims of different threads may name the same sets.
#ifndef YOKE_CORE_STORAGE_CLAIM_H
#define YOKE_CORE_STORAGE_CLAIM_H

#include "adapters/core/storage/replica_set.h"

struct replica_use {
    struct replica_set *set; // Lives until the claim is finished.
    struct span span;
    bool writes;
};

// Appends to an array of uses, unless one of them says as much already.
ur_result_t replica_uses_add(struct text *uses, struct replica_use use);

struct claim {
    ur_queue_handle_t queue;
    struct order order; // For the submission.
    struct text uses;

    const struct order *given;
    struct text waits; // The given ones, then held events of moves.
    struct replica_write *writes;
    ur_event_handle_t event;
};

// `order` lives until the claim is finished.
static inline struct claim claim_start(ur_queue_handle_t queue, const struct order *order) {
    return (struct claim){.queue = queue, .order = *order, .given = order};
}

// On a queue that records, the use goes to the recording, and is claimed for each run.
ur_result_t claim_add(struct claim *claim, struct replica_use use);

// Submits the moves, and makes the claim's order follow them. Only an image's move waits for the
// device. Until claim_finish, another thread that needs what this command writes waits, so no code
// of the client's may run.
ur_result_t claim_acquire(struct claim *claim);

// Takes the result so far, whatever it is, and gives the call's. Blocks if the given order does.
ur_result_t claim_finish(struct claim *claim, ur_result_t result);

// For a client that uses a member's replica through the driver. Returns once the span is there.
ur_result_t claim_now(ur_context_handle_t context, uint32_t member, struct replica_use use);

#endif
