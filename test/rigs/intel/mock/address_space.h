// The GPU's address spaces, which hold what the driver has made resident. Thread-safe.
// Functions that serve an ioctl return 0 or an errno value.
#ifndef YOKE_RIG_XE_ADDRESS_SPACE_H
#define YOKE_RIG_XE_ADDRESS_SPACE_H

#include <drm/xe_drm.h>
#include <stddef.h>
#include <stdint.h>

int address_space_create(struct drm_xe_vm_create *request);
int address_space_destroy(const struct drm_xe_vm_destroy *request);
int address_space_bind(unsigned card, const struct drm_xe_vm_bind *request);

// The GPU's accesses. One to an address that is not bound ends the process, as a page fault.
// Those of 4 and 8 bytes are atomic.
void address_space_read(uint32_t space, uint64_t address, void *bytes, size_t size);
void address_space_write(uint32_t space, uint64_t address, uint64_t value, size_t size);
// Returns the value from before.
uint64_t address_space_add(uint32_t space, uint64_t address, uint64_t term, size_t size);
// These two may span several bindings.
void address_space_copy(uint32_t space, uint64_t to, uint64_t from, size_t size);
void address_space_fill(uint32_t space, uint64_t address, const uint8_t *pattern,
                        size_t pattern_size, size_t size);

#endif
