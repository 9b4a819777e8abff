// The vendor's driver, used as another library in the process would use it. Thread-safe, with one
// thread at a time for each stream. A call that fails ends the program.
#ifndef YOKE_TEST_RANDOM_FOREIGN_H
#define YOKE_TEST_RANDOM_FOREIGN_H

#include "test/random/round.h"

// Words for the driver to fill. It all lives until the fill has ended.
struct foreign_fill {
    uint32_t *usm;
    ur_native_handle_t buffer; // When there is no USM.
    size_t count;
    uint32_t value;
};

struct foreign_driver {
    // Whether the free that programs expect of this memory waits for all work that uses it.
    bool (*free_waits)(const struct setup *setup, const void *usm);
    void *(*create_stream)(const struct setup *setup, uint32_t device); // In order.
    void (*destroy_stream)(void *stream);
    // The stream is one of those, or the native handle of a queue on that device.
    void (*fill)(const struct setup *setup, uint32_t device, void *stream,
                 const struct foreign_fill *fill);
    void (*finish)(void *stream);
    // What a buffer can be imported from.
    ur_native_handle_t (*create_buffer)(const struct setup *setup, uint32_t device, size_t size);
};

// Loads the driver behind the setup's adapter. Null where the adapter has no native handles.
const struct foreign_driver *foreign_open(const struct setup *setup);
const struct foreign_driver *foreign_open_stream(const struct setup *setup);
const struct foreign_driver *foreign_open_opencl(const struct setup *setup);
const struct foreign_driver *foreign_open_level_zero(void);

// A function of a library that stays loaded.
void *foreign_find(const char *library, const char *symbol);
ur_native_handle_t foreign_context(const struct setup *setup);
ur_native_handle_t foreign_device(const struct setup *setup, uint32_t device);

// Before an array is freed. Where the driver's free would wait, a foreign stream is left writing to
// the array; elsewhere the host waits for those streams.
void foreign_prepare_free(struct round *round, struct array *array);

#endif
