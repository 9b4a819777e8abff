// Limits of the host device that its files share.
#ifndef YOKE_HOST_DEVICE_H
#define YOKE_HOST_DEVICE_H

enum {
    HOST_LOCAL_MEMORY_SIZE = 1 << 20,
    HOST_ALLOCATION_ALIGNMENT = 128,
};

#endif
