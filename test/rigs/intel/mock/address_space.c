#include "test/rigs/intel/mock/address_space.h"

#include "test/rigs/intel/mock/buffer.h"
#include "test/rigs/intel/mock/machine.h"
#include "test/rigs/intel/mock/registry.h"
#include "util/numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct binding {
    struct range range;
    struct buffer *buffer; // Null for the program's own memory.
    uint64_t offset;       // In the buffer, or else the host's address.
};

struct address_space {
    struct range entry;
    struct range_map bindings;
};

// Held during an access too, so that no memory is unmapped under it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry spaces;

// Pointers repeat their top bit up to bit 63, and the GPU ignores those copies.
static uint64_t without_sign(uint64_t address) {
    return address & ((UINT64_C(1) << machine()->model->address_bits) - 1);
}

// The binding takes a reference of its own to the buffer.
static void add_binding(struct address_space *space, struct binding contents) {
    struct binding *binding = machine_require(malloc(sizeof *binding));
    *binding = contents;
    machine_require(range_map_insert(&space->bindings, &binding->range) ? binding : NULL);
    if (binding->buffer) {
        buffer_retain(binding->buffer);
    }
}

// What a binding has on either side of the range stays.
static void unbind(struct address_space *space, struct range range) {
    for (struct binding *old; (old = (void *)range_map_find_overlap(&space->bindings, &range));) {
        range_map_remove(&space->bindings, &old->range);
        if (old->range.start < range.start) {
            struct range before = {old->range.start, range.start - old->range.start};
            add_binding(space, (struct binding){before, old->buffer, old->offset});
        }
        uint64_t covered = range.start + range.size - old->range.start;
        if (covered < old->range.size) {
            struct range after = {old->range.start + covered, old->range.size - covered};
            add_binding(space, (struct binding){after, old->buffer, old->offset + covered});
        }
        if (old->buffer) {
            buffer_release(old->buffer);
        }
        free(old);
    }
}

int address_space_create(struct drm_xe_vm_create *request) {
    // The mock has no page faults that a GPU recovers from, and this is how the driver asks.
    if (request->flags & DRM_XE_VM_CREATE_FLAG_FAULT_MODE) {
        return EINVAL;
    }
    struct address_space *space = machine_require(calloc(1, sizeof *space));
    pthread_mutex_lock(&lock);
    request->vm_id = registry_add(&spaces, &space->entry);
    pthread_mutex_unlock(&lock);
    return 0;
}

int address_space_destroy(const struct drm_xe_vm_destroy *request) {
    pthread_mutex_lock(&lock);
    struct address_space *space = registry_find(&spaces, request->vm_id);
    int error = space ? 0 : ENOENT;
    if (space) {
        unbind(space, (struct range){.start = 0, .size = SIZE_MAX});
        registry_remove(&spaces, &space->entry);
        free(space);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

static int apply(unsigned card, struct address_space *space, const struct drm_xe_vm_bind_op *op) {
    struct binding binding = {{without_sign(op->addr), op->range}, .offset = op->obj_offset};
    if (op->range == 0) {
        return EINVAL;
    }
    switch (op->op) {
    case DRM_XE_VM_BIND_OP_MAP:
        binding.buffer = buffer_find(card, op->obj, op->obj_offset, op->range);
        if (!binding.buffer) {
            return EINVAL;
        }
        unbind(space, binding.range);
        add_binding(space, binding);
        buffer_release(binding.buffer);
        return 0;
    case DRM_XE_VM_BIND_OP_MAP_USERPTR:
        unbind(space, binding.range);
        add_binding(space, binding);
        return 0;
    case DRM_XE_VM_BIND_OP_UNMAP:
        unbind(space, binding.range);
        return 0;
    case DRM_XE_VM_BIND_OP_PREFETCH:
        return 0;
    default:
        return EINVAL;
    }
}

int address_space_bind(unsigned card, const struct drm_xe_vm_bind *request) {
    const struct drm_xe_vm_bind_op *ops =
        request->num_binds == 1 ? &request->bind : (const void *)request->vector_of_binds;
    pthread_mutex_lock(&lock);
    struct address_space *space = registry_find(&spaces, request->vm_id);
    int error = space ? 0 : EINVAL;
    for (uint32_t i = 0; i < request->num_binds && !error; i++) {
        error = apply(card, space, &ops[i]);
    }
    pthread_mutex_unlock(&lock);

    // A binding's fences have the host's addresses.
    const struct drm_xe_sync *fences = (const void *)request->syncs;
    for (uint32_t i = 0; i < request->num_syncs && !error; i++) {
        __atomic_store_n((uint64_t *)fences[i].addr, fences[i].timeline_value, __ATOMIC_SEQ_CST);
    }
    return error;
}

// Needs the lock.
static void *translate(uint32_t number, uint64_t address, size_t size) {
    const struct address_space *space = registry_find(&spaces, number);
    uint64_t place = without_sign(address);
    const struct binding *binding =
        space ? (const void *)range_map_find(&space->bindings, (const void *)place) : NULL;
    if (!binding || !range_fits(place - binding->range.start, size, binding->range.size)) {
        machine_abort("GPU page fault at %#" PRIx64, address);
    }
    uintptr_t base = binding->buffer ? (uintptr_t)buffer_contents(binding->buffer) : 0;
    return (void *)(base + binding->offset + (place - binding->range.start));
}

void address_space_read(uint32_t space, uint64_t address, void *bytes, size_t size) {
    pthread_mutex_lock(&lock);
    const void *place = translate(space, address, size);
    if (size == sizeof(uint32_t)) {
        uint32_t value = __atomic_load_n((const uint32_t *)place, __ATOMIC_SEQ_CST);
        memcpy(bytes, &value, size);
    } else if (size == sizeof(uint64_t)) {
        uint64_t value = __atomic_load_n((const uint64_t *)place, __ATOMIC_SEQ_CST);
        memcpy(bytes, &value, size);
    } else {
        memcpy(bytes, place, size);
    }
    pthread_mutex_unlock(&lock);
}

void address_space_write(uint32_t space, uint64_t address, uint64_t value, size_t size) {
    pthread_mutex_lock(&lock);
    void *place = translate(space, address, size);
    if (size == sizeof(uint32_t)) {
        __atomic_store_n((uint32_t *)place, (uint32_t)value, __ATOMIC_SEQ_CST);
    } else {
        __atomic_store_n((uint64_t *)place, value, __ATOMIC_SEQ_CST);
    }
    pthread_mutex_unlock(&lock);
}

uint64_t address_space_add(uint32_t space, uint64_t address, uint64_t term, size_t size) {
    pthread_mutex_lock(&lock);
    void *place = translate(space, address, size);
    uint64_t before = size == sizeof(uint32_t)
                          ? __atomic_fetch_add((uint32_t *)place, (uint32_t)term, __ATOMIC_SEQ_CST)
                          : __atomic_fetch_add((uint64_t *)place, term, __ATOMIC_SEQ_CST);
    pthread_mutex_unlock(&lock);
    return before;
}

// A binding is whole pages.
static size_t rest_of_page(uint64_t address, size_t size) {
    return size_min(size, HOST_PAGE_SIZE - address % HOST_PAGE_SIZE);
}

void address_space_copy(uint32_t space, uint64_t to, uint64_t from, size_t size) {
    for (size_t done = 0, part = 0; done < size; done += part) {
        part = rest_of_page(to + done, rest_of_page(from + done, size - done));
        pthread_mutex_lock(&lock);
        memmove(translate(space, to + done, part), translate(space, from + done, part), part);
        pthread_mutex_unlock(&lock);
    }
}

void address_space_fill(uint32_t space, uint64_t address, const uint8_t *pattern,
                        size_t pattern_size, size_t size) {
    for (size_t done = 0, part = 0; done < size; done += part) {
        part = rest_of_page(address + done, size - done);
        pthread_mutex_lock(&lock);
        uint8_t *bytes = translate(space, address + done, part);
        for (size_t i = 0; i < part; i++) {
            bytes[i] = pattern[(done + i) % pattern_size];
        }
        pthread_mutex_unlock(&lock);
    }
}
