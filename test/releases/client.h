// A client that is built against the header of one release, whose year and update RELEASE gives, as
// in 20261. It calls the functions in which the releases differ, and prints what came of each.
#ifndef YOKE_TEST_RELEASES_CLIENT_H
#define YOKE_TEST_RELEASES_CLIENT_H

#include <stdio.h>
#include <stdlib.h>
#include <yoke/extensions.h>

#define REQUIRE(call) require((call), #call)

static inline void require(ur_result_t result, const char *call) {
    if (result != UR_RESULT_SUCCESS) {
        fprintf(stderr, "%s gave %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

// Builds and launches a kernel.
void print_sums(ur_device_handle_t device);

#endif
