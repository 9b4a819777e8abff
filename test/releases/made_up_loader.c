// Usage: made_up_loader ADAPTER TABLE=SLOTS...
//
// Lays out the tables in that order, up against a page that cannot be touched, and has the adapter
// fill them in the order of oneAPI's loader. Prints urAdapterGet's result and count, and the number
// of slots that are filled behind the first table.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <ur_ddi.h>

struct table {
    const char *name;
    size_t first_slot;
};

static int rank_of(const char *name) {
    return strcmp(name, "Adapter") == 0                     ? 0
           : strncmp(name, "Device", strlen("Device")) == 0 ? 2
                                                            : 1;
}

static int compare(const void *first, const void *second) {
    const char *a = ((const struct table *)first)->name;
    const char *b = ((const struct table *)second)->name;
    return rank_of(a) != rank_of(b) ? rank_of(a) - rank_of(b) : strcasecmp(a, b);
}

int main(int count, char **arguments) {
    struct table tables[64];
    size_t table_count = 0;
    size_t slot_count = 0;
    for (int i = 2; i < count; i++) {
        tables[table_count++] = (struct table){strsep(&arguments[i], "="), slot_count};
        slot_count += strtoul(arguments[i], NULL, 10);
    }
    qsort(tables, table_count, sizeof *tables, compare);

    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *adapter = dlopen(arguments[1], RTLD_NOW);
    if (!adapter || pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) {
        return EXIT_FAILURE;
    }
    void **slots = (void **)(pages + page) - slot_count;
    for (size_t i = 0; i < table_count; i++) {
        char name[64];
        snprintf(name, sizeof name, "urGet%sProcAddrTable", tables[i].name);
        ur_result_t (*getter)(ur_api_version_t, void *) = dlsym(adapter, name);
        if (getter) {
            getter(UR_API_VERSION_CURRENT, slots + tables[i].first_slot);
        }
    }

    uint32_t adapters = 0;
    ur_pfnAdapterGet_t get = ((ur_adapter_dditable_t *)slots)->pfnGet;
    ur_result_t result = get ? get(0, NULL, &adapters) : UR_RESULT_ERROR_UNINITIALIZED;
    size_t filled = 0;
    for (size_t slot = sizeof(ur_adapter_dditable_t) / sizeof *slots; slot < slot_count; slot++) {
        filled += slots[slot] != NULL;
    }
    printf("%d %u %zu\n", result, adapters, filled);
    return EXIT_SUCCESS;
}
