// The libraries that urLoaderInit tried, and the calls that concern all adapters at once.
#ifndef YOKE_LOADER_ADAPTERS_H
#define YOKE_LOADER_ADAPTERS_H

#include "loader/adapter_file.h"
#include "util/reply.h"

// These need the loader's lock.

// Takes over a file from malloc, whether in use or skipped, and logs its fate.
void adapters_add(struct adapter_file *file);
bool adapters_have_library(const void *library);
// The file in use for a backend, or null.
const struct adapter_file *adapters_find_backend(ur_backend_t backend);
ur_result_t adapters_reply_reports(const struct reply *reply);
void adapters_clear(void);

// These are the API functions, with their arguments checked. Thread-safe; the first is called with
// the lock taken.

ur_result_t loader_adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count);
ur_result_t loader_adapter_get_info(ur_adapter_handle_t adapter, ur_adapter_info_t query,
                                    size_t capacity, void *value, size_t *size_out);
ur_result_t loader_adapter_get_last_error(ur_adapter_handle_t adapter, const char **message,
                                          int32_t *vendor_code);

#endif
