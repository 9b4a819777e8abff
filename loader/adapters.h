// The libraries that the loader tried, and the calls that concern all adapters at once.
#ifndef YOKE_LOADER_ADAPTERS_H
#define YOKE_LOADER_ADAPTERS_H

#include "loader/adapter_file.h"
#include "loader/client.h"
#include "util/reply.h"

// The files that one kind of client gets.
struct adapter_set {
    struct list files;
    const struct release *release;
    enum client_kind kind;
    bool is_searched;
};

// These need the loader's lock.

// Clients share a set when they have one release, and are alike in whether they keep their oneAPI's
// Level Zero adapter and in their kind. Sets may name the same library.
struct adapter_set *adapters_set_for(const struct release *release, bool has_oneapi,
                                     enum client_kind kind);
// Takes over a file from malloc, whether in use or skipped, and logs its fate.
void adapters_add(struct adapter_set *set, struct adapter_file *file);
bool adapters_have_library(const struct adapter_set *set, const void *library);
// The file in use for a backend, or null.
const struct adapter_file *adapters_find_backend(const struct adapter_set *set,
                                                 ur_backend_t backend);
ur_result_t adapters_reply_reports(const struct adapter_set *set, const struct reply *reply);
// Prints a line on stderr for each file in use.
void adapters_show(const struct adapter_set *set, const char *client);
// As urAdapterGet.
ur_result_t adapters_get(const struct adapter_set *set, uint32_t capacity,
                         ur_adapter_handle_t *adapters, uint32_t *count);
void adapters_clear(struct adapter_set *set);
void adapters_clear_all(void);

// These are the API functions, with their arguments checked. Thread-safe.

ur_result_t loader_adapter_get_info(ur_adapter_handle_t adapter, ur_adapter_info_t query,
                                    size_t capacity, void *value, size_t *size_out);
ur_result_t loader_adapter_get_last_error(ur_adapter_handle_t adapter, const char **message,
                                          int32_t *vendor_code);

#endif
