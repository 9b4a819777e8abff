// Loads code objects, and learns about their kernels from their notes.
#include "adapters/hip/binary.h"
#include "adapters/hip/calls.h"
#include "adapters/hip/metadata.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

ur_result_t binding_check_binary(const struct binary *binary) {
    return hip_binary_check(binary_bytes(binary));
}

// The code is finished, so the runtime takes no options and keeps no log.
ur_result_t binding_module_load(struct backend_module *module, const struct module_request *request,
                                struct text *log) {
    (void)request;
    TRY(hip_binary_unpack(binary_bytes(&module->readable), &module->unpacked));
    if (module->unpacked.size > 0) {
        module->readable = (struct binary){module->unpacked.data, module->unpacked.size};
    }
    if (module->translated.size == 0) {
        module->root_barrier_fault = "on AMD's GPUs, DPC++'s barrier for SYCL's root group waits "
                                     "only for the item's own group";
    }
    int status = hip.hipModuleLoadData(&module->handle, module->readable.bytes);
    int version = hip_binary_version(binary_bytes(&module->readable), module->device->architecture);
    if (status != DRIVER_SUCCESS && hip_needs_version_5 && version > 5) {
        text_format(log,
                    "The code object is of version %d, which is too new for ROCm %s. Compile it "
                    "with " VERSION_5_OPTION ".\n",
                    version, module->device->profile.driver_version);
    } else if (status == DRIVER_NO_BINARY_FOR_DEVICE) {
        text_format(log, "The binary has no code for %s.\n", module->device->architecture);
    }
    return driver_result(module->device, status, "loading a program");
}

static enum kernel_search find_kernel(const struct backend_module *module, const char *symbol,
                                      struct bytes *metadata) {
    return hip_binary_find_kernel(binary_bytes(&module->readable), module->device->architecture,
                                  symbol, metadata);
}

// Asking HIP would replace an error that the program has yet to read.
int binding_module_function(const struct backend_module *module, const char *symbol,
                            struct driver_function **function) {
    struct bytes metadata;
    if (find_kernel(module, symbol, &metadata) == KERNEL_ABSENT) {
        return DRIVER_NOT_FOUND;
    }
    return driver.module_function(function, module->handle, symbol);
}

ur_result_t binding_module_symbols(const struct backend_module *module, struct text *symbols) {
    if (!hip_binary_kernel_names(binary_bytes(&module->readable), module->device->architecture,
                                 symbols)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
                    "the program's binary has no readable list of its kernels");
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t binding_describe_kernel(const struct backend_module *module, const char *symbol,
                                    struct driver_function *function,
                                    struct kernel_traits *traits) {
    (void)function;
    struct bytes metadata;
    if (find_kernel(module, symbol, &metadata) == KERNEL_FOUND) {
        traits->knows_parameters =
            metadata_parameter_sizes(metadata, symbol, traits->parameter_sizes);
        metadata_required_group_size(metadata, symbol, traits->required_group_size);
        // Where a device's wavefronts have 32 items, code may still be compiled for 64.
        metadata_wavefront_size(metadata, symbol, &traits->sub_group_size);
    }
    return UR_RESULT_SUCCESS;
}
