#include "adapters/host/executor/fibre.h"

#include <stdint.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define WITH_ADDRESS_SANITIZER
#include <sanitizer/common_interface_defs.h>
#elif defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define WITH_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

#define ROUTINE(name, instructions)                                                                \
    __asm__(".pushsection .text\n"                                                                 \
            ".p2align 4\n"                                                                         \
            ".globl " #name "\n"                                                                   \
            ".hidden " #name "\n"                                                                  \
            ".type " #name ", %function\n" #name ":\n"                                             \
            ".cfi_startproc\n" instructions ".cfi_endproc\n"                                       \
            ".size " #name ", . - " #name "\n"                                                     \
            ".popsection\n")

// Where a new fibre's first switch returns to. Backtraces end there.
__attribute__((visibility("hidden"))) void fibre_begin(void);

#if defined(__x86_64__)

// The words of a suspended stack, from its pointer up.
enum {
    START_WORD = 3,
    ARGUMENT_WORD = 4,
    RETURN_WORD = 6,
    FRAME_WORDS = 7
};

// clang-format off
#define SUSPEND "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
#define RESUME "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
ROUTINE(fibre_switch,
        SUSPEND
        "mov %rsp, (%rdi)\n"
        "mov %rsi, %rsp\n"
        RESUME);
ROUTINE(fibre_exchange,
        SUSPEND
        "mov %rsi, %rax\n"
        "mov %rsp, %rsi\n"
        "and $-16, %rdx\n"
        "mov %rdx, %rsp\n"
        "call *%rax\n"
        "mov %rax, %rsp\n"
        RESUME);
ROUTINE(fibre_begin,
        ".cfi_undefined %rip\n"
        "xor %ebp, %ebp\n"
        "mov %rbx, %rdi\n"
        "call *%r12\n"
        "ud2\n");
// clang-format on

#elif defined(__aarch64__)

enum {
    START_WORD = 0,
    ARGUMENT_WORD = 1,
    RETURN_WORD = 11,
    FRAME_WORDS = 20
};

// clang-format off
#define SUSPEND \
        "stp x19, x20, [sp, #-160]!\n" \
        "stp x21, x22, [sp, #16]\n" \
        "stp x23, x24, [sp, #32]\n" \
        "stp x25, x26, [sp, #48]\n" \
        "stp x27, x28, [sp, #64]\n" \
        "stp x29, x30, [sp, #80]\n" \
        "stp d8, d9, [sp, #96]\n" \
        "stp d10, d11, [sp, #112]\n" \
        "stp d12, d13, [sp, #128]\n" \
        "stp d14, d15, [sp, #144]\n"
#define RESUME \
        "ldp x21, x22, [sp, #16]\n" \
        "ldp x23, x24, [sp, #32]\n" \
        "ldp x25, x26, [sp, #48]\n" \
        "ldp x27, x28, [sp, #64]\n" \
        "ldp x29, x30, [sp, #80]\n" \
        "ldp d8, d9, [sp, #96]\n" \
        "ldp d10, d11, [sp, #112]\n" \
        "ldp d12, d13, [sp, #128]\n" \
        "ldp d14, d15, [sp, #144]\n" \
        "ldp x19, x20, [sp], #160\n" \
        "ret\n"
ROUTINE(fibre_switch,
        SUSPEND
        "mov x2, sp\n"
        "str x2, [x0]\n"
        "mov sp, x1\n"
        RESUME);
ROUTINE(fibre_exchange,
        SUSPEND
        "mov x3, x1\n"
        "mov x1, sp\n"
        "mov sp, x2\n"
        "blr x3\n"
        "mov sp, x0\n"
        RESUME);
ROUTINE(fibre_begin,
        ".cfi_undefined x30\n"
        "mov x29, #0\n"
        "mov x0, x20\n"
        "blr x19\n"
        "brk #0\n");
// clang-format on

#else
#error "The host executor switches stacks on x86-64 and AArch64 only."
#endif

ON_FIBRE void *fibre_prepare(char *top, void (*start)(void *), void *argument) {
    uintptr_t *frame = (uintptr_t *)(void *)top - FRAME_WORDS;
    frame[START_WORD] = (uintptr_t)start;
    frame[ARGUMENT_WORD] = (uintptr_t)argument;
    frame[RETURN_WORD] = (uintptr_t)fibre_begin;
    return frame;
}

void fibre_enter(void **from, void *to, const void *stacks, size_t size, void **identity) {
    (void)stacks;
    (void)size;
    (void)identity;
#if defined(WITH_ADDRESS_SANITIZER)
    // Both halves of each notice are given here, since no checked code runs between them.
    void *own_frames = NULL;
    const void *own_stack = NULL;
    size_t own_size = 0;
    __sanitizer_start_switch_fiber(&own_frames, stacks, size);
    __sanitizer_finish_switch_fiber(NULL, &own_stack, &own_size);
    fibre_switch(from, to);
    __sanitizer_start_switch_fiber(NULL, own_stack, own_size);
    __sanitizer_finish_switch_fiber(own_frames, NULL, NULL);
#elif defined(WITH_THREAD_SANITIZER)
    if (!*identity) {
        *identity = __tsan_create_fiber(0);
    }
    void *thread = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(*identity, 0);
    fibre_switch(from, to);
    __tsan_switch_to_fiber(thread, 0);
#else
    fibre_switch(from, to);
#endif
}

void fibre_forget(void *identity) {
    (void)identity;
#if defined(WITH_THREAD_SANITIZER)
    if (identity) {
        __tsan_destroy_fiber(identity);
    }
#endif
}
