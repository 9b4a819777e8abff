#include "loader/adapter_file.h"

#include "loader/dispatch.h"
#include "ur_names.h"
#include "ur_tables.h"
#include "util/elf_file.h"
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
    "Use Yoke's own adapter, or one from oneAPI " API_RELEASE_TEXT ".";
static const char name_an_adapter[] = "Name a libur_adapter_*.so.0 file instead.";

enum {
    SLOT_COUNT = sizeof(ur_dditable_t) / sizeof(void *)
};

// What the getters gave.
struct offer {
    union {
        ur_dditable_t table;
        void *slots[SLOT_COUNT];
    };
    bool has_getter[COUNT_OF(table_layouts)];
};

static const char *describe(ur_result_t result) {
    return result_name(result) ? result_name(result) : "an unknown code";
}

void adapter_file_release(struct adapter_file *file) {
    if (file->unclaimed) {
        file->table->Adapter.pfnRelease(file->unclaimed);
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

static bool call_getter(struct adapter_file *file, const struct table_layout *layout, void *getter,
                        struct offer *offer) {
    // Far more room than the table needs: a later release's getter writes more slots.
    void *slots[SLOT_COUNT] = {0};
    ur_result_t result =
        ((ur_result_t(*)(ur_api_version_t, void *))getter)(UR_API_VERSION_CURRENT, slots);
    if (result != UR_RESULT_SUCCESS) {
        adapter_file_skip(file, use_matching_release,
                          "its %s refuses version " API_VERSION_TEXT " with %s", layout->getter,
                          describe(result));
        return false;
    }
    for (size_t slot = layout->slot_count; slot < SLOT_COUNT; slot++) {
        if (slots[slot]) {
            adapter_file_skip(file, use_matching_release,
                              "it is built for another ABI: its %s fills more than %zu slots",
                              layout->getter, layout->slot_count);
            return false;
        }
    }
    memcpy(&offer->slots[layout->first_slot], slots, layout->slot_count * sizeof *slots);
    return true;
}

static bool call_getters(struct adapter_file *file, struct offer *offer) {
    if (own_symbol(file->library, "urLoaderInit")) {
        adapter_file_skip(file, name_an_adapter, "it is a loader, not an adapter");
        return false;
    }
    void *getters[COUNT_OF(table_layouts)];
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(table_layouts); i++) {
        getters[i] = own_symbol(file->library, table_layouts[i].getter);
        offer->has_getter[i] = getters[i] != NULL;
        has_any |= offer->has_getter[i];
    }
    if (!has_any) {
        adapter_file_skip(file, name_an_adapter, "it is no adapter: it exports no table getter");
        return false;
    }
    if (!own_symbol(file->library, "urGetAdapterProcAddrTable")) {
        adapter_file_skip(file, use_matching_release,
                          "it is built for an earlier ABI: it has no urGetAdapterProcAddrTable");
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(table_layouts); i++) {
        if (getters[i] && !call_getter(file, &table_layouts[i], getters[i], offer)) {
            return false;
        }
    }
    return true;
}

static bool may_be_table(const void *address) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t number = (uintptr_t)address;
    return number % sizeof(void *) == 0 &&
           msync((void *)(number & ~(page_size - 1)), 1, MS_ASYNC) == 0;
}

// Calls go through the table that handles point to, and only the getters say what each slot means.
// Stops at the first difference, and so within a table that is too short.
static bool handle_agrees(struct adapter_file *file, const struct offer *offer) {
    void *const *slots = (void *const *)dispatch_table_of(file->unclaimed);
    if (!may_be_table(slots)) {
        adapter_file_skip(file, use_matching_release,
                          "it is built for another ABI: its handles have no dispatch table");
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(table_layouts); i++) {
        const struct table_layout *layout = &table_layouts[i];
        for (size_t own = 0; offer->has_getter[i] && own < layout->slot_count; own++) {
            size_t slot = layout->first_slot + own;
            if (!(layout->reserved_slots >> own & 1) && slots[slot] != offer->slots[slot]) {
                adapter_file_skip(file, use_matching_release,
                                  "it is built for another ABI: slot %zu of its handles' table is "
                                  "not what %s gives (this ABI has %d slots)",
                                  slot, layout->getter, SLOT_COUNT);
                return false;
            }
        }
    }
    return true;
}

void adapter_file_examine(struct adapter_file *file) {
    struct offer offer = {0};
    if (!call_getters(file, &offer)) {
        return;
    }
    const ur_adapter_dditable_t *calls = &offer.table.Adapter;
    if (!calls->pfnGet || !calls->pfnRelease) {
        adapter_file_skip(file, use_matching_release, "it lacks urAdapterGet or urAdapterRelease");
        return;
    }
    ur_adapter_handle_t handle = NULL;
    uint32_t count = 1;
    ur_result_t result = calls->pfnGet(1, &handle, &count);
    if (result != UR_RESULT_SUCCESS || count == 0 || !handle) {
        adapter_file_skip(file, "Check that its driver and a device that it serves are installed.",
                          "its urAdapterGet offers no adapter, with %s", describe(result));
        return;
    }
    // Until its own table is trusted, the reference is given back through the getters'.
    file->unclaimed = handle;
    file->table = &offer.table;
    if (!handle_agrees(file, &offer)) {
        return;
    }
    file->table = dispatch_table_of(handle);
    if (calls->pfnGetInfo) {
        calls->pfnGetInfo(handle, UR_ADAPTER_INFO_BACKEND, sizeof file->backend, &file->backend,
                          NULL);
    }
}
