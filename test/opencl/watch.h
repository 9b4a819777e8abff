// Stands between the adapter and the ICD loader. It counts calls, holds the adapter to the rules of
// SVM that a CPU driver lets pass, and can make that driver as strict as a GPU's.
#ifndef YOKE_TEST_OPENCL_WATCH_H
#define YOKE_TEST_OPENCL_WATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum refusal {
    REFUSE_NOTHING,
    REFUSE_WHEN_SET,
    REFUSE_AT_LAUNCH,
};

#define SMALL_GPU_BYTES ((size_t)32 << 20)

struct watch {
    bool in_order_only;
    enum refusal foreign_pointers;
    size_t svm_limit; // 0 for none.
    // Devices are GPUs whose groups have one dimension, and allocations SMALL_GPU_BYTES at most.
    bool is_small_gpu;
    // What NVIDIA's driver was seen to do: it takes a null value of any size for a pointer, ignores
    // a null SVM pointer, crashes on a sub-buffer as an argument, and gives a command that waits
    // for a user event the time of its release as its queued time.
    bool is_nvidia;
    // As on Intel's GPUs, a small copy reads a source that is not SVM during the call. One such
    // copy may be pending.
    bool reads_pageable_early;
    size_t kernel_group_limit; // 0 for the driver's.
    // clMemFreeINTEL returns at once, as it may, and frees nothing. On a CPU it waits for work.
    bool plain_free_is_instant;
    // Given once, in place of the call.
    atomic_int next_pointer_error;
    atomic_int next_launch_error;
    unsigned launch_delay_microseconds; // As if the thread lost its core on the way to the driver.

    atomic_uint contexts;
    atomic_uint queues;
    atomic_uint partitions; // That made sub-devices.
    atomic_uint arguments_set;
    atomic_uint lists_set;
    atomic_uint launches;
    atomic_uint markers;
    atomic_uint waits;
    atomic_uint transfers;   // Of SVM.
    atomic_uint stale_lists; // Launches of a kernel that was told of SVM which has been freed.
    atomic_uint launches_in_driver;
    atomic_uint svm_changes_in_launches; // NVIDIA's driver does not survive them.
    atomic_size_t svm_bytes;
    atomic_size_t list_length; // The latest.
};

extern struct watch watch;

// Whether the latest kernel to be told of SVM was told of the allocation that has this address.
bool watch_is_listed(const void *pointer);

// Whether one allocation of the driver's has both addresses.
bool watch_share_allocation(const void *a, const void *b);

// The next launch does not start until the gate is opened.
void *watch_close_gate(void);
void watch_open_gate(void *gate);

#endif
