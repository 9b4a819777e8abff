#include "loader/discovery.h"

#include "loader/adapters.h"
#include "loader/client.h"
#include "loader/folders.h"
#include "loader/forced_adapters.h"
#include "loader/gateway.h"
#include "loader/lifetime.h"
#include "util/error.h"
#include "util/level_zero_choice.h"
#include "util/log.h"
#include "util/numbers.h"
#include "util/selector.h"
#include "util/span.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct backend_files {
    // Intel's two Level Zero adapters agree between themselves which one serves the machine, and
    // the other offers no adapter. Trying both in each folder therefore finds that one.
    const char *names[2];
    ur_backend_t backend;
    bool is_expected; // Yoke has one, so its absence is worth a report.
} backends[] = {
    {{"cuda"}, UR_BACKEND_CUDA, true},
    {{"hip"}, UR_BACKEND_HIP, true},
    {{"level_zero", "level_zero_v2"}, UR_BACKEND_LEVEL_ZERO, true},
    {{"offload"}, UR_BACKEND_OFFLOAD, false},
    {{"opencl"}, UR_BACKEND_OPENCL, true},
    // Last, so that a SYCL program that takes the first device gets one that can run it.
    {{"native_cpu"}, UR_BACKEND_NATIVE_CPU, true},
};

// One attempt to find one adapter, through as many files as it takes.
struct search {
    struct adapter_set *set;
    const char *preferred_folder; // Comes before the loader's own. May be null.
    const char *const *names;     // Each as in libur_adapter_NAME.so.0, or else a whole file name.
    size_t name_count;
    bool is_forced;
    bool found_file;
    bool found_unloadable_file;
    bool is_over;
};

// Takes the next path off a list. Quotes protect the separators in one.
static struct span take_path(struct span *rest) {
    if (rest->start[0] != '"' && rest->start[0] != '\'') {
        return span_take(rest, ",:;");
    }
    const char quote[] = {rest->start[0], '\0'};
    span_take(rest, quote);
    return span_take(rest, quote);
}

static struct adapter_file *new_file(const char *name) {
    struct adapter_file *file = calloc(1, sizeof *file);
    if (file) {
        snprintf(file->name, sizeof file->name, "%s", name);
    }
    return file;
}

static void add_file(const struct search *search, struct adapter_file *file) {
    if (search->is_forced && !file->table) {
        setting_complain(SETTING_UR_ADAPTERS_FORCE_LOAD, "skipping %s: %s",
                         file->path[0] ? file->path : file->name, file->reason);
    }
    adapters_add(search->set, file);
}

// A program on Yoke's own header may name another release's adapter, to list or test its devices.
static void check_fit(const struct search *search, struct adapter_file *file) {
    const struct release *release = search->set->release;
    bool is_named = release == releases &&
                    (search->is_forced || (search->preferred_folder && *search->preferred_folder));
    if (file->table && file->release && file->release != release && !is_named) {
        adapter_file_skip(file, "Use Yoke's own adapter, or the one of the program's oneAPI.",
                          "it is built for oneAPI %s, and the program for %s", file->release->name,
                          release->name);
    }
    if (!file->table || search->is_forced || file->backend == UR_BACKEND_UNKNOWN) {
        return;
    }
    const struct adapter_file *rival = adapters_find_backend(search->set, file->backend);
    if (rival) {
        adapter_file_skip(file, "Name it in UR_ADAPTERS_FORCE_LOAD to use it instead.",
                          "%s already serves its backend", rival->path);
    }
}

static ur_result_t try_file(struct search *search, const char *name, const char *location) {
    log_debug("looking for %s", location);
    struct adapter_file *file = new_file(name);
    if (!file) {
        return fail_out_of_memory();
    }
    bool exists = adapter_file_open(file, location);
    search->found_file |= exists;
    search->found_unloadable_file |= exists && !file->library;
    // Several places may lead to one library: the system's search first finds those already open.
    if (!exists || (file->library && adapters_have_library(search->set, file->library))) {
        search->is_over = exists && search->is_forced;
        free(file);
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = file->library ? adapter_file_examine(file) : UR_RESULT_SUCCESS;
    if (result != UR_RESULT_SUCCESS) {
        adapter_file_release(file);
        free(file);
        return result;
    }
    check_fit(search, file);
    search->is_over = file->table != NULL;
    add_file(search, file);
    return UR_RESULT_SUCCESS;
}

// An empty folder leaves the search to the system.
static ur_result_t try_folder(struct search *search, struct span folder) {
    const char *slash = folder.length == 0 || folder.start[folder.length - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < search->name_count && !search->is_over; i++) {
        const char *name = search->names[i];
        bool is_whole = strchr(name, '.') != NULL;
        char location[PATH_MAX];
        int length = snprintf(location, sizeof location, "%.*s%s%s%s%s", SPAN_FORMAT(folder), slash,
                              is_whole ? "" : "libur_adapter_", name, is_whole ? "" : ".so.0");
        if (length < PATH_MAX) {
            TRY(try_file(search, name, location));
        }
    }
    return UR_RESULT_SUCCESS;
}

// The loader's folder comes before the system's, where Intel's files have the same names.
static ur_result_t try_all_folders(struct search *search) {
    struct span rest = span_of(setting_text(SETTING_UR_ADAPTERS_SEARCH_PATH));
    while (rest.length > 0) {
        struct span folder = take_path(&rest);
        if (folder.length > 0) {
            TRY(try_folder(search, folder));
        }
    }
    const char *const folders[] = {search->preferred_folder, folder_of_loader()};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (folders[i] && *folders[i]) {
            TRY(try_folder(search, (struct span){folders[i], strlen(folders[i])}));
        }
    }
    // The system may lead to that same file, and would map a damaged one unexamined.
    return search->found_unloadable_file ? UR_RESULT_SUCCESS : try_folder(search, span_of(""));
}

static ur_result_t report_unopened(const struct search *search, const char *reason,
                                   const char *remedy) {
    struct adapter_file *file = new_file(search->names[0]);
    if (!file) {
        return fail_out_of_memory();
    }
    adapter_file_skip(file, remedy, "%s", reason);
    add_file(search, file);
    return UR_RESULT_SUCCESS;
}

static ur_result_t load_forced(struct adapter_set *set, struct span item) {
    char location[PATH_MAX + 1];
    snprintf(location, sizeof location, "%.*s", SPAN_FORMAT(item));
    const char *slash = strrchr(location, '/');
    const char *name = slash && slash[1] ? slash + 1 : location;
    struct search search = {.set = set, .names = &name, .name_count = 1, .is_forced = true};
    TRY(slash ? try_file(&search, name, location) : try_all_folders(&search));
    if (search.found_file) {
        return UR_RESULT_SUCCESS;
    }
    char reason[sizeof location + 32];
    snprintf(reason, sizeof reason, "\"%s\" was not found", location);
    return report_unopened(&search, reason, "Correct UR_ADAPTERS_FORCE_LOAD.");
}

static ur_result_t load_backend(struct adapter_set *set, const struct backend_files *files,
                                const char *preferred_folder, bool is_selected) {
    struct search search = {.set = set,
                            .preferred_folder = preferred_folder,
                            .names = files->names,
                            .name_count = files->names[1] ? 2 : 1};
    if (is_selected) {
        TRY(try_all_folders(&search));
    }
    if (search.found_file || !files->is_expected) {
        return UR_RESULT_SUCCESS;
    }
    if (!is_selected) {
        return report_unopened(&search, "ONEAPI_DEVICE_SELECTOR rules it out",
                               "Add it to ONEAPI_DEVICE_SELECTOR, or unset that.");
    }
    char reason[PATH_MAX + 128];
    snprintf(reason, sizeof reason,
             "libur_adapter_%s.so.0 was not found in UR_ADAPTERS_SEARCH_PATH, in %s or by the "
             "system",
             files->names[0], folder_of_loader());
    return report_unopened(&search, reason,
                           "Install it, or add its folder to UR_ADAPTERS_SEARCH_PATH.");
}

// Intel's two adapters do not decide between themselves while UR_ADAPTERS_FORCE_LOAD is set, even
// when it names only the gateway. Each then takes the machine.
static ur_result_t load_level_zero(struct adapter_set *set, const struct backend_files *files,
                                   const char *folder) {
    if (!forced_adapters_name_gateway()) {
        return load_backend(set, files, folder, true);
    }
    const char *name = setting_describe(SETTING_UR_ADAPTERS_FORCE_LOAD)->name;
    const char *gateway = strdupa(setting_text(SETTING_UR_ADAPTERS_FORCE_LOAD));
    unsetenv(name);
    ur_result_t result = load_backend(set, files, folder, true);
    return setenv(name, gateway, 1) == 0 ? result : fail_out_of_memory();
}

static void check_search_path(void) {
    struct span rest = span_of(setting_text(SETTING_UR_ADAPTERS_SEARCH_PATH));
    while (rest.length > 0) {
        char folder[PATH_MAX + 1];
        struct span item = take_path(&rest);
        snprintf(folder, sizeof folder, "%.*s", SPAN_FORMAT(item));
        struct stat status;
        if (item.length > 0 && (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))) {
            setting_complain(SETTING_UR_ADAPTERS_SEARCH_PATH, "\"%s\" is not a folder", folder);
        }
    }
}

static ur_result_t fill_set(struct adapter_set *set, const char *level_zero_folder) {
    check_search_path();
    bool is_forced = false;
    struct span rest = span_of(forced_adapters());
    while (rest.length > 0) {
        struct span item = take_path(&rest);
        if (item.length > 0 &&
            !memmem(item.start, item.length, GATEWAY_SONAME, strlen(GATEWAY_SONAME))) {
            is_forced = true;
            TRY(load_forced(set, item));
        }
    }
    if (is_forced) {
        return UR_RESULT_SUCCESS;
    }
    // A malformed selector loads everything; whoever selects devices with it gets the error.
    struct selector selector;
    bool is_parsed = selector_parse(setting_text(SETTING_ONEAPI_DEVICE_SELECTOR), &selector) ==
                     UR_RESULT_SUCCESS;
    bool is_filtered = is_parsed && setting_boolean(SETTING_UR_LOADER_PRELOAD_FILTER);
    // The host adapter runs no SYCL kernel, and dpctl raises an error on meeting its platform.
    bool hides_host = set->kind == CLIENT_LIBSYCL &&
                      !(is_parsed && selector_names(&selector, UR_BACKEND_NATIVE_CPU));
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        if (hides_host && backends[i].backend == UR_BACKEND_NATIVE_CPU) {
            log_info("skipped adapter native_cpu: libsycl gets it only when ONEAPI_DEVICE_SELECTOR "
                     "names it");
            continue;
        }
        // libyoke runs the host's loops whichever devices are selected.
        bool is_selected =
            !is_filtered || selector_may_take(&selector, backends[i].backend) ||
            (set->kind == CLIENT_LIBYOKE && backends[i].backend == UR_BACKEND_NATIVE_CPU);
        TRY(is_selected && backends[i].backend == UR_BACKEND_LEVEL_ZERO
                ? load_level_zero(set, &backends[i], level_zero_folder)
                : load_backend(set, &backends[i], NULL, is_selected));
    }
    return UR_RESULT_SUCCESS;
}

// Yoke's Level Zero adapter has never computed on an Intel GPU, so a client keeps the one that it
// would have had without Yoke.
ur_result_t discover_adapters(const void *caller, struct adapter_set **set) {
    ASSERT_LOADER_LOCKED();
    const char *text = setting_text(SETTING_YOKE_LEVEL_ZERO_ADAPTER);
    enum level_zero_choice choice = level_zero_choice_parse(text);
    if (choice == LEVEL_ZERO_MALFORMED) {
        setting_complain(SETTING_YOKE_LEVEL_ZERO_ADAPTER,
                         "\"%s\" is not " LEVEL_ZERO_CHOICE_FORMS "; using the default, oneapi",
                         text);
        choice = LEVEL_ZERO_OF_ONEAPI;
    }
    const struct client *client;
    TRY(client_at(caller, &client));
    const char *oneapi = choice == LEVEL_ZERO_OF_ONEAPI ? client->oneapi : "";
    *set = adapters_set_for(client->release, oneapi[0] != '\0', client->kind);
    if ((*set)->is_searched) {
        return UR_RESULT_SUCCESS;
    }
    // Marked first, so that an adapter that calls the loader does not start the search over.
    (*set)->is_searched = true;
    ur_result_t result = fill_set(*set, choice == LEVEL_ZERO_OF_FOLDER ? text : oneapi);
    if (result != UR_RESULT_SUCCESS) {
        adapters_clear(*set);
    } else if (setting_boolean(SETTING_YOKE_SHOW_ADAPTERS)) {
        adapters_show(*set, client->name);
    }
    return result;
}
