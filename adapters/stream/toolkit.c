#include "adapters/stream/toolkit.h"

#include "util/error.h"
#include "util/numbers.h"
#include "util/text.h"

#include <unistd.h>

#define MAX_CANDIDATES 16

struct candidates {
    const char *files[MAX_CANDIDATES + 1];
    struct text paths[MAX_CANDIDATES];
    size_t count;
    bool failed;
};

static void add_installed(struct candidates *candidates, const char *root, const char *file) {
    static const char *const folders[] = {"lib64", "lib"};
    for (size_t i = 0; i < COUNT_OF(folders) && candidates->count < MAX_CANDIDATES; i++) {
        struct text *path = &candidates->paths[candidates->count];
        text_format(path, "%s/%s/%s", root, folders[i], file);
        candidates->failed |= path->failed;
        if (!path->failed && access(path->data, R_OK) == 0) {
            candidates->files[candidates->count++] = path->data;
            return;
        }
        text_deinit(path);
    }
}

static ur_result_t open_first_that_suits(const struct vendor_library *library, void *table,
                                         bool (*suits)(void)) {
    if (suits == NULL) {
        return vendor_library_open(library, table);
    }
    for (const char *const *file = library->files; *file != NULL; file++) {
        const char *const only[] = {*file, NULL};
        struct vendor_library one = *library;
        one.files = only;
        if (vendor_library_open(&one, table) == UR_RESULT_SUCCESS && suits()) {
            return UR_RESULT_SUCCESS;
        }
    }
    return fail(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE, "no %s suits", library->files[0]);
}

ur_result_t toolkit_library_choose(const struct vendor_library *library, const char *const *roots,
                                   void *table, bool (*suits)(void)) {
    struct candidates candidates = {0};
    for (const char *const *file = library->files; *file != NULL; file++) {
        candidates.files[candidates.count++] = *file;
    }
    for (const char *const *file = library->files; *file != NULL; file++) {
        for (const char *const *root = roots; *root != NULL; root++) {
            if ((*root)[0] == '/') {
                add_installed(&candidates, *root, *file);
            }
        }
    }
    struct vendor_library search = *library;
    search.files = candidates.files;
    ur_result_t result =
        candidates.failed ? fail_out_of_memory() : open_first_that_suits(&search, table, suits);
    for (size_t i = 0; i < candidates.count; i++) {
        text_deinit(&candidates.paths[i]);
    }
    return result;
}

ur_result_t toolkit_library_open(const struct vendor_library *library, const char *const *roots,
                                 void *table) {
    return toolkit_library_choose(library, roots, table, NULL);
}
