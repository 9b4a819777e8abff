// What a command uses of buffers and images, from before its submission until after it. In a
// context of several devices, the parts that its device lacks are moved there first, behind their
// last writers. In a context of one there is nothing to claim.
//
// One thread uses a claim. Claims of different threads may name the same sets.
#ifndef YOKE_CORE_STORAGE_CLAIM_H
#define YOKE_CORE_STORAGE_CLAIM_H

#include "adapters/core/schedule/event.h"
#include "adapters/core/storage/replica_set.h"

struct replica_use {
    struct replica_set *set; // Lives until the claim has ended.
    struct span span;
    bool writes;
};

struct replica_uses ARRAY_OF(struct replica_use);

// Leaves out a use that needs no claim, or that another in the array implies.
ur_result_t replica_uses_add(struct replica_uses *uses, struct replica_use use);

// The caller sets the first group, which outlives the claim, and zeroes the rest.
struct claim {
    ur_context_handle_t context;
    uint32_t member;
    ur_queue_handle_t queue; // Null for work that runs at once.
    const struct replica_uses *uses;
    const struct order *given;

    struct order order;  // For the submission.
    struct events waits; // The given ones, then held events of moves.
    struct replica_write *writes;
    ur_event_handle_t event;
};

// Submits the moves, and makes the claim's order follow them. Only an image's move waits for the
// device. Until claim_end, another thread that needs what this command writes waits, so no code of
// the client's may run.
ur_result_t claim_begin(struct claim *claim);
// Takes the result so far, whatever it is, and gives the call's. Blocks if the given order does.
ur_result_t claim_end(struct claim *claim, ur_result_t result);

// Gives commands to the claim's queue, or runs them at once.
ur_result_t claim_run(const struct claim *claim, const struct order *order,
                      const struct command *commands, size_t count);

// The three together, for one submission.
ur_result_t claim_submit(struct claim *claim, const struct command *commands, size_t count);

// For a client that uses a member's replica through the driver. Returns once the span is there.
ur_result_t claim_now(ur_context_handle_t context, uint32_t member, struct replica_use use);

#endif
