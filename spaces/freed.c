#include "spaces/freed.h"

#include "spaces/debugging.h"
#include "util/address_sanitizer.h"
#include "util/mutex.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_BLOCKS 64
#define MOST_BYTES ((size_t)32 << 20)

struct block {
    char *start;
    size_t size;
};

static struct mutex lock;
static struct block blocks[MOST_BLOCKS]; // The oldest first.
static size_t count;
static size_t bytes;

static void *take_out(size_t index) {
    ASSERT_LOCKED(&lock);
    struct block block = blocks[index];
    memmove(&blocks[index], &blocks[index + 1], (--count - index) * sizeof *blocks);
    bytes -= block.size;
    if (__asan_unpoison_memory_region) {
        __asan_unpoison_memory_region(block.start, block.size);
    }
    return block.start;
}

// A block above the limit is kept too, as addresses without pages.
void freed_keep(void *start, size_t size) {
    if (size > MOST_BYTES) {
        size_t page = (size_t)sysconf(_SC_PAGESIZE);
        size_t before = -(uintptr_t)start & (page - 1);
        madvise((char *)start + before, (size - before) / page * page, MADV_DONTNEED);
    }
    if (__asan_poison_memory_region) {
        __asan_poison_memory_region(start, size);
    }
    SCOPED_LOCK(&lock);
    while (count == MOST_BLOCKS || (count > 0 && bytes + size > MOST_BYTES)) {
        free(take_out(0));
    }
    blocks[count++] = (struct block){start, size};
    bytes += size;
}

void *freed_take(size_t size, size_t alignment) {
    SCOPED_LOCK(&lock);
    for (size_t i = is_debugging() || __asan_poison_memory_region ? 0 : count; i-- > 0;) {
        if (blocks[i].size == size && (uintptr_t)blocks[i].start % alignment == 0) {
            return take_out(i);
        }
    }
    return NULL;
}

bool freed_release(void) {
    SCOPED_LOCK(&lock);
    bool has_any = count > 0;
    while (count > 0) {
        free(take_out(count - 1));
    }
    return has_any;
}

bool freed_has(const void *pointer) {
    SCOPED_LOCK(&lock);
    for (size_t i = 0; i < count; i++) {
        if ((uintptr_t)pointer - (uintptr_t)blocks[i].start < blocks[i].size) {
            return true;
        }
    }
    return false;
}
