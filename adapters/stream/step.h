// A command as a batch holds it and a graph's node takes it: a launch, a fill or a small copy.
#ifndef YOKE_STREAM_STEP_H
#define YOKE_STREAM_STEP_H

#include "adapters/stream/binding.h"
#include "adapters/stream/fill_request.h"

struct step {
    struct node_work work;
    // Steps of one identity can take each other's place in a graph.
    uint64_t identity;
    // A kernel's arguments, once a sequence has copied them.
    const uint64_t *words;
    uint32_t word_count;
};

// A step that still points into its command, or into itself.
struct step_draft {
    struct step step;
    uint32_t argument_count;
    const struct argument *arguments;
    // For a fill that takes a kernel.
    struct fill_request request;
    void *request_address;
};

// False for a command that no step can stand for. Otherwise the step has an identity, and no more
// is certain before step_complete. Calls no driver.
bool step_begin(struct backend_device *device, const struct command *command,
                struct step_draft *draft);
// Can still find that the command is none for a step. The device is current.
bool step_complete(struct backend_device *device, const struct command *command,
                   struct step_draft *draft);

// For steps of one identity, in sequences.
bool steps_differ(const struct step *a, const struct step *b);
// Runs it with no graph. Gives a DRIVER_* status.
int step_run(const struct step *step, struct driver_stream *stream);

// The driver is about to free or unmap memory. A fill's or a copy's node may know more of its
// memory than the address, so later steps get other identities. Thread-safe.
void steps_forget_memory(void);

#endif
