// The gateway is an adapter file that leads into Yoke's loader. It is the only way in from a
// libsycl that has its own loader built in. As that loader's one adapter it gets every call,
// whatever the handle, and it gives all of Yoke's loader's adapters as its own.
#ifndef YOKE_LOADER_GATEWAY_H
#define YOKE_LOADER_GATEWAY_H

#include "util/release.h"

#include <string.h>

#define GATEWAY_SONAME "libyoke_gateway.so.0"
#define GATEWAY_ENTRY_NAME "yokeLoaderGetGateway"

// For a list of files, in which quotes may surround a comma.
static inline bool gateway_is_named_alone(const char *list) {
    bool is_quoted = false;
    for (const char *next = list; *next; next++) {
        is_quoted ^= *next == '"';
        if (*next == ',' && !is_quoted) {
            return false;
        }
    }
    return strstr(list, GATEWAY_SONAME) != NULL;
}

struct gateway_calls {
    const struct api_table *entries; // The loader's, which take calls once it is open.
    // urLoaderInit, for the gateway with code at the first address, under the loader at the second.
    // The release is an index, because each library has its own copy of them.
    ur_result_t (*open)(const void *gateway, const void *loader, size_t release);
    ur_result_t (*close)(void);
};

// The loader exports it. Null unless the version is its own API_TABLE_VERSION. Thread-safe.
UR_DLLEXPORT const struct gateway_calls *yokeLoaderGetGateway(ur_api_version_t version);

#endif
