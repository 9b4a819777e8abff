// What the kernel says about the processor. Thread-safe.
#ifndef YOKE_HOST_CPU_INFO_H
#define YOKE_HOST_CPU_INFO_H

#include <stdbool.h>
#include <stddef.h>

// Copies a field of the first processor in /proc/cpuinfo, cut to fit. False, leaving "", when there
// is no such field.
bool cpu_info_field(const char *name, char *value, size_t capacity);

// The model and the instruction set extensions, which decide what -march=native means.
const char *cpu_info_signature(void);

#endif
