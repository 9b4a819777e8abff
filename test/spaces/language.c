// Code means in a loop what it means in C.
#include "test/spaces/bodies.h"
#include "test/spaces/harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

// OpenCL allows its least exact functions 16 units in the last place. A body may add a few up.
#define UNITS_ALLOWED 32

TEST(bodies_give_what_plain_c_gives) {
    size_t count = body_count * turns_of_a_body;
    double *values = must(yoke_calloc(YOKE_DEVICE, count, sizeof *values));
    uint32_t *sizes = must(yoke_calloc(YOKE_DEVICE, count, sizeof *sizes));
    assert_ok(run_bodies(values, sizes));
    double *found = must(yoke_alloc(YOKE_HOST, count * sizeof *found));
    uint32_t *found_sizes = must(yoke_alloc(YOKE_HOST, count * sizeof *found_sizes));
    assert_ok(yoke_copy(found, values, count * sizeof *found));
    assert_ok(yoke_copy(found_sizes, sizes, count * sizeof *found_sizes));
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const struct body *body = &bodies[i / turns_of_a_body];
        double value = 0;
        uint32_t size = 0;
        body->run_as_plain_c((int64_t)i, &value, &size);
        double unit = (size == sizeof(float) ? FLT_EPSILON : DBL_EPSILON) * fmax(fabs(value), 1);
        if (!(fabs(found[i] - value) <= UNITS_ALLOWED * unit) || found_sizes[i] != size) {
            print_error("turn %zu of {%s} gives %.17g in %u bytes, and C %.17g in %u\n",
                        i % turns_of_a_body, body->text, found[i], found_sizes[i], value, size);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
    assert_ok(yoke_free(values) || yoke_free(sizes) || yoke_free(found) || yoke_free(found_sizes));
}

TEST(return_ends_one_turn_of_a_reduction) {
    int64_t count = 0;
    assert_ok(yoke_for_each((i, 1000), (YOKE_SUM(count)), if (i % 10 == 0) return; count++));
    assert_int_equal(count, 900);
}

TEST(a_break_out_of_the_body_is_refused) {
    int n = 0;
    const char *refusal = "break cannot end a parallel loop";
    assert_refused(refusal, yoke_for_each((i, 9), (n), if (i == 5) break));
    assert_non_null(strstr(yoke_error(), "language.c:"));
    assert_refused(refusal, yoke_for_each((i, 9), (n), for (; n;) break; break;));
    assert_refused(refusal, yoke_for_each((i, 9), (n), do { continue; } while (n); { break; }));
    assert_refused(refusal, yoke_for_each((i, 9), (n), if (n) {} else if (i) {} else break;));
    assert_refused(refusal, yoke_for_each((i, 9), (n), int a[] = {1}; out : if (*a) break;));
    assert_refused("does not compile", yoke_for_each((i, 9), (n), return n));
}

TEST(the_list_may_have_names_that_devices_reserve) {
    double half = 0.5;
    double class = 0;
    yoke_block_t local;
    assert_ok(yoke_block_create(&local, YOKE_DEVICE, double, 4, 2));
    assert_ok(yoke_for_each_2d((new, 4), (kernel, 2),
                               (half, YOKE_VIEW(double, local), YOKE_SUM(class)),
                               class += half + yoke_at(local, new, kernel) + (double)new));
    assert_true(class == 16);
    assert_ok(yoke_block_destroy(&local));
    assert_refused("private", yoke_for_each((i, 1), (half), (void)(half + private)));
    assert_null(strstr(yoke_error(), "yoke_own_"));
}

TEST(an_extreme_treats_nan_as_its_body_does) {
    for (int64_t at = 0; at < 3000; at += 1499) {
        double kept = 0;
        float kept_low = 0;
        double dropped = 0;
        double started_as_nan = NAN;
        assert_ok(yoke_for_each(
            (i, 3000),
            (at, YOKE_MAX(kept), YOKE_MIN(kept_low), YOKE_MAX(dropped), YOKE_MIN(started_as_nan)), {
                double value = i == at ? NAN : (double)(i % 7 + 1);
                kept = isnan(kept) || value <= kept ? kept : value;
                kept_low = isnan(value) ? (float)value : kept_low;
                dropped = fmax(dropped, value);
                started_as_nan = fmin(started_as_nan, value);
            }));
        assert_true(isnan(kept) && isnan(kept_low));
        assert_true(dropped == 7 && started_as_nan == 1);
    }
}

// clang-format off
YOKE_COMMON(both_sides,
    YOKE_FUNCTION double in_float(float v) { return sqrt(fabs(v)); }
    YOKE_FUNCTION size_t sizes(float f, int n) {
        return sizeof pow(f, f) + 10 * sizeof pow(f, n) + 100 * sizeof ldexp(f, n) +
               1000 * sizeof fma(f, f, 1.0);
    }
);
YOKE_SOURCE(local_sizes,
    YOKE_GROUP_KERNEL(measure, (YOKE_GLOBAL uint64_t *, out)) {
        YOKE_LOCAL_ARRAY(float, cells, 24);
        out[0] = sizeof cells + 1000 * LENGTH(cells);
        { char cells[3]; out[0] += 100000 * sizeof(cells); }
    }
);
static const int line_of_the_typo = __LINE__ + 5;
YOKE_SOURCE(misspelt,
    YOKE_KERNEL(add, (YOKE_GLOBAL float *, y)) {
        float total = 0; // "{"
        for (int j = 0; j < 4; j++) {
            totl += y[j];
        }
        *y = total;
    }
);
// clang-format on

TEST(common_code_gives_one_value) {
    double value = 0;
    uint64_t size = 0;
    assert_ok(yoke_for_each((i, 1), (both_sides, YOKE_SUM(value), YOKE_SUM(size)),
                            value += in_float((float)i - 2);
                            size += sizes(1, 1)));
    assert_true(value == in_float(-2));
    assert_true(value == sqrtf(2));
    assert_int_equal(size, 8484);
    assert_int_equal(sizes(1, 1), 8484);
    // The rest of the program has not asked for <tgmath.h>.
    // NOLINTNEXTLINE(performance-type-promotion-in-math-fn)
    assert_int_equal(sizeof sqrt(2.0F), sizeof(double));
}

TEST(a_local_array_has_its_size) {
    uint64_t *out = must(yoke_alloc(YOKE_DEVICE, sizeof *out));
    uint64_t found = 0;
    const yoke_source_t macro = {"#define LENGTH(a) (sizeof(a) / sizeof (a)[0])", "macro", 1};
    assert_ok(yoke_launch(local_sizes, measure, (1), (1), (macro, out)));
    assert_ok(yoke_copy(&found, out, sizeof found));
    assert_int_equal(found, 324096);
    assert_ok(yoke_free(out));
}

TEST(a_compile_error_names_the_line_of_the_mistake) {
    char as_gcc[32];
    char as_nvrtc[32];
    float *y = NULL;
    snprintf(as_gcc, sizeof as_gcc, "language.c:%d:", line_of_the_typo);
    snprintf(as_nvrtc, sizeof as_nvrtc, "language.c(%d)", line_of_the_typo);
    assert_refused("language.c", yoke_launch(misspelt, add, (1), (0), (y)));
    assert_true(strstr(yoke_error(), as_gcc) != NULL || strstr(yoke_error(), as_nvrtc) != NULL);
}

TEST(a_source_is_known_by_its_text) {
    char text[64];
    const yoke_source_t generated = {text, "generated", 1};
    for (int turn = 0; turn < 4; turn++) {
        int order = 0;
        snprintf(text, sizeof text, "YOKE_FUNCTION int chosen(void) { return %d; }", turn % 2 + 1);
        assert_ok(yoke_for_each((i, 1), (generated, YOKE_SUM(order)), order += chosen()));
        assert_int_equal(order, turn % 2 + 1);
    }
}

TEST(a_source_may_use_the_preprocessor) {
    const yoke_source_t source = {"#define EACH(j) for (int j = 0; j < 9; j++)\n"
                                  "#define STOP_AT(n) if (i == n) return\n"
                                  "#define CALL(width) weight##width()\n"
                                  "#define WIDE long long\n"
                                  "YOKE_FUNCTION long weight8(void) { return sizeof(WIDE); }",
                                  "macros", 1};
    int64_t sum = 0;
    assert_ok(yoke_for_each((i, 4), (source, YOKE_SUM(sum)), STOP_AT(1); EACH(j) {
        if (j == 2) {
            break;
        }
        sum += CALL(8);
    }));
    assert_int_equal(sum, 3 * 2 * 8);
}

TEST(renaming_leaves_alone_what_it_cannot_follow) {
    static const char *const texts[] = {
        "static inline __attribute__((unused)) int unused_one(void) { return 0; }"
        "YOKE_FUNCTION uint32_t __attribute__((unused)) given(void) { return 7; }",
        "#define NAME(kind) kind##_total\n"
        "YOKE_FUNCTION int NAME(local)(void) { return 7; }"
        "YOKE_FUNCTION int given(void) { return local_total(); }",
        "#ifndef __OPENCL_VERSION__\n"
        "YOKE_FUNCTION int clamp(int x, int low, int high) { return min(max(x, low), high); }\n"
        "#endif\n"
        "YOKE_FUNCTION int given(void) { return clamp(9, 0, 7); }",
        "enum { TILE = 7 }; YOKE_FUNCTION int given(void) {"
        "int n = 0; _Pragma(\"GCC unroll TILE\") for (int j = 0; j < TILE; j++) n++; return n; }",
    };
    for (size_t t = 0; t < sizeof texts / sizeof *texts; t++) {
        const yoke_source_t source = {texts[t], "text", 1};
        int sum = 0;
        assert_ok(yoke_for_each((i, 1), (source, YOKE_SUM(sum)), sum += (int)given()));
        assert_int_equal(sum, 7);
    }
}

int run_language_tests(void) {
    const struct CMUnitTest language[] = {
        cmocka_unit_test(bodies_give_what_plain_c_gives),
        cmocka_unit_test(return_ends_one_turn_of_a_reduction),
        cmocka_unit_test(a_break_out_of_the_body_is_refused),
        cmocka_unit_test(the_list_may_have_names_that_devices_reserve),
        cmocka_unit_test(an_extreme_treats_nan_as_its_body_does),
        cmocka_unit_test(common_code_gives_one_value),
        cmocka_unit_test(a_local_array_has_its_size),
        cmocka_unit_test(a_compile_error_names_the_line_of_the_mistake),
        cmocka_unit_test(a_source_is_known_by_its_text),
        cmocka_unit_test(a_source_may_use_the_preprocessor),
        cmocka_unit_test(renaming_leaves_alone_what_it_cannot_follow),
    };
    return cmocka_run_group_tests(language, enter_best, leave_best);
}
