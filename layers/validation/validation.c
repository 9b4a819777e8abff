#include "layers/validation/validation.h"

#include "layers/validation/allocations.h"
#include "layers/validation/bindless.h"
#include "layers/validation/leaks.h"
#include "layers/validation/objects.h"
#include "layers/validation/report.h"
#include "layers/validation/usm.h"
#include "util/settings.h"

#include <stdlib.h>
#include <unistd.h>

// In the order of the layer's names.
enum {
    NAME_FULL = 1 << 0,
    NAME_PARAMETERS = 1 << 1,
    NAME_BOUNDS = 1 << 2,
    NAME_LIFETIMES = 1 << 3,
    NAME_LEAKS = 1 << 4,
};

struct validation validation;

// The process that started the layer, or 0 while it is off. A forked child's copies of its
// parent's objects are no leaks.
static pid_t owner;

static atomic_bool has_gateway;

static void add_client(const struct layer_request *request) {
    if (request->gateway) {
        has_gateway = true;
    }
    if (client_is_sycl(request)) {
        validation.has_sycl_client = true;
        validation.is_strict = false;
    }
}

static void keep(const void *handle_or_allocation) {
    struct object *object = object_find(handle_or_allocation);
    if (object && object->references > 0) {
        object->kept_references++;
    } else {
        allocations_keep(handle_or_allocation);
    }
}

static ur_result_t start(const struct layer_request *request, const struct api_table *next,
                         const struct api_table **table) {
    uint32_t names = request->names;
    if (setting_boolean(SETTING_YOKE_VALIDATE) || (names & NAME_FULL)) {
        names = NAME_PARAMETERS | NAME_BOUNDS | NAME_LIFETIMES | NAME_LEAKS;
    }
    if (names == 0) {
        return UR_RESULT_SUCCESS;
    }
    report_start();
    sites_start(request);
    usm_start();
    validation = (struct validation){
        .next = next,
        .checks_parameters = names & NAME_PARAMETERS,
        .checks_bounds = names & NAME_BOUNDS,
        .checks_lifetimes = names & NAME_LIFETIMES,
        .lists_leaks = names & NAME_LEAKS,
        .is_strict = setting_boolean(SETTING_YOKE_VALIDATE_STRICT),
        .has_device_sanitizer = request->device_sanitizer != NULL,
    };
    add_client(request);
    owner = getpid();
    *table = &validation_table;
    return UR_RESULT_SUCCESS;
}

static void list_leaks(bool is_exit) {
    if (owner == getpid() && validation.lists_leaks) {
        leaks_report(is_exit);
    }
    owner = 0;
}

static void stop(void) {
    usm_end_quarantine(NULL);
    list_leaks(false);
    allocations_clear();
    objects_clear();
    bindless_clear();
}

// Drivers may be gone by now, so it calls no adapter.
static void list_leaks_at_exit(int status, void *unused) {
    (void)status, (void)unused;
    list_leaks(true);
}

// Runs after the exit handlers, and after the destructors of all that links to the loader. The
// gateway's client does not, and releases its last objects in a destructor that may come later. A
// handler that is added now runs after that.
__attribute__((destructor)) static void unload(void) {
    if (!has_gateway || on_exit(list_leaks_at_exit, NULL) != 0) {
        list_leaks_at_exit(0, NULL);
    }
}

const struct layer validation_layer = {
    .names = (const char *const[]){"UR_LAYER_FULL_VALIDATION", "UR_LAYER_PARAMETER_VALIDATION",
                                   "UR_LAYER_BOUNDS_CHECKING", "UR_LAYER_LIFETIME_VALIDATION",
                                   "UR_LAYER_LEAK_CHECKING", NULL},
    .hides_names = true, // oneAPI's validation refuses correct SYCL programs.
    .start = start,
    .stop = stop,
    .add_client = add_client,
    .keep = keep,
};
