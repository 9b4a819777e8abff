#include "loader/adapter_file.h"

#include "loader/dispatch.h"
#include "ur_names.h"
#include "util/elf_file.h"
#include "util/error.h"
#include "util/file.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char use_matching_release[] =
    "Use Yoke's own adapter, or one from oneAPI " API_RELEASES_TEXT ".";
static const char name_an_adapter[] = "Name a libur_adapter_*.so.0 file instead.";

// What the getters gave. Each has far more room than it needs: a later release's writes more slots.
struct offer {
    void *slots[TABLE_COUNT][API_SLOT_COUNT];
    bool has_getter[TABLE_COUNT];
};

typedef ur_result_t getter_function(ur_api_version_t version, void *table);

static const char *describe(ur_result_t result) {
    return result_name(result) ? result_name(result) : "an unknown code";
}

void adapter_file_release(struct adapter_file *file) {
    if (file->unclaimed) {
        file->calls.pfnRelease(file->unclaimed);
        file->unclaimed = NULL;
    }
}

void adapter_file_skip(struct adapter_file *file, const char *remedy, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(file->reason, sizeof file->reason, format, arguments);
    va_end(arguments);
    file->remedy = remedy;
    adapter_file_release(file);
    file->table = NULL;
}

// dlopen maps segments without looking at the file's size, and dies of SIGBUS on a partial copy.
static bool is_cut_short(const char *path) {
    struct bytes file = file_map(path);
    bool cut_short = elf_is_cut_short(file);
    file_unmap(file);
    return cut_short;
}

static struct link_map *link_map_of(void *library) {
    struct link_map *map = NULL;
    dlinfo(library, RTLD_DI_LINKMAP, &map);
    return map;
}

static void set_path(struct adapter_file *file, const char *location) {
    if (!realpath(location, file->path)) {
        snprintf(file->path, sizeof file->path, "%s", location);
    }
}

bool adapter_file_open(struct adapter_file *file, const char *location) {
    bool is_path = strchr(location, '/') != NULL;
    if (is_path) {
        struct stat status;
        if (stat(location, &status) != 0) {
            return false;
        }
        set_path(file, location);
        if (!S_ISREG(status.st_mode)) {
            adapter_file_skip(file, name_an_adapter, "it is not a regular file");
            return true;
        }
        if (is_cut_short(location)) {
            adapter_file_skip(file, "Install it again.", "the file is cut short");
            return true;
        }
    }
    // Bound at once, so that a missing symbol is a reason here and not a crash later.
    int binding = setting_boolean(SETTING_UR_ADAPTERS_DEEP_BIND) ? RTLD_DEEPBIND : 0;
    file->library = dlopen(location, RTLD_NOW | RTLD_LOCAL | binding);
    if (file->library) {
        set_path(file, link_map_of(file->library)->l_name);
        return true;
    }
    // The message starts with the library at fault, which has a folder once it has been found.
    const char *message = dlerror();
    size_t length = strlen(location);
    if (!is_path && strncmp(message, location, length) == 0 && message[length] == ':') {
        return false;
    }
    adapter_file_skip(file, "Install the library that is named, or install the adapter again.",
                      "it cannot be loaded: %s", message);
    return true;
}

// dlsym also looks in a library's dependencies, which may include a loader with the same names.
static void *own_symbol(void *library, const char *name) {
    void *symbol = dlsym(library, name);
    Dl_info info;
    void *owner = NULL;
    if (symbol && dladdr1(symbol, &info, &owner, RTLD_DL_LINKMAP)) {
        return owner == link_map_of(library) ? symbol : NULL;
    }
    return NULL;
}

static getter_function *find_getter(const struct adapter_file *file, size_t table) {
    char name[64];
    snprintf(name, sizeof name, "urGet%sProcAddrTable", table_names[table]);
    return (getter_function *)own_symbol(file->library, name);
}

static bool is_adapter(struct adapter_file *file) {
    bool has_any = false;
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        has_any |= find_getter(file, table) != NULL;
    }
    if (own_symbol(file->library, "urLoaderInit")) {
        adapter_file_skip(file, name_an_adapter, "it is a loader, not an adapter");
    } else if (!has_any) {
        adapter_file_skip(file, name_an_adapter, "it is no adapter: it exports no table getter");
    } else if (!find_getter(file, TABLE_Adapter)) {
        adapter_file_skip(file, use_matching_release,
                          "it is built for an earlier ABI: it has no urGetAdapterProcAddrTable");
    } else {
        return true;
    }
    return false;
}

static bool call_getters(struct adapter_file *file, struct offer *offer) {
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        getter_function *getter = find_getter(file, table);
        offer->has_getter[table] = getter != NULL;
        ur_result_t result =
            getter ? getter(UR_API_VERSION_CURRENT, offer->slots[table]) : UR_RESULT_SUCCESS;
        if (result != UR_RESULT_SUCCESS) {
            adapter_file_skip(file, use_matching_release,
                              "its urGet%sProcAddrTable refuses version " API_VERSION_TEXT
                              " with %s",
                              table_names[table], describe(result));
            return false;
        }
    }
    return true;
}

// Records why not, as the next does.
static ur_result_t check_getters_fit(const struct release *release, const struct offer *offer) {
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        size_t count = release->tables[table].slot_count;
        bool fits = count > 0 || !offer->has_getter[table];
        for (size_t slot = count; slot < API_SLOT_COUNT; slot++) {
            fits &= !offer->slots[table][slot];
        }
        if (!fits) {
            return fail(UR_RESULT_ERROR_UNSUPPORTED_VERSION,
                        "its urGet%sProcAddrTable fills more than %zu slots", table_names[table],
                        count);
        }
    }
    return UR_RESULT_SUCCESS;
}

static bool may_be_table(const void *address) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t number = (uintptr_t)address;
    return number % sizeof(void *) == 0 &&
           msync((void *)(number & ~(page_size - 1)), 1, MS_ASYNC) == 0;
}

// Calls go through the table that handles point to, and only the getters say what each slot means.
// Stops at the first difference, and so within a table that is too short.
static ur_result_t check_handle_agrees(const struct release *release, const struct offer *offer,
                                       void *const *slots) {
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        size_t count = offer->has_getter[table] ? release->tables[table].slot_count : 0;
        for (size_t own = 0, slot = release->tables[table].first_slot; own < count; own++, slot++) {
            if (release->slots[slot] != RELEASE_EMPTY_SLOT &&
                slots[slot] != offer->slots[table][own]) {
                return fail(UR_RESULT_ERROR_UNSUPPORTED_VERSION,
                            "slot %zu of its handles' table is not what urGet%sProcAddrTable gives "
                            "(oneAPI %s has %d slots)",
                            slot, table_names[table], release->name, release->slot_count);
            }
        }
    }
    return UR_RESULT_SUCCESS;
}

// The oldest release that the getters fit, and the table of the handles too unless that is null.
// The reason that is kept is that of the release which came closest.
static const struct release *find_release(struct adapter_file *file, const struct offer *offer,
                                          void *const *slots) {
    struct error earlier = *error_last();
    char reason[sizeof earlier.message] = "";
    bool some_fit = false;
    const struct release *release = releases;
    for (; release < releases + RELEASE_COUNT; release++) {
        bool fits = check_getters_fit(release, offer) == UR_RESULT_SUCCESS;
        if (fits && (!slots || check_handle_agrees(release, offer, slots) == UR_RESULT_SUCCESS)) {
            break;
        }
        if (!some_fit) {
            memcpy(reason, error_last()->message, sizeof reason);
        }
        some_fit |= fits;
    }
    *error_last() = earlier;
    if (release == releases + RELEASE_COUNT) {
        adapter_file_skip(file, use_matching_release, "it is built for another ABI: %s", reason);
        return NULL;
    }
    return release;
}

static bool take_adapter(struct adapter_file *file) {
    if (!file->calls.pfnGet || !file->calls.pfnRelease) {
        adapter_file_skip(file, use_matching_release, "it lacks urAdapterGet or urAdapterRelease");
        return false;
    }
    ur_adapter_handle_t handle = NULL;
    uint32_t count = 1;
    ur_result_t result = file->calls.pfnGet(1, &handle, &count);
    if (result != UR_RESULT_SUCCESS || count == 0 || !handle) {
        adapter_file_skip(file, "Check that its driver and a device that it serves are installed.",
                          "its urAdapterGet offers no adapter, with %s", describe(result));
        return false;
    }
    file->unclaimed = handle;
    return true;
}

// Fills `table` with what the adapter's handles lead to.
static bool examine_foreign(struct adapter_file *file, struct offer *offer,
                            struct api_table *table) {
    if (!call_getters(file, offer) || !find_release(file, offer, NULL)) {
        return false;
    }
    memcpy(&file->calls, offer->slots[TABLE_Adapter], sizeof file->calls);
    if (!take_adapter(file)) {
        return false;
    }
    void *const *slots = (void *const *)dispatch_word_of(file->unclaimed);
    if (!may_be_table(slots)) {
        adapter_file_skip(file, use_matching_release,
                          "it is built for another ABI: its handles have no dispatch table");
        return false;
    }
    file->release = find_release(file, offer, slots);
    if (file->release && file->release != releases) {
        release_read_slots(file->release, slots, table);
    }
    return file->release != NULL;
}

// Someone else's getter that heeds no version fills only its own few slots.
static bool is_own_adapter(const struct adapter_file *file, struct api_table *table) {
    return find_getter(file, TABLE_Adapter)(API_TABLE_VERSION, table) == UR_RESULT_SUCCESS &&
           table->Device.pfnGet;
}

ur_result_t adapter_file_examine(struct adapter_file *file) {
    struct api_table table = {0};
    if (!is_adapter(file)) {
        return UR_RESULT_SUCCESS;
    }
    bool is_usable;
    if (is_own_adapter(file, &table)) {
        memcpy(&file->calls, &table.Adapter, sizeof file->calls);
        is_usable = take_adapter(file);
    } else {
        struct offer *offer = calloc(1, sizeof *offer);
        if (!offer) {
            return fail_out_of_memory();
        }
        is_usable = examine_foreign(file, offer, &table);
        free(offer);
    }
    if (!is_usable) {
        return UR_RESULT_SUCCESS;
    }
    const ur_dditable_t *word = dispatch_word_of(file->unclaimed);
    if (file->release != releases) {
        TRY(dispatch_add_route(word, &table, file->release));
    }
    file->table = word;
    if (file->calls.pfnGetInfo) {
        file->calls.pfnGetInfo(file->unclaimed, UR_ADAPTER_INFO_BACKEND, sizeof file->backend,
                               &file->backend, NULL);
    }
    return UR_RESULT_SUCCESS;
}
