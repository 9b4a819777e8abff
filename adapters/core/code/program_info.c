// Queries about programs and their builds.
#include "adapters/core/code/kernel.h"
#include "adapters/core/code/program.h"

#include <string.h>

struct sizes ARRAY_OF(size_t);

// Empty when there is nothing yet that another program could take.
static ur_result_t find_binary(ur_program_handle_t program, const struct build *build,
                               struct binary *binary) {
    ASSERT_LOCKED(&program->lock);
    if (build->type == UR_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        return code_binary(build->code, binary);
    }
    const struct blob *blob = build->code              ? build->code->parts.items[0].binary
                              : !program->intermediate ? build->binary
                                                       : NULL;
    *binary = blob ? blob_binary(blob) : (struct binary){"", 0};
    return UR_RESULT_SUCCESS;
}

// Gives the sizes to `sizes` and the bytes to `destinations`; either may be null.
static ur_result_t collect_binaries(ur_program_handle_t program, struct sizes *sizes,
                                    unsigned char *const *destinations) {
    SCOPED_LOCK(&program->lock);
    for (uint32_t i = 0; i < program->build_count; i++) {
        struct binary binary;
        TRY(find_binary(program, &program->builds[i], &binary));
        if (sizes) {
            ARRAY_PUSH(sizes, binary.size);
        }
        if (destinations && destinations[i]) {
            memcpy(destinations[i], binary.bytes, binary.size);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t reply_binary_sizes(ur_program_handle_t program, const struct reply *reply) {
    struct sizes sizes = {0};
    ur_result_t result = collect_binaries(program, &sizes, NULL);
    if (result != UR_RESULT_SUCCESS) {
        ARRAY_DEINIT(&sizes);
        return result;
    }
    return REPLY_ARRAY(reply, &sizes);
}

// The client's value is an array of places for the binaries.
static ur_result_t reply_binaries(ur_program_handle_t program, const struct reply *reply) {
    size_t size = program->build_count * sizeof(unsigned char *);
    if (reply->value && reply->capacity < size) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "the answer needs %zu bytes, and propSize is %zu",
                    size, reply->capacity);
    }
    if (reply->size_out) {
        *reply->size_out = size;
    }
    return reply->value ? collect_binaries(program, NULL, reply->value) : UR_RESULT_SUCCESS;
}

// Turns "a;b__yoke_plain;a_with_offset;" into "a;b", and counts the names.
static size_t name_kernels(const char *symbols, struct text *names) {
    static const char twin[] = "_with_offset;";
    size_t count = 0;
    for (const char *end; (end = strchr(symbols, ';')); symbols = end + 1) {
        size_t length = (size_t)(end - symbols);
        if (length + 1 < sizeof twin || memcmp(end + 2 - sizeof twin, twin, strlen(twin)) != 0) {
            text_add(names, count++ > 0 ? ";" : "");
            text_append(names, symbols, kernel_name_length(symbols, length));
        }
    }
    text_append(names, "", 1);
    return count;
}

static ur_result_t reply_kernels(ur_program_handle_t program, ur_program_info_t query,
                                 const struct reply *reply) {
    struct code *code;
    struct backend_module *module;
    TRY(program_executable(program, ANY_MEMBER, &code, &module));
    SCOPED_TEXT(symbols);
    SCOPED_TEXT(names);
    ur_result_t result = backend_module_symbols(module, &symbols);
    code_drop(code);
    TRY(result);
    size_t count = name_kernels(text_string(&symbols), &names);
    return symbols.failed                         ? fail_out_of_memory()
           : query == UR_PROGRAM_INFO_NUM_KERNELS ? reply_number(reply, count)
                                                  : reply_gathered(reply, &names);
}

ur_result_t core_program_get_info(ur_program_handle_t program, ur_program_info_t query,
                                  const struct reply *reply) {
    const struct blob *intermediate = program->intermediate;
    struct device_handles devices = {0};
    switch (query) {
    case UR_PROGRAM_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&program->object));
    case UR_PROGRAM_INFO_CONTEXT:
        return reply_pointer(reply, program->context);
    case UR_PROGRAM_INFO_NUM_DEVICES:
        return reply_number(reply, program->build_count);
    case UR_PROGRAM_INFO_DEVICES:
        program_list_devices(program, &devices);
        return REPLY_ARRAY(reply, &devices);
    case UR_PROGRAM_INFO_IL:
        return intermediate ? reply_bytes(reply, intermediate->bytes, intermediate->size)
                            : reply_bytes(reply, "", 0);
    case UR_PROGRAM_INFO_BINARY_SIZES:
        return reply_binary_sizes(program, reply);
    case UR_PROGRAM_INFO_BINARIES:
        return reply_binaries(program, reply);
    case UR_PROGRAM_INFO_NUM_KERNELS:
    case UR_PROGRAM_INFO_KERNEL_NAMES:
        return reply_kernels(program, query, reply);
    default:
        return reply_unsupported(query);
    }
}

static ur_result_t reply_whole(const struct reply *reply, const struct text *text) {
    return text->failed ? fail_out_of_memory() : reply_string(reply, text_string(text));
}

ur_result_t core_program_get_build_info(ur_program_handle_t program, ur_device_handle_t device,
                                        ur_program_build_info_t query, const struct reply *reply) {
    struct build *build;
    TRY(program_build_for_device(program, device, &build));
    SCOPED_LOCK(&program->lock);
    switch (query) {
    case UR_PROGRAM_BUILD_INFO_STATUS:
        return reply_number(reply, build->status);
    case UR_PROGRAM_BUILD_INFO_OPTIONS:
        return reply_whole(reply, &build->options);
    case UR_PROGRAM_BUILD_INFO_LOG:
        return reply_whole(reply, &build->log);
    case UR_PROGRAM_BUILD_INFO_BINARY_TYPE:
        return reply_number(reply, build->type);
    default:
        return reply_unsupported(query);
    }
}
