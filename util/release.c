#include "util/release.h"

#include "ur_names.h"
#include "util/elf_file.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned release_libsycl_in(const char *text, size_t length) {
    static const char prefix[] = "libsycl.so.";
    const char *name = memmem(text, length, prefix, strlen(prefix));
    return name ? (unsigned)strtoul(name + strlen(prefix), NULL, 10) : 0;
}

bool release_serves_libsycl(unsigned number) {
    return number >= releases[0].libsycl && number <= releases[RELEASE_COUNT - 1].libsycl;
}

static bool is_api_function(const char *name) {
    return strncmp(name, "ur", 2) == 0 && strncmp(name, "urPrint", strlen("urPrint")) != 0 &&
           !strstr(name, "ProcAddrTable");
}

ur_result_t release_read_loader(const char *path, struct loader_exports *exports) {
    *exports = (struct loader_exports){0};
    struct bytes file = file_map(path);
    SCOPED_ARRAY struct elf_names names = {0};
    elf_list_exports(file, &names);
    uint64_t hash = 0;
    ARRAY_FOR_EACH(name, &names) {
        exports->is_yokes |= strncmp(*name, "yoke", strlen("yoke")) == 0;
        if (is_api_function(*name)) {
            hash += hash_bytes(HASH_START, *name, strlen(*name));
            exports->function_count++;
        }
    }
    file_unmap(file);
    for (size_t i = 0; i < RELEASE_COUNT; i++) {
        exports->release = releases[i].functions_hash == hash ? &releases[i] : exports->release;
    }
    return names.failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

bool release_has_slot(const struct release *release, size_t api_slot) {
    for (size_t i = 0; i < release->slot_count; i++) {
        if (release->slots[i] == api_slot) {
            return true;
        }
    }
    return false;
}

void release_read_slots(const struct release *release, void *const *slots,
                        struct api_table *table) {
    for (size_t i = 0; i < release->slot_count; i++) {
        if (release->slots[i] != RELEASE_EMPTY_SLOT) {
            memcpy((void **)table + release->slots[i], &slots[i], sizeof *slots);
        }
    }
}

void release_write_slots(const struct release *release, const struct api_table *table,
                         void **slots) {
    for (size_t i = 0; i < release->slot_count; i++) {
        if (release->slots[i] != RELEASE_EMPTY_SLOT) {
            memcpy(&slots[i], (void *const *)table + release->slots[i], sizeof *slots);
        }
    }
}

ur_device_info_t release_query_of(const struct release *release, uint32_t own_value) {
    for (size_t i = 0; i < release->renumbered_count; i++) {
        if (release->renumbered[i].own_value == own_value) {
            return release->renumbered[i].query;
        }
    }
    return (ur_device_info_t)own_value;
}

ur_result_t release_ask_device(const struct release *release, ur_pfnDeviceGetInfo_t ask,
                               ur_device_handle_t device, ur_device_info_t query, size_t capacity,
                               void *value, size_t *size_out) {
    uint32_t own_value = query;
    for (size_t i = 0; i < release->renumbered_count; i++) {
        if (release->renumbered[i].query == query) {
            own_value = release->renumbered[i].own_value;
        }
    }
    return release_query_of(release, own_value) == query
               ? ask(device, (ur_device_info_t)own_value, capacity, value, size_out)
               : fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "oneAPI %s has no device query %u",
                      release->name, query);
}

// Each library has its own copy of this file, and the environment is what they share.
static bool is_first_refusal(void) {
    static const char name[] = "YOKE_REFUSED_RELEASE_IN";
    char process[24];
    snprintf(process, sizeof process, "%d", getpid());
    const char *earlier = getenv(name);
    bool is_first = !earlier || strcmp(earlier, process) != 0;
    setenv(name, process, 1);
    return is_first;
}

ur_result_t release_refuse(const char *format, ...) {
    char found[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found, sizeof found, format, arguments);
    va_end(arguments);
    error_record(UR_RESULT_ERROR_UNSUPPORTED_VERSION, 0,
                 "%s. Yoke " YOKE_VERSION " serves oneAPI " API_RELEASES_TEXT, found);
    if (is_first_refusal()) {
        fprintf(stderr, "yoke: %s\n", error_last()->message);
    }
    return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
}
