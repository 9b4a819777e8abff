// Calls that carry a kernel's arguments, and the chain of launch properties.
#include "test/conformance/fixture/fixture.h"

#include <pthread.h>

typedef ur_exp_kernel_arg_properties_t given_t;

#define AT given_argument
#define LIST(...) sizeof((given_t[]){__VA_ARGS__}) / sizeof(given_t), ((given_t[]){__VA_ARGS__})

// A `local` of 0 leaves the group size to the adapter.
static ur_result_t launch(ur_kernel_handle_t kernel, size_t global, size_t local, uint32_t count,
                          const given_t *list) {
    return urEnqueueKernelLaunchWithArgsExp(fixture.queue, kernel, 1, NULL, &global,
                                            local ? &local : NULL, count, list, NULL, NO_EVENTS);
}

static ur_kernel_handle_t named(const char *name) {
    return new_kernel(suite_program(), name);
}

static void check_pair(const uint32_t *out, uint32_t first, uint32_t second) {
    SAME_BYTES(download(out, 2 * WORD), ((uint32_t[]){first, second}), 2 * WORD);
}

YOKE_TEST(values_are_read_during_the_call) {
    struct {
        uint32_t entries[200];
    } table;
    for (uint32_t i = 0; i < COUNT_OF(table.entries); i++) {
        table.entries[i] = 7 + i;
    }
    uint32_t *out = new_words(200);
    store_slowly(fixture.queue, POINTER(out), 1);
    OK(launch(named("echo_table"), 200, 0, LIST(AT(0, POINTER(out)), AT(1, VALUE(table)))));
    memset(&table, 0, sizeof table);
    WORDS_ARE(download(out, sizeof table), 200, 7, 1);
}

YOKE_TEST(takes_buffers_local_memory_and_null) {
    uint32_t ones[8] = {1, 1, 1, 1, 2, 2, 2, 2};
    ur_mem_handle_t sums = new_buffer(NULL, 2 * WORD);
    given_t data = AT(2, BUFFER(new_buffer(ones, sizeof ones)));
    data.value.memObjTuple.flags = UR_MEM_FLAG_READ_ONLY;
    OK(launch(named("sum_groups"), 8, 4, LIST(AT(0, BUFFER(sums)), AT(1, LOCAL(4 * WORD)), data)));
    WORDS_ARE(read_buffer(sums, 2 * WORD), 2, 4, 4);

    uint32_t *out = new_words(2);
    OK(launch(named("is_null"), 1, 0, LIST(AT(0, POINTER(out)), AT(1, BUFFER(NULL)))));
    OK(launch(named("is_null"), 1, 0, LIST(AT(0, POINTER(out + 1)), AT(1, POINTER(NULL)))));
    check_pair(out, 2, 2);
}

YOKE_TEST(come_in_any_order_and_the_last_counts) {
    uint32_t *out = new_words(2);
    given_t list[40];
    const uint32_t values[] = {5, 6, 7};
    for (size_t i = 0; i < COUNT_OF(list); i++) {
        list[i] = AT(2, VALUE(values[2]));
    }
    list[37] = AT(2, VALUE(values[1]));
    list[38] = AT(0, POINTER(out));
    list[39] = AT(1, VALUE(values[0]));
    OK(launch(named("echo_pair"), 1, 0, COUNT_OF(list), list));
    check_pair(out, 5, 6);
    OK(launch(named("echo_pair"), 1, 0, LIST(AT(0, POINTER(out)), AT(2, U32(8)), AT(1, U32(9)))));
    check_pair(out, 9, 8);
}

YOKE_TEST(count_for_one_call_and_leave_the_rest_as_set) {
    uint32_t *out = new_words(2);
    ur_kernel_handle_t kernel = KERNEL("echo_pair", POINTER(out), U32(1), U32(2));
    OK(launch(kernel, 1, 0, LIST(AT(0, POINTER(out)), AT(1, U32(3)), AT(2, U32(4)))));
    check_pair(out, 3, 4);
    OK(launch(kernel, 1, 0, LIST(AT(0, POINTER(out)), AT(1, U32(5)))));
    check_pair(out, 5, 2);
    OK(launch(kernel, 1, 0, 0, NULL));
    check_pair(out, 1, 2);
}

YOKE_TEST(bad_ones_are_refused_by_number) {
    uint32_t *out = new_words(2);
    ur_kernel_handle_t kernel = named("echo_pair");
    const uint32_t nine = 9;
    const uint64_t wide = UINT64_MAX;
    given_t first = AT(0, POINTER(out));
    given_t second = AT(1, VALUE(nine));
    given_t third = AT(2, VALUE(nine));
    REFUSED(INVALID_KERNEL_ARGS, launch(kernel, 1, 0, LIST(first, third)));
    CONTAINS(last_error(), "argument 1");
    REFUSED(INVALID_KERNEL_ARGS, launch(kernel, 1, 0, LIST(first, second)));
    REFUSED(INVALID_NULL_POINTER, launch(kernel, 1, 0, 3, NULL));
    REFUSED(INVALID_KERNEL_ARGUMENT_INDEX,
            launch(kernel, 1, 0, LIST(first, second, third, AT(3, VALUE(nine)))));
    REFUSED(INVALID_KERNEL_ARGUMENT_SIZE,
            launch(kernel, 1, 0, LIST(first, second, AT(2, VALUE(wide)))));
    given_t bad = third;
    bad.size = 0;
    REFUSED(INVALID_KERNEL_ARGUMENT_SIZE, launch(kernel, 1, 0, LIST(first, second, bad)));
    bad = third;
    bad.value.value = NULL;
    REFUSED(INVALID_NULL_POINTER, launch(kernel, 1, 0, LIST(first, second, bad)));
    CONTAINS(last_error(), "argument 2");
    bad.type = UR_EXP_KERNEL_ARG_TYPE_SAMPLER;
    REFUSED(INVALID_SAMPLER, launch(kernel, 1, 0, LIST(first, second, bad)));
    bad.type = UR_EXP_KERNEL_ARG_TYPE_FORCE_UINT32;
    REFUSED(INVALID_ENUMERATION, launch(kernel, 1, 0, LIST(first, second, bad)));
    REFUSED(INVALID_MEM_OBJECT,
            launch(kernel, 1, 0, LIST(AT(0, BUFFER(fixture.queue)), second, third)));
    check_pair(out, 0, 0);
}

enum {
    THREADS = 4,
    TURNS = 200
};

struct share {
    pthread_t thread;
    ur_queue_handle_t queue;
    ur_kernel_handle_t kernel;
    uint32_t *word;
    uint32_t amount;
    ur_result_t result;
};

static void *add_often(void *argument) {
    struct share *share = argument;
    const size_t one = 1;
    given_t word = AT(0, POINTER(share->word));
    given_t amount = AT(1, VALUE(share->amount));
    for (int turn = 0; turn < TURNS && share->result == UR_RESULT_SUCCESS; turn++) {
        const given_t list[] = {turn % 2 ? word : amount, turn % 2 ? amount : word};
        share->result = urEnqueueKernelLaunchWithArgsExp(share->queue, share->kernel, 1, NULL, &one,
                                                         NULL, 2, list, NULL, NO_EVENTS);
    }
    return NULL;
}

YOKE_TEST(threads_share_a_kernel) {
    struct share shares[THREADS];
    ur_kernel_handle_t kernel = named("add");
    uint32_t *words = new_words(THREADS);
    for (uint32_t i = 0; i < THREADS; i++) {
        shares[i] = (struct share){
            .queue = new_queue(IN_ORDER), .kernel = kernel, .word = words + i, .amount = i + 1};
    }
    size_t started = 0;
    while (started < THREADS &&
           pthread_create(&shares[started].thread, NULL, add_often, &shares[started]) == 0) {
        started++;
    }
    for (size_t i = 0; i < started; i++) {
        pthread_join(shares[i].thread, NULL);
    }
    assert_int_equal(started, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        OK(shares[i].result);
        OK(urQueueFinish(shares[i].queue));
    }
    WORDS_ARE(download(words, THREADS * WORD), THREADS, TURNS, TURNS);
}

YOKE_TEST(are_recorded_in_a_command_buffer) {
    ur_exp_command_buffer_desc_t description = {
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC, .isInOrder = true, .isUpdatable = true};
    ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &description, commands));
    ur_kernel_handle_t kernel = named("add");
    uint32_t *out = new_words(2);
    const size_t one = 1;
    ur_exp_command_buffer_command_handle_t command = NULL;
    for (uint32_t i = 0; i < 2; i++) {
        OK(urCommandBufferAppendKernelLaunchWithArgsExp(
            *commands, kernel, 1, NULL, &one, NULL,
            LIST(AT(0, POINTER(out + i)), AT(1, U32(3 + i))), 0, NULL, 0, NULL, 0, NULL, NULL, NULL,
            &command));
    }
    REFUSED(INVALID_KERNEL_ARGS, urCommandBufferAppendKernelLaunchWithArgsExp(
                                     *commands, kernel, 1, NULL, &one, NULL, 0, NULL, 0, NULL, 0,
                                     NULL, 0, NULL, NULL, NULL, NULL));
    OK(urCommandBufferFinalizeExp(*commands));
    OK(urEnqueueCommandBufferExp(fixture.queue, *commands, NO_EVENTS));
    check_pair(out, 3, 4);

    ur_exp_command_buffer_update_value_arg_desc_t amount = {
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_VALUE_ARG_DESC,
        .argIndex = 1,
        .argSize = WORD,
        .pNewValueArg = &(uint32_t){100}};
    ur_exp_command_buffer_update_kernel_launch_desc_t update = {
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC,
        .hCommand = command,
        .numNewValueArgs = 1,
        .newWorkDim = 1,
        .pNewValueArgList = &amount};
    OK(urCommandBufferUpdateKernelLaunchExp(*commands, 1, &update));
    OK(urEnqueueCommandBufferExp(fixture.queue, *commands, NO_EVENTS));
    check_pair(out, 6, 104);
}

YOKE_TEST(suggested_group_size_launches) {
    const size_t offset = 0;
    const size_t global = 600;
    size_t local = 0;
    uint32_t *out = new_words(global);
    ur_kernel_handle_t kernel = named("count_from");
    const given_t list[] = {AT(0, POINTER(out)), AT(1, U32(2)), AT(2, U32(0))};
    REFUSED(INVALID_KERNEL_ARGUMENT_INDEX,
            urKernelGetSuggestedLocalWorkSizeWithArgs(kernel, fixture.queue, 1, &offset, &global, 3,
                                                      list, &local));
    OK(urKernelGetSuggestedLocalWorkSizeWithArgs(kernel, fixture.queue, 1, &offset, &global, 2,
                                                 list, &local));
    assert_true(local > 0 && global % local == 0);
    OK(launch(kernel, global, local, 2, list));
    WORDS_ARE(download(out, global * WORD), global, 2, 1);
}

// Launches in both forms that take a chain. Each adds 1 if the device claims the capability.
static void check_chain(const char *name, uint32_t capability, ur_kernel_launch_flags_t flags,
                        void *next) {
    describe_case("%s", name);
    bool is_claimed =
        (DEVICE_INFO(uint32_t, KERNEL_LAUNCH_CAPABILITIES) & capability) == capability;
    ur_result_t expected = is_claimed ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
    ur_kernel_launch_ext_properties_t chain = {UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES, next,
                                               flags};
    uint32_t *word = new_words(1);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(word), U32(1));
    const size_t one = 1;
    check_result(HERE, "a launch with arguments",
                 urEnqueueKernelLaunchWithArgsExp(fixture.queue, kernel, 1, NULL, &one, &one,
                                                  LIST(AT(0, POINTER(word)), AT(1, U32(1))), &chain,
                                                  NO_EVENTS),
                 expected);
    check_result(HERE, "a launch without",
                 later_forms()->Enqueue.pfnKernelLaunch2026(fixture.queue, kernel, 1, NULL, &one,
                                                            &one, &chain, NO_EVENTS),
                 expected);
    DATA_IS(download_word(word), is_claimed ? 2 : 0);
}

YOKE_TEST(each_property_works_or_is_refused_as_claimed) {
    ur_kernel_launch_cluster_property_t cluster = {
        UR_STRUCTURE_TYPE_KERNEL_LAUNCH_CLUSTER_PROPERTY, NULL, {1, 1, 1}};
    ur_kernel_launch_workgroup_property_t memory = {
        UR_STRUCTURE_TYPE_KERNEL_LAUNCH_WORKGROUP_PROPERTY, NULL, 64};
    check_chain("serialization", 0, UR_KERNEL_LAUNCH_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE, NULL);
    check_chain("cooperative", UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE,
                UR_KERNEL_LAUNCH_FLAG_COOPERATIVE, NULL);
    check_chain("a cluster", UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION, 0, &cluster);
    check_chain("scratch memory", UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY, 0, &memory);
    memory.pNext = &cluster;
    check_chain("both",
                UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY |
                    UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION,
                0, &memory);

    ur_base_properties_t other = {UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, NULL};
    ur_kernel_launch_ext_properties_t chain = {UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES,
                                               &other, 0};
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    REFUSED(INVALID_ENUMERATION,
            urEnqueueKernelLaunchWithArgsExp(fixture.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0,
                                             NULL, &chain, NO_EVENTS));
}
