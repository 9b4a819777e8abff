#include "adapters/stream/function.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "util/folding.h"
#include "util/mutex.h"
#include "util/numbers.h"

#include <stdlib.h>

// Registers are handed out in these steps: so many for an item, and to so many items at a time.
#define REGISTER_STEP 8
#define REGISTER_STEP_ITEMS 128

struct entry_point {
    struct driver_function *handle;
    size_t max_group_size;
    size_t registers; // Of each item.
    size_t fixed_local_bytes;
    atomic_size_t allowed_local_bytes; // The dynamic local memory that the driver lets it have.
};

struct residency {
    size_t group_size; // 0 before the first query.
    size_t local_bytes;
    uint32_t count;
};

struct backend_function {
    struct backend_device *device;
    uint64_t identity;
    struct entry_point plain;
    struct entry_point twin; // Its handle is null when the kernel has none.
    struct parameter_sizes parameter_sizes;
    struct mutex lock;
    struct residency last_asked; // Guarded by the lock.
};

static ur_result_t read_attribute(struct backend_device *device, const struct entry_point *entry,
                                  int attribute, size_t *value) {
    int number = 0;
    TRY(driver_result(device, driver.function_attribute(&number, attribute, entry->handle),
                      "reading a kernel's attributes"));
    *value = (size_t)number;
    return UR_RESULT_SUCCESS;
}

// Leaves the handle null when there is no such symbol. Narrows the facts to what the entry allows.
static ur_result_t find_entry(struct backend_module *module, const char *symbol,
                              struct entry_point *entry, struct function_facts *facts) {
    struct backend_device *device = module->device;
    int status = binding_module_function(module, symbol, &entry->handle);
    if (status == DRIVER_NOT_FOUND) {
        entry->handle = NULL;
        return UR_RESULT_SUCCESS;
    }
    TRY(driver_result(device, status, "finding a kernel"));
    TRY(read_attribute(device, entry, DRIVER_FUNCTION_MAX_THREADS, &entry->max_group_size));
    TRY(read_attribute(device, entry, DRIVER_FUNCTION_REGISTERS, &entry->registers));
    TRY(read_attribute(device, entry, DRIVER_FUNCTION_FIXED_SHARED_BYTES,
                       &entry->fixed_local_bytes));
    size_t unasked = (size_t)device->attributes[ATTRIBUTE_DEFAULT_LOCAL_BYTES];
    atomic_init(&entry->allowed_local_bytes, unasked - size_min(entry->fixed_local_bytes, unasked));
    facts->max_group_size = size_min(facts->max_group_size, entry->max_group_size);
    facts->fixed_local_bytes = size_max(facts->fixed_local_bytes, entry->fixed_local_bytes);
    return UR_RESULT_SUCCESS;
}

static ur_result_t find_twin(struct backend_module *module, const char *symbol,
                             struct entry_point *twin, struct function_facts *facts) {
    struct text name = {0};
    text_format(&name, "%s" TWIN_SUFFIX, symbol);
    ur_result_t result =
        name.failed ? fail_out_of_memory() : find_entry(module, name.data, twin, facts);
    text_deinit(&name);
    return result;
}

// The driver does not say whether its limit comes from registers or from the kernel's source.
static bool lacks_registers_for_more(const struct backend_device *device,
                                     const struct entry_point *entry) {
    return align_up(entry->max_group_size + 1, REGISTER_STEP_ITEMS) *
               align_up(entry->registers, REGISTER_STEP) >
           (size_t)device->attributes[ATTRIBUTE_GROUP_REGISTERS];
}

static ur_result_t describe(struct backend_module *module, const char *symbol,
                            struct backend_function *function, struct function_facts *facts) {
    struct backend_device *device = module->device;
    facts->max_group_size = device->facts->max_group_size;
    TRY(find_entry(module, symbol, &function->plain, facts));
    if (function->plain.handle == NULL) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_KERNEL_NAME, DRIVER_NOT_FOUND,
                           "the program has no kernel named '%s'", symbol);
    }
    TRY(find_twin(module, symbol, &function->twin, facts));

    TRY(read_attribute(device, &function->plain, DRIVER_FUNCTION_PRIVATE_BYTES,
                       &facts->private_bytes));
    facts->registers = (uint32_t)function->plain.registers;
    facts->max_size_without_offset = function->plain.max_group_size;
    if (lacks_registers_for_more(device, &function->plain)) {
        facts->scarce_registers = (uint32_t)device->attributes[ATTRIBUTE_GROUP_REGISTERS];
    }
    facts->sub_group_size = binding_sub_group_size(module, symbol);
    facts->group_size_multiple = facts->sub_group_size;

    uint32_t required[3] = {0};
    binding_required_group_size(module, symbol, required);
    for (int axis = 0; axis < 3; axis++) {
        facts->required_group_size[axis] = required[axis];
    }

    struct parameter_sizes *sizes = &function->parameter_sizes;
    bool known = false;
    TRY(binding_parameter_sizes(module, symbol, function->plain.handle, sizes, &known));
    if (sizes->failed) {
        return fail_out_of_memory();
    }
    // Drivers read as many arguments as the kernel has, wherever that takes them.
    if (!known) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "neither %s's driver nor the program's image tells the parameters of %s, so "
                    "its launches cannot be checked",
                    binding.driver_name, symbol);
    }
    facts->parameter_count = (uint32_t)sizes->count;
    facts->parameter_sizes = sizes->items;
    facts->one_group_reason = module_root_barrier_fault(module, symbol);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_function_create(struct backend_module *module, const char *symbol,
                                    struct backend_function **created,
                                    struct function_facts *facts) {
    TRY(device_enter(module->device));
    struct backend_function *function = calloc(1, sizeof *function);
    if (function == NULL) {
        return fail_out_of_memory();
    }
    static atomic_uint_fast64_t function_count;
    function->identity = ++function_count;
    function->device = module->device;
    struct function_facts found = {0};
    ur_result_t result = describe(module, symbol, function, &found);
    if (result != UR_RESULT_SUCCESS) {
        backend_function_destroy(function);
        return result;
    }
    *facts = found;
    *created = function;
    return UR_RESULT_SUCCESS;
}

void backend_function_destroy(struct backend_function *function) {
    ARRAY_DEINIT(&function->parameter_sizes);
    free(function);
}

// The allowance is state of the driver's function, which other kernels and threads share. Everyone
// asks for the most that there is, so nobody can lower it under another's launch.
static ur_result_t allow_local_memory(struct backend_device *device, struct entry_point *entry,
                                      size_t bytes) {
    if (bytes <= atomic_load_explicit(&entry->allowed_local_bytes, memory_order_acquire)) {
        return UR_RESULT_SUCCESS;
    }
    size_t most = device->facts->local_memory_size - entry->fixed_local_bytes;
    TRY(driver_result(device, binding_allow_local_memory(entry->handle, most),
                      "raising a kernel's local memory"));
    atomic_store_explicit(&entry->allowed_local_bytes, most, memory_order_release);
    return UR_RESULT_SUCCESS;
}

// Lowers residency->count to what the entry point allows.
static ur_result_t limit_residency(struct backend_device *device, struct entry_point *entry,
                                   struct residency *residency) {
    int groups = 0;
    TRY(allow_local_memory(device, entry, residency->local_bytes));
    TRY(driver_result(device,
                      driver.occupancy(&groups, entry->handle, (int)residency->group_size,
                                       residency->local_bytes),
                      "computing a kernel's occupancy"));
    size_t total = (size_t)groups * (size_t)device->attributes[ATTRIBUTE_MULTIPROCESSORS];
    residency->count = (uint32_t)size_min(residency->count, total);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_function_resident_groups(struct backend_function *function,
                                             const size_t group_size[3], size_t local_bytes,
                                             uint32_t *count) {
    size_t items = group_size[0] * group_size[1] * group_size[2];
    mutex_lock(&function->lock);
    struct residency residency = function->last_asked;
    mutex_unlock(&function->lock);

    if (residency.group_size != items || residency.local_bytes != local_bytes) {
        residency = (struct residency){items, local_bytes, UINT32_MAX};
        TRY(device_enter(function->device));
        TRY(limit_residency(function->device, &function->plain, &residency));
        if (function->twin.handle != NULL) {
            TRY(limit_residency(function->device, &function->twin, &residency));
        }
        mutex_lock(&function->lock);
        function->last_asked = residency;
        mutex_unlock(&function->lock);
    }
    *count = residency.count;
    return UR_RESULT_SUCCESS;
}

static ur_result_t narrow_offset(const size_t wide[3], uint32_t narrow[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (wide[axis] > UINT32_MAX) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE,
                        "the global offset %zu does not fit the 32 bits that the kernel has for it",
                        wide[axis]);
        }
        narrow[axis] = (uint32_t)wide[axis];
    }
    return UR_RESULT_SUCCESS;
}

static FOLDED int start(struct driver_function *handle, const struct launch *launch,
                        struct driver_stream *stream) {
    const size_t *count = launch->group_count;
    const size_t *size = launch->group_size;
    if (launch->function->device->has_clusters) {
        return binding_launch_with_attributes(handle, launch, stream);
    }
    if (launch->cooperative) {
        return driver.launch_cooperative(handle, count[0], count[1], count[2], size[0], size[1],
                                         size[2], launch->local_bytes, stream, launch->values);
    }
    return driver.launch(handle, count[0], count[1], count[2], size[0], size[1], size[2],
                         launch->local_bytes, stream, launch->values, NULL);
}

// A kernel with no twin never reads its ids, so an offset means nothing to it.
static bool needs_twin(const struct launch *launch) {
    return (launch->offset[0] | launch->offset[1] | launch->offset[2]) != 0 &&
           launch->function->twin.handle != NULL;
}

bool function_describe(const struct launch *launch, struct driver_kernel *kernel,
                       uint64_t *identity) {
    struct backend_function *function = launch->function;
    *identity = function->identity;
    *kernel = (struct driver_kernel){.function = function->plain.handle,
                                     .shared_bytes = (unsigned)launch->local_bytes};
    for (int axis = 0; axis < 3; axis++) {
        kernel->count[axis] = (unsigned)launch->group_count[axis];
        kernel->size[axis] = (unsigned)launch->group_size[axis];
    }
    return !launch->cooperative && launch->cluster_size[0] == 0 && !needs_twin(launch) &&
           launch->local_bytes <= function->plain.allowed_local_bytes;
}

static ur_result_t check_twin_group_size(const struct launch *launch) {
    const struct entry_point *twin = &launch->function->twin;
    size_t items = launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
    if (items > twin->max_group_size) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                    "a group has %zu items; with an offset the kernel takes %zu registers for "
                    "each, which allows %zu",
                    items, twin->registers, twin->max_group_size);
    }
    return UR_RESULT_SUCCESS;
}

// The twin's last value points to `offset`.
static FOLDED ur_result_t choose_entry(const struct launch *launch, uint32_t offset[3],
                                       struct entry_point **entry) {
    *entry = &launch->function->plain;
    if (needs_twin(launch)) {
        TRY(check_twin_group_size(launch));
        TRY(narrow_offset(launch->offset, offset));
        launch->values[launch->argument_count] = offset;
        *entry = &launch->function->twin;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t function_describe_with_offset(const struct launch *launch, uint32_t offset[3],
                                          struct driver_kernel *kernel) {
    struct entry_point *entry;
    uint64_t identity;
    TRY(choose_entry(launch, offset, &entry));
    function_describe(launch, kernel, &identity);
    kernel->function = entry->handle;
    kernel->values = launch->values;
    return UR_RESULT_SUCCESS;
}

FOLDED ur_result_t function_launch(const struct launch *launch, struct track *track) {
    struct backend_function *function = launch->function;
    struct entry_point *entry;
    uint32_t offset[3];
    TRY(choose_entry(launch, offset, &entry));
    TRY(allow_local_memory(function->device, entry, launch->local_bytes));
    if (launch->cooperative && launch->frame != NULL) {
        // Launches on one stream never overlap, so they can share the barrier.
        if (track->grid_barrier == NULL) {
            TRY(track_make_grid_barrier(track));
        }
        launch->frame->grid_barrier = (uintptr_t)track->grid_barrier;
    }
    return driver_result(function->device, start(entry->handle, launch, track->stream),
                         "launching a kernel");
}
