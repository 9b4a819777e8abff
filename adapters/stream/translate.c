#include "adapters/stream/translate.h"

#include "adapters/stream/binding.h"
#include "util/kernel_cache.h"
#include "util/log.h"
#include "util/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_NVIDIA_MAJOR 7

// Appends all that the code depends on besides its arguments. The adapter may be a link to its
// file.
static ur_result_t find_translator(const struct backend_device *device, struct text *path,
                                   struct text *identity) {
    if (binding.gpu_vendor == GPU_NVIDIA &&
        device->attributes[ATTRIBUTE_MAJOR] < OLDEST_NVIDIA_MAJOR) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                    "translating SPIR-V needs compute capability %d.0, and %s has %s",
                    OLDEST_NVIDIA_MAJOR, device->name, device->architecture);
    }
    Dl_info own;
    char adapter[PATH_MAX];
    if (!dladdr(&binding, &own) || !realpath(own.dli_fname, adapter)) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                    "the adapter cannot find its own folder");
    }
    SCOPED_TEXT(beside);
    text_format(&beside, "%.*s" TRANSLATOR_PROGRAM, (int)(basename(adapter) - adapter), adapter);
    if (!beside.failed && process_find(beside.data, path) != 0 && !path->failed) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                    "translating SPIR-V needs %s, which is missing; install Yoke again",
                    beside.data);
    }
    struct translation_tools tools;
    TRY(translation_tools_init(&tools, binding.gpu_vendor));
    process_add_identity(identity, text_string(path));
    process_add_identity(identity, tools.reader.data);
    process_add_identity(identity, tools.device_library.data);
    translation_tools_deinit(&tools);
    return beside.failed || path->failed || identity->failed ? fail_out_of_memory()
                                                             : UR_RESULT_SUCCESS;
}

ur_result_t translate_check(const struct backend_device *device) {
    SCOPED_TEXT(path);
    SCOPED_TEXT(identity);
    return find_translator(device, &path, &identity);
}

// Each word ends with a zero byte.
static void list_arguments(const struct backend_device *device,
                           const struct module_request *request, struct text *words) {
    binding_name_processor(device, words);
    text_format(words, "%c%d%c", '\0', device->attributes[ATTRIBUTE_SUB_GROUP_SIZE], '\0');
    for (uint32_t i = 0; i < request->binary_count; i++) {
        text_format(words, "%zu%c", request->binaries[i].size, '\0');
    }
}

// The result is the log, a zero byte, and the code.
static ur_result_t run_translator(const char *path, const struct text *words,
                                  const struct text *input, struct text *result) {
    SCOPED_ARRAY struct command_line command = {0};
    command_line_add(&command, (const char *[]){path, NULL});
    for (const char *word = words->data; word < words->data + words->size;
         word += strlen(word) + 1) {
        command_line_add(&command, (const char *[]){word, NULL});
    }
    log_info("translating %zu bytes of SPIR-V", input->size);
    SCOPED_TEXT(code);
    int status = command.failed ? -ENOMEM : process_run(command.items, input, &code, result);
    if (status == -ENOMEM) {
        return fail_out_of_memory();
    }
    if (status < 0) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, "cannot run %s: %s", path,
                    strerror(-status));
    }
    if (status > 0) {
        return fail_vendor(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, status,
                           "translating SPIR-V: " TRANSLATOR_PROGRAM " ended with status %d",
                           status);
    }
    result->size = strlen(text_string(result));
    text_append(result, "", 1);
    text_append(result, code.data, code.size);
    return result->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t translate(const struct backend_device *device, const struct module_request *request,
                      struct text *code, struct text *log) {
    SCOPED_TEXT(path);
    SCOPED_TEXT(key);
    ur_result_t result = find_translator(device, &path, &key);
    // A client reads the log only after this code.
    if (result == UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, "%s", error_last()->message);
    }
    TRY(result);
    SCOPED_TEXT(words);
    SCOPED_TEXT(input);
    list_arguments(device, request, &words);
    for (uint32_t i = 0; i < request->binary_count; i++) {
        text_append(&input, request->binaries[i].bytes, request->binaries[i].size);
    }
    text_append(&key, text_string(&words), words.size);
    text_append(&key, text_string(&input), input.size);
    if (words.failed || input.failed || key.failed) {
        return fail_out_of_memory();
    }
    SCOPED_TEXT(entry);
    if (!kernel_cache_load(&key, &entry)) {
        result = run_translator(path.data, &words, &input, &entry);
        if (result == UR_RESULT_SUCCESS) {
            kernel_cache_store(&key, &entry);
        }
    }
    text_add(log, text_string(&entry));
    TRY(result);
    size_t start = strlen(entry.data) + 1;
    text_append(code, entry.data + start, entry.size - start);
    return code->failed || log->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t translate_check_kernel(const struct text *log, const char *symbol) {
    SCOPED_TEXT(start);
    text_format(&start, TRANSLATION_REFUSAL_START, symbol);
    if (start.failed) {
        return fail_out_of_memory();
    }
    const char *line = strstr(text_string(log), start.data);
    // A name can be longer than a message, so the reason comes first.
    const char *reason = line ? line + start.size : NULL;
    return reason ? fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
                         "a kernel cannot be translated: %.*s. Its name is %s",
                         (int)strcspn(reason, "\n"), reason, symbol)
                  : UR_RESULT_SUCCESS;
}
