// A library reaches a driver by linking it, which its dynamic section shows, or through dlopen, as
// a statically linked CUDA runtime and Python's ctypes do. The only trace of that is the count of
// opens in the dynamic linker's record of the driver.
#include "util/neighbours.h"

#include "util/log.h"
#include "util/numbers.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

// glibc's record is longer than this, and has the count within it.
#define SEARCHED_BYTES 1024

static struct watched_driver driver;
static const unsigned *open_count; // Null while no driver is watched.
static atomic_uint own_opens;
static atomic_bool are_for_good;
// These two change only under the dynamic linker's lock.
static atomic_ullong searched_loads;
static atomic_bool has_harmless_opener;

static unsigned count_opens(void) {
    return open_count != NULL ? __atomic_load_n(open_count, __ATOMIC_RELAXED) : 0;
}

static void note_for_good(const char *who, const char *how) {
    if (!are_for_good && !atomic_exchange(&are_for_good, true)) {
        log_info("freed memory goes straight to the driver from now on, because %s %s", who, how);
    }
}

// The count is no part of the record's public layout, so it is found by what it does: it is the
// word that goes up by one with each dlopen. Each of those adds to own_opens.
static const unsigned *find_open_count(void) {
    unsigned before[SEARCHED_BYTES / sizeof(unsigned)];
    const unsigned *record = NULL;
    void *handle = dlopen(driver.soname, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&record) != 0) {
        return NULL;
    }
    memcpy(before, record, sizeof before);
    const unsigned more_opens = 2;
    for (unsigned i = 0; i < more_opens; i++) {
        (void)dlopen(driver.soname, RTLD_LAZY | RTLD_NOLOAD);
    }
    own_opens += 1 + more_opens;
    for (size_t i = 0; i < COUNT_OF(before); i++) {
        if (record[i] == before[i] + more_opens) {
            return &record[i];
        }
    }
    return NULL;
}

static bool links_driver(const struct dl_phdr_info *object, const ElfW(Dyn) * dynamic) {
    ElfW(Addr) names = 0;
    for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++) {
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
    }
    // The address is relocated only where the section is writable.
    names += names < object->dlpi_addr ? object->dlpi_addr : 0;
    for (const ElfW(Dyn) *entry = dynamic; names != 0 && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED &&
            strcmp((const char *)names + entry->d_un.d_val, driver.soname) == 0) {
            return true;
        }
    }
    return false;
}

static void examine(const struct dl_phdr_info *object) {
    const char *opener = driver.harmless_opener;
    if (opener != NULL && strncmp(basename(object->dlpi_name), opener, strlen(opener)) == 0) {
        own_opens += !has_harmless_opener && count_opens() > own_opens;
        has_harmless_opener = true;
        return;
    }
    for (ElfW(Half) i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_DYNAMIC &&
            links_driver(object, (const ElfW(Dyn) *)(object->dlpi_addr + segment->p_vaddr))) {
            note_for_good(object->dlpi_name[0] ? object->dlpi_name : "the program",
                          "links the driver");
        }
    }
}

// Stops at the first object unless some have been loaded since the last search.
static int examine_if_new(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    bool *is_searching = data;
    if (!*is_searching && object->dlpi_adds == searched_loads) {
        return 1;
    }
    *is_searching = true;
    searched_loads = object->dlpi_adds;
    examine(object);
    return 0;
}

void neighbours_watch(const struct watched_driver *watched) {
    own_opens++;
    driver = *watched;
    open_count = find_open_count();
    if (open_count == NULL) {
        note_for_good("the dynamic linker", "does not tell who has opened the driver");
    } else if (dlsym(RTLD_DEFAULT, driver.symbol) != NULL) {
        note_for_good("the whole process", "can call the driver");
    }
    (void)neighbours_are_present();
}

void neighbours_note_native_handle(void) {
    note_for_good("a native handle", "was shared");
}

bool neighbours_are_known(void) {
    return atomic_load_explicit(&are_for_good, memory_order_relaxed) ||
           count_opens() > atomic_load_explicit(&own_opens, memory_order_relaxed);
}

bool neighbours_are_present(void) {
    if (open_count != NULL && !atomic_load_explicit(&are_for_good, memory_order_relaxed)) {
        dl_iterate_phdr(examine_if_new, &(bool){false});
    }
    return neighbours_are_known();
}

struct own_opening neighbours_begin_own_opening(atomic_bool *was_made) {
    return (struct own_opening){!atomic_exchange(was_made, true), count_opens()};
}

// Just one, so that a neighbour who comes meanwhile still shows.
void neighbours_end_own_opening(struct own_opening opening) {
    own_opens += opening.is_first && count_opens() > opening.opens_before;
}
