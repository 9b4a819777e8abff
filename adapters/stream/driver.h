// What CUDA and HIP have in common: the calls of one shape, and the constants of one value. A
// binding resolves the vendor's symbols straight into these tables, so a call costs no wrapper.
#ifndef YOKE_STREAM_DRIVER_H
#define YOKE_STREAM_DRIVER_H

#include <stddef.h>
#include <stdint.h>

struct driver_stream;
struct driver_event;
struct driver_module;
struct driver_function;
struct driver_array;
struct driver_mipmap;
struct driver_graph;
struct driver_node;
struct driver_executable;
struct driver_external_memory;
struct driver_semaphore;
struct compiler_program;

typedef void (*driver_host_function)(void *data);

// test/bindings compares each of these with both vendors' headers.
enum {
    DRIVER_SUCCESS = 0,
    DRIVER_INVALID_VALUE = 1,
    DRIVER_OUT_OF_MEMORY = 2,
    DRIVER_NOT_INITIALIZED = 3,
    DRIVER_SHUT_DOWN = 4,
    DRIVER_NO_DEVICE = 100,
    DRIVER_INVALID_DEVICE = 101,
    DRIVER_INVALID_IMAGE = 200,
    DRIVER_INVALID_CONTEXT = 201,
    DRIVER_NO_BINARY_FOR_DEVICE = 209,
    DRIVER_UNCORRECTABLE_MEMORY = 214,
    DRIVER_INVALID_ASSEMBLY = 218,
    DRIVER_INVALID_SOURCE = 300,
    DRIVER_NOT_FOUND = 500,
    DRIVER_NOT_READY = 600,
    DRIVER_ILLEGAL_ADDRESS = 700,
    DRIVER_LAUNCH_OUT_OF_RESOURCES = 701,
    DRIVER_LAUNCH_TIMEOUT = 702,
    DRIVER_PEER_ALREADY_ENABLED = 704,
    DRIVER_PEER_NOT_ENABLED = 705,
    DRIVER_CONTEXT_DESTROYED = 709,
    DRIVER_ASSERT = 710,
    DRIVER_ALREADY_REGISTERED = 712,
    DRIVER_LAUNCH_FAILED = 719,
    DRIVER_COOPERATIVE_LAUNCH_TOO_LARGE = 720,
    DRIVER_NOT_SUPPORTED = 801,
    DRIVER_CAPTURE_IMPLICIT = 906,

    DRIVER_STREAM_NON_BLOCKING = 1,
    DRIVER_EVENT_TIMED = 0,
    DRIVER_EVENT_UNTIMED = 2,
    DRIVER_HOST_PORTABLE = 1,
    DRIVER_HOST_MAPPED = 2,
    DRIVER_REGISTER_PORTABLE = 1,
    DRIVER_REGISTER_MAPPED = 2,
    DRIVER_REGISTER_READ_ONLY = 8,
    DRIVER_ATTACH_GLOBAL = 1,
    DRIVER_COMPUTE_PROHIBITED = 2,
    DRIVER_NOT_CAPTURING = 0,
    DRIVER_CAPTURE_RELAXED = 2,

    DRIVER_FUNCTION_MAX_THREADS = 0,
    DRIVER_FUNCTION_FIXED_SHARED_BYTES = 1,
    DRIVER_FUNCTION_PRIVATE_BYTES = 3,
    DRIVER_FUNCTION_REGISTERS = 4,

    DRIVER_POINTER_ON_DEVICE = 3,
    DRIVER_POINTER_START = 11,
    DRIVER_MEMORY_HOST = 1,

    DRIVER_FORMAT_UNSIGNED_8 = 1,
    DRIVER_FORMAT_UNSIGNED_16 = 2,
    DRIVER_FORMAT_UNSIGNED_32 = 3,
    DRIVER_FORMAT_SIGNED_8 = 8,
    DRIVER_FORMAT_SIGNED_16 = 9,
    DRIVER_FORMAT_SIGNED_32 = 10,
    DRIVER_FORMAT_HALF = 16,
    DRIVER_FORMAT_FLOAT = 32,
    DRIVER_ARRAY_LAYERED = 1,
    DRIVER_ARRAY_FOR_SURFACES = 2,
    DRIVER_ARRAY_CUBE = 4,
    DRIVER_ARRAY_FOR_GATHERING = 8,
    DRIVER_RESOURCE_ARRAY = 0,
    DRIVER_RESOURCE_MIPMAP = 1,
    DRIVER_RESOURCE_LINEAR = 2,
    DRIVER_RESOURCE_PITCHED = 3,
    DRIVER_ADDRESS_WRAP = 0,
    DRIVER_ADDRESS_CLAMP = 1,
    DRIVER_ADDRESS_MIRROR = 2,
    DRIVER_ADDRESS_BORDER = 3,
    DRIVER_FILTER_POINT = 0,
    DRIVER_FILTER_LINEAR = 1,
    DRIVER_TEXTURE_READS_INTEGERS = 1,
    DRIVER_TEXTURE_NORMALIZED_COORDINATES = 2,
    DRIVER_TEXTURE_SRGB = 16,

    DRIVER_SET_READ_MOSTLY = 1,
    DRIVER_UNSET_READ_MOSTLY = 2,
    DRIVER_SET_PREFERRED_LOCATION = 3,
    DRIVER_UNSET_PREFERRED_LOCATION = 4,
    DRIVER_SET_ACCESSED_BY = 5,
    DRIVER_UNSET_ACCESSED_BY = 6,
    DRIVER_HOST_LOCATION = -1, // In place of a device.

    DRIVER_EXTERNAL_MEMORY_FD = 1,
    DRIVER_SEMAPHORE_FD = 1,
    DRIVER_SEMAPHORE_TIMELINE_FD = 9,

    DRIVER_PHYSICAL_PINNED = 1,
    DRIVER_LOCATION_DEVICE = 1,
    DRIVER_GRANULARITY_MINIMUM = 0,
    DRIVER_GRANULARITY_RECOMMENDED = 1,
    DRIVER_ACCESS_NONE = 0,
    DRIVER_ACCESS_READ = 1,
    DRIVER_ACCESS_READ_WRITE = 3,
    DRIVER_SHARED_AS_FILE = 1,
    DRIVER_OPEN_FOR_PEERS = 1,

    COMPILER_SUCCESS = 0,
    COMPILER_OUT_OF_MEMORY = 1,
};

struct driver_uuid {
    char bytes[16];
};

struct driver_block_handle {
    char bytes[64];
};

struct driver_location {
    int type;
    int id;
};

struct driver_physical_properties {
    int type;
    int exportable_as;
    struct driver_location location;
    void *windows_metadata;
    unsigned char flags[8];
};

struct driver_access {
    struct driver_location location;
    int flags;
};

// A dimension that the array lacks is 0, and its layers count as depth.
struct driver_array_shape {
    size_t width;
    size_t height;
    size_t depth;
    int format;
    unsigned channels;
    unsigned flags;
};

// What a texture reads. After the type this is a union, whose forms all start alike.
struct driver_resource {
    int type;
    void *pixels; // An array or a mipmap, for which the rest is 0, or else memory.
    int format;
    unsigned channels;
    size_t width; // In bytes for linear memory.
    size_t height;
    size_t pitch;
    size_t unused[12];
};

struct driver_texture {
    int address_modes[3];
    int filter;
    unsigned flags;
    unsigned max_anisotropy;
    int level_filter;
    float level_bias;
    float min_level;
    float max_level;
    int unused[16];
};

// Another format for a texture's array, which Yoke never gives.
struct driver_resource_view {
    size_t unused[14];
};

union driver_external_handle {
    void *unused[2];
    int descriptor;
};

struct driver_memory_import {
    int type;
    union driver_external_handle handle;
    uint64_t size;
    unsigned unused[17];
};

struct driver_external_range {
    uint64_t offset;
    uint64_t size;
    unsigned unused[17];
};

struct driver_external_mipmap {
    uint64_t offset;
    struct driver_array_shape shape;
    unsigned levels;
    unsigned unused[16];
};

struct driver_semaphore_import {
    int type;
    union driver_external_handle handle;
    unsigned unused[17];
};

// The parameters of a wait, or of a signal.
struct driver_semaphore_value {
    uint64_t value;
    unsigned unused[33];
};

// A launch, as a graph's node takes it.
struct driver_kernel {
    struct driver_function *function;
    unsigned count[3];
    unsigned size[3];
    unsigned shared_bytes;
    void **values;
    void *unused[3];
};

// A memset, in the layout of CUDA's node.
struct driver_set {
    void *to;
    size_t pitch;
    unsigned value;
    unsigned element_size;
    size_t width; // In elements.
    size_t height;
};

struct driver_copy {
    void *to;
    const void *from;
    size_t size;
};

enum node_kind {
    NODE_KERNEL,
    NODE_SET,
    NODE_COPY,
};

struct node_work {
    enum node_kind kind;
    union {
        struct driver_kernel kernel;
        struct driver_set set;
        struct driver_copy copy;
    };
};

// Each returns a DRIVER_* status. CUDA's device addresses are 64-bit integers, which are passed as
// pointers are.
struct driver_calls {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*device_count)(int *count);
    int (*device_get)(int *device, int ordinal);
    int (*device_name)(char *name, int capacity, int device);
    int (*device_uuid)(struct driver_uuid *uuid, int device);
    int (*device_pci_address)(char *address, int capacity, int device);
    int (*device_memory)(size_t *bytes, int device);
    int (*device_attribute)(int *value, int attribute, int device);

    int (*memory_info)(size_t *free_bytes, size_t *total_bytes);
    int (*allocate_device)(void **pointer, size_t size);
    int (*allocate_host)(void **pointer, size_t size, unsigned flags);
    int (*allocate_managed)(void **pointer, size_t size, unsigned flags);
    int (*free_device)(void *pointer); // Managed memory too.
    int (*free_host)(void *pointer);
    int (*register_host)(void *pointer, size_t size, unsigned flags);
    int (*unregister_host)(void *pointer);
    int (*pointer_attribute)(void *value, int attribute, const void *pointer);
    int (*set_8)(void *to, unsigned char value, size_t count, struct driver_stream *stream);
    int (*set_16)(void *to, unsigned short value, size_t count, struct driver_stream *stream);
    int (*set_32)(void *to, unsigned value, size_t count, struct driver_stream *stream);

    int (*array_create)(struct driver_array **array, const struct driver_array_shape *shape);
    int (*array_describe)(struct driver_array_shape *shape, struct driver_array *array);
    int (*array_destroy)(struct driver_array *array);
    int (*surface_destroy)(uint64_t surface);
    int (*texture_create)(uint64_t *texture, const struct driver_resource *resource,
                          const struct driver_texture *sampler,
                          const struct driver_resource_view *view);
    int (*texture_destroy)(uint64_t texture);
    // These three are null where the limits have no mipmaps.
    int (*mipmap_create)(struct driver_mipmap **mipmap, const struct driver_array_shape *shape,
                         unsigned levels);
    int (*mipmap_level)(struct driver_array **array, struct driver_mipmap *mipmap, unsigned level);
    int (*mipmap_destroy)(struct driver_mipmap *mipmap);

    int (*can_access_peer)(int *answer, int device, int peer);
    int (*peer_attribute)(int *value, int attribute, int device, int peer);
    int (*granularity)(size_t *bytes, const struct driver_physical_properties *properties,
                       int which);
    int (*address_reserve)(void **start, size_t size, size_t alignment, void *wish, uint64_t flags);
    int (*address_free)(void *start, size_t size);
    int (*physical_create)(uintptr_t *handle, size_t size,
                           const struct driver_physical_properties *properties, uint64_t flags);
    int (*physical_release)(uintptr_t handle);
    int (*map)(void *start, size_t size, size_t offset, uintptr_t handle, uint64_t flags);
    int (*unmap)(void *start, size_t size);
    int (*set_access)(void *start, size_t size, const struct driver_access *requests, size_t count);
    int (*physical_export)(void *file, uintptr_t handle, int kind, unsigned long long flags);
    int (*physical_import)(uintptr_t *handle, void *file, int kind);
    int (*block_share)(struct driver_block_handle *handle, void *pointer);
    int (*block_open)(void **pointer, struct driver_block_handle handle, unsigned flags);
    int (*block_close)(void *pointer);

    int (*external_import)(struct driver_external_memory **memory,
                           const struct driver_memory_import *import);
    int (*external_map)(void **pointer, struct driver_external_memory *memory,
                        const struct driver_external_range *range);
    int (*external_destroy)(struct driver_external_memory *memory);
    // Null for HIP, whose library lacks the call that its header declares.
    int (*external_mipmap)(struct driver_mipmap **mipmap, struct driver_external_memory *memory,
                           const struct driver_external_mipmap *description);
    // These four are null for HIP, which has the calls but imports no semaphore on Linux.
    int (*semaphore_import)(struct driver_semaphore **semaphore,
                            const struct driver_semaphore_import *import);
    int (*semaphore_wait)(struct driver_semaphore *const *semaphores,
                          const struct driver_semaphore_value *values, unsigned count,
                          struct driver_stream *stream);
    int (*semaphore_signal)(struct driver_semaphore *const *semaphores,
                            const struct driver_semaphore_value *values, unsigned count,
                            struct driver_stream *stream);
    int (*semaphore_destroy)(struct driver_semaphore *semaphore);

    int (*priority_range)(int *lowest, int *highest);
    int (*stream_create)(struct driver_stream **stream, unsigned flags, int priority);
    int (*stream_destroy)(struct driver_stream *stream);
    int (*stream_query)(struct driver_stream *stream);
    int (*stream_synchronize)(struct driver_stream *stream);
    int (*stream_wait)(struct driver_stream *stream, struct driver_event *event, unsigned flags);
    int (*launch_host)(struct driver_stream *stream, driver_host_function function, void *data);

    int (*event_create)(struct driver_event **event, unsigned flags);
    int (*event_destroy)(struct driver_event *event);
    int (*event_record)(struct driver_event *event, struct driver_stream *stream);
    int (*event_query)(struct driver_event *event);
    int (*event_synchronize)(struct driver_event *event);
    int (*event_elapsed)(float *milliseconds, struct driver_event *from, struct driver_event *to);

    int (*capture_status)(struct driver_stream *stream, int *status);
    int (*exchange_capture_mode)(int *mode);
    int (*graph_create)(struct driver_graph **graph, unsigned flags);
    int (*graph_destroy)(struct driver_graph *graph);
    int (*graph_instantiate)(struct driver_executable **executable, struct driver_graph *graph,
                             unsigned long long flags);
    int (*executable_destroy)(struct driver_executable *executable);
    int (*executable_launch)(struct driver_executable *executable, struct driver_stream *stream);
    // These two are null unless the vendor promises that an update leaves earlier launches alone,
    // as HIP does not.
    int (*executable_set_kernel)(struct driver_executable *executable, struct driver_node *node,
                                 const struct driver_kernel *kernel);
    int (*executable_update)(struct driver_executable *executable, struct driver_graph *graph,
                             void **culprit, int *reason);

    int (*module_unload)(struct driver_module *module);
    int (*module_function)(struct driver_function **function, struct driver_module *module,
                           const char *symbol);
    int (*module_global)(void **address, size_t *size, struct driver_module *module,
                         const char *symbol);
    int (*function_attribute)(int *value, int attribute, struct driver_function *function);
    int (*occupancy)(int *groups, struct driver_function *function, int group_size,
                     size_t shared_bytes);
    int (*launch)(struct driver_function *function, unsigned count_x, unsigned count_y,
                  unsigned count_z, unsigned size_x, unsigned size_y, unsigned size_z,
                  unsigned shared_bytes, struct driver_stream *stream, void **values, void **extra);
    int (*launch_cooperative)(struct driver_function *function, unsigned count_x, unsigned count_y,
                              unsigned count_z, unsigned size_x, unsigned size_y, unsigned size_z,
                              unsigned shared_bytes, struct driver_stream *stream, void **values);
};

// NVRTC and hiprtc. Each but `error_name` returns a COMPILER_* status.
struct compiler_calls {
    int (*version)(int *major, int *minor);
    const char *(*error_name)(int status);
    int (*create)(struct compiler_program **program, const char *source, const char *name,
                  int header_count, const char *const *headers, const char *const *header_names);
    int (*destroy)(struct compiler_program **program);
    int (*compile)(struct compiler_program *program, int count, const char *const *options);
    int (*log_size)(struct compiler_program *program, size_t *size);
    int (*log)(struct compiler_program *program, char *log);
    int (*code_size)(struct compiler_program *program, size_t *size);
    int (*code)(struct compiler_program *program, char *code);
};

#endif
