// Tests that fail through a fault of an adapter or its driver. A pass of one fails the run.
#include "test/conformance/runner/suite.h"

// Intel's OpenCL adapter of oneAPI 2025.3, on Intel's CPU runtime.
#define INTEL_OPENCL .device = "opencl | Intel(R) OpenCL | *", .is_foreign = true

const struct known_fault known_faults[] = {
    {INTEL_OPENCL, .tests = "device/answers_",
     .reason = "ASYNC_USM_ALLOCATIONS_SUPPORT_EXP is refused as an invalid query"},
    {INTEL_OPENCL, .tests = "pools/ordered_frees_do_not_disturb_pending_work",
     .reason = "ASYNC_USM_ALLOCATIONS_SUPPORT_EXP is refused as an invalid query"},
    {INTEL_OPENCL, .tests = "context/runs_each_deleter_once_when_it_ends",
     .reason = "a function registered twice, with other data, runs once"},
    {INTEL_OPENCL, .tests = "program/reports_the_state_of_its_build",
     .reason = "the status before a build is OpenCL's own value, -1"},
    {INTEL_OPENCL, .tests = "program/builds_compiles_and_links_for_named_devices",
     .reason = "MULTI_DEVICE_COMPILE_SUPPORT_EXP is claimed, and urProgramBuildExp is refused"},
    {INTEL_OPENCL, .tests = "kernel/suggested_local_size_divides_the_range_and_launches",
     .reason = "urKernelGetSuggestedLocalWorkSize gives ADAPTER_SPECIFIC"},
    {INTEL_OPENCL, .tests = "launch/group_size_that_does_not_divide_runs_all_items_or_none",
     .reason = "a group size that does not divide is accepted, and items past the range run"},
    {INTEL_OPENCL, .tests = "cooperative/capability_agrees_with_the_query_and_the_launch",
     .reason = "the cooperative property is ignored instead of refused"},
    {INTEL_OPENCL, .tests = "event/names_its_usm_or_ordering_command",
     .reason = "a barrier's event has no command type"},
    {INTEL_OPENCL, .tests = "event/profile_is_ordered_for_copies_fills_and_barriers",
     .reason = "some commands are queued at time 0"},
    {INTEL_OPENCL, .tests = "event/callback_runs_once_for_each_status_without_a_wait",
     .reason = "a callback is sometimes not run exactly once", .is_intermittent = true},
    {INTEL_OPENCL, .tests = "graphs/on_usm_and_buffers,graphs/by_the_hundred",
     .reason = "on a busy machine, a buffer that several queues use sometimes has wrong data",
     .is_intermittent = true},
    {INTEL_OPENCL, .tests = "buffer/map_without_blocking_is_ready_with_its_event",
     .reason = "on a busy machine, a map sometimes overtakes a kernel of another queue",
     .is_intermittent = true},
    {INTEL_OPENCL, .tests = "threads/share_an_in_order_queue,threads/share_an_out_of_order_queue",
     .reason = "on a busy machine, threads that share a queue sometimes crash or read wrong data",
     .is_intermittent = true},
    {INTEL_OPENCL, .tests = "command_buffer/a_run_waits_and_gives_an_event",
     .reason = "a run's event has no command type"},
    {INTEL_OPENCL, .tests = "command_buffer/queries",
     .reason = "the descriptor is not the one that the command buffer was made with"},
    {.device = "level_zero | * | Intel(R) *",
     .tests = "host_task/holds_up_neither",
     .reason =
         "queues may share an engine, which stands still while one of them waits for the host",
     .is_intermittent = true},
    {.reason = NULL},
};
