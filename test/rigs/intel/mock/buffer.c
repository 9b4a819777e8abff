#include "test/rigs/intel/mock/buffer.h"

#include "test/rigs/intel/mock/machine.h"
#include "test/rigs/intel/mock/registry.h"
#include "util/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// No offset is used twice, which this many bytes allow.
#define FILE_SIZE (INT64_C(1) << 62)
#define HOST_MEMORY_SIZE (UINT64_C(24) << 30)
#define OFFSET_ALIGNMENT ((size_t)2 << 20)

struct buffer {
    struct range entry;  // Its number is its handle on every card that has one.
    unsigned references; // One for each such card, and for each binding.
    bool has_handle[MOST_CARDS];
    uint64_t *usage; // Of the region that it counts against.
    uint64_t offset;
    uint64_t size;
    char *contents; // Mapped at first use, since a process may have only so many mappings.
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry buffers;
static uint64_t next_offset = OFFSET_ALIGNMENT;
static uint64_t usage[MOST_CARDS][FIRST_TILE_REGION + MOST_TILES];

static int file;
static struct stat file_status;
static atomic_bool has_file;

static void create_file(void) {
    file = memfd_create("mock xe memory", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, FILE_SIZE) != 0 || fstat(file, &file_status) != 0) {
        machine_abort("cannot make the file for the cards' memory: %s", strerror(errno));
    }
    has_file = true;
}

// Each descriptor is opened anew, and so has a position of its own, which is the card's number.
int buffer_file_open(unsigned card) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_file);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    int descriptor = openat(AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (descriptor >= 0) {
        lseek(descriptor, card, SEEK_SET);
    }
    return descriptor;
}

int buffer_file_card(int descriptor) {
    struct stat status;
    bool is_ours = has_file && fstat(descriptor, &status) == 0 &&
                   status.st_dev == file_status.st_dev && status.st_ino == file_status.st_ino;
    return is_ours ? (int)lseek(descriptor, 0, SEEK_CUR) : -1;
}

uint64_t buffer_region_size(unsigned region) {
    const struct model *model = machine()->model;
    if (region == HOST_REGION) {
        return HOST_MEMORY_SIZE;
    }
    return region < FIRST_TILE_REGION + model->tiles ? model->memory_size : 0;
}

uint64_t buffer_region_used(unsigned card, unsigned region) {
    pthread_mutex_lock(&lock);
    uint64_t used = usage[card][region];
    pthread_mutex_unlock(&lock);
    // What does not fit would have been moved to the host.
    return size_min(used, buffer_region_size(region));
}

int buffer_create(unsigned card, struct drm_xe_gem_create *request) {
    // Of the regions that are allowed, a tile's is preferred.
    uint32_t tiles = request->placement >> FIRST_TILE_REGION;
    unsigned region = tiles ? FIRST_TILE_REGION + (unsigned)__builtin_ctz(tiles) : HOST_REGION;
    if (request->size == 0 || request->placement == 0 || buffer_region_size(region) == 0) {
        return EINVAL;
    }
    if (request->size > buffer_region_size(region)) {
        return ENOMEM;
    }
    struct buffer *buffer = machine_require(calloc(1, sizeof *buffer));
    buffer->references = 1;
    buffer->has_handle[card] = true;
    buffer->usage = &usage[card][region];
    buffer->size = request->size;

    pthread_mutex_lock(&lock);
    buffer->offset = next_offset;
    next_offset += align_up(buffer->size, OFFSET_ALIGNMENT);
    *buffer->usage += buffer->size;
    request->handle = registry_add(&buffers, &buffer->entry);
    pthread_mutex_unlock(&lock);
    return 0;
}

struct buffer *buffer_find(unsigned card, uint32_t handle, uint64_t offset, uint64_t size) {
    pthread_mutex_lock(&lock);
    struct buffer *buffer = registry_find(&buffers, handle);
    if (buffer && buffer->has_handle[card] && range_fits(offset, size, buffer->size)) {
        buffer->references++;
    } else {
        buffer = NULL;
    }
    pthread_mutex_unlock(&lock);
    return buffer;
}

void buffer_retain(struct buffer *buffer) {
    pthread_mutex_lock(&lock);
    buffer->references++;
    pthread_mutex_unlock(&lock);
}

static void release_locked(struct buffer *buffer) {
    if (--buffer->references > 0) {
        return;
    }
    registry_remove(&buffers, &buffer->entry);
    *buffer->usage -= buffer->size;
    if (buffer->contents) {
        munmap(buffer->contents, buffer->size);
    }
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)buffer->offset,
              (off_t)buffer->size);
    free(buffer);
}

void buffer_release(struct buffer *buffer) {
    pthread_mutex_lock(&lock);
    release_locked(buffer);
    pthread_mutex_unlock(&lock);
}

char *buffer_contents(struct buffer *buffer) {
    pthread_mutex_lock(&lock);
    if (!buffer->contents) {
        void *mapping = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                             file, (off_t)buffer->offset);
        buffer->contents = machine_require(mapping == MAP_FAILED ? NULL : mapping);
    }
    pthread_mutex_unlock(&lock);
    return buffer->contents;
}

int buffer_close(unsigned card, const struct drm_gem_close *request) {
    pthread_mutex_lock(&lock);
    struct buffer *buffer = registry_find(&buffers, request->handle);
    bool is_open = buffer && buffer->has_handle[card];
    if (is_open) {
        buffer->has_handle[card] = false;
        release_locked(buffer);
    }
    pthread_mutex_unlock(&lock);
    return is_open ? 0 : EINVAL;
}

int buffer_get_offset(unsigned card, struct drm_xe_gem_mmap_offset *request) {
    struct buffer *buffer = buffer_find(card, request->handle, 0, 0);
    if (!buffer) {
        return ENOENT;
    }
    request->offset = buffer->offset;
    buffer_release(buffer);
    return 0;
}

// The file holds the handle, and is as long as the buffer, since the driver asks for its length.
int buffer_export(unsigned card, struct drm_prime_handle *request) {
    struct buffer *buffer = buffer_find(card, request->handle, 0, 0);
    if (!buffer) {
        return ENOENT;
    }
    request->fd = memfd_create("mock xe export", MFD_CLOEXEC);
    bool is_made = request->fd >= 0 && ftruncate(request->fd, (off_t)buffer->size) == 0 &&
                   pwrite(request->fd, &request->handle, sizeof request->handle, 0) > 0;
    int error = is_made ? 0 : errno;
    buffer_release(buffer);
    return error;
}

int buffer_import(unsigned card, struct drm_prime_handle *request) {
    if (pread(request->fd, &request->handle, sizeof request->handle, 0) != sizeof request->handle) {
        return EBADF;
    }
    pthread_mutex_lock(&lock);
    struct buffer *buffer = registry_find(&buffers, request->handle);
    if (buffer && !buffer->has_handle[card]) {
        buffer->has_handle[card] = true;
        buffer->references++;
    }
    pthread_mutex_unlock(&lock);
    return buffer ? 0 : EINVAL;
}
