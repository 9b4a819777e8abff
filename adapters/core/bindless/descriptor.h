// The file descriptor of an import. It is the client's until the import has succeeded, and is then
// closed. Thread-safe.
#ifndef YOKE_CORE_BINDLESS_DESCRIPTOR_H
#define YOKE_CORE_BINDLESS_DESCRIPTOR_H

#include <ur_api.h>

// Finds it in a description's chain, and checks that it is open. A file that tells its size, as a
// dma-buf does, must have `size` bytes.
ur_result_t descriptor_find(const void *chain, size_t size, int *descriptor);

#endif
