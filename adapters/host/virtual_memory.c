// A reservation is an inaccessible anonymous mapping, and physical memory is a file in memory.
#include "adapters/backend/virtual_memory.h"

#include "util/error.h"
#include "util/host_memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define RESERVED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static ur_result_t system_result(bool succeeded, const char *action, size_t size) {
    if (succeeded) {
        return UR_RESULT_SUCCESS;
    }
    return fail_vendor(UR_RESULT_ERROR_OUT_OF_RESOURCES, errno, "%s %zu bytes: %s", action, size,
                       strerror(errno));
}

bool backend_has_virtual_memory(const struct backend_device *device) {
    (void)device;
    return true;
}

ur_result_t backend_virtual_granularity(struct backend_context *context,
                                        struct backend_device *device, bool recommended,
                                        size_t *bytes) {
    (void)context, (void)device, (void)recommended;
    *bytes = (size_t)getpagesize();
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_virtual_reserve(struct backend_context *context, struct backend_device *device,
                                    struct range *range) {
    (void)context, (void)device;
    void *start = mmap((void *)range->start, range->size, PROT_NONE, RESERVED, -1, 0);
    TRY(system_result(start != MAP_FAILED, "reserving", range->size));
    range->start = (uintptr_t)start;
    return UR_RESULT_SUCCESS;
}

void backend_virtual_free(struct backend_context *context, struct backend_device *device,
                          struct range range) {
    (void)context, (void)device;
    munmap((void *)range.start, range.size);
}

ur_result_t backend_physical_create(struct physical_block *block) {
    // The kernel takes a file of any length, and would kill the process that filled it.
    if (block->size > host_memory_size()) {
        return fail(UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "the host has no room for %zu bytes",
                    block->size);
    }
    int file = memfd_create("yoke physical memory", MFD_CLOEXEC);
    ur_result_t result = system_result(file >= 0 && ftruncate(file, (off_t)block->size) == 0,
                                       "making a memory file of", block->size);
    if (result == UR_RESULT_SUCCESS) {
        block->handle = (uintptr_t)file;
    } else if (file >= 0) {
        close(file);
    }
    return result;
}

void backend_physical_release(const struct physical_block *block) {
    close((int)block->handle);
}

ur_result_t backend_virtual_map(struct range range, const struct physical_block *block,
                                size_t offset) {
    void *start = mmap((void *)range.start, range.size, PROT_NONE, MAP_SHARED | MAP_FIXED,
                       (int)block->handle, (off_t)offset);
    return system_result(start != MAP_FAILED, "mapping", range.size);
}

ur_result_t backend_virtual_protect(struct backend_context *context, struct backend_device *device,
                                    struct range range, enum virtual_access access) {
    (void)context, (void)device;
    static const int protections[] = {[VIRTUAL_NO_ACCESS] = PROT_NONE,
                                      [VIRTUAL_READ] = PROT_READ,
                                      [VIRTUAL_READ_WRITE] = PROT_READ | PROT_WRITE};
    return system_result(mprotect((void *)range.start, range.size, protections[access]) == 0,
                         "protecting", range.size);
}

ur_result_t backend_virtual_unmap(struct backend_context *context, struct backend_device *device,
                                  struct range range) {
    (void)context, (void)device;
    void *start = mmap((void *)range.start, range.size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0);
    return system_result(start != MAP_FAILED, "unmapping", range.size);
}
