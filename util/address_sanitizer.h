// Calls of AddressSanitizer, which a program may have though Yoke was built without it. Else they
// are null. Thread-safe.
#ifndef YOKE_UTIL_ADDRESS_SANITIZER_H
#define YOKE_UTIL_ADDRESS_SANITIZER_H

#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

#endif
