#include "test/bindings/hip/runtime.h"

const struct known_fault known_faults[] = {{.reason = NULL}};

static void *symbol_of(const char *file_of_7, const char *file_of_6, const char *name) {
    void *library = dlopen(file_of_7, RTLD_LAZY | RTLD_NOLOAD);
    library = library != NULL ? library : dlopen(file_of_6, RTLD_LAZY | RTLD_NOLOAD);
    CHECK(library != NULL, "the library of %s is not loaded", name);
    void *symbol = dlsym(library, name);
    CHECK(symbol != NULL, "HIP has no %s", name);
    return symbol;
}

void *hip_symbol(const char *name) {
    return symbol_of("libamdhip64.so.7", "libamdhip64.so.6", name);
}

void *hiprtc_symbol(const char *name) {
    return symbol_of("libhiprtc.so.7", "libhiprtc.so.6", name);
}
