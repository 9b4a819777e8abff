#include "layers/validation/sycl_location.h"

#include <dlfcn.h>

#define MEMBER(name) "_ZN4sycl3_V16detail14tls_code_loc_t" name "Ev"

// As in sycl/detail/code_location.hpp.
struct sycl_code_location {
    const char *file;
    const char *function;
    uint32_t line;
    uint32_t column;
};

// Room for a tls_code_loc_t, which has two words.
struct scope {
    void *words[8];
};

static void (*construct)(struct scope *scope);
static const struct sycl_code_location *(*query)(struct scope *scope);
static void (*destruct)(struct scope *scope);

static ur_code_location_t locate(void *unused) {
    (void)unused;
    struct scope scope;
    construct(&scope);
    struct sycl_code_location found = *query(&scope);
    destruct(&scope);
    return (ur_code_location_t){found.function, found.file, found.line, found.column};
}

// The library is never closed, so that the functions stay.
ur_code_location_callback_t sycl_location_open(const char *path) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) {
        return NULL;
    }
    construct = dlsym(library, MEMBER("C1"));
    query = dlsym(library, MEMBER("5query"));
    destruct = dlsym(library, MEMBER("D1"));
    return construct && query && destruct ? locate : NULL;
}
