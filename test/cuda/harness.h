// Tests that need the simulated driver's controls. Each runs in a process of its own, in which
// nothing has started yet, so it can configure the driver first and leave it in any state.
#ifndef YOKE_TEST_CUDA_HARNESS_H
#define YOKE_TEST_CUDA_HARNESS_H

#include "test/conformance/fixture/fixture.h"
#include "test/conformance/fixture/session.h"
#include "test/drivers/cuda/api.h"
#include "test/drivers/cuda/control.h"

extern const struct simulator_control *control;
// The simulated driver itself, for tests that go round the adapter.
extern struct cuda_driver cuda;

// The harness lets go of the driver's library once the adapter has it, so Yoke is alone. This opens
// the adapter's driver as another library would, and gives its handle.
void *become_neighbour(void);

// Whether ONEAPI_DEVICE_SELECTOR picks the HIP adapter rather than the CUDA one.
bool is_hip(void);

// Sets YOKE_SIM_<name>.
#define CONFIGURE(name, value) assert_int_equal(setenv("YOKE_SIM_" #name, #value, 1), 0)

// Fills in `fixture` for that device, apart from its queue.
void open_device(unsigned index);
// Fills in all of `fixture` for the first device. Once the test has ended, everything is released
// and the driver is checked for leaks, unless the test has called skip_cleanup().
void start(void);
void skip_cleanup(void);

struct simulator_census census(void);
// Valid until the next call.
const struct simulator_launch *last_launch(void);

// Moves CLOCK_MONOTONIC on for the whole process, and with it the simulated device's clock.
void advance_clock(uint64_t nanoseconds);
// From now on only advance_clock moves it. Comes before start().
void stop_clock(void);

// Also checks that they block the program's signals.
size_t count_sleeping_threads(const char *name);

// Waits for the child, and gives its status as waitpid() does.
int child_status(pid_t child);

#endif
