// What a semaphore's descriptor names on the stand-ins and the rigs: a file in memory, which the
// test makes in Vulkan's place, and which each side maps. Thread-safe.
#ifndef YOKE_TEST_DRIVERS_SEMAPHORE_FILE_H
#define YOKE_TEST_DRIVERS_SEMAPHORE_FILE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

#define SEMAPHORE_FILE_BINARY UINT64_C(0x7972616e69427959)
#define SEMAPHORE_FILE_TIMELINE UINT64_C(0x6c656d6954657959)

struct semaphore_file {
    uint64_t kind;
    _Atomic uint64_t value; // 0 or 1 for a binary one.
    // ThreadSanitizer knows an atomic by its address, so it sees no order between two mappings of
    // `value`. It is told of that order at this one address.
    void *_Atomic first_mapping;
};

// Gives a descriptor, or -1.
static inline int semaphore_file_create(uint64_t kind) {
    const uint64_t contents[] = {kind, 0, 0};
    int file = memfd_create("semaphore", MFD_CLOEXEC);
    if (file >= 0 && write(file, contents, sizeof contents) != sizeof contents) {
        close(file);
        return -1;
    }
    return file;
}

// Null for a file that is no semaphore.
static inline struct semaphore_file *semaphore_file_map(int file) {
    uint64_t kind = 0;
    if (pread(file, &kind, sizeof kind, 0) != sizeof kind ||
        (kind != SEMAPHORE_FILE_BINARY && kind != SEMAPHORE_FILE_TIMELINE)) {
        return NULL;
    }
    struct semaphore_file *mapped =
        mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED) {
        return NULL;
    }
    atomic_compare_exchange_strong(&mapped->first_mapping, &(void *){NULL}, mapped);
    return mapped;
}

static inline void semaphore_file_unmap(struct semaphore_file *semaphore) {
    munmap(semaphore, sizeof *semaphore);
}

static inline void semaphore_file_signal(struct semaphore_file *semaphore, uint64_t value) {
#ifdef __SANITIZE_THREAD__
    __tsan_release(semaphore->first_mapping);
#endif
    semaphore->value = semaphore->kind == SEMAPHORE_FILE_TIMELINE ? value : 1;
}

// A wait that passes resets a binary semaphore.
static inline bool semaphore_file_try_wait(struct semaphore_file *semaphore, uint64_t value) {
    bool has_passed = semaphore->kind == SEMAPHORE_FILE_TIMELINE
                          ? semaphore->value >= value
                          : atomic_exchange(&semaphore->value, 0) != 0;
#ifdef __SANITIZE_THREAD__
    if (has_passed) {
        __tsan_acquire(semaphore->first_mapping);
    }
#endif
    return has_passed;
}

static inline void semaphore_file_wait(struct semaphore_file *semaphore, uint64_t value) {
    while (!semaphore_file_try_wait(semaphore, value)) {
        usleep(100);
    }
}

#endif
