// The program's macros and constants in kernels, included files, and pointers with no space.
#include "expect.h"

#include <assert.h>
#include <float.h>
#include <unistd.h>

#define SCALE (WIDTH + 1)
#define CELL(i, j) ((i) + WIDTH * (j))
#define LARGEST fmin(DBL_MAX, INFINITY)
#define REAL float
#define shadowed 100

// clang-format off
YOKE_SOURCE(with_define,
#define WIDTH 4
    YOKE_CONSTANT REAL weights[WIDTH] = {1, 2, 3, 4};
    YOKE_FUNCTION int width(YOKE_GLOBAL const int *cells) {
        bool is_null = cells == NULL;
        assert(WIDTH > 3);
        return is_null && isnan(weights[3] * NAN) ? WIDTH : 0;
    }
);
YOKE_COMMON(shared, YOKE_FUNCTION REAL scaled(REAL x) { return sqrt(x) * SCALE; });
YOKE_SOURCE(with_clash, YOKE_FUNCTION int own(void) { int shadowed = 3; return shadowed; });

YOKE_SOURCE(plain_pointers,
    YOKE_CONSTANT double table[] = {100, 200};
    YOKE_FUNCTION double first(const double *v);
    YOKE_FUNCTION double *after(double *v, int n) { return v + n; }
    YOKE_FUNCTION void add(double *to, const double from[], int n) {
        assert(n == 2);
        for (const double *next = from; next < from + n; next++) {
            *to += first(next);
        }
    }
    YOKE_FUNCTION double first(const double *v) { return v[0]; }
    YOKE_GROUP_KERNEL(mix, (YOKE_GLOBAL double *, y), (int, n)) {
        YOKE_LOCAL_ARRAY(double, shared, 2);
        double own[2] = {1, 2};
        double *last = after(y, 2), *near = shared;
        near[0] = near[1] = 10;
        add(last, own, n);
        add(last, near, n);
        add(own, table, n);
        add(last, own, n);
    }
);
static const int line_of_add = __LINE__ - 17;
// clang-format on

static void macros(void) {
    const int *cells = NULL;
    double sum = 0;
    EXPECT_OK(yoke_for_each((i, 1), (with_define, shared, cells, YOKE_SUM(sum)),
                            sum += width(cells) + scaled(4)));
    EXPECT(sum == 14 && scaled(4) == 10);
    EXPECT_OK(yoke_for_each((i, 1), (with_clash, YOKE_SUM(sum)), sum += own()));
    EXPECT(sum == 17);

    const yoke_source_t user = {"#ifdef ABSENT\n#error\n#endif\ntypedef REAL number;", "user", 1};
    EXPECT_OK(yoke_for_each((i, 3),
                            (user, YOKE_MACRO(REAL), YOKE_MACRO(SCALE), YOKE_MACRO(CELL(a, b)),
                             YOKE_MACRO(ABSENT), YOKE_MACRO(LARGEST), YOKE_SUM(sum)),
                            sum += SCALE * CELL(1, i) + sizeof(number) + (LARGEST > 1e308)));
    EXPECT(sum == 17 + 75 + 15);
    EXPECT_ERROR("SCALE", yoke_for_each((i, 1), (YOKE_SUM(sum)), sum += SCALE));
}

static void constants(void) {
    enum {
        ROWS = 3
    };
    for (size_t order = 1; order <= 2; order++) {
        uint64_t size = 0;
        EXPECT_OK(yoke_for_each((i, 1), (YOKE_FIXED(ROWS), YOKE_FIXED(order), YOKE_SUM(size)),
                                float cells[ROWS][order] = {{0}};
                                size += sizeof cells));
        EXPECT(size == 12 * order);
    }
    const double tenth = -0.1;
    const double tiny = DBL_MIN;
    const float third = 1.0F / 3;
    const float endless = -INFINITY;
    const int64_t lowest = INT64_MIN;
    const int8_t small = -5;
    const uint32_t large = UINT32_MAX;
    int same = 0;
    EXPECT_OK(yoke_for_each((i, 1),
                            (YOKE_FIXED(tenth), YOKE_FIXED(tiny), YOKE_FIXED(third),
                             YOKE_FIXED(endless), YOKE_FIXED(lowest), YOKE_FIXED(small),
                             YOKE_FIXED(large), YOKE_NAMED(passed, third), YOKE_SUM(same)),
                            same += (tenth == -0.1) + (tiny == DBL_MIN) +
                                    (third == passed && sizeof third == 4) + (endless < -FLT_MAX) +
                                    (lowest == INT64_MIN) + (1 - small == 6) + (large + 1 == 0)));
    EXPECT(same == 7);
    const int *pointer = &same;
    EXPECT_ERROR("YOKE_FIXED takes", yoke_for_each((i, 1), (YOKE_FIXED(pointer)), (void)i));
}

static void pointers(void) {
    double *y = must(yoke_calloc(YOKE_DEVICE, 3, sizeof *y));
    double found = 0;
    EXPECT_OK(yoke_launch(plain_pointers, mix, (1), (1), (y, 2)));
    EXPECT_OK(yoke_for_each((i, 1), (plain_pointers, y, YOKE_SUM(found)), const double *row = y + 2;
                            found += first(row)));
    EXPECT(found == 3 + 20 + 303);
    char blame[64];
    snprintf(blame, sizeof blame, "sources.c:%d: assert(n == 2)", line_of_add);
    EXPECT_ERROR(blame, yoke_launch(plain_pointers, mix, (1), (1), (y, 1)));
    EXPECT_OK(yoke_free(y));
}

static void write_file(const char *folder, const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!text) {
        unlink(path);
        return;
    }
    FILE *file = must(fopen(path, "w"));
    fputs(text, file);
    fclose(file);
}

static void includes(void) {
    char folder[] = "/tmp/yoke-includes-XXXXXX";
    must(mkdtemp(folder));
    write_file(folder, "outer.h",
               "#ifndef OUTER\n#define OUTER\n#include \"inner.h\"\n#define NAME \"inner.h\"\n"
               "#include NAME\n#if 0\n#include \"inner.h\"\n#include \"absent.h\"\n#endif\n"
               "YOKE_FUNCTION int line(void) { return __LINE__; }\n#endif");
    write_file(folder, "inner.h",
               "#pragma once\n#include \"outer.h\"\n"
               "YOKE_FUNCTION uint64_t top(unsigned long long h) {\n"
               "    return h * 0x9E3779B97F4A7C15ULL * 0xBF58476D1CE4E5B9ULL >> 60;\n}\n");
    char text[256];
    snprintf(text, sizeof text, "#include \"%s/outer.h\"", folder);
    const yoke_source_t source = {text, "text", 1};
    uint64_t sum = 0;
    EXPECT_OK(yoke_for_each((i, 1, 2), (source, YOKE_SUM(sum)), sum += top(i) + 100 * line()));
    EXPECT(sum == 1013);
    write_file(folder, "outer.h", NULL);
    write_file(folder, "inner.h", NULL);
    rmdir(folder);
}

int main(void) {
    enter_best();
    macros();
    constants();
    pointers();
    includes();
    return conclude();
}
