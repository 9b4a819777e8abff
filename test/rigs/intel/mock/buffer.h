// Buffer objects: the memory of every card, as pieces of one sparse file. Thread-safe.
// Functions that serve an ioctl return 0 or an errno value.
#ifndef YOKE_RIG_XE_BUFFER_H
#define YOKE_RIG_XE_BUFFER_H

#include <drm/xe_drm.h>
#include <stdint.h>

// Region 0 is the host's memory, and each tile's follows.
enum {
    HOST_REGION = 0,
    FIRST_TILE_REGION = 1,
};

struct buffer;

// A new descriptor of the file, which stands for the card's device node: the driver maps buffers
// through it. -1, with errno set, on failure.
int buffer_file_open(unsigned card);
// The card that a descriptor stands for, or -1 for any other descriptor.
int buffer_file_card(int descriptor);

uint64_t buffer_region_size(unsigned region);
uint64_t buffer_region_used(unsigned card, unsigned region);

int buffer_create(unsigned card, struct drm_xe_gem_create *request);
int buffer_close(unsigned card, const struct drm_gem_close *request);
int buffer_get_offset(unsigned card, struct drm_xe_gem_mmap_offset *request);
// Unlike Linux's, an exported descriptor serves only this process, and keeps no buffer alive.
int buffer_export(unsigned card, struct drm_prime_handle *request);
int buffer_import(unsigned card, struct drm_prime_handle *request);

// A new reference. Null unless the card has that handle, and the buffer those bytes.
struct buffer *buffer_find(unsigned card, uint32_t handle, uint64_t offset, uint64_t size);
void buffer_retain(struct buffer *buffer);
void buffer_release(struct buffer *buffer);
// Valid as long as the caller's reference.
char *buffer_contents(struct buffer *buffer);

#endif
