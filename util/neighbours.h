// Whether anything but Yoke can reach an adapter's driver in this process. Such a neighbour has
// work and memory that Yoke cannot see. Each adapter links its own copy. Thread-safe.
#ifndef YOKE_UTIL_NEIGHBOURS_H
#define YOKE_UTIL_NEIGHBOURS_H

#include <stdatomic.h>
#include <stdbool.h>

// The strings live for good.
struct watched_driver {
    const char *soname; // The adapter has opened this library once, and has yet to start it.
    const char *symbol; // Any that it exports.
    // How the file name starts of a library that opens the driver, but cannot touch the adapter's
    // memory or work. Null for none.
    const char *harmless_opener;
};

// From now on, whatever else links or opens the driver is a neighbour. Called before other threads
// use the adapter.
void neighbours_watch(const struct watched_driver *driver);

// A native handle goes out or comes in.
void neighbours_note_native_handle(void);

// When in doubt, they are.
bool neighbours_are_present(void);
// The same without taking the dynamic linker's lock, so it overlooks a library that links the
// driver and has come since the last neighbours_are_present().
bool neighbours_are_known(void);

// For a call of Yoke's that opens the driver once more when it is first made, as starting the
// driver or a compiler does. `was_made` is that call's own, and starts as false.
struct own_opening {
    bool is_first;
    unsigned opens_before;
};

struct own_opening neighbours_begin_own_opening(atomic_bool *was_made);
void neighbours_end_own_opening(struct own_opening opening);

#endif
