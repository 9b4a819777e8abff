// All that the stream backend asks of a vendor beyond driver.h. A binding defines each of these,
// and backend_identity. Functions that return an int give a DRIVER_*
// status or one of the vendor's own, and record no error. All are thread-safe.
#ifndef YOKE_STREAM_BINDING_H
#define YOKE_STREAM_BINDING_H

#include "adapters/backend/bindless.h"
#include "adapters/backend/graph.h"
#include "adapters/stream/device.h"
#include "adapters/stream/module.h"
#include "adapters/stream/parameter_sizes.h"
#include "util/translation.h"

struct binding_traits {
    const char *driver_name; // For messages.
    const char *platform_name;
    const char *vendor;
    uint32_t vendor_id;
    enum gpu_vendor gpu_vendor;
    const char *binary_target;
    const char *no_device_remedy;
    int attributes[ATTRIBUTE_COUNT]; // The vendor's numbers, or NO_ATTRIBUTE.
    bool counts_items_in_32_bits;    // Groups times their size stays below 2^32 in each dimension.
    size_t widest_2d_set;            // The largest element of binding_set_2d, in bytes.
    bool sets_rows_on_device_only;   // binding_set_2d takes no host or shared memory.
    bool counts_layers_as_rows;      // A copy finds a layer of rows by y, and not by z.
    bool copies_packed_pixels;       // A copy of an array ignores the memory's pitches.
    bool samples_srgb;
    unsigned seamless_texture_flag;
    uint32_t cache_line_size;
    int peer_atomics_attribute;
    bool links_binaries;
    bool takes_descriptors;   // An import that succeeds closes its descriptor.
    bool prints_at_waits;     // What kernels have printed comes out at a wait, and not at a query.
    bool has_word_0;          // The word 0 names a device; see binding_prepare.
    bool changes_nodes;       // binding_change_node works, and leaves earlier launches alone.
    bool runs_branches_apart; // No branch of a graph waits for another.
    bool has_slow_first_graph;
    uint32_t shortest_graph; // The fewest nodes that start sooner as a graph than one by one.
    size_t allocation_granule;
    const char *(*prelude)(void);
    const char *fill_binary; // Text that holds the kernel of fill_request.h, or null.
};

#define NO_ATTRIBUTE (-1)
// An item of `attributes`. test/bindings compares the number with the vendor's, by that name.
#define ATTRIBUTE(name, vendor_name, number) [ATTRIBUTE_##name] = (number)

extern const struct binding_traits binding;

// The meanings of statuses that driver.h does not list. Ends with {0}.
extern const struct vendor_error {
    int status;
    ur_result_t result;
} binding_errors[];
#define VENDOR_ERROR(vendor_name, number, meaning)                                                 \
    { number, UR_RESULT_ERROR_##meaning }

// Filled by binding_open and binding_compiler_open.
extern struct driver_calls driver;
extern struct compiler_calls compiler;

// Opens the driver's library, without starting it, and gives its version.
ur_result_t binding_open(int *major, int *minor);
// Sets the device's architecture and abilities.
ur_result_t binding_describe(struct backend_device *device);
// Sets the device up, unless that has been done, and gives the word by which the driver knows it as
// a thread's current one. A new thread's word is 0.
int binding_prepare(struct backend_device *device, uintptr_t *word);
int binding_get_current(uintptr_t *word);
int binding_set_current(uintptr_t word);
// Whether another library has reset the device since it was set up. That destroys all its objects,
// whose handles then crash the driver or name the other library's.
bool binding_was_reset(struct backend_device *device);
// True where one call to the driver shows that a device which is set up is current and not reset.
bool binding_is_current_and_whole(struct backend_device *device);
// Gives back what the set-up keeps, and forgets what a reset destroyed. No UR context is left.
void binding_forget(struct backend_device *device);
// Gives or takes the current device's access to a peer that has been activated before.
int binding_allow_peer(struct backend_device *peer, bool is_allowed);

// Whether physical_import takes a pointer to the descriptor, and not its number.
extern bool binding_imports_by_address;

const char *binding_error_name(int status);

// Sets the type and the device of the allocation that holds the address, or UR_USM_TYPE_UNKNOWN
// for memory that the driver does not know. That is no failure.
int binding_classify(const void *address, struct memory_block *block);
// The size of the allocation that holds the address.
int binding_allocation_size(const void *address, size_t *size);

int binding_copy(void *to, const void *from, size_t size, struct driver_stream *stream);
// Row pitches are at least the width, and within the device's limit.
int binding_copy_2d(const struct copy *copy, struct driver_stream *stream);

// One end of a 3D copy: a place in an array, or else memory.
struct volume_end {
    struct driver_array *array;
    size_t at[3]; // The first is in bytes.
    void *pointer;
    ur_usm_type_t type;
    size_t pitch;
    size_t slice_rows; // At least the copy's height.
};

struct volume_copy {
    struct volume_end to;
    struct volume_end from;
    size_t width; // In bytes.
    size_t height;
    size_t depth;
};

int binding_copy_3d(const struct volume_copy *copy, struct driver_stream *stream);
// Initialises either vendor's description of a 3D copy. They differ only in layout.
#define VOLUME_END(side, end, memory_type)                                                         \
    .side##XInBytes = (end).at[0], .side##Y = (end).at[1], .side##Z = (end).at[2],                 \
    .side##MemoryType = (memory_type), .side##Host = (end).pointer, .side##Device = (end).pointer, \
    .side##Array = (end).array, .side##Pitch = (end).pitch, .side##Height = (end).slice_rows
#define VOLUME_REQUEST(copy, to_type, from_type)                                                   \
    {                                                                                              \
        VOLUME_END(dst, (copy)->to, to_type), VOLUME_END(src, (copy)->from, from_type),            \
            .WidthInBytes = (copy)->width, .Height = (copy)->height, .Depth = (copy)->depth,       \
    }

// `width` counts elements of `element_size` bytes.
int binding_set_2d(void *to, size_t pitch, uint32_t value, size_t element_size, size_t width,
                   size_t height, struct driver_stream *stream);
// `location` is a device's id or DRIVER_HOST_LOCATION.
int binding_prefetch(const void *memory, size_t size, int location, struct driver_stream *stream);
int binding_advise(const void *memory, size_t size, int advice, int location);

struct graph_parts ARRAY_OF(struct driver_graph *); // Any may be null.

// For a launch, a copy or a fill.
bool binding_graph_takes(struct backend_device *device, const struct command *command);
// Appends the parts of the plan, which are to run one after another, and are the caller's to
// destroy, also after a failure. The device is current. `launches` is null, or has a null for each
// node of the plan, which is replaced where the node is one launch that executable_set_kernel can
// change.
ur_result_t binding_describe_plan(struct backend_device *device, const struct graph_plan *plan,
                                  struct graph_parts *parts, struct driver_node **launches);

// Whether the driver has the calls below, and has not been told to wait for each launch.
bool binding_can_batch(void);
// `after` is null for a node that follows none. The device is current.
int binding_add_node(struct backend_device *device, struct driver_graph *graph,
                     struct driver_node *after, const struct node_work *work,
                     struct driver_node **node);
// The work is of the node's kind, with its function or its types of memory.
int binding_change_node(struct backend_device *device, struct driver_executable *executable,
                        struct driver_node *node, const struct node_work *work);

// Sets the sizes, for a device with has_images.
ur_result_t binding_image_limits(struct backend_device *device, struct image_limits *limits);
ur_result_t binding_bindless_limits(struct backend_device *device, struct bindless_limits *limits);
int binding_surface_create(uint64_t *surface, struct driver_array *array);
// UNSUPPORTED_IMAGE_FORMAT where a kernel would get other values than the format promises.
ur_result_t binding_check_kernel_image(const struct image_shape *shape);

// As backend_check_binary, for what is not SPIR-V.
ur_result_t binding_check_binary(const struct binary *binary);
// Sets module->handle, and whichever of the module's other members apply.
ur_result_t binding_module_load(struct backend_module *module, const struct module_request *request,
                                struct text *log);
// DRIVER_NOT_FOUND is no surprise here: most kernels have no entry for an offset.
int binding_module_function(const struct backend_module *module, const char *symbol,
                            struct driver_function **function);
// As backend_module_symbols.
ur_result_t binding_module_symbols(const struct backend_module *module, struct text *symbols);

struct kernel_traits {
    struct parameter_sizes *parameter_sizes;
    bool knows_parameters;
    uint32_t required_group_size[3];
    uint32_t sub_group_size;
};

// Leaves alone what neither the driver nor the binary tells.
ur_result_t binding_describe_kernel(const struct backend_module *module, const char *symbol,
                                    struct driver_function *function, struct kernel_traits *traits);
// Lets launches of the function have up to `bytes` of dynamic local memory.
int binding_allow_local_memory(struct driver_function *function, size_t bytes);
// Any launch, on a device with has_clusters. It is also a little quicker than the plain call.
int binding_launch_with_attributes(struct driver_function *function, const struct launch *launch,
                                   struct driver_stream *stream);

struct compiler_target {
    char option[64];        // Names the architecture.
    const char *own_option; // One more that the vendor needs, or null.
    int (*code_size)(struct compiler_program *program, size_t *size);
    int (*code)(struct compiler_program *program, char *code);
};

// For the throttle reasons, the fan's speed or a power limit. The vendor's management library
// numbers devices in its own way, so it gets the address on the PCI bus ("0000:1A:00.0").
ur_result_t binding_query_health(const char *address, ur_device_info_t query,
                                 const struct reply *reply);

// Appends yoke-translate's name for the device.
void binding_name_processor(const struct backend_device *device, struct text *name);

// Opens the run-time compiler. One thread at a time.
ur_result_t binding_compiler_open(void);
ur_result_t binding_compiler_target(const struct backend_device *device,
                                    struct compiler_target *target);

#endif
