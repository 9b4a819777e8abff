// The way from an exported function to an adapter. The entry points and both tables are generated.
// Thread-safe, with no lock.
#ifndef YOKE_LOADER_DISPATCH_H
#define YOKE_LOADER_DISPATCH_H

#include <stdatomic.h>
#include <ur_ddi.h>

#pragma GCC visibility push(hidden)

// Null while calls go straight to the adapters, so that one test at entry covers everything else:
// it is `dispatch_closed` outside urLoaderInit and urLoaderTearDown, the first layer's table, or a
// device sanitizer's.
extern const ur_dditable_t *_Atomic dispatch_detour;

// Refuses every call with UNINITIALIZED.
extern const ur_dditable_t dispatch_closed;
// Passes every call to the adapter that made its handle. The last layer calls this.
extern const ur_dditable_t dispatch_to_adapters;

static inline const ur_dditable_t *dispatch_table_of(const void *handle) {
    return *(const ur_dditable_t *const *)handle;
}

// Each records the failure of `function` and returns its code.
ur_result_t dispatch_refuse_closed(const char *function) __attribute__((cold));
ur_result_t dispatch_refuse_null(const char *function, const char *parameter) __attribute__((cold));
ur_result_t dispatch_refuse_empty_slot(const char *function) __attribute__((cold));

// Returns `result`. If that is a failure, puts the function's name before the recorded message.
ur_result_t dispatch_report(const char *function, ur_result_t result);

ur_result_t dispatch_check_getter(const char *getter, ur_api_version_t version, const void *table);

#pragma GCC visibility pop

#endif
