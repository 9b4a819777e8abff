// A context, and what all threads share in it. It does not change while they run.
#ifndef YOKE_TEST_RANDOM_SETUP_H
#define YOKE_TEST_RANDOM_SETUP_H

#include <stdbool.h>
#include <ur_api.h>

enum {
    THREADS = 3,
    MOST_DEVICES = 2,
    ARRAY_WORDS = 1024,
};

#define WORD sizeof(uint32_t)

struct setup {
    ur_adapter_handle_t adapter; // One reference for all setups.
    ur_backend_t backend;
    ur_context_handle_t context;
    uint32_t device_count;
    ur_device_handle_t devices[MOST_DEVICES];
    bool has_host_usm;
    bool has_shared_usm;
    bool has_native_commands;
    ur_program_handle_t program;
    ur_queue_handle_t queues[MOST_DEVICES][2]; // The second of each is in order.
    ur_mem_handle_t buffer;                    // Of ARRAY_WORDS for each thread.
};

// Makes a setup of the first selected device, and one of two where there are two. Returns how many.
uint32_t setup_create_all(struct setup setups[MOST_DEVICES]);
void setup_deinit(struct setup *setup);

ur_queue_handle_t setup_create_queue(const struct setup *setup, uint32_t device,
                                     ur_queue_flags_t flags);

#endif
