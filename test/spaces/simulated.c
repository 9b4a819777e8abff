// What only the simulated CUDA driver can show. It has four coherent devices of 64 MiB here.
#include "test/drivers/cuda/control.h"
#include "test/spaces/harness.h"

#include <dlfcn.h>
#include <sys/mman.h>

static const struct simulator_control *simulator;

static struct simulator_census census(void) {
    struct simulator_census counted;
    simulator->census(&counted);
    return counted;
}

static yoke_place_t *enter_in_mode(const char *selector, const char *mode) {
    setenv("YOKE_UNIFIED_MEMORY", mode, 1);
    yoke_place_t *place = yoke_open(selector);
    assert_ok(yoke_enter(place));
    return place;
}

static void leave_and_close(yoke_place_t *place) {
    assert_ok(yoke_leave());
    assert_ok(yoke_close(place));
}

static void assert_best_is(const char *selector, const char *expected) {
    yoke_place_t *place = must(yoke_open(selector));
    assert_string_equal(yoke_place_info(place)->selector, expected);
    assert_ok(yoke_close(place));
}

// First, while no device has been used.
TEST(a_rank_touches_only_its_own_device) {
    setenv("SLURM_LOCALID", "1", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "6", 1);
    yoke_place_t *place = enter_in_mode(NULL, "off");
    assert_ok(yoke_free(must(yoke_calloc(YOKE_DEVICE, 1, 8))));
    assert_ok(yoke_free(must(yoke_calloc(YOKE_PINNED, 1, 8))));
    for (int i = 0; i < 4; i++) {
        assert_int_equal(census().has_context[i], i == 2);
    }
    leave_and_close(place);

    assert_best_is("cuda:3", "cuda:3");
    unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
    assert_best_is("gpu", "cuda:1");
    setenv("SLURM_LOCALID", "first", 1);
    assert_refused("SLURM_LOCALID", !yoke_open(NULL));
    unsetenv("SLURM_LOCALID");
    assert_best_is("", "cuda:0");
    assert_best_is("cpu", "native_cpu:0");
}

TEST(each_mode_allocates_advises_and_frees_in_its_own_way) {
    static const struct {
        const char *setting;
        uint64_t device, managed, advice;
    } modes[] = {
        {"off", 1, 0, 0}, {" Emulate ", 0, 1, 1}, {"emulated", 0, 1, 1}, {"auto", 0, 0, 1}};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        yoke_place_t *place = enter_in_mode("cuda:0", modes[i].setting);
        uint64_t advice = simulator->calls("cuMemAdvise");
        assert_ok(yoke_free(must(yoke_alloc(YOKE_DEVICE, 0))));
        assert_int_equal(simulator->calls("cuMemAdvise"), advice);

        uint64_t device = simulator->calls("cuMemAlloc_v2");
        uint64_t managed = simulator->calls("cuMemAllocManaged");
        uint64_t frees = simulator->calls("cuMemFree_v2");
        void *memory = must(yoke_alloc(YOKE_DEVICE, 1 << 20));
        assert_int_equal(simulator->calls("cuMemAlloc_v2") - device, modes[i].device);
        assert_int_equal(simulator->calls("cuMemAllocManaged") - managed, modes[i].managed);
        assert_int_equal(simulator->calls("cuMemAdvise") - advice, modes[i].advice);
        assert_ok(yoke_free(memory));
        assert_int_equal(simulator->calls("cuMemFree_v2") - frees,
                         modes[i].device + modes[i].managed);
        if (here()->unified_memory == YOKE_UNIFIED_COHERENT) {
            assert_int_equal(msync(memory, 1, MS_ASYNC), -1);
        }
        leave_and_close(place);
    }
    setenv("YOKE_UNIFIED_MEMORY", "on", 1);
    assert_refused("YOKE_UNIFIED_MEMORY is \"on\"", !yoke_open("cuda:0"));
}

TEST(a_full_device_leaves_the_old_memory) {
    yoke_place_t *place = enter_in_mode("cuda:0", "off");
    char *memory = must(yoke_alloc(YOKE_DEVICE, 40 << 20));
    char found[5];
    assert_ok(yoke_copy(memory + 100, "kept", sizeof found));
    assert_refused("CUDA_ERROR_OUT_OF_MEMORY", !yoke_realloc(memory, 41 << 20));
    assert_int_equal(yoke_error_status(), UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    assert_ok(yoke_copy(found, memory + 100, sizeof found));
    assert_string_equal(found, "kept");
    assert_ok(yoke_free(memory));
    leave_and_close(place);
}

static yoke_status_t count_up(int32_t *cells, size_t count) {
    return yoke_for_each((i, count), (cells), cells[i] = (int32_t)i);
}

TEST(copies_cross_devices_and_memory_keeps_its_place_open) {
    const size_t width = 2000;
    const size_t height = 1200;
    yoke_block_t first;
    yoke_block_t whole;
    yoke_block_t part;
    yoke_place_t *place = enter_in_mode("cuda:0", "off");
    assert_ok(yoke_block_create(&first, YOKE_DEVICE, int32_t, width, height));
    assert_ok(count_up(first.view.data, width * height));
    leave_and_close(place);
    assert_refused("has been closed", yoke_close(place));

    yoke_place_t *other = enter_in_mode("cuda:1", "off");
    assert_false(yoke_can_touch(other, first.view.data));
    yoke_view_t slice;
    assert_ok(yoke_view_slice(&slice, first.view, 0, 3, width));
    assert_ok(yoke_block_clone(&whole, YOKE_DEVICE, first.view));
    assert_ok(yoke_block_clone(&part, YOKE_DEVICE, slice));
    int64_t right = 0;
    assert_ok(
        yoke_for_each_2d((i, width - 3), (j, height),
                         (YOKE_VIEW(int32_t, whole), YOKE_VIEW(int32_t, part), YOKE_SUM(right)),
                         right += yoke_at(whole, i + 3, j) == i + 3 + 2000 * j &&
                                  yoke_at(part, i, j) == i + 3 + 2000 * j));
    assert_int_equal(right, (width - 3) * height);
    assert_ok(yoke_block_destroy(&first));
    assert_ok(yoke_block_destroy(&whole));
    assert_ok(yoke_block_destroy(&part));
    leave_and_close(other);
    assert_refused("cuda:0 has been closed", yoke_enter(place));
    assert_int_equal(census().modules, 0);
}

TEST(a_site_remembers_its_kernel_in_each_place) {
    yoke_place_t *places[] = {enter_in_mode("cuda:0", "auto"), yoke_host()};
    int32_t *cells = must(yoke_alloc(YOKE_DEVICE, 100 * sizeof *cells));
    uint64_t loads = simulator->calls("cuModuleLoad");
    for (int i = 0; i < 10; i++) {
        cells[99] = 0;
        assert_ok(yoke_enter(places[i % 2]));
        assert_ok(count_up(cells, 100));
        assert_ok(yoke_leave());
        assert_ok(yoke_copy(cells, cells, 4));
        assert_int_equal(cells[99], 99);
    }
    assert_int_equal(simulator->calls("cuModuleLoad") - loads, 1);

    // System memory that went back to the system under a kernel would crash it.
    for (int i = 0; i < 20; i++) {
        assert_ok(count_up(cells, 100));
    }
    assert_ok(yoke_free(cells));
    leave_and_close(places[0]);
}

TEST(a_pointer_that_the_place_cannot_follow_is_refused) {
    yoke_place_t *first = enter_in_mode("cuda:0", "off");
    int32_t *cells = must(yoke_alloc(YOKE_DEVICE, 100 * sizeof *cells));
    assert_ok(count_up(cells, 100));
    int32_t *end = cells + 100;
    assert_ok(yoke_for_each((i, 100), (end), end[-1 - i] = 0));

    assert_ok(yoke_enter(yoke_host()));
    assert_refused("memory of cuda:0, which code that runs on the host cannot", count_up(cells, 1));
    assert_non_null(strstr(yoke_error(), ": cells (0x"));
    assert_ok(yoke_leave());
    yoke_place_t *second = enter_in_mode("cuda:1", "off");
    assert_refused("memory of cuda:0, which code that runs on cuda:1 cannot", count_up(cells, 1));
    leave_and_close(second);
    assert_ok(yoke_free(cells));
    leave_and_close(first);
}

// Nothing ends while the driver is paused, so a call that waited would never return.
TEST(results_copies_and_the_order_of_streams_need_no_wait) {
    yoke_place_t *place = enter_in_mode("cuda:0", "off");
    int64_t *total = must(yoke_alloc(YOKE_DEVICE, sizeof *total));
    int64_t *seen = must(yoke_alloc(YOKE_PINNED, sizeof *seen));
    yoke_stream_t *own = yoke_stream_here();
    yoke_stream_t *other = must(yoke_stream_create());
    // The first round builds the kernels.
    for (int64_t n = 1000; n <= 2000; n += 1000) {
        *seen = 0;
        simulator->pause(n == 2000);
        assert_ok(yoke_for_each((i, n), (YOKE_SUM_INTO(sum, total)), sum++));
        assert_ok(yoke_stream_enter(other));
        assert_ok(yoke_stream_follow(own));
        assert_ok(yoke_copy_async(seen, total, sizeof *total));
        assert_true(n == 1000 || *seen == 0);
        simulator->pause(false);
        assert_ok(yoke_wait());
        assert_ok(yoke_leave());
        assert_int_equal(*seen, n);
    }
    assert_ok(yoke_free(seen));
    assert_ok(yoke_free(total));
    leave_and_close(place);
    assert_ok(yoke_stream_enter(other));
    assert_ok(yoke_leave());
    assert_ok(yoke_stream_destroy(other));
    assert_refused("cuda:0 has been closed", yoke_stream_enter(own));
}

TEST(two_streams_run_at_once) {
    yoke_place_t *place = enter_in_mode("cuda:0", "off");
    uint32_t *flags = must(yoke_calloc(YOKE_DEVICE, 2, sizeof *flags));
    yoke_stream_t *streams[] = {yoke_stream_here(), must(yoke_stream_create())};
    for (int me = 0; me < 2; me++) {
        assert_ok(yoke_stream_enter(streams[me]));
        assert_ok(yoke_for_each((i, 1), (flags, me), {
            yoke_atomic_add_u32(&flags[0], 1);
            for (int64_t turn = 0; turn < 20000000000; turn++) {
                if (yoke_atomic_load_u32(&flags[0]) == 2) {
                    yoke_atomic_add_u32(&flags[1], 1 << me);
                    return;
                }
            }
        }));
        assert_ok(yoke_leave());
    }
    uint32_t met = 0;
    assert_ok(yoke_copy(&met, flags + 1, sizeof met));
    assert_int_equal(met, 3);
    assert_ok(yoke_stream_destroy(streams[1]));
    assert_ok(yoke_free(flags));
    leave_and_close(place);
}

int main(void) {
    simulator = dlsym(must(dlopen("libcuda.so.1", RTLD_NOW)), SIMULATOR_CONTROL_SYMBOL);
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test(a_rank_touches_only_its_own_device),
        cmocka_unit_test(each_mode_allocates_advises_and_frees_in_its_own_way),
        cmocka_unit_test(a_full_device_leaves_the_old_memory),
        cmocka_unit_test(copies_cross_devices_and_memory_keeps_its_place_open),
        cmocka_unit_test(a_pointer_that_the_place_cannot_follow_is_refused),
        cmocka_unit_test(a_site_remembers_its_kernel_in_each_place),
        cmocka_unit_test(results_copies_and_the_order_of_streams_need_no_wait),
        cmocka_unit_test(two_streams_run_at_once),
    };
    return simulator ? cmocka_run_group_tests(simulated, NULL, NULL) : 1;
}
