// Tests that take two processes. Each has a runtime and a fixture of its own, and they talk over a
// socket.
#ifndef YOKE_TEST_SHARING_PAIR_H
#define YOKE_TEST_SHARING_PAIR_H

#include "test/conformance/fixture/fixture.h"

// The body of a TEST runs in both.
extern bool is_owner;

// Each of the second and the fourth waits for the other process, and fails if that has ended.
void send_handle(const void *bytes, size_t size);
// The bytes live until the test ends.
void *receive_handle(size_t *size);
void give_turn(void);
void await_turn(void);

// Forks a child that does nothing until the other process has ended.
void leave_child_behind(void);
// The owner kills itself, and the other returns once that has happened.
void let_owner_die(void);

// The owner's memory or a new event of its, in either process.
void *share_memory(void *owners);
ur_event_handle_t share_event(void);
void signal_event(ur_queue_handle_t queue, ur_event_handle_t event);

#endif
