// The backend interface: compiling portable source, loading code, and its kernels.
#ifndef YOKE_BACKEND_MODULE_H
#define YOKE_BACKEND_MODULE_H

#include "adapters/backend/device.h"
#include "util/binary.h"
#include "util/text.h"

struct backend_module;
struct backend_function;

// Appends all that backend_compile's result depends on besides its arguments: compiler version,
// target and prelude. COMPILER_NOT_AVAILABLE names the missing compiler and its package.
ur_result_t backend_compiler_identity(struct backend_device *device, struct text *identity);

// Compiles portable source, behind the target's prelude, into a binary for backend_module_create.
// `options` are -D, -U and -I options, one to a string, and end with null. A mistake in the source
// is PROGRAM_BUILD_FAILURE, with the compiler's words in `log`.
ur_result_t backend_compile(struct backend_context *context, struct backend_device *device,
                            const char *source, const char *const *options, struct text *binary,
                            struct text *log);

// A quick look at the headers: INVALID_BINARY for what is not this backend's kind of code, or
// claims more bytes than it has.
ur_result_t backend_check_binary(struct backend_device *device, const struct binary *binary);

struct module_request {
    const struct binary *binaries; // Several are linked together. They outlive the module.
    // The client's options for each binary, from its compile step and from the build or link.
    const char *const *binary_options;
    uint32_t binary_count;
    const char *options; // Those of all binaries together; never null.
    bool allows_imports; // A backend with dynamic linking leaves them for that to resolve.
};

ur_result_t backend_module_create(struct backend_context *context, struct backend_device *device,
                                  const struct module_request *request,
                                  struct backend_module **module, struct text *log);
void backend_module_destroy(struct backend_module *module);

// Appends a binary that loads as the same module.
ur_result_t backend_module_binary(struct backend_module *module, struct text *binary);
// Appends the kernels' symbols, each followed by a semicolon. Core drops DPC++'s offset entries.
ur_result_t backend_module_symbols(struct backend_module *module, struct text *symbols);
// A device variable's address and size, or INVALID_VALUE when there is no such symbol.
ur_result_t backend_module_global(struct backend_module *module, const char *symbol, void **address,
                                  size_t *size);

#define PARAMETER_COUNT_UNKNOWN UINT32_MAX

// Zeroed on entry; a zero that stays means "none" or "not known".
struct function_facts {
    // A portable kernel's launch frame is counted. DPC++'s hidden offset parameter is not.
    uint32_t parameter_count;
    // Null when unknown; lives as long as the function. Local memory is a 4-byte offset,
    // and 0 is a size that is not known.
    const uint32_t *parameter_sizes;
    size_t max_group_size;
    size_t max_size_without_offset; // The backend checks a launch with one that is larger.
    // A group's registers, when they are what keeps it from having more items than those two.
    uint32_t scarce_registers;
    size_t required_group_size[3];
    size_t group_size_multiple;
    uint32_t sub_group_size;
    uint32_t required_sub_group_size;
    size_t fixed_local_bytes;
    size_t private_bytes;
    uint32_t registers;
    bool knows_spills;
    uint32_t spill_bytes;
    // Why a cooperative launch can have only one group, in words that live for good.
    const char *one_group_reason;
};

// INVALID_KERNEL_NAME when the module has no such symbol. Each UR kernel has its own function, but
// may launch it on several queues at once, also on those of its device's sub-devices.
ur_result_t backend_function_create(struct backend_module *module, const char *symbol,
                                    struct backend_function **function,
                                    struct function_facts *facts);
void backend_function_destroy(struct backend_function *function);

// How many groups the whole device is sure to run at the same time. The group size and the
// `local_bytes` of dynamic local memory are within the device's and the function's limits.
ur_result_t backend_function_resident_groups(struct backend_function *function,
                                             const size_t group_size[3], size_t local_bytes,
                                             uint32_t *count);

#endif
