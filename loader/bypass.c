// Tells the user, as the process ends, of a libsycl that a preloaded loader had no way to serve.
#include "loader/client.h"
#include "loader/forced_adapters.h"

#include <link.h>
#include <string.h>

static int examine(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size, (void)data;
    const char *name = basename(library->dlpi_name);
    unsigned libsycl = release_libsycl_in(name, strlen(name));
    if (libsycl == 0 || client_has_called(name)) {
        return 0;
    }
    if (!release_serves_libsycl(libsycl)) {
        release_refuse("%s is of no known release, and did not run on Yoke", library->dlpi_name);
    } else if (libsycl > releases->libsycl && !forced_adapters_name_gateway()) {
        release_refuse(
            "%s did not run on Yoke, because the program changed UR_ADAPTERS_FORCE_LOAD; "
            "let it set YOKE_ADAPTERS_FORCE_LOAD instead",
            library->dlpi_name);
    }
    return 0;
}

__attribute__((destructor)) static void report_bypass(void) {
    if (forced_adapters_are_covered()) {
        dl_iterate_phdr(examine, NULL);
    }
}
