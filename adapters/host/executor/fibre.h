// Stacks that take turns on one thread. A switch saves only the registers that a call must keep.
#ifndef YOKE_HOST_FIBRE_H
#define YOKE_HOST_FIBRE_H

#include <stddef.h>

// Marks the functions that run on a fibre. Their frames come and go in no order that a sanitizer's
// record of the thread's calls could follow.
#if defined(__clang__)
#define ON_FIBRE                                                                                   \
    __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "thread")))
#else
#define ON_FIBRE __attribute__((no_sanitize("address", "thread")))
#endif

// Lays out a stack below `top`, which is aligned to 16, so that switching to the result calls
// `start(argument)`. That must never return.
void *fibre_prepare(char *top, void (*start)(void *), void *argument);

// Goes on where `to` left off, and leaves in `from` what will come back here.
void fibre_switch(void **from, void *to);

// Suspends the fibre, and calls `choose(argument, its stack pointer)` on the stack below `spare`,
// which is a suspended one's pointer. Goes on at the pointer that this returns.
void fibre_exchange(void *argument, void *(*choose)(void *, void *), void *spare);

// The switch from a thread's own stack. It tells the sanitizers that, until the switch back, the
// thread is one fibre on the `size` bytes of stacks at `stacks`. So the fibres can switch among
// themselves for nothing. `identity` starts as null, and is given up with fibre_forget.
void fibre_enter(void **from, void *to, const void *stacks, size_t size, void **identity);
void fibre_forget(void *identity);

#endif
