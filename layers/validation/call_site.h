// Where in the client a call comes from. Each site is stored once and kept for ever, so sites
// compare as pointers. Thread-safe, with no lock.
#ifndef YOKE_LAYERS_VALIDATION_CALL_SITE_H
#define YOKE_LAYERS_VALIDATION_CALL_SITE_H

#include "layers/validation/validation.h"
#include "util/text.h"

struct site;

// What a report tells of one object's past. A null site is not known, or has not happened.
struct history {
    const char *name;
    const struct site *made;
    const struct site *released;
    const struct history *other; // A second object that the report is about, or null.
};

enum site_effort {
    SITE_QUICK,   // For the hot path: a caller in libsycl will do.
    SITE_THOROUGH // Walks the stack to libsycl's caller when libsycl names no source line.
};

// Whether a urLoaderInit comes from libsycl. Slow.
bool client_is_sycl(const struct layer_request *request);

// Before any call.
void sites_start(const struct layer_request *request);

// Call it on the thread of `call`. Null when memory ran out.
const struct site *site_of(const struct call *call, enum site_effort effort);

// The API function that was called there.
const char *site_call(const struct site *site);
// Adds the source line or the calling function, and then any stack, a frame a line.
void site_describe(struct text *text, const struct site *site);

#endif
