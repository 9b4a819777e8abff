#include "spaces/debugging.h"

#include "spaces/allocation.h"
#include "util/settings.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <yoke/blocks.h>

static bool is_on;

static void read_setting(void) {
    is_on = setting_boolean(SETTING_YOKE_DEBUG);
}

bool is_debugging(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return is_on;
}

bool yoke_is_debugging_(void) {
    return is_debugging();
}

yoke_status_t announce(yoke_status_t status) {
    if (status != YOKE_OK) {
        fprintf(stderr, "libyoke: %s\n", yoke_error());
    }
    return status;
}

yoke_status_t fail_index(const char *file, unsigned line, const char *view, unsigned dimension,
                         int64_t index, int64_t extent) {
    return fail(UR_RESULT_ERROR_INVALID_SIZE,
                "%s:%u: index %" PRId64 " is outside %s, whose extent in dimension %u is %" PRId64,
                file, line, index, view, dimension, extent);
}

yoke_status_t yoke_check_element_(yoke_view_t view, size_t i, size_t j, size_t k, const char *name,
                                  const char *file, int line) {
    const size_t indices[] = {i, j, k};
    for (unsigned d = 0; d < 3; d++) {
        if (indices[d] >= view.extent[d]) {
            return announce(fail_index(file, (unsigned)line, name, d, (int64_t)indices[d],
                                       (int64_t)view.extent[d]));
        }
    }
    yoke_status_t status = allocation_check_reach(view.data, yoke_host(), name);
    return status == YOKE_OK ? YOKE_OK
                             : announce(fail(status, "%s:%d: %s", file, line, yoke_error()));
}
