// A kernel gives in phases what it gives on fibres, which YOKE_DEBUG asks for.
#include "adapters/host/executor/executor.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS 24 // Two groups of 3 x 2 x 2.

// Each item's result is `r`. MEET passes a value to the next item, across two barriers.
static const char start[] =
    "typedef struct { int n, cells[2]; } pair; typedef const int fixed; typedef int row[2];\n"
    "YOKE_FUNCTION void twice(int *x) { *x *= 2; }\n"
    "#define ME ((int)(yoke_local_id(0) + 3 * yoke_local_id(1) + 6 * yoke_local_id(2)))\n"
    "#define MEET(x) do { ring[(ME + 1) % 12] = (x); yoke_group_barrier(); "
    "r = r * 3 + ring[ME]; yoke_group_barrier(); } while (0)\n"
    "#define KERNEL(name, ...) YOKE_GROUP_KERNEL(name, (int *, out), (int, n), (pair, p), "
    "(YOKE_LOCAL_ARGUMENT(int), ring)) { unsigned r = ME + 100 * yoke_group_id(0); __VA_ARGS__; "
    "out[yoke_group_id(0) * 12 + ME] = r; }\n";

static const char *const in_phases[] = {
    "int a = ME, b = a + 1, *c = &a; MEET(b); twice(c); MEET(a)",
    "int a[3] = {ME}, *at = a + 1; *at = 4; MEET(a[1]); at[1] = 7; MEET(a[0] + a[2])",
    "for (int i = 0, j = ME; i < n; i++, j += 2) { int k = i * j; MEET(j); r += k; }",
    "for (int i = 0; i < 3; i++) for (int j = 0; j < i; j++) if (j == 1) continue; else MEET(i)",
    "int x = ME; { int x = 5; MEET(x); { float x = 2; r += x; } x++; MEET(x); } MEET(x)",
    "n += ME; MEET(n); (n)++; MEET(n)",
    "p.cells[1] = ME; int *q = p.cells; MEET(p.n); q[0] = 9; MEET(p.cells[0] + p.cells[1])",
    "int *from = &n; MEET(1); *from = ME; MEET(n)",
    "out += ME; MEET(2); out -= ME",
    "fixed k = ME; const double half = k / 2.0; MEET(k); MEET((int)(4 * half))",
    ("int cells = ME, k = 3; pair q = {.cells = {cells}}, *s = &q; while (k-->cells / 12) "
     "MEET(s->cells[0] + cells)"),
    "int k = 0; again: MEET(k); int m = k + ME; if (++k < 3) { r += m; goto again; }",
    "switch (n) { case 2: MEET(1); case 3: { int k = ME; MEET(2); r += k; } default: MEET(3); }",
    "int k = 0; do { MEET(k); if (k == 1) break; } while (++k < 5); r += k",
    ("if (ME % 4 == 3) return; int k = ME; yoke_group_barrier(); if (k == 4) return; r += k; "
     "yoke_group_barrier(); r++"),
    ("YOKE_LOCAL_ARRAY(int, own, 12); own[ME] = ME; yoke_group_barrier(); r += own[11 - ME] + "
     "sizeof own"),
    ("enum { A = 2 } e = A; struct in { int v; } s = {ME}; row w = {1, ME}; __typeof__(s) t = s; "
     "MEET(e); MEET(t.v + w[1])"),
    "typedef int own; own k = ME; own *at = &k; k *= 2; MEET(*at); MEET(k)",
    "(&n)[0] += ME; MEET(1); MEET(n)",
    "static const int table[] = {4, 5}; volatile int v = ME; MEET(table[1]); MEET(min(v, 5))",
};

static const char *const on_fibres[] = {
    "struct { int v, *at; } s = {ME, &s.v}; MEET(1); s.v += 5; MEET(*s.at)",
    "int large[200] = {ME}; MEET(1); MEET(large[0])",
    "int *literal = (int[]){ME, 2}; MEET(1); MEET(literal[0])",
    "pair (q) = {ME}; MEET(1); MEET(q.n)",
    "int k = ME; r += ({ MEET(k); k; })",
    "int k = ME; MEET(1); r += ({ int k = 3; k; }) + k",
};

static struct executor_module *build(const char *const *bodies, size_t count, bool debugs) {
    SCOPED_TEXT(source);
    SCOPED_TEXT(binary);
    SCOPED_TEXT(log);
    text_add(&source, start);
    for (size_t i = 0; i < count; i++) {
        text_format(&source, "KERNEL(k%zu, %s)\n", i, bodies[i]);
    }
    setenv("YOKE_DEBUG", debugs ? "1" : "0", 1);
    if (executor_compile(source.data, (const char *[]){NULL}, &binary, &log) != UR_RESULT_SUCCESS) {
        fail_msg("%s", text_string(&log));
    }
    struct executor_module *module;
    assert_int_equal(executor_module_load(binary.data, binary.size, &module), UR_RESULT_SUCCESS);
    return module;
}

static bool run(const struct executor_module *module, size_t number, int *out) {
    SCOPED_TEXT(symbol);
    text_format(&symbol, "k%zu" YOKE_GROUP_SUFFIX, number);
    int n = 3;
    int pair[] = {6, 7, 8};
    uint32_t ring = 0;
    const struct executor_launch launch = {.kernel = executor_module_find(module, symbol.data),
                                           .values =
                                               (void *[]){(void *)&out, &n, pair, &ring, NULL},
                                           .frame.width = 6,
                                           .group_size = {3, 2, 2},
                                           .group_count = {2, 1, 1},
                                           .dynamic_local_bytes = 12 * sizeof(int)};
    struct executor_workspace *workspace;
    assert_int_equal(executor_workspace_create(&workspace), UR_RESULT_SUCCESS);
    assert_int_equal(executor_run(workspace, &launch, 0, 1), UR_RESULT_SUCCESS);
    assert_int_equal(executor_make_resident(workspace, &launch, 1, 1), UR_RESULT_SUCCESS);
    assert_false(executor_step(workspace));
    executor_workspace_destroy(workspace);
    return launch.kernel->is_in_phases;
}

static void compare(const char *const *bodies, size_t count, bool are_cut) {
    struct executor_module *quick = build(bodies, count, false);
    struct executor_module *plain = build(bodies, count, true);
    for (size_t i = 0; i < count; i++) {
        int found[ITEMS] = {0};
        int wanted[ITEMS] = {0};
        assert_false(run(plain, i, wanted));
        assert_int_not_equal(wanted[ITEMS - 2], 0);
        if (run(quick, i, found) != are_cut) {
            fail_msg("%s in phases: %s", are_cut ? "not" : "wrongly", bodies[i]);
        }
        if (memcmp(found, wanted, sizeof found) != 0) {
            fail_msg("another result than on fibres: %s", bodies[i]);
        }
    }
    executor_module_unload(quick);
    executor_module_unload(plain);
}

static void phases_keep_each_items_variables(void **state) {
    (void)state;
    compare(in_phases, sizeof in_phases / sizeof *in_phases, true);
}

static void what_phases_cannot_keep_runs_on_fibres(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof on_fibres / sizeof *on_fibres; i++) {
        compare(&on_fibres[i], 1, false);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(phases_keep_each_items_variables),
        cmocka_unit_test(what_phases_cannot_keep_runs_on_fibres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
