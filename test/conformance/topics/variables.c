// A program's global variables. Portable source has none, so they are declared in the device's own
// language.
#include "test/conformance/fixture/fixture.h"

#define COUNT 4
#define KERNELS                                                                                    \
    "YOKE_KERNEL(add_to_table, (uint32_t, step)) { table[yoke_global_id(0)] += step; }\n"          \
    "YOKE_KERNEL(load_other, (YOKE_GLOBAL uint32_t *, out)) { *out = other[0]; }\n"

static ur_program_handle_t program_with_variables(void) {
    REQUIRE(GLOBAL_VARIABLE_SUPPORT);
    if (runs_cuda_source()) {
        return built_program("__device__ uint32_t table[4];\n"
                             "__device__ uint32_t other[1];\n" KERNELS,
                             NULL);
    }
    ur_program_handle_t program = new_spirv_program("__global uint32_t table[4];\n"
                                                    "__global uint32_t other[1];\n" KERNELS,
                                                    "CL2.0");
    // As libsycl does. Without it Intel's GPU compiler exports no variable.
    bool is_level_zero = platform_backend() == UR_BACKEND_LEVEL_ZERO;
    OK(urProgramBuild(fixture.context, program, is_level_zero ? "-ze-take-global-address" : NULL));
    return program;
}

static void write_table(ur_program_handle_t program, const uint32_t words[COUNT]) {
    OK(urEnqueueDeviceGlobalVariableWrite(fixture.queue, program, "table", true, COUNT * WORD, 0,
                                          words, NO_EVENTS));
}

static uint32_t *read_table(ur_program_handle_t program) {
    uint32_t *words = scratch(COUNT * WORD);
    OK(urEnqueueDeviceGlobalVariableRead(fixture.queue, program, "table", true, COUNT * WORD, 0,
                                         words, NO_EVENTS));
    return words;
}

TEST(kernels_and_the_host_see_each_others_writes) {
    ur_program_handle_t program = program_with_variables();
    write_table(program, (uint32_t[]){10, 20, 30, 40});
    OK(urEnqueueDeviceGlobalVariableWrite(fixture.queue, program, "other", true, WORD, 0,
                                          &(uint32_t){77}, NO_EVENTS));
    uint32_t *word = new_words(1);
    run(SET_ARGUMENTS(new_kernel(program, "add_to_table"), U32(5)), COUNT, 0);
    run(SET_ARGUMENTS(new_kernel(program, "load_other"), POINTER(word)), 1, 0);
    WORDS_ARE(read_table(program), COUNT, 15, 10);
    DATA_IS(download_word(word), 77);
}

TEST(a_part_is_written_and_read_at_its_offset) {
    ur_program_handle_t program = program_with_variables();
    write_table(program, (uint32_t[]){1, 0, 0, 4});
    OK(urEnqueueDeviceGlobalVariableWrite(fixture.queue, program, "table", true, 2 * WORD, WORD,
                                          (uint32_t[]){2, 3}, NO_EVENTS));
    WORDS_ARE(read_table(program), COUNT, 1, 1);
    uint32_t words[] = {0, 0, 5};
    OK(urEnqueueDeviceGlobalVariableRead(fixture.queue, program, "table", true, 2 * WORD, 2 * WORD,
                                         words, NO_EVENTS));
    WORDS_ARE(words, 3, 3, 1);
}

TEST(copies_wait_for_their_lists_and_name_their_commands) {
    ur_program_handle_t program = program_with_variables();
    uint32_t *from = new_words(1);
    uint32_t *to = scratch(WORD);
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    ur_event_handle_t stored = store_slowly(fixture.queue, POINTER(from), 9);
    ur_event_handle_t *written = new_event();
    ur_event_handle_t *read = new_event();
    OK(urEnqueueDeviceGlobalVariableWrite(queue, program, "other", false, WORD, 0, from, 1, &stored,
                                          written));
    OK(urEnqueueDeviceGlobalVariableRead(queue, program, "other", false, WORD, 0, to, 1, written,
                                         read));
    OK(urEventWait(1, read));
    DATA_IS(*to, 9);
    assert_int_equal(QUERY(ur_command_t, urEventGetInfo, *written, UR_EVENT_INFO_COMMAND_TYPE),
                     UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE);
    assert_int_equal(QUERY(ur_command_t, urEventGetInfo, *read, UR_EVENT_INFO_COMMAND_TYPE),
                     UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ);
}

TEST(the_pointer_leads_to_the_variable) {
    ur_program_handle_t program = program_with_variables();
    void *address = NULL;
    size_t size = 0;
    OK(urProgramGetGlobalVariablePointer(fixture.device, program, "table", &size, &address));
    assert_int_equal(size, COUNT * WORD);
    write_table(program, (uint32_t[]){1, 2, 3, 4});
    run(KERNEL("add", POINTER(address), U32(100)), COUNT, 0);
    WORDS_ARE(read_table(program), COUNT, 101, 1);
}

TEST(each_program_has_its_own) {
    ur_program_handle_t programs[] = {program_with_variables(), program_with_variables()};
    write_table(programs[0], (uint32_t[]){1, 2, 3, 4});
    write_table(programs[1], (uint32_t[]){5, 6, 7, 8});
    run(SET_ARGUMENTS(new_kernel(programs[0], "add_to_table"), U32(10)), COUNT, 0);
    WORDS_ARE(read_table(programs[0]), COUNT, 11, 1);
    WORDS_ARE(read_table(programs[1]), COUNT, 5, 1);
}

YOKE_TEST(an_unknown_name_or_bytes_past_the_end_are_refused) {
    ur_program_handle_t program = program_with_variables();
    uint32_t words[COUNT] = {1, 2, 3, 4};
    write_table(program, words);
    REFUSED(INVALID_VALUE, urEnqueueDeviceGlobalVariableWrite(fixture.queue, program, "table", true,
                                                              sizeof words, 1, words, NO_EVENTS));
    REFUSED(INVALID_VALUE, urEnqueueDeviceGlobalVariableRead(fixture.queue, program, "table", true,
                                                             WORD, SIZE_MAX - 1, words, NO_EVENTS));
    REFUSED(INVALID_VALUE, urEnqueueDeviceGlobalVariableRead(fixture.queue, program, "absent", true,
                                                             WORD, 0, words, NO_EVENTS));
    CONTAINS(last_error(), "absent");
    WORDS_ARE(read_table(program), COUNT, 1, 1);
}
