// Tells when staging does harm because the cores are busy. A thread that loses its core in the
// middle of a chunk holds the whole copy up for a time slice, and nobody can take that chunk from
// it.
#ifndef YOKE_STREAM_CROWDING_H
#define YOKE_STREAM_CROWDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a staged copy went. Times are in nanoseconds.
struct copy_report {
    bool is_upload;
    size_t bytes;
    size_t callers_bytes; // Which no helper took.
    uint64_t time;
    uint64_t longest_standstill;
    double best_time_per_byte; // Of one thread with one chunk.
};

// How many bytes of later copies to leave to the driver. Mostly 0.
uint64_t crowding_pause(const struct copy_report *report);

#endif
