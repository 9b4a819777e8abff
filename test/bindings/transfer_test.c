// Copies and fills of every shape, against loops on the host. It runs on any driver of the binding
// that it is linked with.
#include "test/unit/harness.h"

#include "adapters/stream/binding.h"
#include "util/numbers.h"

#define SUCCEEDS(call) assert_int_equal((call), UR_RESULT_SUCCESS)
#define SIZE 4096

static struct backend_device *device;
static struct backend_queue *queue;
static unsigned char pageable[2][SIZE];
// Each kind of memory, as a source and as a target.
static struct operand sources[4];
static struct operand targets[4];

static unsigned char source_bytes[SIZE];
static unsigned char expected[SIZE];

static struct operand allocate(ur_usm_type_t type) {
    struct memory_block block = {.type = type, .device = device, .size = SIZE};
    SUCCEEDS(backend_allocate(NULL, &block));
    return (struct operand){
        .pointer = block.pointer, .type = type, .device = type == UR_USM_TYPE_HOST ? NULL : device};
}

static void run_command(struct command command) {
    SUCCEEDS(backend_submit(queue, &(struct submission){.commands = &command, .command_count = 1},
                            NULL));
}

static void copy_whole(void *to, void *from) {
    run_command((struct command){.kind = COMMAND_COPY,
                                 .copy = {{.pointer = to}, {.pointer = from}, SIZE, 1, 1}});
}

static int set_up(void **state) {
    (void)state;
    const struct platform_facts *platform = NULL;
    uint32_t count = 0;
    SUCCEEDS(backend_start(&platform, &count));
    device = platform->devices[0].device;
    SUCCEEDS(backend_queue_create(NULL, device, 0, &queue));
    const ur_usm_type_t types[] = {UR_USM_TYPE_DEVICE, UR_USM_TYPE_HOST, UR_USM_TYPE_SHARED};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        sources[i] = allocate(types[i]);
        targets[i] = allocate(types[i]);
    }
    sources[3].pointer = pageable[0];
    targets[3].pointer = pageable[1];
    for (size_t i = 0; i < SIZE; i++) {
        source_bytes[i] = (unsigned char)(i % 251 + 1);
    }
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        copy_whole(sources[i].pointer, source_bytes);
    }
    return 0;
}

static void clear(const struct operand *target) {
    static unsigned char zeros[SIZE];
    memset(expected, 0, SIZE);
    copy_whole(target->pointer, zeros);
}

static void assert_holds_expected(const struct operand *target) {
    static unsigned char found[SIZE];
    copy_whole(found, target->pointer);
    SUCCEEDS(backend_queue_finish(queue));
    assert_memory_equal(found, expected, SIZE);
}

static const struct shape {
    size_t width, height, depth;
    size_t to_row, to_slice;
    size_t from_row, from_slice;
} shapes[] = {
    {13, 1, 1, 0, 0, 0, 0},        {13, 5, 1, 13, 0, 13, 0}, // Rows that touch.
    {13, 5, 1, 17, 0, 101, 0},                               // Odd pitches.
    {13, 5, 3, 13, 65, 13, 65},                              // Slices that touch.
    {13, 5, 3, 13, 70, 13, 99},                              // Slices that are each one run.
    {13, 1, 3, 0, 70, 0, 99},                                // Slices of one row.
    {13, 5, 3, 17, 119, 101, 505},                           // Slices of whole rows.
    {13, 5, 3, 17, 120, 101, 505},                           // And not.
};

static void check_copy(struct operand to, struct operand from, const struct shape *shape) {
    clear(&to);
    for (size_t z = 0; z < shape->depth; z++) {
        for (size_t y = 0; y < shape->height; y++) {
            memcpy(expected + 1 + z * shape->to_slice + y * shape->to_row,
                   source_bytes + 2 + z * shape->from_slice + y * shape->from_row, shape->width);
        }
    }
    run_command((struct command){
        .kind = COMMAND_COPY,
        .copy = {{(char *)to.pointer + 1, to.type, to.device, shape->to_row, shape->to_slice},
                 {(char *)from.pointer + 2, from.type, from.device, shape->from_row,
                  shape->from_slice},
                 shape->width,
                 shape->height,
                 shape->depth},
    });
    assert_holds_expected(&to);
}

UNIT_TEST(copies_move_just_their_bytes) {
    for (size_t to = 0; to < COUNT_OF(targets); to++) {
        for (size_t from = 0; from < COUNT_OF(sources); from++) {
            for (size_t i = 0; i < COUNT_OF(shapes); i++) {
                check_copy(targets[to], sources[from], &shapes[i]);
            }
        }
    }
}

UNIT_TEST(a_pitch_past_the_limit_is_copied_by_rows) {
    int limit = device->attributes[ATTRIBUTE_MAX_PITCH];
    device->attributes[ATTRIBUTE_MAX_PITCH] = 20;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_copy(targets[0], sources[0], &shapes[i]);
    }
    device->attributes[ATTRIBUTE_MAX_PITCH] = limit;
}

// Gives whether the backend took it.
static bool check_fill(struct operand to, const char *pattern, size_t offset, size_t pitch) {
    struct fill fill = {to, pattern, strlen(pattern), .width = 24, .height = 3};
    fill.to.pointer = (char *)to.pointer + offset;
    fill.to.row_pitch = pitch;
    if (!backend_can_fill(device, &fill)) {
        return false;
    }
    clear(&to);
    for (size_t i = 0; i < fill.width * fill.height; i++) {
        expected[offset + i / fill.width * pitch + i % fill.width] = pattern[i % fill.pattern_size];
    }
    run_command((struct command){.kind = COMMAND_FILL, .fill = fill});
    assert_holds_expected(&to);
    return true;
}

UNIT_TEST(fills_are_taken_when_a_memset_or_the_kernel_can_do_them) {
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        bool is_usm = targets[i].type != UR_USM_TYPE_UNKNOWN;
        bool has_kernel = is_usm && binding.fill_binary != NULL;
        bool sets_rows =
            binding.sets_rows_on_device_only ? targets[i].type == UR_USM_TYPE_DEVICE : is_usm;
        assert_int_equal(check_fill(targets[i], "a", 1, 31), sets_rows);
        assert_int_equal(check_fill(targets[i], "aaa", 1, 24), is_usm);
        assert_int_equal(check_fill(targets[i], "ababab", 2, 24), is_usm);
        assert_int_equal(check_fill(targets[i], "abcdabcd", 4, 24), is_usm);
        assert_int_equal(check_fill(targets[i], "ab", 2, 30),
                         has_kernel || (is_usm && binding.widest_2d_set >= 2));
        assert_int_equal(check_fill(targets[i], "abcd", 4, 28),
                         has_kernel || (is_usm && binding.widest_2d_set >= 4));
        assert_int_equal(check_fill(targets[i], "abc", 0, 24), has_kernel);
        assert_int_equal(check_fill(targets[i], "abcd", 2, 24), has_kernel);
        assert_int_equal(check_fill(targets[i], "abcd", 0, 30), has_kernel);
    }
}

UNIT_TEST(hints_succeed_on_any_memory) {
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct hint hint = {.memory = sources[i], .size = SIZE};
        run_command((struct command){.kind = COMMAND_PREFETCH, .hint = hint});
        for (hint.advice = 1; (hint.advice & UR_USM_ADVICE_FLAGS_MASK) == 0; hint.advice <<= 1) {
            run_command((struct command){.kind = COMMAND_ADVISE, .hint = hint});
        }
        memcpy(expected, source_bytes, SIZE);
        assert_holds_expected(&sources[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_move_just_their_bytes),
        cmocka_unit_test(a_pitch_past_the_limit_is_copied_by_rows),
        cmocka_unit_test(fills_are_taken_when_a_memset_or_the_kernel_can_do_them),
        cmocka_unit_test(hints_succeed_on_any_memory),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
