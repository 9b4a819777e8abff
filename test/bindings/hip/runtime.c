#include "test/bindings/hip/runtime.h"

const struct known_fault known_faults[] = {{.reason = NULL}};

void *hip_symbol(const char *name) {
    void *library = dlopen("libamdhip64.so.7", RTLD_LAZY | RTLD_NOLOAD);
    library = library != NULL ? library : dlopen("libamdhip64.so.6", RTLD_LAZY | RTLD_NOLOAD);
    CHECK(library != NULL, "HIP is not loaded");
    void *symbol = dlsym(library, name);
    CHECK(symbol != NULL, "HIP has no %s", name);
    return symbol;
}
