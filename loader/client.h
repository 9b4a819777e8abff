// The libraries and programs that call the loader, and the release of oneAPI that each speaks.
#ifndef YOKE_LOADER_CLIENT_H
#define YOKE_LOADER_CLIENT_H

#include "util/release.h"

#include <limits.h>
#include <stdatomic.h>

enum client_kind {
    CLIENT_OTHER,
    CLIENT_LIBSYCL,
    CLIENT_LIBYOKE,
    CLIENT_KIND_COUNT,
};

// Never changes, and lives for good.
struct client {
    const struct client *next;
    uintptr_t code_start;
    size_t code_size;
    const struct release *release;
    enum client_kind kind;
    bool is_refused; // Its release is not known, and `release` is the first.
    char name[NAME_MAX + 1];
    char oneapi[PATH_MAX]; // The folder of the loader that it would have without Yoke, or empty.
};

// These two need the loader's lock. The client with code at that address; its release is that of
// the loader which this one displaces. UNSUPPORTED_VERSION when that is not known.
ur_result_t client_at(const void *caller, const struct client **client);
// Notes that the code at `gateway` calls for another loader, which has code at `loader`.
ur_result_t client_add_gateway(const void *gateway, const void *loader,
                               const struct release *release);

// The rest are thread-safe. Whether a file of that name has been noted.
bool client_has_called(const char *name);
// Whether any that has been noted is of a release after the first.
extern atomic_bool client_has_later_release __attribute__((visibility("hidden")));
// The release of client_at's client, or else the first. It takes the lock and examines a
// client only at its first call, also one that is refused.
const struct release *client_release_at(const void *caller);

#endif
