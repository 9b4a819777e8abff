// The portable language for the system's C compiler.

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stdbool.h>
#include <tgmath.h>

// These come with <tgmath.h>, and are ordinary names on the other targets.
#undef I
#undef complex

// <stdio.h> would take names that are free on the other targets.
int printf(const char *restrict format, ...);

#define YOKE_FUNCTION static inline
#define YOKE_CONSTANT static const
#define YOKE_GLOBAL
#define YOKE_LOCAL
#define YOKE_LITERAL const char *

// The linker gathers the kernels and the notes, each in a section, and marks its ends.
#define YOKE_LISTED_IN(name) __attribute__((used, section(name)))
#define YOKE_SECTION_END __attribute__((weak, visibility("hidden")))
extern const struct yoke_host_kernel *const __start_yoke_kernels[] YOKE_SECTION_END;
extern const struct yoke_host_kernel *const __stop_yoke_kernels[] YOKE_SECTION_END;
extern struct yoke_host_note *const __start_yoke_notes[] YOKE_SECTION_END;
extern struct yoke_host_note *const __stop_yoke_notes[] YOKE_SECTION_END;
__attribute__((visibility("default"))) const struct yoke_host_binary yoke_host_image = {
    __start_yoke_kernels,
    __stop_yoke_kernels,
    __start_yoke_notes,
    __stop_yoke_notes,
};

#define YOKE_NOTE(size, alignment)                                                                 \
    __extension__({                                                                                \
        static struct yoke_host_note yoke_note = {__func__, size, alignment, 0};                   \
        static struct yoke_host_note *const yoke_listed YOKE_LISTED_IN("yoke_notes") = &yoke_note; \
        &yoke_note;                                                                                \
    })

#define yoke_local_id(d) ((void)YOKE_NOTE(0, 1), yoke_item->id[d])
#define yoke_group_id(d) ((void)YOKE_NOTE(0, 1), yoke_group->id[d])
#define yoke_local_size(d) (+yoke_group->size[d])
#define yoke_group_count(d) (+yoke_group->count[d])
#define yoke_global_offset(d) (+yoke_group->global_offset[d])
#define yoke_global_id(d) (yoke_group->origin[d] + yoke_item->id[d])
#define yoke_global_size(d) (+yoke_group->global_size[d])

#define YOKE_BODY_KIND sizeof(*yoke_kind)
// C has no array at a given address. The typedef is for rewrite_for_host.
#define YOKE_TARGET_LOCAL_ARRAY(type, name, count)                                                 \
    typedef struct {                                                                               \
        type *const *address;                                                                      \
        type (*whole)[count];                                                                      \
    } yoke_array_##name;                                                                           \
    type *const name = (type *)(yoke_group->fixed_local +                                          \
                                YOKE_NOTE(sizeof(type) * (count), _Alignof(type))->offset)
#define YOKE_TARGET_GROUP_BARRIER() yoke_group->group_barrier(yoke_item)
#define YOKE_TARGET_GRID_BARRIER() yoke_group->grid_barrier(yoke_item)

// A caller's value need not be aligned.
#define YOKE_NEXT_VALUE(type)                                                                      \
    (((const struct __attribute__((packed, may_alias)) { type value; } *)*yoke_values++)->value)
#define YOKE_LOAD_VALUE(type, name) type name = YOKE_NEXT_VALUE(type);
#define YOKE_LOAD_LOCAL(filler, type, name)                                                        \
    type *name = (type *)(yoke_group->dynamic_local + YOKE_NEXT_VALUE(uint32_t));
#define YOKE_SIZE_VALUE(type, name) sizeof(type),
#define YOKE_SIZE_LOCAL(filler, type, name) sizeof(uint32_t),

#define YOKE_BODY(kind, symbol, list)                                                              \
    static inline __attribute__((always_inline)) void symbol##_body(                               \
        YOKE_EACH(YOKE_DECLARE, list) const struct yoke_host_group *yoke_group,                    \
        struct yoke_host_item *yoke_item, char(*yoke_kind)[YOKE_KIND_##kind])
#define YOKE_DEFINE(kind, symbol, list, run)                                                       \
    YOKE_BODY(kind, symbol, list);                                                                 \
    static void symbol(const struct yoke_host_group *yoke_group,                                   \
                       struct yoke_host_item *yoke_item) {                                         \
        void *const *yoke_values = yoke_group->values;                                             \
        YOKE_EACH(YOKE_LOAD, list)                                                                 \
        run(symbol##_body, list)                                                                   \
    }                                                                                              \
    static const uint32_t symbol##_sizes[] = {                                                     \
        YOKE_EACH(YOKE_SIZE, list) sizeof(struct yoke_frame)};                                     \
    static const struct yoke_host_kernel symbol##_kernel = {                                       \
        #symbol,                                                                                   \
        #symbol "_body",                                                                           \
        symbol,                                                                                    \
        symbol##_sizes,                                                                            \
        sizeof(symbol##_sizes) / sizeof(uint32_t),                                                 \
        YOKE_KIND_##kind};                                                                         \
    static const struct yoke_host_kernel *const symbol##_listed YOKE_LISTED_IN("yoke_kernels") =   \
        &symbol##_kernel;                                                                          \
    YOKE_BODY(kind, symbol, list)

// The copy shows the compiler that the kernel's stores cannot change the bounds.
#define YOKE_RUN_EXTENT(body, list)                                                                \
    const struct yoke_host_group yoke_box = *yoke_group;                                           \
    for (size_t yoke_z = 0; yoke_z < yoke_box.extent[2]; yoke_z++) {                               \
        for (size_t yoke_y = 0; yoke_y < yoke_box.extent[1]; yoke_y++) {                           \
            for (size_t yoke_x = 0; yoke_x < yoke_box.extent[0]; yoke_x++) {                       \
                struct yoke_host_item yoke_place = {{yoke_x, yoke_y, yoke_z}};                     \
                body(YOKE_EACH(YOKE_PASS, list) & yoke_box, &yoke_place, 0);                       \
            }                                                                                      \
        }                                                                                          \
    }
#define YOKE_RUN_ITEM(body, list) body(YOKE_EACH(YOKE_PASS, list) yoke_group, yoke_item, 0);
#define YOKE_DEFINE_PLAIN(symbol, list) YOKE_DEFINE(PLAIN, symbol, list, YOKE_RUN_EXTENT)
#define YOKE_DEFINE_WITH_BARRIERS(kind, symbol, list) YOKE_DEFINE(kind, symbol, list, YOKE_RUN_ITEM)

#define YOKE_ATOMIC_ADD(native, width, target, value)                                              \
    __atomic_fetch_add(target, value, __ATOMIC_ACQ_REL)
#define YOKE_ATOMIC_EXCHANGE(native, width, target, value)                                         \
    __atomic_exchange_n(target, value, __ATOMIC_ACQ_REL)
#define YOKE_ATOMIC_LOAD(native, width, target) __atomic_load_n(target, __ATOMIC_ACQUIRE)
#define YOKE_ATOMIC_STORE(native, width, target, value)                                            \
    __atomic_store_n(target, value, __ATOMIC_RELEASE)
#define YOKE_ATOMIC_COMPARE_EXCHANGE(native, width, target, expected, desired)                     \
    __sync_val_compare_and_swap(target, expected, desired)
// Most offers lose, and those leave the cache line shared.
#define YOKE_ATOMIC_OFFER(native, target, value, beats)                                            \
    __extension__({                                                                                \
        native found = __atomic_load_n(target, __ATOMIC_ACQUIRE);                                  \
        while (value beats found &&                                                                \
               !__atomic_compare_exchange_n(target, &found, value, true, __ATOMIC_ACQ_REL,         \
                                            __ATOMIC_ACQUIRE)) {                                   \
        }                                                                                          \
        found;                                                                                     \
    })
#define YOKE_ATOMIC_MIN(native, width, target, value) YOKE_ATOMIC_OFFER(native, target, value, <)
#define YOKE_ATOMIC_MAX(native, width, target, value) YOKE_ATOMIC_OFFER(native, target, value, >)
