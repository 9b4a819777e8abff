#include "test/spaces/harness.h"

// The device is closed between the groups, so each also finds that it can be opened again.
int main(void) {
    return run_place_tests() + run_memory_tests() + run_block_tests() + run_loop_tests() +
               run_launch_tests() + run_device_result_tests() + run_stream_tests() +
               run_language_tests() >
           0;
}
