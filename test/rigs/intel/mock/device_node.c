// A mock of Linux's xe driver, preloaded into the process. This file takes over the C library's
// calls through which Intel's user-mode driver finds and reaches a card, and passes on the rest.
#include "test/rigs/intel/mock/address_space.h"
#include "test/rigs/intel/mock/buffer.h"
#include "test/rigs/intel/mock/machine.h"
#include "test/rigs/intel/mock/query.h"
#include "test/rigs/intel/mock/queue.h"
#include "test/rigs/intel/mock/sync_object.h"
#include "util/host_memory.h"
#include "util/numbers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

// The driver lists this folder, and takes each card's PCI address from the name of its node. It is
// shown one that environment.sh fills, which also hides any real GPU.
#define NODE_FOLDER "/dev/dri/by-path"
// The card's number follows.
#define NODE_PREFIX NODE_FOLDER "/pci-0000:e"

EXPORTED DIR *opendir(const char *path) {
    const char *replacement = strcmp(path, NODE_FOLDER) == 0 ? getenv("YOKE_RIG_NODES") : NULL;
    int descriptor = openat(AT_FDCWD, replacement ? replacement : path,
                            O_RDONLY | O_NONBLOCK | O_DIRECTORY | O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopendir(descriptor);
}

// An integrated GPU's free memory is read from this, so it shows a machine that does nothing else.
static int open_idle_meminfo(void) {
    int file = memfd_create("meminfo", MFD_CLOEXEC);
    size_t kib = host_memory_size() / 1024;
    if (file >= 0) {
        dprintf(file, "MemTotal: %zu kB\nMemFree: %zu kB\nMemAvailable: %zu kB\n", kib, kib, kib);
        lseek(file, 0, SEEK_SET);
    }
    return file;
}

static int open_path(const char *path, int flags, mode_t mode) {
    if (strcmp(path, "/proc/meminfo") == 0) {
        return open_idle_meminfo();
    }
    if (strncmp(path, NODE_PREFIX, strlen(NODE_PREFIX)) != 0) {
        return openat(AT_FDCWD, path, flags, mode);
    }
    unsigned card = (unsigned)(path[strlen(NODE_PREFIX)] - '0');
    if (card >= machine()->cards) {
        errno = ENOENT;
        return -1;
    }
    return buffer_file_open(card);
}

EXPORTED int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = has_mode ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return open_path(path, flags, mode);
}

// The names that large-file and fortified builds call.
EXPORTED int open64(const char *path, int flags, ...) __attribute__((alias("open")));
EXPORTED int __open_2(const char *path, int flags, ...) __attribute__((nonnull(1), alias("open")));
EXPORTED int __open64_2(const char *path, int flags, ...)
    __attribute__((nonnull(1), alias("open")));

static int tell_name(struct drm_version *request) {
    static const char name[] = "xe";
    if (request->name) {
        memcpy(request->name, name, size_min(request->name_len, strlen(name)));
    }
    request->name_len = strlen(name);
    return 0;
}

// Returns 0 or an errno value.
static int serve(unsigned card, uint32_t code, void *request) {
    switch (code) {
    case DRM_IOCTL_VERSION:
        return tell_name(request);
    case DRM_IOCTL_XE_DEVICE_QUERY:
        return query_answer(card, request);
    case DRM_IOCTL_XE_GEM_CREATE:
        return buffer_create(card, request);
    case DRM_IOCTL_XE_GEM_MMAP_OFFSET:
        return buffer_get_offset(card, request);
    case DRM_IOCTL_GEM_CLOSE:
        return buffer_close(card, request);
    case DRM_IOCTL_PRIME_HANDLE_TO_FD:
        return buffer_export(card, request);
    case DRM_IOCTL_PRIME_FD_TO_HANDLE:
        return buffer_import(card, request);
    case DRM_IOCTL_XE_VM_CREATE:
        return address_space_create(request);
    case DRM_IOCTL_XE_VM_DESTROY:
        return address_space_destroy(request);
    case DRM_IOCTL_XE_VM_BIND:
        return address_space_bind(card, request);
    case DRM_IOCTL_XE_EXEC_QUEUE_CREATE:
        return queue_create(request);
    case DRM_IOCTL_XE_EXEC_QUEUE_DESTROY:
        return queue_destroy(request);
    case DRM_IOCTL_XE_EXEC_QUEUE_GET_PROPERTY:
        // The only property is whether the queue is banned, and here a fault ends the process.
        ((struct drm_xe_exec_queue_get_property *)request)->value = 0;
        return 0;
    case DRM_IOCTL_XE_EXEC:
        return queue_submit(request);
    case DRM_IOCTL_XE_WAIT_USER_FENCE:
        return queue_wait_for_fence(request);
    default:
        return sync_object_serve(code, request);
    }
}

EXPORTED int ioctl(int descriptor, unsigned long code, ...) {
    va_list arguments;
    va_start(arguments, code);
    void *request = va_arg(arguments, void *);
    va_end(arguments);
    int card = buffer_file_card(descriptor);
    if (card < 0) {
        return (int)syscall(SYS_ioctl, descriptor, code, request);
    }
    int error = serve((unsigned)card, (uint32_t)code, request);
    if (error) {
        machine_log(1, "ioctl %#x: %s", (uint32_t)code, strerror(error));
        errno = error;
    }
    return error ? -1 : 0;
}
