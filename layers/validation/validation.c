#include "layers/validation/validation.h"

#include "util/error.h"
#include "util/settings.h"

#include <stdio.h>

const ur_dditable_t *validation_next;

ur_result_t validation_refuse(const char *function, ur_result_t code) {
    error_record(code, 0, "%s: %s", function, error_last()->message);
    fprintf(stderr, "<VALIDATION>[ERROR]: %s\n", error_last()->message);
    return code;
}

static ur_result_t start(const struct layer_request *request, const ur_dditable_t *next,
                         const ur_dditable_t **table) {
    if (request->names != 0 || setting_boolean(SETTING_YOKE_VALIDATE)) {
        validation_next = next;
        *table = &validation_table;
    }
    return UR_RESULT_SUCCESS;
}

static void stop(void) {
}

const struct layer validation_layer = {
    .names = (const char *const[]){"UR_LAYER_FULL_VALIDATION", "UR_LAYER_PARAMETER_VALIDATION",
                                   "UR_LAYER_BOUNDS_CHECKING", "UR_LAYER_LIFETIME_VALIDATION",
                                   "UR_LAYER_LEAK_CHECKING", NULL},
    .start = start,
    .stop = stop,
};
