// Runs language.kernels through the host executor, with the compiler that YOKE_HOST_CC names.
#include "test/unit/harness.h"

#include "adapters/host/executor/executor.h"
#include "util/error.h"
#include "util/file.h"
#include "util/numbers.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define assert_success(call) assert_int_equal(call, UR_RESULT_SUCCESS)

static const char *const no_options[] = {NULL};
static const char *source_path;
static struct text image;
static struct executor_module *language;
static struct executor_workspace *workspace;

static int set_up(void **state) {
    (void)state;
    struct text source = {0};
    struct text log = {0};
    text_add(&source, "#line 1 \"language.kernels\"\n");
    assert_true(file_read_path(source_path, &source));
    ur_result_t result = executor_compile(source.data, no_options, &image, &log);
    assert_string_equal(text_string(&log), "");
    assert_success(result);
    assert_success(executor_module_load(image.data, image.size, &language));
    assert_success(executor_workspace_create(&workspace));
    text_deinit(&source);
    text_deinit(&log);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    executor_workspace_destroy(workspace);
    executor_module_unload(language);
    text_deinit(&image);
    return 0;
}

static struct executor_launch line_launch(const struct executor_module *module, const char *symbol,
                                          void *const *values, size_t groups, size_t group_size) {
    struct executor_launch launch = {
        .kernel = executor_module_find(module, symbol),
        .values = values,
        .frame.width = groups * group_size,
        .group_size = {group_size, 1, 1},
        .group_count = {groups, 1, 1},
    };
    assert_non_null(launch.kernel);
    return launch;
}

static void run_one_item(const struct executor_module *module, const char *symbol,
                         void *const *values) {
    struct executor_launch launch = line_launch(module, symbol, values, 1, 1);
    assert_success(executor_run(workspace, &launch, 0, 1));
}

static struct executor_module *build(const char *source, const char *const *options) {
    struct text built = {0};
    struct text log = {0};
    struct executor_module *module = NULL;
    assert_success(executor_compile(source, options, &built, &log));
    assert_success(executor_module_load(built.data, built.size, &module));
    text_deinit(&built);
    text_deinit(&log);
    return module;
}

UNIT_TEST(kernels_describe_themselves) {
    const struct executor_kernel *sums = executor_module_find(language, "group_sums__yoke_group");
    const uint32_t sizes[] = {4, 8, 4, 8, sizeof(struct yoke_frame)};
    assert_int_equal(sums->kind, EXECUTOR_GROUP_KERNEL);
    assert_int_equal(sums->parameter_count, COUNT_OF(sizes));
    assert_memory_equal(sums->parameter_sizes, sizes, sizeof(sizes));
    assert_in_range(sums->fixed_local_bytes, 4099, 4100);

    const struct executor_kernel *nothing = executor_module_find(language, "nothing__yoke_plain");
    assert_int_equal(nothing->parameter_count, 1);
    assert_int_equal(nothing->fixed_local_bytes, 0);
    assert_null(executor_module_find(language, "nothing"));
    run_one_item(language, "nothing__yoke_plain", NULL);
    run_one_item(language, "nothing_in_a_grid__yoke_grid", NULL);
}

UNIT_TEST(all_parameters_arrive) {
    struct {
        int32_t first;
        double second;
    } pair = {3, 0.5};
    char unaligned[1 + sizeof(pair)];
    memcpy(unaligned + 1, &pair, sizeof(pair));
    double out[2];
    double *pointer = out;
    int bits[5] = {1, 0, 1, 1, 0};
    void *values[32] = {[30] = unaligned + 1, [31] = &pointer};
    for (int i = 0; i < 30; i++) {
        values[i] = &bits[i % 5];
    }
    run_one_item(language, "widest__yoke_plain", values);
    assert_true(out[0] == 6 * 22 && out[1] == 3.5);
}

static struct executor_launch box_launch(const char *symbol, void *const *values, size_t width) {
    return (struct executor_launch){
        .kernel = executor_module_find(language, symbol),
        .values = values,
        .frame = {.offset = {(size_t)1 << 40, 20, 30}, .width = width},
        .group_size = {4, 3, 2},
        .group_count = {3, 2, 3},
    };
}

enum {
    BOX_GROUPS = 18,
    BOX_ITEMS = 12 * 6 * 6
};

UNIT_TEST(any_range_of_groups_runs_each_item_once) {
    const size_t width = 10;
    for (size_t first = 0; first < BOX_GROUPS; first++) {
        for (size_t end = first + 1; end <= BOX_GROUPS; end++) {
            uint32_t visits[BOX_ITEMS] = {0};
            uint32_t *pointer = visits;
            void *values[] = {&pointer};
            struct executor_launch launch = box_launch("dot__yoke_plain", values, width);
            assert_success(executor_run(NULL, &launch, first, end - first));
            for (size_t i = 0; i < BOX_ITEMS; i++) {
                size_t group = i / width / 6 / 2 * 6 + i / width % 6 / 3 * 3 + i % width / 4;
                assert_int_equal(visits[i], group >= first && group < end);
            }
        }
    }
}

static void check_ids(const char *symbol, size_t width) {
    uint64_t(*out)[3][7] = calloc(BOX_ITEMS, sizeof(*out));
    assert_non_null(out);
    void *values[] = {&out};
    struct executor_launch launch = box_launch(symbol, values, width);
    assert_success(executor_run(workspace, &launch, 0, BOX_GROUPS));
    for (size_t i = 0; i < width * 6 * 6; i++) {
        const size_t position[] = {i % width, i / width % 6, i / width / 6};
        for (int d = 0; d < 3; d++) {
            size_t size = launch.group_size[d];
            size_t offset = launch.frame.offset[d];
            const uint64_t expected[] = {
                position[d] + offset, d == 0 ? width : 6,   offset, position[d] % size, size,
                position[d] / size,   launch.group_count[d]};
            assert_memory_equal(out[i][d], expected, sizeof(expected));
        }
    }
    free(out);
}

UNIT_TEST(ids_are_right) {
    check_ids("plain_ids__yoke_plain", 10);
    check_ids("group_ids__yoke_group", 12);
}

UNIT_TEST(groups_share_local_memory_across_barriers) {
    enum {
        GROUPS = 3
    };
    static int in[GROUPS * EXECUTOR_MAX_GROUP_SIZE];
    static int out[GROUPS * EXECUTOR_MAX_GROUP_SIZE];
    for (size_t i = 0; i < COUNT_OF(in); i++) {
        in[i] = (int)i;
    }
    const size_t sizes[] = {1, 7, EXECUTOR_MAX_GROUP_SIZE, 64};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        size_t size = sizes[s];
        uint32_t offsets[] = {0, (uint32_t)(size * sizeof(int))};
        int *pointers[] = {in, out};
        void *values[] = {&offsets[0], &pointers[0], &offsets[1], &pointers[1]};
        struct executor_launch launch =
            line_launch(language, "group_sums__yoke_group", values, GROUPS, size);
        launch.dynamic_local_bytes = 2 * size * sizeof(int);
        assert_success(executor_run(workspace, &launch, 0, GROUPS));
        for (size_t i = 0; i < GROUPS * size; i++) {
            assert_int_equal(out[i], 6 * (i / size * size * size + size * (size - 1) / 2));
        }
    }
}

UNIT_TEST(resident_groups_meet_at_grid_barriers) {
    enum {
        GROUPS = 40,
        SPLIT = 25
    };
    int board[GROUPS];
    int *pointer = board;
    int rounds = 3;
    uint32_t offset = 0;
    void *values[] = {&pointer, &rounds, &offset};
    struct executor_launch launch = line_launch(language, "relay__yoke_grid", values, GROUPS, 64);
    launch.dynamic_local_bytes = sizeof(int);

    struct executor_workspace *other = NULL;
    assert_success(executor_workspace_create(&other));
    assert_success(executor_make_resident(workspace, &launch, 0, SPLIT));
    assert_success(executor_make_resident(other, &launch, SPLIT, GROUPS - SPLIT));
    for (int barrier = 0; barrier <= 2 * rounds; barrier++) {
        assert_int_equal(executor_step(workspace), barrier < 2 * rounds);
        assert_int_equal(executor_step(other), barrier < 2 * rounds);
    }
    executor_workspace_destroy(other);
    for (int group = 0; group < GROUPS; group++) {
        int expected = 0;
        for (int distance = 0; distance <= rounds; distance++) {
            expected += (group + distance) % GROUPS;
        }
        assert_int_equal(board[group], expected);
    }
}

UNIT_TEST(atomics_and_maths_pass_their_own_checks) {
    int report[2] = {0};
    uint64_t cells[6];
    void *pointers[] = {report, cells};
    run_one_item(language, "atomics__yoke_group", (void *[]){&pointers[0], &pointers[1]});
    assert_int_equal(report[0], 60);
    float x = 0.5F;
    double y = 0.5;
    run_one_item(language, "maths__yoke_plain", (void *[]){&pointers[0], &x, &y});
    assert_true(report[0] > 160);
    assert_int_equal(report[1], 0);
}

UNIT_TEST(modules_stay_apart) {
    const char *source = "YOKE_KERNEL(get, (YOKE_GLOBAL int *, out)) { *out = ANSWER; }";
    struct executor_module *modules[] = {
        build(source, (const char *[]){"-DANSWER=0 * 5", NULL}),
        build(source, (const char *[]){"-DANSWER=1", NULL}),
    };
    for (int i = 0; i < 2; i++) {
        int out = -1;
        int *pointer = &out;
        run_one_item(modules[i], "get__yoke_plain", (void *[]){&pointer});
        assert_int_equal(out, i);
        executor_module_unload(modules[i]);
    }
    struct executor_module *empty = build("", no_options);
    size_t count = 1;
    executor_module_kernels(empty, &count);
    assert_int_equal(count, 0);
    executor_module_unload(empty);
}

UNIT_TEST(a_stack_overflow_meets_the_guard_page) {
    // The frame would end far beyond the guard.
    struct executor_module *module =
        build("__attribute__((noinline)) static void dig(void) {"
              "    volatile char hole[16 << 20];"
              "    volatile int first = 0;"
              "    hole[first] = 1;"
              "}"
              "YOKE_GROUP_KERNEL(deep) { if (yoke_local_id(0) == 1) dig(); }",
              no_options);
    struct executor_launch launch = line_launch(module, "deep__yoke_group", NULL, 1, 2);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGSEGV, SIG_DFL);
        _exit(executor_run(workspace, &launch, 0, 1));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    executor_module_unload(module);
}

UNIT_TEST(items_keep_frames_of_any_size_up_to_the_limit) {
    // Each item goes deeper than the one before, and waits there.
    struct executor_module *module =
        build("YOKE_GROUP_KERNEL(keep, (YOKE_GLOBAL int *, wrong), (int, step)) {"
              "    int me = (int)yoke_local_id(0), count = 1 + me * step;"
              "    volatile int own[count];"
              "    for (int i = 0; i < count; i++) own[i] = me + i;"
              "    yoke_group_barrier();"
              "    yoke_group_barrier();"
              "    for (int i = 0; i < count; i++) *wrong += own[i] != me + i;"
              "    *wrong -= 1;"
              "}",
              no_options);
    int wrong = 0;
    int step = 100;
    struct executor_launch launch =
        line_launch(module, "keep__yoke_group", (void *[]){&(int *){&wrong}, &step}, 1, 64);
    for (int round = 1; round <= 2; round++) {
        step = 100;
        assert_success(executor_run(workspace, &launch, 0, 1));
        assert_int_equal(wrong, -64 * round);
        step = 1000;
        assert_int_equal(executor_run(workspace, &launch, 0, 1), UR_RESULT_ERROR_OUT_OF_RESOURCES);
        assert_contains(error_last()->message, "keep__yoke_group has more than 131072 bytes");
    }

    // More items than could each have a guard page.
    launch = line_launch(module, "keep__yoke_group", launch.values, 9, 1024);
    assert_success(executor_make_resident(workspace, &launch, 0, 9));
    assert_false(executor_step(workspace));
    assert_int_equal(executor_step_result(workspace), UR_RESULT_ERROR_OUT_OF_RESOURCES);
    executor_module_unload(module);
}

UNIT_TEST(modules_hold_no_descriptor) {
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, usual.rlim_max});
    struct executor_module *modules[40];
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        assert_success(executor_module_load(image.data, image.size, &modules[i]));
    }
    setrlimit(RLIMIT_NOFILE, &usual);
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        run_one_item(modules[i], "nothing__yoke_plain", NULL);
        executor_module_unload(modules[i]);
    }
}

UNIT_TEST(the_compilers_environment_is_part_of_its_identity) {
    struct text identities[2] = {0};
    assert_success(executor_compiler_identity(&identities[0]));
    setenv("C_INCLUDE_PATH", "/other/headers", 1);
    assert_success(executor_compiler_identity(&identities[1]));
    unsetenv("C_INCLUDE_PATH");
    assert_string_not_equal(identities[0].data, identities[1].data);
    text_deinit(&identities[0]);
    text_deinit(&identities[1]);
}

UNIT_TEST(damaged_images_are_refused) {
    assert_int_equal(executor_binary_size(image.data), image.size);
    assert_int_equal(executor_binary_size("YO"), 0);
    assert_int_equal(executor_check_binary(image.data, 9), UR_RESULT_ERROR_INVALID_BINARY);
    assert_int_equal(executor_check_binary(image.data, image.size - 1),
                     UR_RESULT_ERROR_INVALID_BINARY);
    const size_t places[] = {0, 8, 16, 31, 32, image.size / 2};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct executor_module *module = NULL;
        image.data[places[i]] ^= 1;
        assert_int_equal(executor_module_load(image.data, image.size, &module),
                         UR_RESULT_ERROR_INVALID_BINARY);
        image.data[places[i]] ^= 1;
    }
}

UNIT_TEST(compiling_works_with_sigchld_ignored) {
    struct text code = {0};
    struct text log = {0};
    signal(SIGCHLD, SIG_IGN);
    assert_success(executor_compile("", no_options, &code, &log));
    assert_int_equal(executor_compile("#error on purpose", no_options, &code, &log),
                     UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE);
    signal(SIGCHLD, SIG_DFL);
    assert_contains(error_last()->message, "on purpose");
    text_deinit(&code);
    text_deinit(&log);
}

UNIT_TEST(a_missing_compiler_is_named) {
    struct text identity = {0};
    assert_success(executor_compiler_identity(&identity));
    setenv("YOKE_HOST_CC", "no-such-compiler", 1);
    assert_int_equal(executor_compiler_identity(&identity), UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE);
    assert_non_null(strstr(error_last()->message, "no-such-compiler"));
    text_deinit(&identity);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        return 2;
    }
    source_path = argv[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_describe_themselves),
        cmocka_unit_test(all_parameters_arrive),
        cmocka_unit_test(any_range_of_groups_runs_each_item_once),
        cmocka_unit_test(ids_are_right),
        cmocka_unit_test(groups_share_local_memory_across_barriers),
        cmocka_unit_test(resident_groups_meet_at_grid_barriers),
        cmocka_unit_test(atomics_and_maths_pass_their_own_checks),
        cmocka_unit_test(modules_stay_apart),
        cmocka_unit_test(a_stack_overflow_meets_the_guard_page),
        cmocka_unit_test(items_keep_frames_of_any_size_up_to_the_limit),
        cmocka_unit_test(modules_hold_no_descriptor),
        cmocka_unit_test(the_compilers_environment_is_part_of_its_identity),
        cmocka_unit_test(damaged_images_are_refused),
        // Last, because it takes the compiler away.
        cmocka_unit_test(compiling_works_with_sigchld_ignored),
        cmocka_unit_test(a_missing_compiler_is_named),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
