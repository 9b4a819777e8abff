#include "test/level_zero/fixture.h"

#include "adapters/level_zero/context.h"

#include <dlfcn.h>
#include <stdlib.h>

static const char source[] =
    "__attribute__((overloadable)) uint __spirv_SpecConstant(int id, uint fallback);\n"
    "__kernel void add(__global uint *words, uint amount) {\n"
    "    words[get_global_id(0)] += amount * __spirv_SpecConstant(7, 1U);\n"
    "}\n"
    "__kernel void multiply(__global uint *words, uint factor) {\n"
    "    words[get_global_id(0)] *= factor;\n"
    "}\n"
    "__kernel void await(__global uint *words) {\n"
    "    atomic_xchg(words + 1, 1);\n"
    "    while (atomic_add(words, 0) == 0) {}\n"
    "}\n"
    "YOKE_GRID_KERNEL(meet, (YOKE_GLOBAL uint32_t *, words), (YOKE_LOCAL_ARGUMENT(int), room)) {\n"
    "    if (yoke_local_id(0) == 0) yoke_atomic_add_u32(words, 1);\n"
    "    yoke_grid_barrier();\n"
    "    words[1 + yoke_group_id(0)] = yoke_atomic_load_u32(words);\n"
    "}\n";

struct backend_device *devices[2];
struct backend_context *context;
struct text spirv;
struct backend_module *module;
struct backend_function *add;
struct memory_block host = {.type = UR_USM_TYPE_HOST, .size = WORDS * sizeof(uint32_t)};
uint32_t *words;
struct level_zero_counters *counters;
bool is_old;
size_t largest_allocation;

struct binary compile(const char *text, struct text *image) {
    struct text log = {0};
    OK(backend_compile(context, devices[0], text, (const char *[]){NULL}, image, &log));
    assert_string_equal(text_string(&log), "");
    text_deinit(&log);
    return (struct binary){image->data, image->size};
}

ur_result_t load(struct module_request request, struct backend_module **made) {
    struct text log = {0};
    request.options = "";
    request.binary_options = (const char *[]){"", ""};
    ur_result_t result = backend_module_create(context, devices[0], &request, made, &log);
    text_deinit(&log);
    return result;
}

struct backend_function *function_of(struct backend_module *from, const char *symbol) {
    struct backend_function *function = NULL;
    OK(backend_function_create(from, symbol, &function, &(struct function_facts){0}));
    return function;
}

struct backend_queue *new_queue(ur_queue_flags_t flags) {
    struct backend_queue *queue = NULL;
    OK(backend_queue_create(context, devices[0], flags, &queue));
    return queue;
}

void end_queue(struct backend_queue *queue) {
    OK(backend_queue_finish(queue));
    backend_queue_destroy(queue);
}

ur_result_t submit(struct backend_queue *queue, const struct command *command,
                   struct backend_event *wait, struct backend_event **event) {
    const struct submission submission = {
        .commands = command, .command_count = 1, .waits = &wait, .wait_count = wait != NULL};
    return backend_submit(queue, &submission, event);
}

ur_result_t launch_add(struct backend_queue *queue, struct backend_function *function, uint32_t *to,
                       size_t offset, uint32_t amount) {
    const struct command command = {
        .kind = COMMAND_LAUNCH,
        .launch = {.function = function,
                   .group_size = {16, 1, 1},
                   .group_count = {1, 1, 1},
                   .offset = {offset},
                   .argument_count = 2,
                   .arguments = (struct argument[]){{ARGUMENT_POINTER, sizeof to},
                                                    {ARGUMENT_VALUE, sizeof amount}},
                   .values = (void *[]){&to, &amount}}};
    return submit(queue, &command, NULL, NULL);
}

struct command fill_of(void *to, const uint32_t *pattern, size_t size) {
    return (struct command){.kind = COMMAND_FILL,
                            .fill = {{.pointer = to}, pattern, sizeof *pattern, size, 1}};
}

struct command copy_of(struct operand to, struct operand from, size_t size) {
    return (struct command){.kind = COMMAND_COPY, .copy = {to, from, size, 1, 1}};
}

int start(void **state) {
    (void)state;
    const struct platform_facts *platforms = NULL;
    uint32_t count = 0;
    OK(backend_start(&platforms, &count));
    assert_int_equal(platforms[0].device_count, 2);
    devices[0] = platforms[0].devices[0].device;
    devices[1] = platforms[0].devices[1].device;
    largest_allocation = platforms[0].devices[0].max_allocation_size;
    is_old = !devices[0]->driver->has_api_1_7;
    assert_string_equal(is_old ? "old" : "new", getenv("YOKE_TEST_LEVEL_ZERO_DRIVER"));
    counters = dlsym(dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW), "level_zero_counters");

    OK(backend_context_create(devices, 2, &context));
    assert_null(context->handle);
    OK(backend_allocate(context, &host));
    words = host.pointer;
    struct binary image = compile(source, &spirv);
    OK(load((struct module_request){.binaries = &image, .binary_count = 1}, &module));
    add = function_of(module, "add");
    return 0;
}

int stop(void **state) {
    (void)state;
    backend_function_destroy(add);
    backend_module_destroy(module);
    backend_free(context, &host);
    backend_context_destroy(context);
    text_deinit(&spirv);
    return 0;
}

int clear_words(void **state) {
    (void)state;
    memset(words, 0, host.size);
    return 0;
}
