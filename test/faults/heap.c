#include "test/faults/heap.h"

#include "test/conformance/fixture/fixture.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define CALLER __builtin_return_address(0)
#define MOST_BLOCKS 16384

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    bool is_active;
    bool is_lasting;
    uint64_t skipped;
    uint64_t failures;
    void *first_caller;
} plan;

// Oldest first. The addresses are inverted, so that a leak checker does not take them for uses.
static struct block {
    uintptr_t inverted;
    void *caller;
} blocks[MOST_BLOCKS];
static size_t block_count;

static bool refuses(void *caller) {
    pthread_mutex_lock(&lock);
    bool is_refused = plan.is_active && plan.skipped == 0;
    if (is_refused) {
        plan.first_caller = plan.failures++ == 0 ? caller : plan.first_caller;
        plan.is_active = plan.is_lasting;
        errno = ENOMEM;
    } else if (plan.is_active) {
        plan.skipped--;
    }
    pthread_mutex_unlock(&lock);
    return is_refused;
}

static void *note(void *memory, void *caller) {
    pthread_mutex_lock(&lock);
    if (block_count == MOST_BLOCKS) {
        fputs("Yoke holds more heap blocks than the test can track\n", stderr);
        abort();
    }
    if (memory) {
        blocks[block_count++] = (struct block){~(uintptr_t)memory, caller};
    }
    pthread_mutex_unlock(&lock);
    return memory;
}

static void forget(const void *memory) {
    pthread_mutex_lock(&lock);
    for (size_t i = block_count; memory && i-- > 0;) {
        if (blocks[i].inverted == ~(uintptr_t)memory) {
            memmove(&blocks[i], &blocks[i + 1], (--block_count - i) * sizeof *blocks);
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

static void *own_malloc(size_t size) {
    return refuses(CALLER) ? NULL : note(malloc(size), CALLER);
}

static void *own_calloc(size_t count, size_t size) {
    return refuses(CALLER) ? NULL : note(calloc(count, size), CALLER);
}

static void *own_aligned_alloc(size_t alignment, size_t size) {
    return refuses(CALLER) ? NULL : note(aligned_alloc(alignment, size), CALLER);
}

static int own_posix_memalign(void **memory, size_t alignment, size_t size) {
    int error = refuses(CALLER) ? ENOMEM : posix_memalign(memory, alignment, size);
    note(error == 0 ? *memory : NULL, CALLER);
    return error;
}

static char *own_strdup(const char *string) {
    return refuses(CALLER) ? NULL : note(strdup(string), CALLER);
}

static void *resize(void *memory, size_t count, size_t size, void *caller) {
    if (refuses(caller)) {
        return NULL;
    }
    forget(memory);
    return note(reallocarray(memory, count, size), caller);
}

static void *own_realloc(void *memory, size_t size) {
    return resize(memory, 1, size, CALLER);
}

static void *own_reallocarray(void *memory, size_t count, size_t size) {
    return resize(memory, count, size, CALLER);
}

static void own_free(void *memory) {
    forget(memory);
    free(memory);
}

// It allocates only for a new key.
static void *own_tsearch(const void *key, void **root, int (*compare)(const void *, const void *)) {
    return !tfind(key, root, compare) && refuses(CALLER) ? NULL : tsearch(key, root, compare);
}

static void *own_mmap(void *address, size_t size, int access, int flags, int file, off_t offset) {
    return refuses(CALLER) ? MAP_FAILED : mmap(address, size, access, flags, file, offset);
}

static int own_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*body)(void *), void *argument) {
    return refuses(CALLER) ? EAGAIN : pthread_create(thread, attributes, body, argument);
}

#define REPLACEMENT(name)                                                                          \
    { #name, (void *)own_##name }

static const struct {
    const char *name;
    void *function;
} replacements[] = {
    REPLACEMENT(malloc),       REPLACEMENT(calloc),         REPLACEMENT(realloc),
    REPLACEMENT(reallocarray), REPLACEMENT(aligned_alloc),  REPLACEMENT(posix_memalign),
    REPLACEMENT(strdup),       REPLACEMENT(free),           REPLACEMENT(tsearch),
    REPLACEMENT(mmap),         REPLACEMENT(pthread_create), {"mmap64", (void *)own_mmap},
};

// glibc has made the entries that are addresses absolute.
static uintptr_t dynamic_entry(const struct link_map *library, int64_t tag) {
    const Elf64_Dyn *entry = library->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
        entry++;
    }
    return entry->d_un.d_val;
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers.
static void redirect(const struct link_map *library, int64_t table_tag, int64_t size_tag) {
    const Elf64_Sym *symbols = (Elf64_Sym *)dynamic_entry(library, DT_SYMTAB);
    const char *names = (char *)dynamic_entry(library, DT_STRTAB);
    const Elf64_Rela *relocations = (Elf64_Rela *)dynamic_entry(library, table_tag);
    for (size_t i = 0; i < dynamic_entry(library, size_tag) / sizeof *relocations; i++) {
        const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        for (size_t j = 0; j < COUNT_OF(replacements); j++) {
            if (strcmp(name, replacements[j].name) == 0) {
                uintptr_t slot = library->l_addr + relocations[i].r_offset;
                void *page = (void *)(slot & -(uintptr_t)getpagesize());
                assert_int_equal(mprotect(page, 1, PROT_READ | PROT_WRITE), 0);
                *(void **)slot = replacements[j].function;
            }
        }
    }
}
// NOLINTEND(performance-no-int-to-ptr)

void heap_interpose(void) {
    struct link_map *library = NULL;
    assert_int_equal(dlinfo(dlopen(NULL, RTLD_NOW), RTLD_DI_LINKMAP, &library), 0);
    for (; library; library = library->l_next) {
        if (strstr(library->l_name, "/libur_")) {
            redirect(library, DT_RELA, DT_RELASZ);
            redirect(library, DT_JMPREL, DT_PLTRELSZ);
        }
    }
}

void heap_plan_failure(uint64_t skipped, bool lasting) {
    pthread_mutex_lock(&lock);
    plan = (__typeof__(plan)){.is_active = true, .is_lasting = lasting, .skipped = skipped};
    pthread_mutex_unlock(&lock);
}

void heap_end_failures(void) {
    pthread_mutex_lock(&lock);
    plan.is_active = false;
    pthread_mutex_unlock(&lock);
}

uint64_t heap_failures(void) {
    pthread_mutex_lock(&lock);
    uint64_t failures = plan.failures;
    pthread_mutex_unlock(&lock);
    return failures;
}

size_t heap_live_blocks(void) {
    pthread_mutex_lock(&lock);
    size_t count = block_count;
    pthread_mutex_unlock(&lock);
    return count;
}

static void print_caller(const char *what, const char *caller) {
    Dl_info library;
    if (dladdr(caller, &library)) {
        fprintf(stderr, "%s %s %#tx\n", what, library.dli_fname,
                caller - (char *)library.dli_fbase - 1);
    }
}

void heap_print_newest(size_t count) {
    pthread_mutex_lock(&lock);
    for (size_t i = block_count - size_min(count, block_count); i < block_count; i++) {
        print_caller("allocated at", blocks[i].caller);
    }
    pthread_mutex_unlock(&lock);
}

void heap_print_failed(void) {
    pthread_mutex_lock(&lock);
    print_caller("failed at", plan.first_caller);
    pthread_mutex_unlock(&lock);
}
