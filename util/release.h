// The layouts in which releases of oneAPI have their dispatch table. All call themselves 0.12.
// The data never changes.
#ifndef YOKE_UTIL_RELEASE_H
#define YOKE_UTIL_RELEASE_H

#include "ur_superset.h"

#define RELEASE_EMPTY_SLOT UINT16_MAX

struct renumbered_query {
    ur_device_info_t query;
    uint32_t own_value;
};

struct release {
    const char *name;
    uint64_t functions_hash; // The sum of hash_bytes over the names of its API's functions.
    struct {
        uint16_t first_slot;
        uint16_t slot_count; // 0 when it has no such table.
    } tables[TABLE_COUNT];
    uint16_t slot_count;
    unsigned libsycl;      // The number in its libsycl's soname.
    const uint16_t *slots; // For each of its own, the slot of struct api_table, or empty.
    size_t renumbered_count;
    const struct renumbered_query *renumbered;
};

// Oldest first. The first is that of Yoke's public headers.
extern const struct release releases[RELEASE_COUNT];
extern const char *const table_names[TABLE_COUNT];

// The number behind the first "libsycl.so." in the text, or 0.
unsigned release_libsycl_in(const char *text, size_t length);
bool release_serves_libsycl(unsigned number);

// A release's loader exports its functions and no others.
struct loader_exports {
    const struct release *release; // Null when they are no release's.
    size_t function_count;
    bool is_yokes;
};

// Fails only for lack of memory. A file that cannot be read exports nothing.
ur_result_t release_read_loader(const char *path, struct loader_exports *exports);

bool release_has_slot(const struct release *release, size_t api_slot);

// From a table in the release's layout to a struct api_table, and back. Each leaves alone the slots
// that the other side lacks.
void release_read_slots(const struct release *release, void *const *slots, struct api_table *table);
void release_write_slots(const struct release *release, const struct api_table *table,
                         void **slots);

// The query that the release means by a number.
ur_device_info_t release_query_of(const struct release *release, uint32_t own_value);
// Asks a function of that release, or refuses a query whose number means another there.
ur_result_t release_ask_device(const struct release *release, ur_pfnDeviceGetInfo_t ask,
                               ur_device_handle_t device, ur_device_info_t query, size_t capacity,
                               void *value, size_t *size_out);

// Tells the user what was found and what is served, once in a process, whichever of Yoke's
// libraries finds it. Records that as the last error, and gives UNSUPPORTED_VERSION.
ur_result_t release_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
