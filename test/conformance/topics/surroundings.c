// What lies around a call and must, or must not, reach a kernel: files, and the calling thread.
#include "test/conformance/fixture/fixture.h"

#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <unistd.h>

static uint32_t value_after(const char *lines) {
    enum {
        ROOM = 1000
    };
    char *source = scratch(ROOM);
    snprintf(source, ROOM, "%s\nYOKE_KERNEL(get, (YOKE_GLOBAL uint32_t *, out)) { *out = VALUE; }",
             lines);
    uint32_t *word = new_words(1);
    run(SET_ARGUMENTS(new_kernel(built_program(source, NULL), "get"), POINTER(word)), 1, 0);
    return download_word(word);
}

YOKE_TEST(a_build_sees_files_as_they_are_now) {
    char path[] = P_tmpdir "/yoke-conformance-XXXXXX";
    int file = mkstemp(path);
    assert_true(file >= 0);
    char lines[200];
    snprintf(lines, sizeof lines, "#inc\\\nlude \"%s\"", path);
    uint32_t values[2];
    for (uint32_t i = 0; i < COUNT_OF(values); i++) {
        dprintf(file, "#undef VALUE\n#define VALUE %u\n", i + 1);
        values[i] = value_after(lines);
    }
    close(file);
    unlink(path);
    WORDS_ARE(values, 2, 1, 1);
}

// Rounds down, flushes denormals to zero, and on x86-64 traps a division by zero.
static void choose_an_odd_mode(void) {
    fenv_t state;
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_DOWNWARD);
    fegetenv(&state);
#if defined(__x86_64__)
    state.__mxcsr = (state.__mxcsr | 0x8040) & ~(FE_DIVBYZERO << 7);
#else
    state.__fpcr |= 1 << 24;
#endif
    fesetenv(&state);
}

YOKE_TEST(the_callers_floating_point_mode_reaches_no_kernel) {
    enum {
        ITEMS = 4096,
        SIZE = 3 * ITEMS * sizeof(float)
    };
    ur_program_handle_t program = built_program(
        "YOKE_KERNEL(odd, (YOKE_GLOBAL float *, out), (float, one), (float, least)) {\n"
        "    out += 3 * yoke_global_id(0);\n"
        "    out[0] = one - least;\n"
        "    out[1] = least * 0.5F;\n"
        "    out[2] = one / (one - 1);\n"
        "}\n",
        NULL);
    const float one = 1;
    const float least = FLT_MIN;
    uint32_t *out = new_words(3 * ITEMS);
    ur_kernel_handle_t kernel =
        SET_ARGUMENTS(new_kernel(program, "odd"), POINTER(out), VALUE(one), VALUE(least));
    run(kernel, ITEMS, 0);
    const float *expected = download(out, SIZE);
    CHECK_DATA(expected[0] == 1, "the difference is %a", expected[0]);

    // A thread that waits may run some of the work itself.
    for (int round = 0; round < 20; round++) {
        choose_an_odd_mode();
        ur_result_t result = LAUNCH(fixture.queue, kernel, .global = {ITEMS});
        result = result ? result : urQueueFinish(fixture.queue);
        int rounding = fegetround();
        fesetenv(FE_DFL_ENV);
        OK(result);
        assert_int_equal(rounding, FE_DOWNWARD);
        SAME_BYTES(download(out, SIZE), expected, SIZE);
    }
}
