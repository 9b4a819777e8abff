#include "util/vendor_library.h"

#include "util/error.h"
#include "util/log.h"
#include "util/text.h"

#include <dlfcn.h>
#include <string.h>

static const char *first_missing_symbol(const struct vendor_library *library, void *handle) {
    for (size_t i = 0; i < library->symbol_count; i++) {
        if (library->symbols[i].required && !dlsym(handle, library->symbols[i].name)) {
            return library->symbols[i].name;
        }
    }
    return NULL;
}

static void fill_table(const struct vendor_library *library, void *handle, void *table) {
    for (size_t i = 0; i < library->symbol_count; i++) {
        void *address = dlsym(handle, library->symbols[i].name);
        memcpy((char *)table + library->symbols[i].offset, &address, sizeof address);
        if (!address) {
            log_info("the optional symbol %s is missing", library->symbols[i].name);
        }
    }
}

ur_result_t vendor_library_open(const struct vendor_library *library, void *table) {
    SCOPED_TEXT(attempts);
    for (const char *const *file = library->files; *file; file++) {
        void *handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
        if (!handle) {
            // The linker's message starts with the file at fault, which may be a dependency.
            const char *cause = dlerror();
            if (!strstr(cause, *file)) {
                text_format(&attempts, "%s: ", *file);
            }
            text_format(&attempts, "%s; ", cause);
            continue;
        }
        const char *missing = first_missing_symbol(library, handle);
        if (missing) {
            text_format(&attempts, "%s lacks the symbol %s; ", *file, missing);
            continue;
        }
        log_info("opened %s", *file);
        fill_table(library, handle, table);
        return UR_RESULT_SUCCESS;
    }
    return fail(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE, "%.700s%s", text_string(&attempts),
                library->remedy);
}
