#include "adapters/stream/coexistence.h"

#include "adapters/stream/device.h"
#include "adapters/stream/forwarding.h"

// CALL(slot, parameters...) and RELEASE, in the same form, for what a reset destroys. Virtual
// memory outlives one.
#define WRAPPED_CALLS                                                                              \
    CALL(allocate_device, void **, size_t)                                                         \
    CALL(allocate_host, void **, size_t, unsigned)                                                 \
    CALL(allocate_managed, void **, size_t, unsigned)                                              \
    CALL(register_host, void *, size_t, unsigned)                                                  \
    CALL(array_create, struct driver_array **, const struct driver_array_shape *)                  \
    CALL(mipmap_create, struct driver_mipmap **, const struct driver_array_shape *, unsigned)      \
    CALL(texture_create, uint64_t *, const struct driver_resource *,                               \
         const struct driver_texture *, const struct driver_resource_view *)                       \
    CALL(physical_create, uintptr_t *, size_t, const struct driver_physical_properties *,          \
         uint64_t)                                                                                 \
    CALL(block_share, struct driver_block_handle *, void *)                                        \
    CALL(block_open, void **, struct driver_block_handle, unsigned)                                \
    RELEASE(block_close, void *)                                                                   \
    CALL(physical_export, void *, uintptr_t, int, unsigned long long)                              \
    CALL(physical_import, uintptr_t *, void *, int)                                                \
    CALL(physical_release, uintptr_t)                                                              \
    CALL(map, void *, size_t, size_t, uintptr_t, uint64_t)                                         \
    CALL(unmap, void *, size_t)                                                                    \
    CALL(set_access, void *, size_t, const struct driver_access *, size_t)                         \
    CALL(external_import, struct driver_external_memory **, const struct driver_memory_import *)   \
    CALL(external_map, void **, struct driver_external_memory *,                                   \
         const struct driver_external_range *)                                                     \
    CALL(external_mipmap, struct driver_mipmap **, struct driver_external_memory *,                \
         const struct driver_external_mipmap *)                                                    \
    CALL(semaphore_import, struct driver_semaphore **, const struct driver_semaphore_import *)     \
    RELEASE(external_destroy, struct driver_external_memory *)                                     \
    RELEASE(semaphore_destroy, struct driver_semaphore *)                                          \
    CALL(stream_query, struct driver_stream *)                                                     \
    CALL(stream_synchronize, struct driver_stream *)                                               \
    CALL(event_query, struct driver_event *)                                                       \
    CALL(event_synchronize, struct driver_event *)                                                 \
    CALL(event_elapsed, float *, struct driver_event *, struct driver_event *)                     \
    CALL(graph_instantiate, struct driver_executable **, struct driver_graph *,                    \
         unsigned long long)                                                                       \
    CALL(executable_update, struct driver_executable *, struct driver_graph *, void **, int *)     \
    RELEASE(free_device, void *)                                                                   \
    RELEASE(free_host, void *)                                                                     \
    RELEASE(unregister_host, void *)                                                               \
    RELEASE(array_destroy, struct driver_array *)                                                  \
    RELEASE(mipmap_destroy, struct driver_mipmap *)                                                \
    RELEASE(texture_destroy, uint64_t)                                                             \
    RELEASE(surface_destroy, uint64_t)                                                             \
    RELEASE(stream_destroy, struct driver_stream *)                                                \
    RELEASE(event_destroy, struct driver_event *)                                                  \
    RELEASE(graph_destroy, struct driver_graph *)                                                  \
    RELEASE(executable_destroy, struct driver_executable *)                                        \
    RELEASE(module_unload, struct driver_module *)

static struct driver_calls plain;

#define DEFINE_WRAPPED(slot, is_refused, ...)                                                      \
    static int wrapped_##slot(PARAMETERS(__VA_ARGS__)) {                                           \
        if (is_refused) {                                                                          \
            return DRIVER_CONTEXT_DESTROYED;                                                       \
        }                                                                                          \
        int mode = DRIVER_CAPTURE_RELAXED;                                                         \
        plain.exchange_capture_mode(&mode);                                                        \
        int status = plain.slot(ARGUMENTS(__VA_ARGS__));                                           \
        if (mode != DRIVER_CAPTURE_RELAXED) {                                                      \
            plain.exchange_capture_mode(&mode);                                                    \
        }                                                                                          \
        return status;                                                                             \
    }
#define CALL(slot, ...) DEFINE_WRAPPED(slot, false, __VA_ARGS__)
#define RELEASE(slot, ...) DEFINE_WRAPPED(slot, device_active_was_reset(), __VA_ARGS__)
WRAPPED_CALLS
#undef CALL
#undef RELEASE

void coexistence_install(struct driver_calls *calls) {
    plain = *calls;
#define CALL(slot, ...) calls->slot = plain.slot != NULL ? wrapped_##slot : NULL;
#define RELEASE CALL
    WRAPPED_CALLS
}
