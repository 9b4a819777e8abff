#include "util/front.h"

#include "util/earlier_loader.h"
#include "util/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

_Static_assert(RELEASE_COUNT <= 64, "a set of releases is one word");

void *front_slots[RELEASE_SLOT_LIMIT];

static const struct api_table *own_functions;
static const struct release *served; // Once a loader has asked for the adapter.

// One loader's run through the getters.
static struct introduction {
    void **start;
    const void *caller;
    bool is_earlier;                // Than the first release.
    uint64_t candidates;            // A bit for each release that it may be; 0 once it is refused.
    uint16_t given[TABLE_COUNT][2]; // Each table's first slot and its count, once it is filled.
} loader;

const struct release *front_release(void) {
    return served;
}

const void *front_caller(void) {
    return loader.caller;
}

static const char *loader_file(void) {
    Dl_info info;
    return dladdr(loader.caller, &info) ? info.dli_fname : "the loader";
}

// Without an adapter the loader calls nothing else, so that table stays.
static void take_back(void) {
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        if (table != TABLE_Adapter && loader.given[table][1] > 0) {
            memset(loader.start + loader.given[table][0], 0,
                   loader.given[table][1] * sizeof(void *));
        }
    }
    loader.candidates = 0;
}

static bool is_whole(const struct release *release) {
    bool has_all = true;
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        has_all &= loader.given[table][1] == release->tables[table].slot_count;
    }
    return has_all;
}

static ur_result_t device_get_info(ur_device_handle_t device, ur_device_info_t query,
                                   size_t capacity, void *value, size_t *size_out) {
    return own_functions->Device.pfnGetInfo(device, release_query_of(served, query), capacity,
                                            value, size_out);
}

static ur_result_t adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count);

static void lay_out(const struct release *release, void **slots) {
    struct api_table functions = *own_functions;
    functions.Adapter.pfnGet = adapter_get;
    if (release->renumbered_count > 0) {
        functions.Device.pfnGetInfo = device_get_info;
    }
    memset(slots, 0, sizeof front_slots);
    release_write_slots(release, &functions, slots);
}

static ur_result_t settle_release(void) {
    if (loader.candidates == 0) {
        return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
    }
    for (const struct release *release = releases; release < releases + RELEASE_COUNT; release++) {
        if (!(loader.candidates >> (release - releases) & 1) || !is_whole(release)) {
            continue;
        }
        if (served && served != release) {
            take_back();
            return release_refuse("%s is of oneAPI %s, and this process already uses the same "
                                  "adapter file with oneAPI %s",
                                  loader_file(), release->name, served->name);
        }
        if (!served) {
            served = release;
            lay_out(release, front_slots);
        }
        return UR_RESULT_SUCCESS;
    }
    take_back();
    return release_refuse("%s has a layout that is not known: it lacks some of the tables",
                          loader_file());
}

static ur_result_t adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count) {
    ur_result_t result = settle_release();
    if (result != UR_RESULT_SUCCESS && count) {
        *count = 0;
    }
    TRY(result);
    return own_functions->Adapter.pfnGet(capacity, adapters, count);
}

// Keeps the releases that have the table at that slot. Null unless they agree on its contents.
static const struct release *narrow_candidates(enum table_id table, ptrdiff_t first_slot) {
    const struct release *found = NULL;
    for (const struct release *release = releases; release < releases + RELEASE_COUNT; release++) {
        uint64_t bit = UINT64_C(1) << (release - releases);
        size_t count = release->tables[table].slot_count;
        if (count == 0 || release->tables[table].first_slot != first_slot) {
            loader.candidates &= ~bit;
        }
        if (!(loader.candidates & bit)) {
            continue;
        }
        if (found && (found->tables[table].slot_count != count ||
                      memcmp(found->slots + first_slot, release->slots + first_slot,
                             count * sizeof *found->slots) != 0)) {
            return NULL;
        }
        found = release;
    }
    return found;
}

// Where a table ends shows only when its neighbour is asked for. Until then, a slot that is not
// empty is the sign of a table that is shorter than it should be.
static bool fill_table(const struct release *release, enum table_id table, void **slots) {
    void *all[RELEASE_SLOT_LIMIT];
    lay_out(release, all);
    void *const *own = all + release->tables[table].first_slot;
    uint16_t count = release->tables[table].slot_count;
    for (size_t i = 0; i < count && table != TABLE_Adapter; i++) {
        if (slots[i] && slots[i] != own[i]) {
            return false;
        }
    }
    memcpy(slots, own, count * sizeof *slots);
    loader.given[table][0] = release->tables[table].first_slot;
    loader.given[table][1] = count;
    return true;
}

ur_result_t front_give_table(const struct api_table *functions, enum table_id table,
                             ur_api_version_t version, void **slots, const void *caller) {
    if (!slots) {
        return UR_RESULT_ERROR_INVALID_NULL_POINTER;
    }
    own_functions = functions;
    if (table == TABLE_Adapter && version == API_TABLE_VERSION) {
        memcpy(slots, functions, sizeof *functions);
        if (!served) {
            release_write_slots(releases, functions, front_slots);
        }
        return UR_RESULT_SUCCESS;
    }
    if (loader.is_earlier) {
        char name[64];
        snprintf(name, sizeof name, "urGet%sProcAddrTable", table_names[table]);
        return earlier_loader_find_getter(name)(version, slots);
    }
    if (table == TABLE_Adapter) {
        loader = (struct introduction){.start = slots, .caller = caller, .candidates = UINT64_MAX};
    }
    if (loader.candidates == 0) {
        return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
    }
    if (version != UR_API_VERSION_CURRENT) {
        take_back();
        return release_refuse("%s asks for version %u.%u of Unified Runtime", loader_file(),
                              UR_MAJOR_VERSION((uint32_t)version),
                              UR_MINOR_VERSION((uint32_t)version));
    }
    ptrdiff_t first_slot = ((intptr_t)slots - (intptr_t)loader.start) / (ptrdiff_t)sizeof *slots;
    const struct release *release = narrow_candidates(table, first_slot);
    if (!release || !fill_table(release, table, slots)) {
        take_back();
        return release_refuse(
            "%s has a layout that is not known: its table %s starts at slot %td%s", loader_file(),
            table_names[table], first_slot, release ? " and ends too soon" : "");
    }
    return UR_RESULT_SUCCESS;
}

UR_DLLEXPORT table_getter get_global __asm__(EARLIER_LOADER_GETTER);
ur_result_t get_global(ur_api_version_t version, void *table) {
    loader = (struct introduction){.caller = __builtin_return_address(0), .is_earlier = true};
    release_refuse("%s is of a release before %s", loader_file(), releases->name);
    return earlier_loader_find_getter(EARLIER_LOADER_GETTER)(version, table);
}
