// The way from an exported function to an adapter. The entry points and both tables are generated.
// Thread-safe, with no lock.
#ifndef YOKE_LOADER_DISPATCH_H
#define YOKE_LOADER_DISPATCH_H

#include "util/release.h"
#include <stdatomic.h>

#pragma GCC visibility push(hidden)

// Null while calls go straight to the adapters, so that one test at entry covers everything else:
// it is `dispatch_closed` outside urLoaderInit and urLoaderTearDown, the first layer's table, or a
// device sanitizer's.
extern const struct api_table *_Atomic dispatch_detour;

// Refuses every call with UNINITIALIZED.
extern const struct api_table dispatch_closed;
// Passes every call to the adapter that made its handle. The last layer calls this.
extern const struct api_table dispatch_to_adapters;

// The exported functions, each in the form that the description has.
extern const struct api_table dispatch_entries;
extern const char *const dispatch_function_names[API_SLOT_COUNT];

// A handle starts with a pointer to its adapter's table. Where that is not laid out as the public
// header has it, or is not all that the adapter has, a route leads to a table of the loader's.
struct route {
    const void *_Atomic word; // Null past the last.
    struct api_table *table;
    // Of an adapter whose device queries are renumbered.
    const struct release *release;
    ur_pfnDeviceGetInfo_t ask_device;
};

extern struct route dispatch_routes[];

static inline const ur_dditable_t *dispatch_word_of(const void *handle) {
    return *(const ur_dditable_t *const *)handle;
}

static inline const struct route *dispatch_route_of(const void *handle) {
    const void *wanted = dispatch_word_of(handle);
    for (const struct route *route = dispatch_routes;; route++) {
        const void *word = atomic_load_explicit(&route->word, memory_order_acquire);
        if (__builtin_expect(word == wanted, 1)) {
            return route;
        }
        if (!word) {
            return NULL;
        }
    }
}

// Needs the loader's lock. `release` is null for one of Yoke's adapters. A route stays for good.
ur_result_t dispatch_add_route(const void *word, const struct api_table *table,
                               const struct release *release);

// Each records the failure of `function` and returns its code.
ur_result_t dispatch_refuse_closed(const char *function) __attribute__((cold));
ur_result_t dispatch_refuse_null(const char *function, const char *parameter) __attribute__((cold));
ur_result_t dispatch_refuse_empty_slot(const char *function) __attribute__((cold));

// Returns `result`. If that is a failure, puts the function's name before the recorded message.
ur_result_t dispatch_report(const char *function, ur_result_t result);

ur_result_t dispatch_check_getter(const char *getter, ur_api_version_t version, const void *table,
                                  const void *caller);

#pragma GCC visibility pop

#endif
