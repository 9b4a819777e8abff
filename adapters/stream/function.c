#include "adapters/stream/function.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "adapters/stream/translate.h"
#include "util/numbers.h"

#include <stdlib.h>

// Registers are handed out in these steps: so many for an item, and to so many items at a time.
#define REGISTER_STEP 8
#define REGISTER_STEP_ITEMS 128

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

static ur_result_t find_offset_entry(struct backend_module *module, const char *symbol,
                                     struct entry_point *offset_entry,
                                     struct function_facts *facts) {
    SCOPED_TEXT(name);
    text_format(&name, "%s" OFFSET_ENTRY_SUFFIX, symbol);
    return name.failed ? fail_out_of_memory() : find_entry(module, name.data, offset_entry, facts);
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
        TRY(translate_check_kernel(&module->translation_log, symbol));
        return fail_vendor(UR_RESULT_ERROR_INVALID_KERNEL_NAME, DRIVER_NOT_FOUND,
                           "the program has no kernel named '%s'", symbol);
    }
    TRY(find_offset_entry(module, symbol, &function->offset_entry, facts));

    TRY(read_attribute(device, &function->plain, DRIVER_FUNCTION_PRIVATE_BYTES,
                       &facts->private_bytes));
    facts->registers = (uint32_t)function->plain.registers;
    function->offset_entry_takes_more =
        function->offset_entry.max_group_size > function->plain.max_group_size;
    facts->max_size_without_offset =
        size_max(function->plain.max_group_size, function->offset_entry.max_group_size);
    if (lacks_registers_for_more(device, &function->plain)) {
        facts->scarce_registers = (uint32_t)device->attributes[ATTRIBUTE_GROUP_REGISTERS];
    }
    struct parameter_sizes *sizes = &function->parameter_sizes;
    struct kernel_traits traits = {.parameter_sizes = sizes,
                                   .sub_group_size = device->profile.sub_group_sizes[0]};
    TRY(binding_describe_kernel(module, symbol, function->plain.handle, &traits));
    facts->group_size_multiple = facts->sub_group_size = traits.sub_group_size;
    for (int axis = 0; axis < 3; axis++) {
        facts->required_group_size[axis] = traits.required_group_size[axis];
    }
    if (sizes->failed) {
        return fail_out_of_memory();
    }
    // Drivers read as many arguments as the kernel has, wherever that takes them.
    if (!traits.knows_parameters) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "neither %s's driver nor the program's binary tells the parameters of %s, so "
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
    function->is_translated = is_translated_ptx(&module->binary);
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
ur_result_t function_raise_local_memory(struct backend_device *device, struct entry_point *entry) {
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
    TRY(function_allow_local_memory(device, entry, residency->local_bytes));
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
        if (function->offset_entry.handle != NULL) {
            TRY(limit_residency(function->device, &function->offset_entry, &residency));
        }
        mutex_lock(&function->lock);
        function->last_asked = residency;
        mutex_unlock(&function->lock);
    }
    *count = residency.count;
    return UR_RESULT_SUCCESS;
}
